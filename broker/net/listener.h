/* broker/net/listener.h: one port, on every address of a host. */
#ifndef BROKER_NET_LISTENER_H
#define BROKER_NET_LISTENER_H

#include <uv.h>

#include "base/error.h"
#include "base/logger.h"

struct listener;

struct listener_options {
    const char *host; /* See address_resolve. */
    uint16_t port;    /* 0 picks a free one. */
    int backlog;
    int send_buffer_bytes;    /* Up to 0: leave it to the system. */
    int receive_buffer_bytes; /* Likewise. */
    struct logger *logger;
    /* Takes over a non-blocking socket with TCP_NODELAY set. */
    void (*accept)(void *context, int socket);
    void *context;
};

/* Reserves the port. Connections are refused until listener_start. The message of a failure names
 * the address; -EADDRINUSE means that the port is taken. */
int listener_open(uv_loop_t *loop, const struct listener_options *options,
                  struct listener **listener, struct error *error);

/* After a failure, close the listener. */
int listener_start(struct listener *listener, struct error *error);

/* The port is free on return; the memory goes in the loop's next turn. Accepts NULL. */
void listener_close(struct listener *listener);

uint16_t listener_port(const struct listener *listener);

#endif
