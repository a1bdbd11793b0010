/* protocol/records/batch.c: reads and writes the header of a record batch. */
#include "protocol/records/batch.h"

#include "protocol/records/crc32c.h"

const char *batch_status_text(enum batch_status status)
{
    static const char *const texts[] = {
        [BATCH_OK] = "the batch is whole",
        [BATCH_END] = "there is no batch",
        [BATCH_CUT_OFF] = "the batch is cut off",
        [BATCH_BAD_LENGTH] = "the batch has an impossible length",
        [BATCH_BAD_MAGIC] = "the batch is not in format 2",
    };
    return texts[status];
}

enum batch_status batch_header_parse(struct bytes bytes, struct batch_header *header)
{
    if (bytes.size < BATCH_HEADER_BYTES) {
        return bytes.size == 0 ? BATCH_END : BATCH_CUT_OFF;
    }
    const uint8_t *at = bytes.data;
    int32_t length = load_be32(at + BATCH_AT_LENGTH);
    if (length < BATCH_HEADER_BYTES - BATCH_PREFIX_BYTES ||
        length > INT32_MAX - BATCH_PREFIX_BYTES) {
        return BATCH_BAD_LENGTH;
    }
    if (at[BATCH_AT_MAGIC] != BATCH_MAGIC) {
        return BATCH_BAD_MAGIC;
    }
    *header = (struct batch_header){
        .base_offset = load_be64(at + BATCH_AT_BASE_OFFSET),
        .size_bytes = length + BATCH_PREFIX_BYTES,
        .leader_epoch = load_be32(at + BATCH_AT_LEADER_EPOCH),
        .crc = (uint32_t)load_be32(at + BATCH_AT_CRC),
        .attributes = (uint16_t)load_be16(at + BATCH_AT_ATTRIBUTES),
        .last_offset_delta = load_be32(at + BATCH_AT_LAST_OFFSET_DELTA),
        .base_timestamp_ms = load_be64(at + BATCH_AT_BASE_TIMESTAMP),
        .max_timestamp_ms = load_be64(at + BATCH_AT_MAX_TIMESTAMP),
        .producer.id = load_be64(at + BATCH_AT_PRODUCER_ID),
        .producer.epoch = load_be16(at + BATCH_AT_PRODUCER_EPOCH),
        .producer.base_sequence = load_be32(at + BATCH_AT_BASE_SEQUENCE),
        .record_count = load_be32(at + BATCH_AT_RECORD_COUNT),
    };
    return BATCH_OK;
}

enum batch_status batch_next(struct bytes *rest, struct batch *batch)
{
    enum batch_status status = batch_header_parse(*rest, &batch->header);
    if (status != BATCH_OK) {
        return status;
    }
    size_t size = (size_t)batch->header.size_bytes;
    if (size > rest->size) {
        return BATCH_CUT_OFF;
    }
    batch->bytes = (struct bytes){rest->data, size};
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return BATCH_OK;
}

static uint32_t checksum(const uint8_t *batch, size_t size)
{
    return crc32c((struct bytes){batch + BATCH_AT_ATTRIBUTES, size - BATCH_AT_ATTRIBUTES});
}

bool batch_crc_is_valid(const struct batch *batch)
{
    return checksum(batch->bytes.data, batch->bytes.size) == batch->header.crc;
}

void batch_seal(uint8_t *batch, struct batch_header *header)
{
    ASSERT(header->size_bytes >= BATCH_HEADER_BYTES);
    store_be64(batch + BATCH_AT_BASE_OFFSET, header->base_offset);
    store_be32(batch + BATCH_AT_LENGTH, header->size_bytes - BATCH_PREFIX_BYTES);
    store_be32(batch + BATCH_AT_LEADER_EPOCH, header->leader_epoch);
    batch[BATCH_AT_MAGIC] = BATCH_MAGIC;
    store_be16(batch + BATCH_AT_ATTRIBUTES, (int16_t)header->attributes);
    store_be32(batch + BATCH_AT_LAST_OFFSET_DELTA, header->last_offset_delta);
    store_be64(batch + BATCH_AT_BASE_TIMESTAMP, header->base_timestamp_ms);
    store_be64(batch + BATCH_AT_MAX_TIMESTAMP, header->max_timestamp_ms);
    store_be64(batch + BATCH_AT_PRODUCER_ID, header->producer.id);
    store_be16(batch + BATCH_AT_PRODUCER_EPOCH, header->producer.epoch);
    store_be32(batch + BATCH_AT_BASE_SEQUENCE, header->producer.base_sequence);
    store_be32(batch + BATCH_AT_RECORD_COUNT, header->record_count);

    header->crc = checksum(batch, (size_t)header->size_bytes);
    store_be32(batch + BATCH_AT_CRC, (int32_t)header->crc);
}
