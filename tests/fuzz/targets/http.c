/* Fuzzes an HTTP session and the routes behind it, with the input arriving in pieces.
 *
 * The first byte picks the size of the pieces. Whatever comes in, what goes out must be HTTP. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/test_broker.h"
#include "web/routes.h"
#include "web/session.h"

/* Those that need no sockets. */
static const struct route_table *const tables[] = {
    &health_routes, &metrics_routes,    &advertised_routes, &client_routes,
    &clock_routes,  &compaction_routes, &fault_routes,      &hint_routes,
    &stats_routes,  &trace_routes,      &usage_routes,      &wait_routes,
    NULL,
};

static void ignore(struct session *session)
{
    (void)session;
}

static void drain(struct session *session, struct buffer *output)
{
    for (struct bytes pending; (pending = outlet_pending(&session->outlet)).size > 0;) {
        buffer_append(output, pending.data, pending.size);
        session_sent(session, pending.size);
    }
}

static void check_output(struct bytes output)
{
    struct http_parser *parser = http_parser_new(HTTP_RESPONSES, INT32_MAX);
    while (output.size > 0) {
        enum http_progress progress = http_parse(parser, &output);
        ASSERT(progress != HTTP_REFUSED);
        if (progress == HTTP_COMPLETE) {
            http_message_free(http_parser_take(parser));
        }
    }
    http_parser_free(parser);
}

void fuzz_one(struct bytes input)
{
    struct test_broker *t = test_broker_new("dev");
    struct site site;
    struct session session;
    struct buffer output = {0};
    size_t piece_bytes = (size_t)take_byte(&input) + 1;
    /* A reply to HEAD can only be read by someone who knows the request. */
    bool has_head =
        input.size > 0 && memmem(input.data, input.size, "HEAD", strlen("HEAD")) != NULL;

    test_create_topic(t, "t", 1, "cleanup.policy=compact");
    site_init(&site, t->broker, NULL, tables);
    session_init(&session, &site, (struct peer){STR("/127.0.0.1"), STR("127.0.0.1")}, ignore);
    while (input.size > 0 && session.phase != SESSION_OVER && session_wants_input(&session)) {
        session_receive(&session, take_bytes(&input, piece_bytes));
        test_broker_pass(t, 1);
        drain(&session, &output);
    }
    if (session.phase != SESSION_OVER) {
        session_receive_end(&session);
        drain(&session, &output);
    }
    session_fini(&session);
    site_fini(&site);
    test_broker_free(t);

    if (!has_head) {
        check_output(buffer_bytes(&output));
    }
    buffer_fini(&output);
}

void fuzz_write_seeds(void)
{
    static const char *const bodies[] = {
        "{\"api\":\"produce\",\"topic\":\"t\",\"error\":\"INVALID_RECORD\",\"when\":\"after\"}",
        "{\"action\":\"disconnect\",\"delay_ms\":1,\"count\":2,\"probability\":0.5,\"seed\":1}",
        "{\"address\":\"[::1]:9\",\"broker\":1,\"listener\":\"plaintext\"}",
        "{\"by_ms\":1000}",
    };
    struct buffer seed = {0};
    for (const struct route_table *const *table = tables; *table != NULL; table++) {
        for (size_t r = 0; r < (*table)->count; r++) {
            const struct route *route = &(*table)->routes[r];
            const char *open = strchr(route->path, '{');
            for (size_t b = 0; b < COUNT_OF(bodies); b++) {
                put_byte(&seed, b * 60);
                buffer_format(
                    &seed,
                    "%s %.*s%s%s%s HTTP/1.1\r\nHost: localhost:1\r\nOrigin: http://localhost:1\r\n",
                    route->method, (int)strcspn(route->path, "{"), route->path,
                    open != NULL ? "%74" : "", open != NULL ? strchr(open, '}') + 1 : "",
                    route->query != NULL && b == 0 ? "?timeout_ms=1&api=fetch" : "");
                buffer_format(&seed,
                              b % 2 == 0
                                  ? "Expect: 100-continue\r\nContent-Length: %zu\r\n\r\n%s"
                                  : "Transfer-Encoding: chunked\r\n\r\n%zx\r\n%s\r\n0\r\n\r\n",
                              strlen(bodies[b]), bodies[b]);
                fuzz_seed(&seed);
            }
        }
    }
    buffer_fini(&seed);
}
