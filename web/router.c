/* web/router.c: matches paths against the route tables. */
#include "web/router.h"

#include "web/authentication.h"
#include "web/input.h"

static struct str join_rest(struct exchange *exchange, size_t first)
{
    struct buffer joined = {0};
    for (size_t i = first; i < exchange->target.segment_count; i++) {
        buffer_format(&joined, "%s%s", i > first ? "/" : "", exchange->target.segments[i].data);
    }
    struct str rest = arena_copy_str(exchange->arena, buffer_str(&joined));
    buffer_fini(&joined);
    return rest;
}

static void capture(struct exchange *exchange, struct str name, struct str value)
{
    ASSERT(exchange->parameter_count < EXCHANGE_MAX_PARAMETERS);
    exchange->parameters[exchange->parameter_count++] = (struct url_parameter){name, value};
}

/* Moves `*next` past the segments that `pattern` matches. */
static bool consume(struct exchange *exchange, const char *pattern, size_t *next)
{
    const struct url_target *target = &exchange->target;
    struct str rest = str_from(pattern);

    for (struct str piece; str_split(&rest, '/', &piece);) {
        if (piece.size == 0) {
            continue;
        }
        if (*next == target->segment_count) {
            return false;
        }
        if (piece.data[0] != '{') {
            if (!str_equal(piece, target->segments[*next])) {
                return false;
            }
        } else if (str_has_suffix(piece, STR("...}"))) {
            capture(exchange, str_slice(piece, 1, piece.size - strlen("{...}")),
                    join_rest(exchange, *next));
            *next = target->segment_count - 1;
        } else {
            capture(exchange, str_slice(piece, 1, piece.size - strlen("{}")),
                    target->segments[*next]);
        }
        (*next)++;
    }
    return true;
}

static bool matches_under(struct exchange *exchange, const char *prefix, const struct route *route)
{
    size_t next = 0;
    exchange->parameter_count = 0;
    return consume(exchange, prefix, &next) && consume(exchange, route->path, &next) &&
           next == exchange->target.segment_count;
}

static bool matches(struct exchange *exchange, const struct route_table *table,
                    const struct route *route)
{
    bool found = matches_under(exchange, "", route);
    for (size_t i = 0; !found && table->prefixes != NULL && table->prefixes[i] != NULL; i++) {
        found = matches_under(exchange, table->prefixes[i], route);
    }
    return found;
}

static void on_admitted(struct exchange *exchange)
{
    if (exchange->table->ignores_unknown_query ||
        input_query_has_only(exchange, exchange->route->query)) {
        exchange->route->handle(exchange);
    }
}

static void run(struct exchange *exchange, const struct route_table *table,
                const struct route *route)
{
    if (table->json_type != NULL) {
        exchange->json_type = table->json_type;
    }
    exchange->table = table;
    exchange->route = route;
    authentication_admit(exchange, MAX(route->access, table->access), on_admitted);
}

static void note_method(struct buffer *allowed, const char *method)
{
    if (strstr(buffer_text(allowed), method) == NULL) {
        buffer_format(allowed, "%s%s%s", allowed->size > 0 ? ", " : "", method,
                      strcmp(method, "GET") == 0 ? ", HEAD" : "");
    }
}

static void refuse(struct exchange *exchange, struct buffer *allowed)
{
    struct str method = exchange->request->method;
    struct str path = exchange->target.path;
    if (allowed->size == 0) {
        exchange_fail(exchange, 404, "there is nothing at %.*s", STR_ARG(path));
        return;
    }
    exchange_add_header(exchange, "Allow", buffer_str(allowed));
    exchange_fail(exchange, 405, "%.*s takes %s, and not %.*s", STR_ARG(path), buffer_text(allowed),
                  STR_ARG(method));
}

void router_dispatch(struct exchange *exchange)
{
    const struct http_message *request = exchange->request;
    struct error error;
    if (url_parse_target(request->target, exchange->arena, &exchange->target, &error) < 0) {
        exchange_fail(exchange, 400, "%s", error.message);
        return;
    }

    struct str method = str_is(request->method, "HEAD") ? STR("GET") : request->method;
    struct buffer allowed = {0};
    for (const struct route_table *const *table = exchange->site->tables; *table != NULL; table++) {
        for (size_t i = 0; i < (*table)->count; i++) {
            const struct route *route = &(*table)->routes[i];
            if (!matches(exchange, *table, route)) {
                continue;
            }
            if (str_is(method, route->method)) {
                run(exchange, *table, route);
                goto out;
            }
            note_method(&allowed, route->method);
        }
    }
    refuse(exchange, &allowed);
out:
    buffer_fini(&allowed);
}
