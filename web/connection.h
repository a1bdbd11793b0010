/* web/connection.h: moves bytes between a socket and its session. */
#ifndef WEB_CONNECTION_H
#define WEB_CONNECTION_H

#include <uv.h>

#include "broker/net/holdings.h"
#include "broker/net/intake.h"
#include "web/site.h"

enum { HTTP_MAX_CONNECTIONS = 1024 };

/* Must not move once it has a connection. */
struct http_connections {
    uv_loop_t *loop;
    struct site *site;
    struct list open;
    size_t count;
    struct intake intake;
    struct holdings holdings;
};

void http_connections_init(struct http_connections *connections, uv_loop_t *loop,
                           struct site *site);

/* Takes over a non-blocking socket. Past the limit, it is answered with 503 and closed. */
void http_connections_add(struct http_connections *connections, int socket);

/* The sockets are closed on return; the memory goes in the loop's next turn. */
void http_connections_close(struct http_connections *connections);

#endif
