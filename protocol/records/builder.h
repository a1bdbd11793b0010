/* protocol/records/builder.h: writes a record batch at the end of a buffer.
 *
 *     struct batch_builder builder;
 *     batch_builder_init(&builder, &out, BATCH_OPTIONS_PLAIN);
 *     batch_builder_add(&builder, now_ms, key, value);
 *     struct batch batch = batch_builder_finish(&builder, NULL);
 *
 * A builder owns nothing. To abandon a batch, set the buffer's size back to `start`. */
#ifndef PROTOCOL_RECORDS_BUILDER_H
#define PROTOCOL_RECORDS_BUILDER_H

#include "protocol/records/record.h"

struct batch_options {
    int64_t base_offset;
    int32_t leader_epoch;
    struct compression compression;
    struct batch_producer producer;
    /* Any of BATCH_APPEND_TIME, BATCH_TRANSACTIONAL, BATCH_CONTROL and BATCH_DELETE_HORIZON. */
    uint16_t flags;
    int64_t append_time_ms;    /* With BATCH_APPEND_TIME. */
    int64_t delete_horizon_ms; /* With BATCH_DELETE_HORIZON. */
};

/* What a producer without idempotence or compression sends. Start from it, not from zeros. */
#define BATCH_OPTIONS_PLAIN \
    ((struct batch_options){.leader_epoch = -1, .producer = BATCH_NO_PRODUCER})

struct batch_builder {
    struct buffer *out;
    size_t start; /* Of this batch in `out`. */
    int level;
    struct batch_header header; /* As far as it is known. */
};

/* Nothing else may be appended to `out` until the batch is finished. */
void batch_builder_init(struct batch_builder *builder, struct buffer *out,
                        struct batch_options options);

/* Adds a record at the next offset. Key and value may be null, and must not point into `out`.
 * The caller keeps the batch below 2 GiB. */
void batch_builder_add(struct batch_builder *builder, int64_t timestamp_ms, struct bytes key,
                       struct bytes value);

/* Adds a record with headers, at its own offset: above those before, and within 2^31 of the base.
 */
void batch_builder_add_record(struct batch_builder *builder, const struct record *record);

/* Makes the batch end at `last_offset`, past its last record, as a compacted batch may. */
void batch_builder_set_last_offset(struct batch_builder *builder, int64_t last_offset);

/* The size so far, before compression. */
static inline size_t batch_builder_size(const struct batch_builder *builder)
{
    return builder->out->size - builder->start;
}

/* The most that a record can add to that size. */
static inline size_t record_size_bound(struct bytes key, struct bytes value)
{
    enum { LONGEST_FRAMING_BYTES = 36 };
    return key.size + value.size + LONGEST_FRAMING_BYTES;
}

/* Compresses and seals the batch, which then lies at the end of `out`. `codecs` may be NULL
 * without compression. A batch of no records is a bare header and has no codec. */
struct batch batch_builder_finish(struct batch_builder *builder, struct codecs *codecs);

#endif
