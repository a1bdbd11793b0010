#include "protocol/client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/endian.h"
#include "base/host.h"
#include "base/times.h"
#include "base/version.h"
#include "protocol/header.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/produce.h"
#include "protocol/security/client_login.h"
#include "protocol/security/tls.h"

enum { READ_AHEAD_BYTES = 16 << 10 };

struct outstanding {
    const struct api *api;
    int16_t version;
    int32_t correlation_id;
};

struct client {
    int socket;
    struct tls *tls; /* May be NULL, like the next. */
    const struct sasl_credentials *sasl;
    int64_t renewal_ms; /* When to log in again; 0 for never. */
    int timeout_ms;
    char *address; /* For messages. */
    char *client_id;
    uint32_t requests_sent;
    VEC(struct outstanding) outstanding; /* Oldest first. */
    struct buffer output;
    struct buffer input;
    size_t input_used_bytes; /* Frames that were handed out, and may still be borrowed. */
    struct arena arena;      /* Holds `served`. */
    struct api_versions_resp_api_array served;
};

/* A listener that needs more than the client has brought just hangs up, and early. */
static const char *guess_cause(const struct client *client)
{
    if (client->requests_sent == 1 && client->tls == NULL) {
        return "; it may need TLS";
    }
    return client->requests_sent == 2 && client->sasl == NULL ? "; it may need a login" : "";
}

static int fail_transfer(const struct client *client, int code, const char *doing,
                         struct error *error)
{
    /* These are how a blocking socket reports that its time limit has passed. */
    if (code == -EAGAIN || code == -EINPROGRESS) {
        return error_set(error, -ETIMEDOUT, "%s %s: no progress in %d ms", doing, client->address,
                         client->timeout_ms);
    }
    if (code == -EPROTO && client->tls != NULL) {
        return error_set(error, code, "TLS with %s has failed: %s", client->address,
                         tls_problem(client->tls));
    }
    if (code == -EPIPE || code == -ECONNRESET) {
        return error_set(error, -ECONNRESET, "%s closed the connection%s", client->address,
                         guess_cause(client));
    }
    return error_system(error, code, "%s %s", doing, client->address);
}

int client_set_timeout(struct client *client, int timeout_ms, struct error *error)
{
    ASSERT(timeout_ms > 0);
    client->timeout_ms = timeout_ms;
    struct timeval limit = {.tv_sec = timeout_ms / 1000, .tv_usec = timeout_ms % 1000 * 1000L};
    if (setsockopt(client->socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) < 0 ||
        setsockopt(client->socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0) {
        return error_system(error, -errno, "setting a timeout for %s", client->address);
    }
    return 0;
}

static int connect_to(struct client *client, const struct addrinfo *address, struct error *error)
{
    client->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client->socket < 0) {
        return error_system(error, -errno, "connecting to %s", client->address);
    }

    int on = 1;
    int rc = client_set_timeout(client, client->timeout_ms, error);
    if (rc == 0 && (setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0 ||
                    connect(client->socket, address->ai_addr, address->ai_addrlen) < 0)) {
        rc = fail_transfer(client, -errno, "connecting to", error);
    }
    if (rc < 0) {
        close(client->socket);
        client->socket = -1;
    }
    return rc;
}

static int connect_to_host(struct client *client, const char *host, int port, struct error *error)
{
    if (port < 1 || port > UINT16_MAX) {
        return error_set(error, -EINVAL, "%s: a port is from 1 to %d", client->address, UINT16_MAX);
    }
    struct addrinfo *addresses;
    int rc = host_look_up(host, port, &addresses, error);
    if (rc < 0) {
        return rc;
    }
    rc = connect_to(client, addresses, error);
    for (const struct addrinfo *next = addresses->ai_next; rc < 0 && next != NULL;
         next = next->ai_next) {
        rc = connect_to(client, next, error);
    }
    freeaddrinfo(addresses);
    return rc;
}

static int ask_versions(struct client *client, int version, struct api_versions_resp *response,
                        struct error *error)
{
    struct api_versions_req request = api_versions_req_defaults;
    request.software_name = STR("klamm");
    request.software_version = STR(KLAMM_VERSION);

    int rc =
        client_call(client, &api_versions_api, version, &request, &client->arena, response, error);
    if (rc == 0) {
        client->served = response->apis;
    }
    return rc;
}

static int negotiate(struct client *client, struct error *error)
{
    struct api_versions_resp response;
    int rc = ask_versions(client, api_versions_api.max_version, &response, error);

    /* An older broker says which versions of ApiVersions it has; a much older one does not. */
    if (rc == 0 && response.error == KAFKA_UNSUPPORTED_VERSION) {
        int version = client_version(client, &api_versions_api, error);
        rc = ask_versions(client, MAX(version, 0), &response, error);
    }
    if (rc == 0 && response.error != KAFKA_NONE) {
        return error_set(error, -EPROTO, "%s answered ApiVersions with %s", client->address,
                         kafka_error_name(response.error));
    }
    return rc;
}

static int start_tls(struct client *client, const struct client_options *options,
                     struct error *error)
{
    int rc = tls_connect(options->tls, client->socket, options->host, &client->tls, error);
    if (rc == -EAGAIN) {
        return fail_transfer(client, rc, "starting TLS with", error);
    }
    if (rc < 0) {
        error_prefix(error, "TLS with %s has failed", client->address);
    }
    return rc;
}

static int log_in(struct client *client, struct error *error)
{
    enum { MIN_RENEWAL_INTERVAL_MS = 1100 }; /* Brokers allow one a second. */
    int64_t lifetime_ms = 0;

    client->renewal_ms = 0;
    int rc = client_log_in(client, client->sasl, &lifetime_ms, error);
    if (rc < 0) {
        error_prefix(error, "logging in to %s", client->address);
    } else if (lifetime_ms > 0) {
        client->renewal_ms = time_monotonic_ms() + MAX(lifetime_ms / 2, MIN_RENEWAL_INTERVAL_MS);
    }
    return rc;
}

int client_open(const struct client_options *options, struct client **client, struct error *error)
{
    bool is_ipv6 = strchr(options->host, ':') != NULL;
    struct client *opened = NEW(struct client);
    opened->socket = -1;
    opened->sasl = options->sasl;
    opened->timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : CLIENT_DEFAULT_TIMEOUT_MS;
    opened->address = xformat(is_ipv6 ? "[%s]:%d" : "%s:%d", options->host, options->port);
    opened->client_id = xstrdup(options->client_id != NULL ? options->client_id : "klamm");

    int rc = connect_to_host(opened, options->host, options->port, error);
    if (rc == 0 && options->tls != NULL) {
        rc = start_tls(opened, options, error);
    }
    if (rc == 0) {
        rc = negotiate(opened, error);
    }
    if (rc == 0 && options->sasl != NULL) {
        rc = log_in(opened, error);
    }
    if (rc < 0) {
        client_close(opened);
        opened = NULL;
    }
    *client = opened;
    return rc;
}

void client_close(struct client *client)
{
    if (client == NULL) {
        return;
    }
    tls_free(client->tls);
    if (client->socket >= 0) {
        close(client->socket);
    }
    arena_fini(&client->arena);
    buffer_fini(&client->input);
    buffer_fini(&client->output);
    VEC_FINI(&client->outstanding);
    free(client->client_id);
    free(client->address);
    free(client);
}

int client_version(const struct client *client, const struct api *api, struct error *error)
{
    for (int32_t i = 0; i < client->served.count; i++) {
        const struct api_versions_resp_api *served = &client->served.items[i];
        int highest = MIN(served->max_version, api->max_version);
        if (served->key == api->key && highest >= MAX(served->min_version, api->min_version)) {
            return highest;
        }
    }
    return error_set(error, -ENOTSUP, "%s serves no version of %s from %d to %d", client->address,
                     api->name, api->min_version, api->max_version);
}

static int write_all(struct client *client, struct bytes frame, struct error *error)
{
    if (client->tls != NULL) {
        tls_write(client->tls, frame);
        int rc = tls_flush(client->tls);
        return rc < 0 ? fail_transfer(client, rc, "sending to", error) : 0;
    }
    for (size_t done = 0; done < frame.size;) {
        ssize_t sent = send(client->socket, frame.data + done, frame.size - done, MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EINTR) {
            return fail_transfer(client, -errno, "sending to", error);
        }
    }
    return 0;
}

int client_send_frame(struct client *client, const struct api *api, struct bytes frame,
                      struct error *error)
{
    struct bytes rest = bytes_slice(frame, FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES);
    struct request_header header;
    int rc = request_header_decode(&rest, &header, error);
    ASSERT(rc == 0 && header.key == api->key);

    VEC_PUSH(&client->outstanding,
             (struct outstanding){api, header.version, header.correlation_id});
    return write_all(client, frame, error);
}

int client_send(struct client *client, const struct api *api, int version, const void *request,
                struct error *error)
{
    if (client->renewal_ms != 0 && client->outstanding.count == 0 &&
        time_monotonic_ms() >= client->renewal_ms) {
        int rc = log_in(client, error);
        if (rc < 0) {
            return rc;
        }
    }
    int32_t correlation_id = (int32_t)(client->requests_sent++ & INT32_MAX);
    client->output.size = 0;
    if (!request_frame_encode(api, (int16_t)version, correlation_id, str_from(client->client_id),
                              request, &client->output)) {
        return error_set(error, -E2BIG, "a string in the %s request is longer than %d bytes",
                         api->name, MESSAGE_MAX_STRING_BYTES);
    }

    struct bytes frame = buffer_bytes(&client->output);
    if (api->key == API_PRODUCE && ((const struct produce_req *)request)->acks == 0) {
        return write_all(client, frame, error);
    }
    return client_send_frame(client, api, frame, error);
}

size_t client_outstanding(const struct client *client)
{
    return client->outstanding.count;
}

static ssize_t read_some(struct client *client, void *into, size_t size)
{
    if (client->tls != NULL) {
        return tls_read(client->tls, into, size);
    }
    ssize_t received = recv(client->socket, into, size, 0);
    return received < 0 ? -errno : received;
}

/* Reads until `size` unused bytes are there. */
static int fill_input(struct client *client, size_t size, struct error *error)
{
    struct buffer *input = &client->input;
    if (input->size - client->input_used_bytes >= size) {
        return 0;
    }
    buffer_consume(input, client->input_used_bytes);
    client->input_used_bytes = 0;

    while (input->size < size) {
        /* Reading further ahead would leave more to move to the front. */
        size_t wanted = MAX(size - input->size, READ_AHEAD_BYTES);
        ssize_t received = read_some(client, buffer_reserve(input, wanted), wanted);
        if (received > 0) {
            input->size += (size_t)received;
        } else if (received != -EINTR) {
            return fail_transfer(client, received == 0 ? -ECONNRESET : (int)received, "waiting for",
                                 error);
        }
    }
    return 0;
}

static int read_frame(struct client *client, struct bytes *frame, struct error *error)
{
    int rc = fill_input(client, FRAME_SIZE_BYTES, error);
    if (rc < 0) {
        return rc;
    }
    int32_t size = load_be32(client->input.data + client->input_used_bytes);
    if (size < 0 || size > CLIENT_MAX_RESPONSE_BYTES) {
        return error_set(error, -EBADMSG,
                         "%s announced a response of %d bytes; is it a plaintext Kafka listener?",
                         client->address, size);
    }

    rc = fill_input(client, FRAME_SIZE_BYTES + (size_t)size, error);
    if (rc < 0) {
        return rc;
    }
    size_t start = client->input_used_bytes + FRAME_SIZE_BYTES;
    *frame = bytes_slice(buffer_bytes(&client->input), start, (size_t)size);
    client->input_used_bytes = start + (size_t)size;
    return 0;
}

static int decode_response(struct outstanding due, struct bytes frame, struct arena *arena,
                           void *response, struct error *error)
{
    int32_t correlation_id;
    int rc = response_header_decode(&frame, due.api, due.version, &correlation_id, error);
    if (rc < 0) {
        return rc;
    }
    if (correlation_id != due.correlation_id) {
        return error_set(error, -EBADMSG, "the correlation id is %d, not %d", correlation_id,
                         due.correlation_id);
    }
    /* A broker refuses a version of ApiVersions in v0, which starts with the error like all. */
    if (due.api->key == API_API_VERSIONS && message_prefix(frame) == KAFKA_UNSUPPORTED_VERSION) {
        struct api_versions_resp *refusal = response;
        if (message_decode(&due.api->response, 0, frame, arena, refusal, error) < 0) {
            /* librdkafka's mock cluster garbles the rest. */
            *refusal = (struct api_versions_resp){.error = KAFKA_UNSUPPORTED_VERSION};
        }
        return 0;
    }
    return message_decode(&due.api->response, due.version, frame, arena, response, error);
}

static int receive(struct client *client, bool copies, struct arena *arena, void *response,
                   struct error *error)
{
    ASSERT(client->outstanding.count > 0);
    struct bytes frame = BYTES_NULL;
    int rc = read_frame(client, &frame, error);
    if (rc < 0) {
        return rc;
    }

    struct outstanding due = client->outstanding.items[0];
    VEC_REMOVE(&client->outstanding, 0, 1);
    rc = decode_response(due, copies ? arena_copy_bytes(arena, frame) : frame, arena, response,
                         error);
    if (rc < 0) {
        error_prefix(error, "reading the %s response from %s", due.api->name, client->address);
    }
    return rc;
}

int client_receive(struct client *client, struct arena *arena, void *response, struct error *error)
{
    return receive(client, true, arena, response, error);
}

int client_receive_borrowed(struct client *client, struct arena *arena, void *response,
                            struct error *error)
{
    return receive(client, false, arena, response, error);
}

int client_call(struct client *client, const struct api *api, int version, const void *request,
                struct arena *arena, void *response, struct error *error)
{
    ASSERT(client->outstanding.count == 0);
    int rc = client_send(client, api, version, request, error);
    return rc < 0 ? rc : client_receive(client, arena, response, error);
}
