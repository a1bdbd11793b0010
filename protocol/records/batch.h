/* protocol/records/batch.h: the record batch of format 2, as on the wire and in segment files.
 *
 * A batch is a header of 61 bytes and then its records, compressed as a whole or not at all.
 * record.h reads the records, builder.h writes batches and marker.h knows control batches. */
#ifndef PROTOCOL_RECORDS_BATCH_H
#define PROTOCOL_RECORDS_BATCH_H

#include "base/endian.h"
#include "protocol/records/compression.h"

/* Where each field starts. The checksum covers everything from the attributes on. */
enum {
    BATCH_AT_BASE_OFFSET = 0,
    BATCH_AT_LENGTH = 8,
    BATCH_AT_LEADER_EPOCH = 12,
    BATCH_AT_MAGIC = 16,
    BATCH_AT_CRC = 17,
    BATCH_AT_ATTRIBUTES = 21,
    BATCH_AT_LAST_OFFSET_DELTA = 23,
    BATCH_AT_BASE_TIMESTAMP = 27,
    BATCH_AT_MAX_TIMESTAMP = 35,
    BATCH_AT_PRODUCER_ID = 43,
    BATCH_AT_PRODUCER_EPOCH = 51,
    BATCH_AT_BASE_SEQUENCE = 53,
    BATCH_AT_RECORD_COUNT = 57,
    BATCH_HEADER_BYTES = 61,
    BATCH_PREFIX_BYTES = 12, /* The offset and length, which the length does not count. */
};

enum { BATCH_MAGIC = 2 };

/* The bits of the attributes. */
enum {
    BATCH_CODEC_MASK = 0x07,
    BATCH_APPEND_TIME = 0x08, /* Every record's time is the batch's max timestamp. */
    BATCH_TRANSACTIONAL = 0x10,
    BATCH_CONTROL = 0x20,
    BATCH_DELETE_HORIZON = 0x40, /* The base timestamp says when tombstones and markers may go. */
};

enum { BATCH_NO_TIMESTAMP = -1 };

struct batch_producer {
    int64_t id;
    int16_t epoch;
    int32_t base_sequence;
};

#define BATCH_NO_PRODUCER ((struct batch_producer){.id = -1, .epoch = -1, .base_sequence = -1})

struct batch_header {
    int64_t base_offset;
    int32_t size_bytes; /* Of the whole batch, header included. */
    int32_t leader_epoch;
    uint32_t crc;
    uint16_t attributes;
    int32_t last_offset_delta;
    int64_t base_timestamp_ms;
    int64_t max_timestamp_ms;
    struct batch_producer producer;
    int32_t record_count;
};

/* A whole batch in memory. */
struct batch {
    struct batch_header header;
    struct bytes bytes;
};

enum batch_status {
    BATCH_OK,
    BATCH_END,        /* There are no bytes. */
    BATCH_CUT_OFF,    /* The bytes end inside the batch. */
    BATCH_BAD_LENGTH, /* Too small for a header, or beyond 2 GiB. */
    BATCH_BAD_MAGIC,  /* Not format 2. */
};

/* Words for a message, such as "the batch is cut off". */
const char *batch_status_text(enum batch_status status);

/* Parses the header that `bytes` starts with; the records need not follow. Only the length and
 * the magic are checked. */
enum batch_status batch_header_parse(struct bytes bytes, struct batch_header *header);

/* Takes the first batch off `rest`, which changes only with BATCH_OK. Does not check the CRC.
 *
 *     while (batch_next(&rest, &batch) == BATCH_OK) { ... } */
enum batch_status batch_next(struct bytes *rest, struct batch *batch);

bool batch_crc_is_valid(const struct batch *batch);

/* Writes `header` at `batch`, where the records already follow, with a fresh checksum, which it
 * also stores in `header`. */
void batch_seal(uint8_t *batch, struct batch_header *header);

/* These two lie outside the checksum. */
static inline void batch_set_base_offset(uint8_t *batch, int64_t base_offset)
{
    store_be64(batch + BATCH_AT_BASE_OFFSET, base_offset);
}

static inline void batch_set_leader_epoch(uint8_t *batch, int32_t leader_epoch)
{
    store_be32(batch + BATCH_AT_LEADER_EPOCH, leader_epoch);
}

/* Wraps on a damaged header; it never overflows. */
static inline int64_t batch_last_offset(const struct batch_header *header)
{
    return (int64_t)((uint64_t)header->base_offset + (uint64_t)(int64_t)header->last_offset_delta);
}

/* -1 without a sequence. The sequence after INT32_MAX is 0. */
static inline int32_t batch_last_sequence(const struct batch_header *header)
{
    if (header->producer.base_sequence < 0) {
        return -1;
    }
    uint32_t sum = (uint32_t)header->producer.base_sequence + (uint32_t)header->last_offset_delta;
    return (int32_t)(sum & INT32_MAX);
}

/* CODEC_COUNT or more in a batch that was never validated. */
static inline enum codec batch_codec(const struct batch_header *header)
{
    return (enum codec)(header->attributes & BATCH_CODEC_MASK);
}

static inline bool batch_has_producer(const struct batch_header *header)
{
    return header->producer.id >= 0;
}

static inline bool batch_has_append_time(const struct batch_header *header)
{
    return (header->attributes & BATCH_APPEND_TIME) != 0;
}

static inline bool batch_is_transactional(const struct batch_header *header)
{
    return (header->attributes & BATCH_TRANSACTIONAL) != 0;
}

static inline bool batch_is_control(const struct batch_header *header)
{
    return (header->attributes & BATCH_CONTROL) != 0;
}

static inline bool batch_has_delete_horizon(const struct batch_header *header)
{
    return (header->attributes & BATCH_DELETE_HORIZON) != 0;
}

/* The records as they are stored, so perhaps compressed. */
static inline struct bytes batch_payload(const struct batch *batch)
{
    return bytes_slice(batch->bytes, BATCH_HEADER_BYTES, batch->bytes.size - BATCH_HEADER_BYTES);
}

#endif
