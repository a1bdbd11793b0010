#include "tests/unit/registry/fixture.h"

#include "base/arena.h"
#include "base/json.h"

struct live_broker *registry;
static struct arena arena;

void start_registry(void)
{
    registry = live_broker_open((struct live_broker_options){.http = true});
}

void stop_registry(void)
{
    live_broker_free(registry);
}

struct reply post_schema(const char *target, const char *schema, const char *members)
{
    struct buffer body = {0};
    buffer_format(&body, "{'schema':'");
    for (const char *c = schema; *c != '\0'; c++) {
        buffer_format(&body, "%s%c", *c == '\'' ? "\\" : "", *c);
    }
    buffer_format(&body, "'%s}", members);
    struct reply reply = http_ask(registry, "POST", target, buffer_text(&body));
    buffer_fini(&body);
    return reply;
}

int register_schema_as(const char *subject, const char *schema, const char *members)
{
    struct reply reply =
        post_schema(arena_format(&arena, "/subjects/%s/versions", subject).data, schema, members);
    int64_t id = 0;
    cr_assert(reply.status == 200 && str_to_int64(str_from(reply_at(reply, "id")), &id), "%s",
              reply.body);
    return (int)id;
}

const char *ask(const char *method, const char *target, const char *body)
{
    char *text = (char *)arena_copy_str(
                     &arena, str_trim(str_from(http_ok(registry, method, target, body).body)))
                     .data;
    for (char *c = text; (c = strchr(c, '"')) != NULL;) {
        *c = '\'';
    }
    return text;
}

void assert_refused(struct reply reply, int code, const char *words)
{
    cr_assert_str_eq(reply_at(reply, "error_code"), arena_format(&arena, "%d", code).data, "%s",
                     reply.body);
    cr_assert_eq(reply.status, code >= 10000 ? code / 100 : code);
    cr_assert(strstr(reply_at(reply, "message"), words) != NULL, "%s", reply.body);
}
