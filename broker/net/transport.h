/* broker/net/transport.h: a socket, with or without TLS on it. */
#ifndef BROKER_NET_TRANSPORT_H
#define BROKER_NET_TRANSPORT_H

#include <sys/socket.h>
#include <unistd.h>

#include "protocol/security/tls.h"

struct transport {
    int socket;
    struct tls *tls; /* NULL for plaintext. */
};

/* Takes over the socket. `context` is NULL for plaintext. */
static inline struct transport transport_accept(int socket, struct tls_context *context)
{
    return (struct transport){socket, context != NULL ? tls_accept(context, socket) : NULL};
}

/* Tells the peer that nothing more will be sent. */
static inline void transport_shut_down(struct transport *transport)
{
    if (transport->tls != NULL) {
        tls_say_goodbye(transport->tls);
    }
    (void)shutdown(transport->socket, SHUT_WR);
}

static inline void transport_close(struct transport *transport)
{
    tls_free(transport->tls);
    (void)close(transport->socket);
}

/* The number of bytes, 0 at the end, or a negative errno; see tls_read for -EPROTO. */
static inline ssize_t transport_read(struct transport *transport, void *into, size_t size)
{
    if (transport->tls != NULL) {
        return tls_read(transport->tls, into, size);
    }
    ssize_t got = recv(transport->socket, into, size, 0);
    return got < 0 ? -errno : got;
}

/* Whether a read is worth trying although the socket may not be readable. */
static inline bool transport_has_input(const struct transport *transport)
{
    return transport->tls != NULL && tls_has_input(transport->tls);
}

/* Whether it holds bytes of its own that wait for the socket to be writable. */
static inline bool transport_has_output(const struct transport *transport)
{
    return transport->tls != NULL && tls_unsent_bytes(transport->tls) > 0;
}

#endif
