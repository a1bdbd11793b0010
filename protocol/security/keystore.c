/* protocol/security/keystore.c: tells the formats of key stores apart, and reads them. */
#include "protocol/security/keystore.h"

#include <ctype.h>
#include <stdio.h>

void keystore_fini(struct keystore *store)
{
    if (store->key != NULL) {
        openssl.EVP_PKEY_free(store->key);
        store->key = NULL;
    }
    for (size_t i = 0; i < store->certificates.count; i++) {
        openssl.X509_free(store->certificates.items[i]);
    }
    VEC_FINI(&store->certificates);
}

static bool contains(struct bytes contents, const char *text)
{
    return memmem(contents.data, contents.size, text, strlen(text)) != NULL;
}

/* Without a callback, OpenSSL would ask on the terminal. */
static int give_password(char *into, int room, int is_writing, void *password)
{
    (void)is_writing;
    int size = password != NULL ? snprintf(into, (size_t)room, "%s", (const char *)password) : -1;
    return size < room ? size : -1;
}

static int read_pem(struct keystore *store, struct bytes contents, const char *password,
                    struct error *error)
{
    size_t known = store->certificates.count;
    BIO *source = openssl.BIO_new_mem_buf(contents.data, (int)contents.size);
    for (X509 *found; (found = openssl.PEM_read_bio_X509(source, NULL, give_password, NULL));) {
        VEC_PUSH(&store->certificates, found);
    }
    openssl.BIO_free(source);
    bool has_ended = ERR_GET_REASON(openssl.ERR_peek_error()) == PEM_R_NO_START_LINE;
    const char *reason = openssl_reason();
    if (!has_ended) {
        return error_set(error, -EINVAL, "a certificate is damaged (%s)", reason);
    }
    if (!contains(contents, "PRIVATE KEY-----")) {
        return store->certificates.count > known
                   ? 0
                   : error_set(error, -EINVAL, "it holds neither a certificate nor a key in PEM");
    }

    source = openssl.BIO_new_mem_buf(contents.data, (int)contents.size);
    openssl.EVP_PKEY_free(store->key);
    store->key = openssl.PEM_read_bio_PrivateKey(source, NULL, give_password, (void *)password);
    openssl.BIO_free(source);
    openssl.ERR_clear_error();
    if (store->key == NULL) {
        return error_set(error, -EINVAL, "%s",
                         contains(contents, "ENCRYPTED")
                             ? "the private key is encrypted, and ssl.key.password does not open it"
                             : "the private key is damaged");
    }
    return 0;
}

static int read_pkcs12(struct keystore *store, struct bytes contents, const char *password,
                       struct error *error)
{
    PKCS12 *archive = openssl.d2i_PKCS12(NULL, &contents.data, (long)contents.size);
    if (archive == NULL) {
        openssl.ERR_clear_error();
        return error_set(error, -EINVAL, "it is neither PEM nor PKCS12");
    }
    EVP_PKEY *key = NULL;
    X509 *own = NULL;
    STACK_OF(X509) *others = NULL;
    /* Older releases of keytool and openssl encrypt with RC2, which only that provider has. */
    bool is_open = openssl.PKCS12_parse(archive, password, &key, &own, &others) ||
                   (openssl.OSSL_PROVIDER_try_load(NULL, "legacy", 1) != NULL &&
                    openssl.PKCS12_parse(archive, password, &key, &own, &others));
    openssl.PKCS12_free(archive);
    const char *reason = openssl_reason();
    if (!is_open) {
        return error_set(error, -EINVAL, "its password is wrong or missing (%s)", reason);
    }

    if (key != NULL) {
        openssl.EVP_PKEY_free(store->key);
        store->key = key;
    }
    if (own != NULL) {
        VEC_PUSH(&store->certificates, own);
    }
    for (int i = 0; i < openssl.OPENSSL_sk_num((OPENSSL_STACK *)others); i++) {
        VEC_PUSH(&store->certificates, openssl.OPENSSL_sk_value((OPENSSL_STACK *)others, i));
    }
    openssl.OPENSSL_sk_free((OPENSSL_STACK *)others);
    return 0;
}

static int read_whole(const char *path, struct buffer *contents, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return error_system(error, -errno, "cannot open it");
    }
    contents->size =
        fread(buffer_reserve(contents, KEYSTORE_MAX_BYTES + 1), 1, KEYSTORE_MAX_BYTES + 1, file);
    int rc = ferror(file) ? error_system(error, -errno, "cannot read it") : 0;
    (void)fclose(file);
    if (contents->size > KEYSTORE_MAX_BYTES) {
        return error_set(error, -EFBIG, "it is larger than %d bytes", KEYSTORE_MAX_BYTES);
    }
    return rc;
}

static bool is_java_store(struct bytes contents)
{
    return str_has_prefix(bytes_str(contents), STR("\xFE\xED\xFE\xED")) ||
           str_has_prefix(bytes_str(contents), STR("\xCE\xCE\xCE\xCE"));
}

int keystore_read_file(struct keystore *store, const char *path, const char *password,
                       struct error *error)
{
    struct buffer file = {0};
    int rc = read_whole(path, &file, error);
    struct bytes contents = buffer_bytes(&file);

    if (rc == 0 && is_java_store(contents)) {
        rc = error_set(error, -ENOTSUP,
                       "it is a JKS store, which only Java reads; convert it with: keytool "
                       "-importkeystore -srckeystore '%s' -destkeystore '%s.p12' -deststoretype "
                       "PKCS12",
                       path, path);
    } else if (rc == 0) {
        rc = contains(contents, "-----BEGIN ") ? read_pem(store, contents, password, error)
                                               : read_pkcs12(store, contents, password, error);
    }
    if (rc < 0) {
        error_prefix(error, "%s", path);
    }
    buffer_fini(&file);
    return rc;
}

/* Between the runs of dashes, labels alternate with what is not a label. */
static void restore_lines(struct str text, struct buffer *out)
{
    enum { LINE_BYTES = 64 };
    bool is_label = false;
    size_t column = 0;

    for (size_t i = 0; i < text.size; i++) {
        if (str_has_prefix(str_slice(text, i, text.size - i), STR("-----"))) {
            buffer_format(out, is_label ? "-----\n" : column > 0 ? "\n-----" : "-----");
            is_label = !is_label;
            column = 0;
            i += strlen("-----") - 1;
        } else if (is_label || !isspace((unsigned char)text.data[i])) {
            buffer_append(out, &text.data[i], 1);
            if (!is_label && ++column == LINE_BYTES) {
                buffer_append(out, "\n", 1);
                column = 0;
            }
        }
    }
}

int keystore_read_text(struct keystore *store, struct str text, const char *password,
                       struct error *error)
{
    struct buffer pem = {0};
    restore_lines(text, &pem);
    int rc = read_pem(store, buffer_bytes(&pem), password, error);
    buffer_fini(&pem);
    return rc;
}

void keystore_write_pem(EVP_PKEY *key, X509 *certificate, struct buffer *out)
{
    BIO *memory = openssl.BIO_new(openssl.BIO_s_mem());
    ASSERT(key == NULL || openssl.PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL));
    ASSERT(openssl.PEM_write_bio_X509(memory, certificate));

    char *text;
    long size = openssl.BIO_get_mem_data(memory, &text);
    buffer_append(out, text, (size_t)size);
    openssl.BIO_free(memory);
}
