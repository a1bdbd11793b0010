/* The HTTP server, over real sockets. */
#include <criterion/criterion.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"
#include "web/connection.h"
#include "web/session.h"

#define HEALTH "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define POST_FAULT "POST /api/v1/faults HTTP/1.1\r\nHost: localhost\r\n"

static struct live_broker *broker;
static struct http_link connection;

static void start(void)
{
    broker = live_http_broker("--set", "klamm.http.allowed.hosts=ci.example.com,.example.org");
    connection = http_link_open(broker->http_port);
}

static void stop(void)
{
    live_broker_free(broker);
    http_link_close(&connection);
}

TestSuite(server, .init = start, .fini = stop);

static struct reply exchange(const char *text)
{
    http_link_write(&connection, str_from(text));
    return http_link_receive(&connection);
}

static struct reply exchange_anew(const char *text)
{
    http_link_close(&connection);
    connection = http_link_open(broker->http_port);
    return exchange(text);
}

Test(server, the_ready_file_has_the_url)
{
    cr_assert_str_eq(json_text_at(scratch_read(broker->ready_path).data, "http_url"), broker->url);
}

Test(server, a_connection_is_kept_and_pipelined_requests_are_answered_in_order)
{
    cr_assert_eq(exchange(HEALTH).status, 200);
    struct reply slow =
        exchange("GET /api/v1/wait/records/none?timeout_ms=5 HTTP/1.1\r\nHost: a\r\n\r\n"
                 "GET /nothing HTTP/1.1\r\nHost: a\r\n\r\n"
                 "GET /health HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n" HEALTH);
    cr_assert_eq(slow.status, 504);
    cr_assert_str_eq(reply_at(http_link_receive(&connection), "message"),
                     "there is nothing at /nothing");
    cr_assert(strstr(http_link_receive(&connection).headers, "Connection: close"));
    cr_assert(http_link_has_closed(&connection));
}

Test(server, an_old_client_and_one_that_has_stopped_sending_are_answered)
{
    cr_assert_eq(exchange("GET /health HTTP/1.0\r\n\r\n").status, 200);
    cr_assert(http_link_has_closed(&connection));

    http_link_close(&connection);
    connection = http_link_open(broker->http_port);
    http_link_write(&connection, STR(HEALTH));
    cr_assert_eq(shutdown(connection.socket, SHUT_WR), 0);
    cr_assert_eq(http_link_receive(&connection).status, 200);
}

Test(server, an_offer_of_http_2_is_passed_over)
{
    const char *offer =
        POST_FAULT "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"
                   "HTTP2-Settings: AAEAAEAA\r\nContent-Length: 14\r\n\r\n{\"delay_ms\":1}";
    cr_assert_eq(exchange(offer).status, 201);
    cr_assert_eq(exchange(HEALTH).status, 200);
}

Test(server, a_chunked_body_may_come_byte_by_byte)
{
    const char *text =
        POST_FAULT "Transfer-Encoding: chunked\r\n\r\n"
                   "6;note=x\r\n{\"dela\r\n9\r\ny_ms\":42}\r\n0\r\nTrailer: x\r\n\r\n";
    for (; *text != '\0'; text++) {
        http_link_write(&connection, (struct str){text, 1});
    }
    cr_assert_str_eq(reply_at(http_link_receive(&connection), "delay_ms"), "42");
    cr_assert_eq(exchange(HEALTH).status, 200);
}

Test(server, expect_gets_a_go_ahead_or_an_early_refusal)
{
    cr_assert_eq(exchange(POST_FAULT "Expect: 100-continue\r\nContent-Length: 14\r\n\r\n").status,
                 100);
    cr_assert_eq(exchange("{\"delay_ms\":1}").status, 201);

    const char *huge =
        scratch_format(POST_FAULT "Expect: 100-continue\r\nContent-Length: %d\r\n\r\n",
                       SESSION_MAX_BODY_BYTES + 1);
    cr_assert_eq(exchange(huge).status, 413);
    cr_assert(http_link_has_closed(&connection));
}

Test(server, what_is_malformed_or_too_large_is_refused_in_json)
{
    const char *many_headers = "";
    for (int i = 0; i < HTTP_MAX_HEADERS; i++) {
        many_headers = scratch_format("%sX-%d: y\r\n", many_headers, i);
    }
    const struct {
        const char *text;
        int status;
        const char *cause;
    } cases[] = {
        {scratch_format("GET /%0*d HTTP/1.1\r\n\r\n", HTTP_MAX_TARGET_BYTES, 0), 414,
         "URL is longer"},
        {scratch_format("GET / HTTP/1.1\r\nX: %0*d\r\n\r\n", HTTP_MAX_HEAD_BYTES, 0), 431,
         "larger than"},
        {scratch_format(POST_FAULT "%s\r\n", many_headers), 431, "more headers"},
        {"NONSENSE\r\n\r\n", 400, "not well-formed"},
        {"\x16\x03\x01\x02", 400, "this is TLS"},
        {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 505, "HTTP/1.1"},
        {"GET /health HTTP/1.1\r\n\r\n", 400, "exactly one Host"},
        {POST_FAULT "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400,
         "not well-formed"},
        {POST_FAULT "Transfer-Encoding: gzip, chunked\r\n\r\n", 501, "chunked"},
        {POST_FAULT "Content-Encoding: gzip\r\n\r\n", 415, "cannot be compressed"},
        {POST_FAULT "Expect: miracles\r\n\r\n", 417, "100-continue"},
        {POST_FAULT "Content-Length: 2\r\n\r\n{]", 400, "line 1, column 2"},
        {POST_FAULT "Content-Length: 2\r\n\r\n[]", 400, "a JSON object"},
        {"GET /api/v1/faults/%zz HTTP/1.1\r\nHost: a\r\n\r\n", 400, "two hex digits"},
        {"GET /api/v1/faults?x=1 HTTP/1.1\r\nHost: a\r\n\r\n", 400, "no query parameter called"},
        {"GET /api/v1/reset HTTP/1.1\r\nHost: a\r\n\r\n", 405, "takes POST"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reply reply = exchange_anew(cases[i].text);
        cr_assert_eq(reply.status, cases[i].status, "case %zu: %s", i, reply.body);
        cr_assert(strstr(reply_at(reply, "message"), cases[i].cause), "case %zu: %s", i,
                  reply.body);
    }
}

Test(server, a_chunked_body_has_the_same_limit)
{
    enum { CHUNK_BYTES = 1 << 20 };
    const char *chunk = scratch_format("%x\r\n%*s\r\n", CHUNK_BYTES, CHUNK_BYTES, "");
    http_link_write(&connection, STR(POST_FAULT "Transfer-Encoding: chunked\r\n\r\n"));
    for (int i = 0; i < SESSION_MAX_BODY_BYTES / CHUNK_BYTES; i++) {
        http_link_write(&connection, str_from(chunk));
    }
    cr_assert_eq(exchange("1\r\n \r\n").status, 413);
}

Test(server, a_web_page_cannot_drive_it)
{
    static const struct {
        const char *headers;
        int status;
    } cases[] = {
        {"Host: localhost:8081", 200},
        {"Host: [::1]:8081", 200},
        {"Host: 192.0.2.7", 200},
        {"Host: klamm:8081", 200},
        {"Host: host.docker.internal", 200},
        {"Host: CI.example.com", 200},
        {"Host: a.b.example.org", 200},
        {"Host: localhost:8081\r\nOrigin: http://localhost:8081\r\nSec-Fetch-Site: same-origin",
         200},
        {"Host: rebound.example.com", 403},
        {"Host: notexample.org", 403},
        {"Host: localhost.example.net", 403},
        {"Host: localhost:8081\r\nOrigin: http://page.example.com", 403},
        {"Host: localhost:8081\r\nOrigin: http://localhost:3000", 403},
        {"Host: localhost:8081\r\nOrigin: null", 403},
        {"Host: localhost:8081\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 403},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        http_ok(broker, "POST", "/api/v1/brokers/1/start", NULL);
        struct reply reply = exchange_anew(
            scratch_format("POST /api/v1/brokers/1/stop HTTP/1.1\r\n%s\r\n\r\n", cases[i].headers));
        cr_assert_eq(reply.status, cases[i].status, "%s", cases[i].headers);
        cr_assert_eq(http_ask(broker, "GET", "/health", NULL).status,
                     reply.status == 200 ? 503 : 200);
    }
}

Test(server, connections_past_the_limit_are_turned_away)
{
    struct rlimit files;
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}), 0);

    struct http_link *others = xcalloc(HTTP_MAX_CONNECTIONS, sizeof *others);
    for (size_t i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        others[i] = http_link_open(broker->http_port);
        if (i % 100 == 0) {
            cr_assert_eq(exchange(HEALTH).status, 200); /* Keeps the backlog short. */
        }
    }
    cr_assert_eq(http_link_receive(&others[HTTP_MAX_CONNECTIONS - 1]).status, 503);
    for (size_t i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        http_link_close(&others[i]);
    }
    free(others);
    cr_assert_eq(exchange(HEALTH).status, 200);
}

Test(server, a_port_that_was_asked_for_and_is_taken_is_an_error)
{
    struct outcome outcome = klamm_run("serve", "--listen", "127.0.0.1:0", "--http",
                                       scratch_format("127.0.0.1:%d", broker->http_port));
    cr_assert_eq(outcome.status, 1);
    cr_assert(strstr(outcome.errors, "choose another address with --http"), "%s", outcome.errors);
}
