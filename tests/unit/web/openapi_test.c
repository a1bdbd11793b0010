/* Holds docs/openapi.json to the route tables, and to what the routes really answer. */
#include <criterion/criterion.h>
#include <ctype.h>
#include <jansson.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"
#include "web/routes.h"

static json_t *document;

static void load(void)
{
    json_error_t problem;
    document = json_load_file("docs/openapi.json", JSON_REJECT_DUPLICATES, &problem);
    cr_assert_not_null(document, "line %d: %s", problem.line, problem.text);
}

static void unload(void)
{
    json_decref(document);
}

TestSuite(openapi, .init = load, .fini = unload);

/* `path` has its steps separated by spaces. */
static json_t *at(json_t *value, const char *path)
{
    struct str rest = str_from(path);
    for (struct str step; str_split(&rest, ' ', &step);) {
        value = json_object_getn(value, step.data, step.size);
    }
    return value;
}

static json_t *resolved(json_t *schema)
{
    const char *reference = json_string_value(json_object_get(schema, "$ref"));
    if (reference != NULL) {
        schema = json_object_get(at(document, "components schemas"), strrchr(reference, '/') + 1);
    }
    cr_assert_not_null(schema);
    return schema;
}

static bool is_described(const struct route *route)
{
    return str_has_prefix(str_from(route->path), STR("/api/v1/")) ||
           strcmp(route->path, "/health") == 0 || strcmp(route->path, "/metrics") == 0;
}

static json_t *operation_of(const struct route *route)
{
    const char *dots = strstr(route->path, "...}");
    const char *path = dots != NULL
                           ? scratch_format("%.*s}", (int)(dots - route->path), route->path)
                           : route->path;
    char method[16] = "";
    for (size_t i = 0; route->method[i] != '\0'; i++) {
        method[i] = (char)tolower(route->method[i]);
    }
    return json_object_get(json_object_get(at(document, "paths"), path), method);
}

static const char *joined(const char *list, const char *word)
{
    return scratch_format("%s%s%s", list, list[0] != '\0' ? " " : "", word);
}

static const char *query_names(json_t *operation)
{
    const char *names = "";
    size_t i;
    json_t *parameter;
    json_array_foreach(at(operation, "parameters"), i, parameter)
    {
        if (strcmp(json_string_value(at(parameter, "in")), "query") == 0) {
            names = joined(names, json_string_value(at(parameter, "name")));
        }
    }
    return names;
}

Test(openapi, has_exactly_the_routes_and_their_query_parameters)
{
    size_t routes = 0;
    for (const struct route_table *const *table = all_routes; *table != NULL; table++) {
        for (const struct route *route = (*table)->routes;
             route < (*table)->routes + (*table)->count; route++) {
            if (is_described(route)) {
                json_t *operation = operation_of(route);
                cr_assert_not_null(operation, "%s %s is not described", route->method, route->path);
                cr_assert_str_eq(query_names(operation), route->query != NULL ? route->query : "");
                routes++;
            }
        }
    }
    size_t operations = 0;
    const char *path;
    json_t *item;
    json_object_foreach(at(document, "paths"), path, item)
    {
        operations += json_object_size(item);
    }
    cr_assert_eq(operations, routes, "some operation has no route");
}

/* Replies */

static bool is_of_type(const json_t *value, const char *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    return type != NULL && (strcmp(names[json_typeof(value)], type) == 0 ||
                            (json_is_integer(value) && strcmp(type, "number") == 0));
}

/* Stricter than JSON Schema: an object that lists properties may have no others. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void conform(json_t *value, json_t *schema, const char *where)
{
    schema = resolved(schema);
    json_t *type = at(schema, "type");
    cr_assert(is_of_type(value, json_string_value(type)) ||
                  is_of_type(value, json_string_value(json_array_get(type, 0))) ||
                  is_of_type(value, json_string_value(json_array_get(type, 1))),
              "%s has the wrong type", where);

    size_t i;
    json_t *each;
    const char *name;
    bool is_listed = at(schema, "enum") == NULL;
    json_array_foreach(at(schema, "enum"), i, each)
    {
        is_listed |= json_equal(each, value);
    }
    cr_assert(is_listed, "%s is not among the values", where);
    json_array_foreach(at(schema, "required"), i, each)
    {
        cr_assert_not_null(json_object_get(value, json_string_value(each)), "%s lacks %s", where,
                           json_string_value(each));
    }
    json_array_foreach(value, i, each)
    {
        conform(each, at(schema, "items"), where);
    }
    json_object_foreach(at(schema, "properties") != NULL ? value : NULL, name, each)
    {
        json_t *property = json_object_get(at(schema, "properties"), name);
        cr_assert_not_null(property, "%s has %s, which is not described", where, name);
        conform(each, property, scratch_format("%s.%s", where, name));
    }
}

static void expect_conforming(const char *text, json_t *schema, const char *where)
{
    json_t *value = json_loads(text, 0, NULL);
    cr_assert_not_null(value, "%s: %s", where, text);
    conform(value, schema, where);
    json_decref(value);
}

static const char *dumped(const json_t *value)
{
    char *text = json_is_string(value) ? xstrdup(json_string_value(value))
                                       : json_dumps(value, JSON_ENCODE_ANY);
    const char *kept = text != NULL ? scratch_format("%s", text) : NULL;
    free(text);
    return kept;
}

static const char *example_target(const char *path, json_t *operation)
{
    size_t i;
    json_t *parameter;
    json_array_foreach(at(operation, "parameters"), i, parameter)
    {
        const char *open = strchr(path, '{');
        if (strcmp(json_string_value(at(parameter, "in")), "path") == 0) {
            cr_assert(open &&
                      strstr(open, scratch_format("{%s}", dumped(at(parameter, "name")))) == open);
            path = scratch_format("%.*s%s%s", (int)(open - path), path,
                                  dumped(at(parameter, "example")), strchr(open, '}') + 1);
        } else if (json_is_true(at(parameter, "required"))) {
            path = scratch_format("%s?%s=%s", path, dumped(at(parameter, "name")),
                                  dumped(at(parameter, "example")));
        }
    }
    return path;
}

/* A route names the members that it knows when it refuses another. */
static void check_members(const struct live_broker *broker, const char *method, const char *target,
                          json_t *schema)
{
    const char *names = "";
    const char *name;
    json_t *property;
    json_object_foreach(at(resolved(schema), "properties"), name, property)
    {
        names = joined(names, name);
    }
    struct reply reply = http_ask(broker, method, target, "{'unheard_of': 1}");
    expect_conforming(reply.body, at(document, "components schemas Error"), target);
    cr_assert_str_eq(strrchr(reply_at(reply, "message"), ':') + 2, names);
}

static void check_stream(const struct live_broker *broker, const char *target, json_t *schema)
{
    struct http_link link = http_link_open(broker->http_port);
    http_link_send(&link, "GET", target, NULL);
    expect_conforming(http_link_receive_line(&link), schema, target);
    client_close(live_broker_connect(broker));
    expect_conforming(http_link_receive_line(&link), schema, target);
    expect_conforming(http_link_receive_line(&link), schema, target);
    http_link_close(&link);
}

static void check_operation(const struct live_broker *broker, const char *method, const char *path,
                            json_t *operation)
{
    const char *target = example_target(path, operation);
    json_t *body = at(operation, "requestBody content application/json");
    void *success = json_object_iter(at(operation, "responses"));
    void *content = json_object_iter(at(json_object_iter_value(success), "content"));
    const char *media_type = json_object_iter_key(content);
    json_t *schema = at(json_object_iter_value(content), "schema");

    if (strcmp(media_type, "application/x-ndjson") == 0) {
        check_stream(broker, target, schema);
        return;
    }
    if (body == NULL) {
        body = at(operation, "requestBody content application/x-ndjson");
    } else if (at(resolved(at(body, "schema")), "properties") != NULL) {
        conform(at(body, "example"), at(body, "schema"), path);
        check_members(broker, method, target, at(body, "schema"));
    }
    struct reply reply = http_ask(broker, method, target, dumped(at(body, "example")));
    cr_assert_str_eq(scratch_format("%d", reply.status), json_object_iter_key(success), "%s %s: %s",
                     method, target, reply.body);
    cr_assert(strstr(reply.headers, scratch_format("Content-Type: %s", media_type)), "%s", target);
    if (strcmp(media_type, "application/json") == 0) {
        expect_conforming(reply.body, schema, path);
    }
}

/* So that the examples exist and no list is empty. */
static struct process set_the_scene(const struct live_broker *broker)
{
    struct outcome outcome = process_run((struct command){
        .arguments = WORDS("produce", "users", "--key", "k", "-b", broker->bootstrap),
        .input = "one\n"});
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    klamm_steer(broker, "topic", "create", "not legal");
    klamm_steer(broker, "group", "reset-offsets", "billing", "--topic", "users", "--to-latest");
    struct process consumer =
        klamm_steer_start(broker, WORDS("consume", "users", "--group", "billing"));
    http_ok(broker, "GET", "/api/v1/wait/assigned/billing?timeout_ms=120000", NULL);
    http_ok(broker, "POST", "/api/v1/faults", "{'topic': 'none', 'delay_ms': 1}");
    return consumer;
}

static const char *upper_case(const char *text)
{
    char *copy = (char *)scratch_format("%s", text);
    for (char *letter = copy; *letter != '\0'; letter++) {
        *letter = (char)toupper(*letter);
    }
    return copy;
}

/* In the order of the file, but what deletes goes last, and there the innermost first. */
Test(openapi, every_example_gets_the_reply_that_is_described)
{
    struct live_broker *broker = live_http_broker("--topic", "users:1:cleanup.policy=compact");
    struct process consumer = set_the_scene(broker);
    http_ok(broker, "PUT", "/api/v1/snapshots/seeded", NULL);
    VEC(const char *) deleting = {0};

    const char *path;
    json_t *item;
    json_object_foreach(at(document, "paths"), path, item)
    {
        const char *method;
        json_t *operation;
        json_object_foreach(item, method, operation)
        {
            if (strcmp(method, "delete") == 0) {
                VEC_PUSH(&deleting, path);
            } else {
                check_operation(broker, upper_case(method), path, operation);
            }
        }
    }
    process_end(&consumer, SIGKILL);
    http_ok(broker, "POST", "/api/v1/faults", "{'topic': 'none', 'delay_ms': 1}");
    while (deleting.count > 0) {
        path = deleting.items[--deleting.count];
        check_operation(broker, "DELETE", path,
                        at(json_object_get(at(document, "paths"), path), "delete"));
    }
    VEC_FINI(&deleting);
    live_broker_free(broker);
}
