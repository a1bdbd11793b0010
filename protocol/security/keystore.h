/* protocol/security/keystore.h: a private key and certificates, read from PEM or PKCS12.
 *
 * The format is told from the contents, as Java does whatever type a setting claims. */
#ifndef PROTOCOL_SECURITY_KEYSTORE_H
#define PROTOCOL_SECURITY_KEYSTORE_H

#include "base/buffer.h"
#include "base/vec.h"
#include "protocol/security/openssl.h"

enum { KEYSTORE_MAX_BYTES = 4 << 20 };

/* A zeroed one is empty. */
struct keystore {
    EVP_PKEY *key;            /* May be NULL. */
    VEC(X509 *) certificates; /* The key's own comes first. */
};

void keystore_fini(struct keystore *store);

/* Both add to `store`. `password` may be NULL. A failure's message says what to do about it. */
int keystore_read_file(struct keystore *store, const char *path, const char *password,
                       struct error *error);

/* PEM from a setting, in which spaces may stand for the line breaks. */
int keystore_read_text(struct keystore *store, struct str text, const char *password,
                       struct error *error);

/* Appends PEM: the key, unencrypted, unless it is NULL, and then the certificate. */
void keystore_write_pem(EVP_PKEY *key, X509 *certificate, struct buffer *out);

#endif
