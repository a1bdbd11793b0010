/* protocol/security/secret.c: secrets by way of OpenSSL. */
#include "protocol/security/secret.h"

#include "protocol/security/openssl.h"

bool secrets_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && openssl.CRYPTO_memcmp(a.data, b.data, a.size) == 0;
}

void secret_fill(void *into, size_t size)
{
    ASSERT(openssl.RAND_bytes(into, (int)size) == 1);
}

void secret_append_text(struct buffer *out, size_t length)
{
    static const char alphabet[32 + 1] = "abcdefghijkmnpqrstuvwxyz23456789";
    uint8_t *text = buffer_extend(out, length);

    secret_fill(text, length);
    for (size_t i = 0; i < length; i++) {
        text[i] = (uint8_t)alphabet[text[i] % 32];
    }
}
