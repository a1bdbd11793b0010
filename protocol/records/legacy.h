/* protocol/records/legacy.h: the message sets of formats 0 and 1, from before Kafka 0.11.
 *
 * Logs hold only format 2. validate_records converts what old producers send, and this converts
 * what old consumers fetch. */
#ifndef PROTOCOL_RECORDS_LEGACY_H
#define PROTOCOL_RECORDS_LEGACY_H

#include "protocol/errors.h"
#include "protocol/records/batch.h"

/* A message set on its way to becoming a batch. */
struct legacy_upgrade {
    size_t max_message_bytes;
    size_t max_plain_bytes; /* For a compressed message. */

    struct buffer converted; /* The caller frees it, also after a failure. */
    struct batch batch;      /* In `converted`, and not compressed. */
    enum codec codec;        /* What the producer had used. */
    bool claims_append_time; /* Some message is marked as stamped by a broker. */
};

/* Checks the `size` bytes at `set`, which it may change, and fills the second half of `upgrade`.
 * They start with a whole message; one that is cut off at the end is ignored. Returns KAFKA_NONE,
 * KAFKA_CORRUPT_MESSAGE, KAFKA_INVALID_RECORD or KAFKA_MESSAGE_TOO_LARGE. */
enum kafka_error legacy_convert_up(uint8_t *set, size_t size, struct codecs *codecs,
                                   struct legacy_upgrade *upgrade, struct error *error);

/* The codec of the whole message that `set` starts with. */
enum codec legacy_first_codec(const uint8_t *set);

/* All formats keep an entry's offset, length and magic in the same places. Takes the first entry,
 * a message or a batch, off `rest`, which changes only with BATCH_OK. */
enum batch_status legacy_next_entry(struct bytes *rest, struct bytes *entry);

/* The format that a Fetch request of this version reads: 0, 1 or BATCH_MAGIC. */
static inline int legacy_magic_for_fetch(int16_t version)
{
    if (version >= 4) {
        return BATCH_MAGIC;
    }
    return version >= 2 ? 1 : 0;
}

/* Appends `batches` to `out` as a message set of format 0 or 1, in the same codecs. Left out are
 * headers, control batches, a cut-off last batch and uncompressed records below `first_offset`.
 * Stops before the batch that would take the set past `max_bytes`, unless the set is still empty,
 * and before any once `codecs` are spent. Trims `codecs`.
 *
 * Also stops before a batch that cannot be converted. If the set is then empty, the result is
 * KAFKA_UNSUPPORTED_COMPRESSION_TYPE for zstd, which the old formats lack, KAFKA_MESSAGE_TOO_LARGE
 * for over 1 GiB of messages, and otherwise KAFKA_CORRUPT_MESSAGE. */
enum kafka_error legacy_convert_down(struct bytes batches, int magic, int64_t first_offset,
                                     size_t max_bytes, struct codecs *codecs, struct buffer *out);

#endif
