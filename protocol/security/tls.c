/* protocol/security/tls.c: one TLS connection. */
#include <sys/socket.h>

#include "base/alloc.h"
#include "protocol/security/tls_context.h"

enum { MAX_SPARE_BYTES = 1 << 20 };

struct tls {
    struct tls_context *context;
    SSL *session;
    int socket;
    struct buffer queue;
    size_t sent_bytes; /* Of the queue. */
    bool has_input;
    bool has_ended;
    bool has_said_goodbye;
    int failure; /* Once it has ended: 0 or a negative errno. */
    const char *problem;
};

static struct tls *tls_new(struct tls_context *context, int socket)
{
    struct tls *tls = NEW(struct tls);
    tls->context = context;
    tls->socket = socket;
    tls->session = openssl.SSL_new(context->shared);

    BIO *source = openssl.BIO_new_socket(socket, BIO_NOCLOSE);
    BIO *sink = openssl.BIO_new(context->queueing);
    ASSERT(tls->session != NULL && source != NULL && sink != NULL);
    openssl.BIO_set_data(sink, tls);
    openssl.BIO_set_init(sink, 1);
    openssl.SSL_set_bio(tls->session, source, sink);
    return tls;
}

struct tls *tls_accept(struct tls_context *context, int socket)
{
    struct tls *tls = tls_new(context, socket);
    openssl.SSL_set_accept_state(tls->session);
    return tls;
}

/* Notes why a call has failed, unless it only lacks input. */
static void note_failure(struct tls *tls, int result)
{
    int system_error = errno;
    int kind = openssl.SSL_get_error(tls->session, result);
    if (kind == SSL_ERROR_WANT_READ) {
        return;
    }
    tls->has_ended = true;
    if (kind == SSL_ERROR_SSL) {
        long verdict = openssl.SSL_get_verify_result(tls->session);
        tls->failure = -EPROTO;
        tls->problem = verdict != X509_V_OK ? openssl.X509_verify_cert_error_string(verdict)
                                            : openssl_reason();
    } else if (kind == SSL_ERROR_SYSCALL) {
        tls->failure = system_error != 0 ? -system_error : -ECONNRESET;
    }
    openssl.ERR_clear_error();
}

int tls_flush(struct tls *tls)
{
    struct buffer *spare = &tls->context->spare;
    int rc = 0;

    while (rc == 0 && tls->sent_bytes < tls->queue.size) {
        ssize_t sent = send(tls->socket, tls->queue.data + tls->sent_bytes,
                            tls->queue.size - tls->sent_bytes, MSG_NOSIGNAL);
        if (sent >= 0) {
            tls->sent_bytes += (size_t)sent;
        } else if (errno == EAGAIN) {
            return -EAGAIN;
        } else if (errno != EINTR) {
            rc = -EPIPE;
        }
    }
    if (spare->data == NULL && tls->queue.capacity <= MAX_SPARE_BYTES) {
        *spare = (struct buffer){.data = tls->queue.data, .capacity = tls->queue.capacity};
        tls->queue = (struct buffer){0};
    }
    buffer_fini(&tls->queue);
    tls->sent_bytes = 0;
    return rc;
}

size_t tls_unsent_bytes(const struct tls *tls)
{
    return tls->queue.size - tls->sent_bytes;
}

static int queue_write(BIO *sink, const char *data, int size)
{
    struct tls *tls = openssl.BIO_get_data(sink);
    if (tls->queue.data == NULL) {
        tls->queue = tls->context->spare;
        tls->context->spare = (struct buffer){0};
    }
    buffer_append(&tls->queue, data, (size_t)size);
    return size;
}

/* OpenSSL flushes before it waits for the peer's part of a handshake. */
static long queue_control(BIO *sink, int command, long number, void *pointer)
{
    (void)number, (void)pointer;
    if (command == BIO_CTRL_FLUSH) {
        (void)tls_flush(openssl.BIO_get_data(sink));
    }
    return command == BIO_CTRL_FLUSH;
}

BIO_METHOD *tls_queueing_new(void)
{
    BIO_METHOD *method = openssl.BIO_meth_new(BIO_TYPE_SOURCE_SINK, "queue");
    ASSERT(method != NULL && openssl.BIO_meth_set_write(method, queue_write) &&
           openssl.BIO_meth_set_ctrl(method, queue_control));
    return method;
}

static void expect_host(struct tls *tls, const char *host)
{
    bool checks = !tls->context->ignores_host_name;
    bool is_address = strchr(host, ':') != NULL || host[strspn(host, "0123456789.")] == '\0';

    if (!is_address) {
        openssl.SSL_set_tlsext_host_name(tls->session, host);
    }
    if (checks && !(is_address && openssl.X509_VERIFY_PARAM_set1_ip_asc(
                                      openssl.SSL_get0_param(tls->session), host))) {
        ASSERT(openssl.SSL_set1_host(tls->session, host));
    }
}

int tls_connect(struct tls_context *context, int socket, const char *host, struct tls **connected,
                struct error *error)
{
    struct tls *tls = tls_new(context, socket);
    openssl.SSL_set_connect_state(tls->session);
    expect_host(tls, host);

    errno = 0;
    int result = openssl.SSL_do_handshake(tls->session);
    if (result == 1) {
        *connected = tls;
        return 0;
    }
    note_failure(tls, result);
    int rc = -EAGAIN;
    if (tls->failure == -EPROTO) {
        rc = error_set(error, -EPROTO, "%s", tls->problem);
    } else if (tls->has_ended) {
        rc = error_set(error, -ECONNRESET, "the connection was closed; is it a TLS listener?");
    }
    tls_free(tls);
    return rc;
}

void tls_say_goodbye(struct tls *tls)
{
    if (!tls->has_said_goodbye && tls->failure == 0 && tls->queue.size == 0 &&
        openssl.SSL_is_init_finished(tls->session)) {
        tls->has_said_goodbye = true;
        (void)openssl.SSL_shutdown(tls->session);
        openssl.ERR_clear_error();
    }
}

void tls_free(struct tls *tls)
{
    if (tls == NULL) {
        return;
    }
    tls_say_goodbye(tls);
    openssl.SSL_free(tls->session);
    buffer_fini(&tls->queue);
    free(tls);
}

ssize_t tls_read(struct tls *tls, void *into, size_t size)
{
    size_t total = 0;

    tls->has_input = true;
    while (!tls->has_ended && tls->has_input && total < size) {
        size_t got = 0;
        errno = 0;
        int result = openssl.SSL_read_ex(tls->session, (char *)into + total, size - total, &got);
        total += got;
        tls->has_input = result == 1 && openssl.SSL_has_pending(tls->session);
        if (result != 1) {
            note_failure(tls, result);
        }
    }
    if (total > 0) {
        tls->has_input |= tls->has_ended; /* The end is reported by the next read. */
        return (ssize_t)total;
    }
    tls->has_input = false;
    return tls->has_ended ? tls->failure : -EAGAIN;
}

const char *tls_problem(const struct tls *tls)
{
    return tls->problem;
}

bool tls_has_input(const struct tls *tls)
{
    return tls->has_input;
}

void tls_write(struct tls *tls, struct bytes data)
{
    size_t written;
    /* This fails only once the connection has, which reading reports. */
    if (data.size > 0 && !openssl.SSL_write_ex(tls->session, data.data, data.size, &written)) {
        openssl.ERR_clear_error();
    }
}

bool tls_peer_subject(const struct tls *tls, struct buffer *out)
{
    X509 *certificate = openssl.SSL_get0_peer_certificate(tls->session);
    if (certificate == NULL) {
        return false;
    }
    BIO *memory = openssl.BIO_new(openssl.BIO_s_mem());
    (void)openssl.X509_NAME_print_ex(memory, openssl.X509_get_subject_name(certificate), 0,
                                     XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    char *text;
    long size = openssl.BIO_get_mem_data(memory, &text);
    buffer_append(out, text, (size_t)size);
    openssl.BIO_free(memory);
    return true;
}
