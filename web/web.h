/* web/web.h: the HTTP server, on the broker's loop. */
#ifndef WEB_WEB_H
#define WEB_WEB_H

#include "broker/server.h"

struct web;

/* Serves every route on the address that the broker's settings name. Succeeds with `*web` NULL if
 * HTTP is off, or if the default port is taken, which is logged. An address that was asked for
 * and cannot be had is a failure. The broker's state at this call is what a reset returns to. */
int web_open(uv_loop_t *loop, struct server *server, struct web **web, struct error *error);

/* Call it before server_close. Accepts NULL. */
void web_close(struct web *web);

/* "http://host:port", as a client on this machine reaches it. NULL for NULL. */
const char *web_url(const struct web *web);

#endif
