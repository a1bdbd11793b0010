/* protocol/security/scram.c: SCRAM's keys, proofs and attributes. */
#include "protocol/security/scram.h"

#include "protocol/security/openssl.h"

static const EVP_MD *method_of(enum scram_hash hash)
{
    return hash == SCRAM_SHA_256 ? openssl.EVP_sha256() : openssl.EVP_sha512();
}

static struct digest blank_digest(enum scram_hash hash)
{
    return (struct digest){.size = hash == SCRAM_SHA_256 ? 32 : 64};
}

const char *scram_name(enum scram_hash hash)
{
    return hash == SCRAM_SHA_256 ? "SCRAM-SHA-256" : "SCRAM-SHA-512";
}

struct digest scram_digest(enum scram_hash hash, struct bytes data)
{
    struct digest digest = blank_digest(hash);
    ASSERT(openssl.EVP_Digest(data.data, data.size, digest.data, NULL, method_of(hash), NULL));
    return digest;
}

struct digest scram_hmac(enum scram_hash hash, struct bytes key, struct bytes data)
{
    struct digest digest = blank_digest(hash);
    ASSERT(openssl.HMAC(method_of(hash), key.size > 0 ? key.data : digest.data, (int)key.size,
                        data.data, data.size, digest.data, NULL));
    return digest;
}

struct digest scram_salt_password(enum scram_hash hash, struct str password, struct bytes salt,
                                  int32_t iterations)
{
    struct digest digest = blank_digest(hash);
    ASSERT(openssl.PKCS5_PBKDF2_HMAC(password.data, (int)password.size, salt.data, (int)salt.size,
                                     iterations, method_of(hash), (int)digest.size, digest.data));
    return digest;
}

struct scram_keys scram_derive_keys(enum scram_hash hash, struct bytes salted_password)
{
    struct scram_keys keys = {
        .client = scram_hmac(hash, salted_password, BYTES("Client Key")),
        .server = scram_hmac(hash, salted_password, BYTES("Server Key")),
    };
    keys.stored = scram_digest(hash, digest_bytes(&keys.client));
    return keys;
}

struct digest scram_mask(enum scram_hash hash, struct bytes key, struct bytes stored_key,
                         struct bytes exchange)
{
    struct digest masked = scram_hmac(hash, stored_key, exchange);
    ASSERT(key.size == masked.size);
    for (size_t i = 0; i < masked.size; i++) {
        masked.data[i] ^= key.data[i];
    }
    return masked;
}

bool scram_take_attribute(struct str *rest, char name, struct str *value)
{
    if (rest->size < 2 || rest->data[0] != name || rest->data[1] != '=') {
        return false;
    }
    str_split(rest, ',', value);
    *value = str_slice(*value, 2, value->size - 2);
    return true;
}

void scram_escape_name(struct str name, struct buffer *out)
{
    for (const char *c = name.data; c < name.data + name.size; c++) {
        if (*c == ',' || *c == '=') {
            buffer_format(out, "=%02X", *c);
        } else {
            buffer_append(out, c, 1);
        }
    }
}

bool scram_unescape_name(struct str text, struct buffer *out)
{
    while (text.size > 0) {
        bool is_comma = str_has_prefix(text, STR("=2C"));
        size_t size = is_comma || str_has_prefix(text, STR("=3D")) ? 3 : 1;
        if (text.data[0] == '\0' || (text.data[0] == '=' && size == 1)) {
            return false;
        }
        buffer_append(out, is_comma ? "," : text.data, 1);
        text = str_slice(text, size, text.size - size);
    }
    return true;
}
