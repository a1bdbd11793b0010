/* protocol/codec.h: turns messages into bytes and back, by the tables of protocol/message.h.
 *
 * `message` points to the struct that `layout` describes: a `struct produce_req` for
 * `&produce_api.request`, a `struct offset_value` for `&offset_value_layout`. */
#ifndef PROTOCOL_CODEC_H
#define PROTOCOL_CODEC_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"
#include "protocol/message.h"

enum {
    MESSAGE_MAX_STRING_BYTES = INT16_MAX, /* The protocol's limit, in flexible versions too. */
    MESSAGE_MAX_ARENA_BYTES = 64 << 20,   /* What the arrays of one decoded message may take. */
    /* In all arrays of a request. Four bytes of one can cost a hundred in the answer. */
    REQUEST_MAX_ITEMS = 2000000,
};

/* Fills all of `message`: what `version` lacks gets its default. Strings, bytes and records point
 * into `input`, arrays into `arena`. As in Kafka, bytes after the message are ignored.
 *
 * Returns 0, or one of these, after which `message` must not be used:
 *   -EBADMSG  `input` is malformed; the error names the field and the position;
 *   -E2BIG    the arrays would take more than MESSAGE_MAX_ARENA_BYTES;
 *   -ENOTSUP  `layout` has no such version. */
int message_decode(const struct message_layout *layout, int16_t version, struct bytes input,
                   struct arena *arena, void *message, struct error *error);

/* The same, with -E2BIG also past REQUEST_MAX_ITEMS. */
int message_decode_request(const struct api *api, int16_t version, struct bytes input,
                           struct arena *arena, void *req, struct error *error);

/* Records that lie in a file, and belong before byte `at` of the encoded buffer. */
struct file_range {
    size_t at;
    void *file;
    int64_t position;
    size_t size;
};

struct file_ranges VEC_OF(struct file_range);

/* Appends the message to `output`, leaving out the fields that `version` lacks, and writing empty
 * for null where it forbids null. `layout` must have that version.
 *
 * Records in memory are copied. For those in a file only the length is written, and the range,
 * even an empty one, is appended to `ranges`, which may be NULL if there are none.
 *
 * Returns false if a string was longer than MESSAGE_MAX_STRING_BYTES. The output is then well
 * formed, with that string cut. */
bool message_encode(const struct message_layout *layout, int16_t version, const void *message,
                    struct buffer *output, struct file_ranges *ranges);

/* Stored and embedded records start with two bytes: a key's type, or any other record's version.
 * These two functions are the ones above, with that prefix. */

/* Takes the version from the prefix, and reads an extensible record of a later version as its
 * latest. A key of another type is -EBADMSG. */
int message_decode_prefixed(const struct message_layout *layout, struct bytes input,
                            struct arena *arena, void *message, struct error *error);

/* The version of a key is 0. */
bool message_encode_prefixed(const struct message_layout *layout, int16_t version,
                             const void *message, struct buffer *output);

/* The type or version that `input` starts with; -1 if it is too short to have one. */
int16_t message_prefix(struct bytes input);

#endif
