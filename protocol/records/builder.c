/* protocol/records/builder.c: writes record batches. */
#include "protocol/records/builder.h"

#include "protocol/records/encoding.h"

void batch_builder_init(struct batch_builder *builder, struct buffer *out,
                        struct batch_options options)
{
    ASSERT((options.flags & BATCH_CODEC_MASK) == 0 && options.compression.codec < CODEC_COUNT);
    bool has_horizon = (options.flags & BATCH_DELETE_HORIZON) != 0;
    bool has_append_time = (options.flags & BATCH_APPEND_TIME) != 0;
    struct batch_header header = {
        .base_offset = options.base_offset,
        .leader_epoch = options.leader_epoch,
        .attributes = (uint16_t)(options.flags | options.compression.codec),
        .last_offset_delta = -1,
        .base_timestamp_ms = has_horizon ? options.delete_horizon_ms : BATCH_NO_TIMESTAMP,
        .max_timestamp_ms = has_append_time ? options.append_time_ms : BATCH_NO_TIMESTAMP,
        .producer = options.producer,
    };
    *builder = (struct batch_builder){out, out->size, options.compression.level, header};
    buffer_extend(out, BATCH_HEADER_BYTES);
}

void batch_builder_add(struct batch_builder *builder, int64_t timestamp_ms, struct bytes key,
                       struct bytes value)
{
    int64_t offset = batch_last_offset(&builder->header) + 1;
    batch_builder_add_record(builder, &(struct record){offset, timestamp_ms, key, value});
}

void batch_builder_add_record(struct batch_builder *builder, const struct record *record)
{
    struct batch_header *header = &builder->header;
    ASSERT(record->offset > batch_last_offset(header));
    batch_builder_set_last_offset(builder, record->offset);
    if (header->record_count++ == 0 && !batch_has_delete_horizon(header)) {
        header->base_timestamp_ms = record->timestamp_ms;
    }
    if (!batch_has_append_time(header)) {
        header->max_timestamp_ms = MAX(header->max_timestamp_ms, record->timestamp_ms);
    }

    int64_t time_delta = wrapping_subtract(record->timestamp_ms, header->base_timestamp_ms);
    size_t body_size = 1 + number_size(time_delta) + number_size(header->last_offset_delta) +
                       field_size(record->key) + field_size(record->value) +
                       number_size(record->headers.count) + record->headers.encoded.size;

    uint8_t *to = buffer_extend(builder->out, number_size((int64_t)body_size) + body_size);
    to = put_number(to, (int64_t)body_size);
    *to++ = 0;
    to = put_number(to, time_delta);
    to = put_number(to, header->last_offset_delta);
    to = put_field(to, record->key);
    to = put_field(to, record->value);
    to = put_number(to, record->headers.count);
    if (record->headers.encoded.size > 0) {
        memcpy(to, record->headers.encoded.data, record->headers.encoded.size);
    }
}

void batch_builder_set_last_offset(struct batch_builder *builder, int64_t last_offset)
{
    int64_t delta = wrapping_subtract(last_offset, builder->header.base_offset);
    ASSERT(delta >= builder->header.last_offset_delta && delta <= INT32_MAX);
    builder->header.last_offset_delta = (int32_t)delta;
}

struct batch batch_builder_finish(struct batch_builder *builder, struct codecs *codecs)
{
    struct batch_header *header = &builder->header;
    if (header->record_count == 0) {
        header->attributes &= (uint16_t)~BATCH_CODEC_MASK;
    }
    codecs_compress_tail(codecs, (struct compression){batch_codec(header), builder->level},
                         builder->out, builder->start + BATCH_HEADER_BYTES);

    size_t size = batch_builder_size(builder);
    ASSERT(size <= INT32_MAX);
    header->size_bytes = (int32_t)size;
    uint8_t *batch = builder->out->data + builder->start;
    batch_seal(batch, header);
    return (struct batch){*header, {batch, size}};
}
