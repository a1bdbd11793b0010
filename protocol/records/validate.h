/* protocol/records/validate.h: turns the records that a producer sent into a batch to store. */
#ifndef PROTOCOL_RECORDS_VALIDATE_H
#define PROTOCOL_RECORDS_VALIDATE_H

#include "base/arena.h"
#include "protocol/errors.h"
#include "protocol/records/batch.h"

enum {
    /* More refused records than this are counted in the message, but not listed. */
    VALIDATE_MAX_RECORD_ERRORS = 10000,
    /* A batch may decompress to the larger of this size and this multiple of `max_batch_bytes`,
     * up to CODEC_MAX_PLAIN_BYTES. Past that it is MESSAGE_TOO_LARGE, so producers split it. */
    VALIDATE_PLAIN_BYTES = 64 << 20,
    VALIDATE_PLAIN_FACTOR = 16,
    /* Once a request's arena holds this much, it gets no more rebuilt batches or record errors. */
    VALIDATE_MAX_ARENA_BYTES = 256 << 20,
    /* Hosted services bill a record once for each such part of its key, value and headers. */
    RECORD_UNIT_BYTES = 64 << 10,
};

/* The request's version and the topic's settings. */
struct produce_rules {
    int16_t request_version; /* Below 3, message sets of formats 0 and 1 are converted. */
    bool compacted;          /* Every record needs a key. */
    bool append_time;        /* message.timestamp.type is LogAppendTime. */
    int64_t now_ms;          /* Wall time. */
    int64_t before_max_ms;   /* How far a timestamp may lie before and after `now_ms`. */
    int64_t after_max_ms;
    int32_t max_batch_bytes;
    int64_t max_decompressed_bytes; /* Of each record in a compressed batch. */
    bool recompress;                /* compression.type is not `producer`: store with `target`. */
    struct compression target;
};

struct record_error {
    int32_t index; /* In the batch. */
    struct str message;
};

struct validation {
    /* On success. The log still has to set the base offset and the leader epoch. */
    uint8_t *batch; /* In the producer's bytes, or in the arena. NULL for an empty message set. */
    struct batch_header header;
    int64_t append_time_ms; /* -1 unless the topic uses LogAppendTime. */
    int64_t plain_bytes;    /* Of the batch, were it not compressed. */
    int64_t extra_units;    /* Of RECORD_UNIT_BYTES, beyond one for each record. */

    /* On failure. The texts live as long as the arena. */
    bool reports_log_start; /* With this refusal Kafka tells the log's start offset, not -1. */
    struct str message;
    struct record_error *record_errors;
    int32_t record_error_count;
};

/* Checks the `size` bytes at `records`, one partition's share of a Produce request, and may change
 * them. Returns KAFKA_NONE or the partition's error, and fills `result` either way. Trims `codecs`.
 * Compressed records are MESSAGE_TOO_LARGE once `codecs` are spent.
 * Comparing the batch with segment.bytes is left to the log. */
enum kafka_error validate_records(uint8_t *records, size_t size, const struct produce_rules *rules,
                                  struct codecs *codecs, struct arena *arena,
                                  struct validation *result);

#endif
