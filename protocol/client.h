/* protocol/client.h: one blocking connection to a Kafka broker, for commands, tests and benchmarks.
 *
 * It knows nothing of leaders or retries, and a Kafka error inside a response is not a failure.
 * Failures are negative errnos:
 *   -ETIMEDOUT   the broker was silent for too long; a receive may be tried again;
 *   -ECONNRESET  the broker closed the connection;
 *   -EBADMSG     what came back is not the response that was due;
 *   -EACCES      the login was refused;
 *   -EPROTO      TLS has failed;
 * or the system's own. After any but a receive that timed out, only client_close is of use. */
#ifndef PROTOCOL_CLIENT_H
#define PROTOCOL_CLIENT_H

#include "protocol/codec.h"

enum {
    CLIENT_DEFAULT_TIMEOUT_MS = 30000,
    CLIENT_MAX_RESPONSE_BYTES = 512 << 20,
};

struct sasl_credentials;
struct tls_context;

struct client_options {
    const char *host;
    int port;
    const char *client_id; /* NULL for "klamm". */
    int timeout_ms;        /* The longest wait for any progress; 0 for the default. */
    /* Either may be NULL. They must outlive the client. */
    struct tls_context *tls;
    const struct sasl_credentials *sasl;
};

struct client;

/* Connects to the first of the host's addresses that accepts, asks what the broker serves, and logs
 * in. A login that expires is renewed before a request, while no response is outstanding.
 * On failure `*client` is NULL. */
int client_open(const struct client_options *options, struct client **client, struct error *error);

/* Accepts NULL. */
void client_close(struct client *client);

/* `timeout_ms` must be positive. */
int client_set_timeout(struct client *client, int timeout_ms, struct error *error);

/* The highest version that both sides have, or -ENOTSUP. Fields that it lacks are not sent, so
 * fill in both a topic's name and its id, or pick a version yourself. */
int client_version(const struct client *client, const struct api *api, struct error *error);

/* Sends a request and waits for its response, which lives wholly in `arena`. No other response may
 * be outstanding. `version` must be one that `api` describes; the broker need not serve it. */
int client_call(struct client *client, const struct api *api, int version, const void *request,
                struct arena *arena, void *response, struct error *error);

/* Sends without waiting. A broker stops reading while its responses go unread, so keep few
 * outstanding. A Produce with acks 0 has no response. -E2BIG, for a string over the protocol's
 * limit, sends nothing. */
int client_send(struct client *client, const struct api *api, int version, const void *request,
                struct error *error);

/* Sends a frame from request_frame_encode as it is, for callers that repeat one request. */
int client_send_frame(struct client *client, const struct api *api, struct bytes frame,
                      struct error *error);

/* How many responses are outstanding. */
size_t client_outstanding(const struct client *client);

/* Waits for the oldest outstanding response, which lives wholly in `arena`. */
int client_receive(struct client *client, struct arena *arena, void *response, struct error *error);

/* The same without a copy: strings, bytes and records are valid until the next receive. */
int client_receive_borrowed(struct client *client, struct arena *arena, void *response,
                            struct error *error);

#endif
