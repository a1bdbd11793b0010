/* Time limits, and the default port, which no test may really take. */
#include "web/session.h"

#include <criterion/criterion.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"
#include "tests/support/test_broker.h"
#include "tests/support/test_config.h"
#include "web/routes.h"
#include "web/web.h"

static struct test_broker *t;
static struct site site;
static struct session session;

static void ignore(struct session *changed)
{
    (void)changed;
}

static void start(void)
{
    t = test_broker_new("dev");
    site_init(&site, t->broker, NULL, all_routes);
    session_init(&session, &site, (struct peer){STR("/127.0.0.1"), STR("127.0.0.1")}, ignore);
}

static void stop(void)
{
    session_fini(&session);
    site_fini(&site);
    test_broker_free(t);
}

TestSuite(session, .init = start, .fini = stop);

static const char *take_output(void)
{
    struct bytes pending = outlet_pending(&session.outlet);
    const char *text = scratch_format("%.*s", STR_ARG(bytes_str(pending)));
    session_sent(&session, pending.size);
    return text;
}

Test(session, an_idle_connection_is_closed)
{
    test_broker_pass(t, SESSION_IDLE_MS - 1);
    session_receive(&session, BYTES("HEAD /health HTTP/1.1\r\nHost: a\r\n\r\n"));
    cr_assert(str_has_suffix(str_from(take_output()), STR("Content-Length: 43\r\n\r\n")));
    test_broker_pass(t, SESSION_IDLE_MS - 1);
    cr_assert_eq(session.phase, SESSION_OPEN);
    test_broker_pass(t, 1);
    cr_assert_eq(session.phase, SESSION_OVER);
}

Test(session, trickling_does_not_extend_the_time_for_a_head)
{
    session_receive(&session, BYTES("GET /health HTTP/1.1\r\n"));
    test_broker_pass(t, SESSION_HEAD_MS - 1);
    session_receive(&session, BYTES("Host: a\r\n"));
    test_broker_pass(t, 1);
    cr_assert(strstr(take_output(), "HTTP/1.1 408"));
    test_broker_pass(t, SESSION_LINGER_MS);
    cr_assert_eq(session.phase, SESSION_OVER);
}

Test(session, a_body_may_be_slow_but_not_stalled)
{
    session_receive(&session,
                    BYTES("POST /api/v1/faults HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n"));
    for (int i = 0; i < 3; i++) {
        test_broker_pass(t, SESSION_STALL_MS - 1);
        session_receive(&session, BYTES(" "));
    }
    cr_assert_eq(session.phase, SESSION_OPEN);
    test_broker_pass(t, SESSION_STALL_MS);
    cr_assert(strstr(take_output(), "HTTP/1.1 408"));
}

Test(session, a_client_that_does_not_read_is_not_served_further_and_then_closed)
{
    while (session_wants_input(&session)) {
        session_receive(&session, BYTES("GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n"));
    }
    cr_assert_lt(outlet_pending(&session.outlet).size, (size_t)2 * OUTLET_FULL_BYTES);
    test_broker_pass(t, SESSION_STALL_MS);
    cr_assert_eq(session.phase, SESSION_OVER);
}

Test(session, a_request_that_waits_has_no_time_limit_but_its_own)
{
    session_receive(&session,
                    BYTES("GET /api/v1/stats?window_ms=3600000 HTTP/1.1\r\nHost: a\r\n\r\n"));
    test_broker_pass(t, 3600000);
    cr_assert(strstr(take_output(), "HTTP/1.1 200"));
}

static void keep_line(struct logger *logger, enum logger_level level, const char *line)
{
    (void)logger;
    if (level == LOGGER_WARN) {
        scratch_write(scratch_path("warning"), str_bytes(str_from(line)));
    }
}

Test(default_port, if_it_is_taken_kafka_is_served_without_http)
{
    struct live_broker *owner = live_http_broker(NULL);
    struct broker_config *config =
        test_broker_config("dev", scratch_format("log.dirs=%s", scratch_path("second")));
    cr_assert(config->http.is_default && str_is(config->http.host, "localhost") &&
              config->http.port == 8081);
    config->http.port = owner->http_port;

    uv_loop_t loop;
    struct logger logger = {LOGGER_INFO, keep_line};
    struct server *server;
    struct web *web;
    struct error error;
    cr_assert_eq(uv_loop_init(&loop), 0);
    cr_assert_eq(server_open(&loop, config, &logger, &server, &error), 0);
    cr_assert_eq(web_open(&loop, server, &web, &error), 0);
    cr_assert_null(web);
    cr_assert(strstr(scratch_read(scratch_path("warning")).data, "serving Kafka without HTTP"));

    cr_assert_eq(server_close(server, &error), 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&loop), 0);
    broker_config_free(config);
    live_broker_free(owner);
}
