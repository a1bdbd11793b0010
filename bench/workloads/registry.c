/* bench/workloads/registry.c: schema lookups over HTTP, against the cheapest route there is. */
#include <sys/socket.h>

#include "base/random.h"
#include "bench/row.h"

enum { SCHEMA_COUNT = 10000 };

/* Takes over `request`. Returns the body of the answer, which must be a success. */
static const char *ask(int socket, char *request, struct buffer *response)
{
    size_t size = strlen(request);
    if (send(socket, request, size, 0) != (ssize_t)size) {
        give_up("sending an HTTP request failed");
    }
    free(request);

    for (response->size = 0;;) {
        ssize_t got = recv(socket, buffer_reserve(response, 4096), 4096, 0);
        if (got <= 0) {
            give_up("the HTTP server has closed the connection");
        }
        response->size += (size_t)got;
        const char *text = buffer_text(response);
        const char *body = strstr(text, "\r\n\r\n");
        const char *length = strcasestr(text, "content-length:");
        if (body == NULL || length == NULL ||
            strlen(body + 4) < strtoul(strchr(length, ':') + 1, NULL, 10)) {
            continue;
        }
        if (!str_has_prefix(str_from(text), STR("HTTP/1.1 200"))) {
            give_up("an HTTP request failed: %s", text);
        }
        return body + 4;
    }
}

/* Returns its id. */
static long register_schema(int socket, int number, struct buffer *response)
{
    char *body = xformat(
        "{\"schema\":\"{\\\"type\\\":\\\"record\\\",\\\"name\\\":\\\"Event%d\\\",\\\"fields\\\":["
        "{\\\"name\\\":\\\"id\\\",\\\"type\\\":\\\"long\\\"},"
        "{\\\"name\\\":\\\"note\\\",\\\"type\\\":\\\"string\\\"}]}\"}",
        number);
    const char *answer =
        ask(socket,
            xformat("POST /subjects/bench-%d/versions HTTP/1.1\r\nHost: localhost\r\n"
                    "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                    number, strlen(body), body),
            response);
    const char *id = strstr(answer, "\"id\":");
    free(body);
    return id != NULL ? strtol(id + strlen("\"id\":"), NULL, 10) : -1;
}

/* With NULL `ids`, of health checks. */
static double rate_of(int socket, const long *ids, struct buffer *response)
{
    struct random random = {1};
    double started_s = now_s();
    int64_t count = 0;

    for (; now_s() < started_s + SAMPLE_S / 2; count++) {
        ask(socket,
            ids != NULL ? xformat("GET /schemas/ids/%ld HTTP/1.1\r\nHost: localhost\r\n\r\n",
                                  ids[random_below(&random, SCHEMA_COUNT)])
                        : xstrdup("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"),
            response);
    }
    return (double)count / (now_s() - started_s);
}

struct sample measure_schema_lookup(const struct row *row, const struct contender *contender)
{
    static long ids[SCHEMA_COUNT];
    struct buffer response = {0};
    int socket = connect_loopback(contender->http_port);

    (void)row;
    for (int i = 0; i < SCHEMA_COUNT; i++) {
        ids[i] = register_schema(socket, i, &response);
    }
    double lookups = rate_of(socket, ids, &response);
    return (struct sample){{lookups / rate_of(socket, NULL, &response)}};
}
