/* base/uuid.h: Kafka's 128-bit ids. All zeros means "no id". */
#ifndef BASE_UUID_H
#define BASE_UUID_H

#include "base/bytes.h"
#include "base/random.h"

struct uuid {
    uint8_t bytes[16];
};

/* Returned by value, so that `uuid_base64(id).text` can be an argument. */
struct uuid_text {
    char text[37];
};

static inline bool uuid_equal(struct uuid a, struct uuid b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

static inline bool uuid_is_zero(struct uuid id)
{
    return uuid_equal(id, (struct uuid){0});
}

/* A version 4 id whose base64 form does not start with a dash, which tools take for an option. */
struct uuid uuid_random(struct random *random);

/* 22 characters of URL-safe base64: the form of topic and cluster ids. */
struct uuid_text uuid_base64(struct uuid id);
bool uuid_from_base64(struct str text, struct uuid *id);

/* Hexadecimal in groups of 8-4-4-4-12: the form in member ids. */
struct uuid_text uuid_hex(struct uuid id);

#endif
