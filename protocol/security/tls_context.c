/* protocol/security/tls_context.c: turns Kafka's ssl.* settings into an OpenSSL context. */
#include "protocol/security/tls_context.h"

#include "protocol/security/keystore.h"

/* Several records in one system call, and still too small for malloc to map it. */
enum { READ_AHEAD_BYTES = 96 << 10 };

/* The cheapest first, as a server chooses. */
#define DEFAULT_SUITES "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256"

static int blame(const char *setting, int rc, struct error *error)
{
    if (rc < 0) {
        error_prefix(error, "%s", setting);
    }
    return rc;
}

static int read_identity(const struct tls_options *options, struct keystore *store,
                         struct error *error)
{
    const char *password = options->key_password;
    int rc = 0;

    if (options->keystore_location != NULL) {
        rc = keystore_read_file(
            store, options->keystore_location,
            options->keystore_password != NULL ? options->keystore_password : password, error);
        rc = blame("ssl.keystore.location", rc, error);
    }
    if (rc == 0 && options->keystore_certificate_chain != NULL) {
        rc = keystore_read_text(store, str_from(options->keystore_certificate_chain), NULL, error);
        rc = blame("ssl.keystore.certificate.chain", rc, error);
    }
    if (rc == 0 && options->key_location != NULL) {
        rc = keystore_read_file(store, options->key_location, password, error);
        rc = blame("ssl.key.location", rc, error);
    }
    if (rc == 0 && options->keystore_key != NULL) {
        rc = keystore_read_text(store, str_from(options->keystore_key), password, error);
        rc = blame("ssl.keystore.key", rc, error);
    }
    return rc;
}

static int use_identity(SSL_CTX *shared, const struct keystore *store, bool is_needed,
                        struct error *error)
{
    if (store->key == NULL && store->certificates.count == 0) {
        return is_needed ? error_set(error, -EINVAL,
                                     "TLS needs a key and a certificate: set ssl.keystore.location "
                                     "to a PEM or PKCS12 file, or let --secure make them")
                         : 0;
    }
    if (store->key == NULL || store->certificates.count == 0) {
        return error_set(error, -EINVAL, "the key store has no %s",
                         store->key == NULL ? "private key" : "certificate");
    }
    if (!openssl.X509_check_private_key(store->certificates.items[0], store->key)) {
        openssl.ERR_clear_error();
        return error_set(error, -EINVAL,
                         "the key store's private key does not belong to its first certificate");
    }
    bool is_usable = openssl.SSL_CTX_use_certificate(shared, store->certificates.items[0]) &&
                     openssl.SSL_CTX_use_PrivateKey(shared, store->key);
    for (size_t i = 1; is_usable && i < store->certificates.count; i++) {
        is_usable = openssl.SSL_CTX_add1_chain_cert(shared, store->certificates.items[i]);
    }
    return is_usable
               ? 0
               : error_set(error, -EINVAL, "the key store cannot be used: %s", openssl_reason());
}

static int read_authorities(const struct tls_options *options, struct keystore *store,
                            struct error *error)
{
    int rc = 0;
    if (options->truststore_location != NULL) {
        rc = keystore_read_file(store, options->truststore_location, options->truststore_password,
                                error);
        if (rc == 0 && store->certificates.count == 0) {
            rc = error_set(error, -EINVAL, "%s holds no certificate", options->truststore_location);
        }
        rc = blame("ssl.truststore.location", rc, error);
    }
    if (rc == 0 && options->truststore_certificates != NULL) {
        rc = keystore_read_text(store, str_from(options->truststore_certificates), NULL, error);
        rc = blame("ssl.truststore.certificates", rc, error);
    }
    return rc;
}

static int check_peers(SSL_CTX *shared, const struct tls_options *options, struct error *error)
{
    struct keystore store = {0};
    X509_STORE *trusted = openssl.SSL_CTX_get_cert_store(shared);

    int rc = read_authorities(options, &store, error);
    for (size_t i = 0; rc == 0 && i < store.certificates.count; i++) {
        ASSERT(openssl.X509_STORE_add_cert(trusted, store.certificates.items[i]));
        if (options->is_server) {
            ASSERT(openssl.SSL_CTX_add_client_CA(shared, store.certificates.items[i]));
        }
    }
    if (rc == 0 && store.certificates.count == 0) {
        ASSERT(openssl.SSL_CTX_set_default_verify_paths(shared));
    }
    /* Like Java, trust whatever the store holds, be it a root or not. */
    openssl.X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN);
    openssl.SSL_CTX_set_verify(
        shared,
        SSL_VERIFY_PEER |
            (options->peer_check == TLS_PEER_REQUIRED ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
        NULL);
    keystore_fini(&store);
    return rc;
}

/* Versions before 1.2 are passed over, as Java has them turned off. */
static int limit_versions(SSL_CTX *shared, const char *list, struct error *error)
{
    bool has_12 = list == NULL;
    bool has_13 = list == NULL;
    struct str item;

    for (struct str rest = str_from(list); str_split(&rest, ',', &item);) {
        has_12 |= str_is_folded(str_trim(item), "TLSv1.2");
        has_13 |= str_is_folded(str_trim(item), "TLSv1.3");
    }
    if (!has_12 && !has_13) {
        return error_set(error, -EINVAL, "ssl.enabled.protocols must list TLSv1.2 or TLSv1.3");
    }
    openssl.SSL_CTX_set_min_proto_version(shared, has_12 ? TLS1_2_VERSION : TLS1_3_VERSION);
    openssl.SSL_CTX_set_max_proto_version(shared, has_13 ? TLS1_3_VERSION : TLS1_2_VERSION);
    return 0;
}

/* OpenSSL keeps a list for TLS 1.3, whose suites have one name, and a list for earlier versions. */
static int limit_ciphers(SSL_CTX *shared, const char *list, struct error *error)
{
    struct buffer modern = {0};
    struct buffer older = {0};
    struct str item;
    int rc = 0;

    for (struct str rest = str_from(list); rc == 0 && str_split(&rest, ',', &item);) {
        struct str standard = str_clone(str_trim(item));
        const char *name = openssl.OPENSSL_cipher_name(standard.data);
        if (strcmp(name, "(NONE)") == 0) {
            rc = error_set(error, -EINVAL, "ssl.cipher.suites: there is no suite called \"%s\"",
                           standard.data);
        }
        buffer_format(str_is(standard, name) ? &modern : &older, "%s:", name);
        str_free(&standard);
    }
    if (rc == 0 &&
        (!openssl.SSL_CTX_set_ciphersuites(shared, buffer_text(&modern)) ||
         (older.size > 0 && !openssl.SSL_CTX_set_cipher_list(shared, buffer_text(&older))))) {
        rc = error_set(error, -EINVAL, "ssl.cipher.suites: %s", openssl_reason());
    }
    if (modern.size == 0 || older.size == 0) {
        openssl.SSL_CTX_set_options(shared,
                                    modern.size == 0 ? SSL_OP_NO_TLSv1_3 : SSL_OP_NO_TLSv1_2);
    }
    buffer_fini(&modern);
    buffer_fini(&older);
    return rc;
}

static int configure(SSL_CTX *shared, const struct tls_options *options, struct error *error)
{
    openssl.SSL_CTX_set_options(shared, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_NO_RENEGOTIATION |
                                            SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_TICKET);
    openssl.SSL_CTX_set_mode(shared, SSL_MODE_RELEASE_BUFFERS);
    openssl.SSL_CTX_set_session_cache_mode(shared, SSL_SESS_CACHE_OFF);
    openssl.SSL_CTX_set_num_tickets(shared, 0);
    openssl.SSL_CTX_set_read_ahead(shared, 1);
    openssl.SSL_CTX_set_default_read_buffer_len(shared, READ_AHEAD_BYTES);
    ASSERT(openssl.SSL_CTX_set_ciphersuites(shared, DEFAULT_SUITES));

    struct keystore identity = {0};
    int rc = read_identity(options, &identity, error);
    if (rc == 0) {
        rc = use_identity(shared, &identity, options->is_server, error);
    }
    keystore_fini(&identity);
    if (rc == 0 && options->peer_check != TLS_PEER_UNCHECKED) {
        rc = check_peers(shared, options, error);
    }
    if (rc == 0 && options->cipher_suites != NULL) {
        rc = limit_ciphers(shared, options->cipher_suites, error);
    }
    return rc < 0 ? rc : limit_versions(shared, options->enabled_protocols, error);
}

int tls_context_new(const struct tls_options *options, struct tls_context **context,
                    struct error *error)
{
    int rc = openssl_load(error);
    if (rc < 0) {
        return rc;
    }
    struct tls_context *made = NEW(struct tls_context);
    made->ignores_host_name = options->ignores_host_name;
    made->queueing = tls_queueing_new();
    made->shared = openssl.SSL_CTX_new(openssl.TLS_method());
    rc = made->shared != NULL
             ? configure(made->shared, options, error)
             : error_set(error, -ENOTSUP, "OpenSSL does not start: %s", openssl_reason());
    if (rc < 0) {
        tls_context_free(made);
        return rc;
    }
    *context = made;
    return 0;
}

void tls_context_free(struct tls_context *context)
{
    if (context != NULL) {
        openssl.SSL_CTX_free(context->shared);
        openssl.BIO_meth_free(context->queueing);
        buffer_fini(&context->spare);
        free(context);
    }
}
