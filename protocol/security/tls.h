/* protocol/security/tls.h: TLS over a socket, blocking or not, for either side.
 *
 * Writing never fails or waits: it encrypts into a queue, which tls_flush sends in one piece. The
 * handshake happens inside tls_read, so flush after reading too. A context and its connections
 * belong to one thread. */
#ifndef PROTOCOL_SECURITY_TLS_H
#define PROTOCOL_SECURITY_TLS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

enum tls_peer_check { TLS_PEER_UNCHECKED, TLS_PEER_OPTIONAL, TLS_PEER_REQUIRED };

/* Any text may be NULL. The names are those of Kafka's ssl.* settings. */
struct tls_options {
    bool is_server;
    enum tls_peer_check peer_check;
    bool ignores_host_name; /* Of a client. */

    const char *keystore_location;
    const char *keystore_password;
    const char *key_location;
    const char *key_password;
    const char *keystore_key; /* PEM, like the next. */
    const char *keystore_certificate_chain;

    /* Without either, the system's authorities are trusted. */
    const char *truststore_location;
    const char *truststore_certificates;
    const char *truststore_password;

    const char *enabled_protocols; /* Lists with commas, in Java's names. */
    const char *cipher_suites;
};

struct tls_context;

/* Loads OpenSSL and reads the files. A failure's message names the setting at fault. */
int tls_context_new(const struct tls_options *options, struct tls_context **context,
                    struct error *error);

/* After its connections. Accepts NULL. */
void tls_context_free(struct tls_context *context);

struct tls;

/* The socket stays the caller's. */
struct tls *tls_accept(struct tls_context *context, int socket);

/* Shakes hands over a blocking socket. Fails with -EAGAIN when the socket's time limit passes, and
 * otherwise with a message. */
int tls_connect(struct tls_context *context, int socket, const char *host, struct tls **connected,
                struct error *error);

/* Marks the end of what is sent, unless some of that is still queued. Reading may go on. */
void tls_say_goodbye(struct tls *tls);

/* Says goodbye first. Accepts NULL. */
void tls_free(struct tls *tls);

/* Like recv: the number of bytes, 0 at the end, or a negative errno. -EPROTO means that the peer
 * broke the protocol or was refused, and tls_problem says how. */
ssize_t tls_read(struct tls *tls, void *into, size_t size);
const char *tls_problem(const struct tls *tls);

/* Whether the last read left data behind, which polling the socket would not show. */
bool tls_has_input(const struct tls *tls);

/* Only after a read has returned data, or after tls_connect. */
void tls_write(struct tls *tls, struct bytes data);

/* 0 once the queue is empty, -EAGAIN, or -EPIPE, which drops the queue. */
int tls_flush(struct tls *tls);
size_t tls_unsent_bytes(const struct tls *tls);

/* Appends the subject of the peer's verified certificate, as RFC 2253 writes it. False if the peer
 * showed none. */
bool tls_peer_subject(const struct tls *tls, struct buffer *out);

#endif
