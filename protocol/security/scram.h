/* protocol/security/scram.h: the arithmetic and the syntax of SCRAM (RFC 5802), for both sides.
 *
 * As in Kafka, names and passwords are taken as they are, without SASLprep. All but the syntax
 * needs openssl_load first. */
#ifndef PROTOCOL_SECURITY_SCRAM_H
#define PROTOCOL_SECURITY_SCRAM_H

#include "protocol/security/secret.h"

/* The numbers are Kafka's, and are stored. */
enum scram_hash { SCRAM_SHA_256 = 1, SCRAM_SHA_512 = 2 };

enum {
    SCRAM_HASH_COUNT = 2,
    SCRAM_MIN_ITERATIONS = 4096,
    SCRAM_MAX_ITERATIONS = 16384,
    SCRAM_SALT_BYTES = 24, /* Of the salts that we choose. */
};

struct digest {
    uint8_t data[64];
    size_t size;
};

static inline struct bytes digest_bytes(const struct digest *digest)
{
    return (struct bytes){digest->data, digest->size};
}

static inline bool scram_hash_is_known(int number)
{
    return number == SCRAM_SHA_256 || number == SCRAM_SHA_512;
}

/* The name of the mechanism, such as "SCRAM-SHA-256". */
const char *scram_name(enum scram_hash hash);

struct digest scram_digest(enum scram_hash hash, struct bytes data);
struct digest scram_hmac(enum scram_hash hash, struct bytes key, struct bytes data);

/* Slow on purpose: a few milliseconds. */
struct digest scram_salt_password(enum scram_hash hash, struct str password, struct bytes salt,
                                  int32_t iterations);

struct scram_keys {
    struct digest client; /* A server must not keep this one. */
    struct digest stored;
    struct digest server;
};

struct scram_keys scram_derive_keys(enum scram_hash hash, struct bytes salted_password);

/* `key`, which has the size of a digest, XOR the client's signature of the exchange. That turns the
 * client key into the proof, and the proof back into the client key. */
struct digest scram_mask(enum scram_hash hash, struct bytes key, struct bytes stored_key,
                         struct bytes exchange);

/* Takes "<name>=value" and the comma after it off `rest`. False, and nothing is taken, if something
 * else comes next. */
bool scram_take_attribute(struct str *rest, char name, struct str *value);

/* A name in a message has "=2C" for a comma and "=3D" for an equals sign. */
void scram_escape_name(struct str name, struct buffer *out);
bool scram_unescape_name(struct str text, struct buffer *out);

#endif
