/* protocol/security/secret.h: makes and compares secrets. All of it needs openssl_load first. */
#ifndef PROTOCOL_SECURITY_SECRET_H
#define PROTOCOL_SECURITY_SECRET_H

#include "base/buffer.h"

/* Takes a time that depends only on the sizes. */
bool secrets_equal(struct bytes a, struct bytes b);

/* Bytes that nobody can guess. */
void secret_fill(void *into, size_t size);

/* Appends `length` such letters and digits. */
void secret_append_text(struct buffer *out, size_t length);

#endif
