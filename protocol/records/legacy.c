/* protocol/records/legacy.c: converts between message sets and record batches.
 *
 * A message is an offset, a length, a CRC-32 of the rest, the magic, attributes, a timestamp in
 * format 1, a key and a value. A compressed message wraps a whole set in its value. The offsets in
 * there are absolute in format 0 and relative in format 1; the wrapper has that of the last. */
#include "protocol/records/legacy.h"

#include <zlib.h>

#include "protocol/records/builder.h"

enum {
    AT_CRC = 12,
    AT_ATTRIBUTES = 17,
    AT_FIELDS = 18,
    SIZE_BYTES = 4,
    TIMESTAMP_BYTES = 8,
    SHORTEST_LENGTH = 14,
};

struct message {
    int64_t offset;
    int magic;
    uint8_t attributes; /* The codec and the append time flag, as in a batch. */
    int64_t timestamp_ms;
    struct bytes key;
    struct bytes value;
};

static enum codec message_codec(const struct message *message)
{
    return (enum codec)(message->attributes & BATCH_CODEC_MASK);
}

static bool has_append_time(const struct message *message)
{
    return message->magic > 0 && (message->attributes & BATCH_APPEND_TIME) != 0;
}

static int32_t checksum(const uint8_t *message, size_t size)
{
    return (int32_t)crc32_z(0, message + BATCH_AT_MAGIC, size - BATCH_AT_MAGIC);
}

enum codec legacy_first_codec(const uint8_t *set)
{
    return (enum codec)(set[AT_ATTRIBUTES] & BATCH_CODEC_MASK);
}

enum batch_status legacy_next_entry(struct bytes *rest, struct bytes *entry)
{
    if (rest->size < BATCH_PREFIX_BYTES) {
        return rest->size == 0 ? BATCH_END : BATCH_CUT_OFF;
    }
    int32_t length = load_be32(rest->data + BATCH_AT_LENGTH);
    if (length < SHORTEST_LENGTH) {
        return BATCH_BAD_LENGTH;
    }
    if (rest->size > BATCH_AT_MAGIC && rest->data[BATCH_AT_MAGIC] > BATCH_MAGIC) {
        return BATCH_BAD_MAGIC;
    }
    size_t size = BATCH_PREFIX_BYTES + (size_t)length;
    if (size > rest->size) {
        return BATCH_CUT_OFF;
    }
    *entry = (struct bytes){rest->data, size};
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return BATCH_OK;
}

/* Up */

static bool take_sized(struct bytes *rest, struct bytes *field)
{
    if (rest->size < SIZE_BYTES) {
        return false;
    }
    int32_t size = load_be32(rest->data);
    if (size > 0 && (size_t)size > rest->size - SIZE_BYTES) {
        return false;
    }
    *field = size < 0 ? BYTES_NULL : bytes_slice(*rest, SIZE_BYTES, (size_t)size);
    *rest = bytes_slice(*rest, SIZE_BYTES + field->size, rest->size - SIZE_BYTES - field->size);
    return true;
}

static enum kafka_error parse(struct bytes entry, int magic, struct message *message,
                              struct error *error)
{
    if (entry.data[BATCH_AT_MAGIC] != magic) {
        return error_set(error, KAFKA_INVALID_RECORD, "the messages are in different formats");
    }
    if (load_be32(entry.data + AT_CRC) != checksum(entry.data, entry.size)) {
        return error_set(error, KAFKA_CORRUPT_MESSAGE, "a message does not match its checksum");
    }
    *message = (struct message){
        .offset = load_be64(entry.data),
        .magic = magic,
        .attributes = entry.data[AT_ATTRIBUTES],
        .timestamp_ms = magic > 0 ? load_be64(entry.data + AT_FIELDS) : BATCH_NO_TIMESTAMP,
    };
    size_t start = AT_FIELDS + (magic > 0 ? TIMESTAMP_BYTES : 0);
    struct bytes rest = bytes_slice(entry, start, entry.size - start);
    if (!take_sized(&rest, &message->key) || !take_sized(&rest, &message->value)) {
        return error_set(error, KAFKA_INVALID_RECORD, "a key or value is longer than its message");
    }
    return KAFKA_NONE;
}

/* Adds the messages of `set`, which stood in `wrapper` or, if that is NULL, in the request. */
static enum kafka_error add_messages(struct batch_builder *builder, struct bytes set, int magic,
                                     const struct message *wrapper, struct legacy_upgrade *upgrade,
                                     struct error *error)
{
    struct message message = {0};
    struct bytes entry;
    enum batch_status status;
    while ((status = legacy_next_entry(&set, &entry)) == BATCH_OK) {
        if (wrapper == NULL && entry.size > upgrade->max_message_bytes) {
            return error_set(error, KAFKA_MESSAGE_TOO_LARGE,
                             "a message of %zu bytes exceeds max.message.bytes of %zu", entry.size,
                             upgrade->max_message_bytes);
        }
        enum kafka_error refusal = parse(entry, magic, &message, error);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        if (message_codec(&message) != CODEC_NONE) {
            return error_set(error, KAFKA_INVALID_RECORD,
                             "a compressed message must be the only one, and not nested");
        }
        const struct message *outermost = wrapper != NULL ? wrapper : &message;
        if (has_append_time(outermost)) {
            upgrade->claims_append_time = true;
            message.timestamp_ms = outermost->timestamp_ms;
        }
        batch_builder_add(builder, message.timestamp_ms, message.key, message.value);
    }
    if (status != BATCH_END && status != BATCH_CUT_OFF) {
        return error_set(error, KAFKA_CORRUPT_MESSAGE,
                         "a message has an impossible length or format");
    }
    if (builder->header.record_count == 0) {
        return error_set(error, KAFKA_INVALID_RECORD, "the message set is empty");
    }
    if (wrapper != NULL && magic > 0 && wrapper->offset != 0 && wrapper->offset < message.offset) {
        return error_set(error, KAFKA_INVALID_RECORD,
                         "a compressed message has a lower offset than its contents");
    }
    return KAFKA_NONE;
}

/* `set` holds nothing but `entry`, which is compressed. */
static enum kafka_error add_wrapped(struct batch_builder *builder, uint8_t *set, struct bytes entry,
                                    struct codecs *codecs, struct legacy_upgrade *upgrade,
                                    struct error *error)
{
    if (entry.size > upgrade->max_message_bytes) {
        return error_set(error, KAFKA_MESSAGE_TOO_LARGE,
                         "a compressed message of %zu bytes exceeds max.message.bytes of %zu",
                         entry.size, upgrade->max_message_bytes);
    }
    struct message wrapper;
    enum kafka_error refusal = parse(entry, entry.data[BATCH_AT_MAGIC], &wrapper, error);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    upgrade->codec = message_codec(&wrapper);
    if (upgrade->codec == CODEC_ZSTD || wrapper.value.data == NULL) {
        return error_set(error, KAFKA_INVALID_RECORD,
                         "a compressed message needs a value, in gzip, snappy or lz4");
    }
    if (upgrade->codec == CODEC_LZ4 && wrapper.magic == 0) {
        codec_lz4_set_header_checksum(set + (wrapper.value.data - set), wrapper.value.size, false);
    }
    struct bytes plain;
    int rc = codecs_decompress(codecs, upgrade->codec, wrapper.value, upgrade->max_plain_bytes,
                               &plain, error);
    if (rc < 0) {
        return rc == -EMSGSIZE ? KAFKA_MESSAGE_TOO_LARGE : KAFKA_INVALID_RECORD;
    }
    return add_messages(builder, plain, wrapper.magic, &wrapper, upgrade, error);
}

enum kafka_error legacy_convert_up(uint8_t *set, size_t size, struct codecs *codecs,
                                   struct legacy_upgrade *upgrade, struct error *error)
{
    if (size > CODEC_MAX_PLAIN_BYTES) {
        return error_set(error, KAFKA_MESSAGE_TOO_LARGE, "the message set exceeds 1 GiB");
    }
    struct bytes rest = {set, size};
    struct bytes first;
    struct bytes second;
    enum batch_status status = legacy_next_entry(&rest, &first);
    ASSERT(status == BATCH_OK && set[BATCH_AT_MAGIC] < BATCH_MAGIC);
    status = legacy_next_entry(&rest, &second);
    bool alone = status == BATCH_END || status == BATCH_CUT_OFF;

    struct batch_builder builder;
    batch_builder_init(&builder, &upgrade->converted, BATCH_OPTIONS_PLAIN);
    upgrade->codec = CODEC_NONE;
    upgrade->claims_append_time = false;
    enum kafka_error refusal = alone && legacy_first_codec(set) != CODEC_NONE
                                   ? add_wrapped(&builder, set, first, codecs, upgrade, error)
                                   : add_messages(&builder, (struct bytes){set, size},
                                                  set[BATCH_AT_MAGIC], NULL, upgrade, error);
    if (refusal == KAFKA_NONE) {
        upgrade->batch = batch_builder_finish(&builder, NULL);
    }
    return refusal;
}

/* Down */

static void append_sized(struct buffer *out, struct bytes field)
{
    store_be32(buffer_extend(out, SIZE_BYTES), field.data != NULL ? (int32_t)field.size : -1);
    buffer_append(out, field.data, field.size);
}

static void append_message(struct buffer *out, const struct message *message)
{
    size_t start = out->size;
    buffer_extend(out, AT_FIELDS);
    if (message->magic > 0) {
        store_be64(buffer_extend(out, TIMESTAMP_BYTES), message->timestamp_ms);
    }
    append_sized(out, message->key);
    append_sized(out, message->value);

    uint8_t *to = out->data + start;
    size_t size = out->size - start;
    store_be64(to, message->offset);
    store_be32(to + BATCH_AT_LENGTH, (int32_t)(size - BATCH_PREFIX_BYTES));
    to[BATCH_AT_MAGIC] = (uint8_t)message->magic;
    to[AT_ATTRIBUTES] = message->attributes;
    store_be32(to + AT_CRC, checksum(to, size));
}

/* Replaces the messages in `out` from `start` on with `wrapper` around them. */
static void wrap(struct buffer *out, size_t start, struct message wrapper, struct codecs *codecs)
{
    struct buffer packed = {0};
    enum codec codec = message_codec(&wrapper);
    codecs_compress(codecs, (struct compression){codec},
                    bytes_slice(buffer_bytes(out), start, out->size - start), &packed);
    if (codec == CODEC_LZ4 && wrapper.magic == 0) {
        codec_lz4_set_header_checksum(packed.data, packed.size, true);
    }
    wrapper.value = buffer_bytes(&packed);
    out->size = start;
    append_message(out, &wrapper);
    buffer_fini(&packed);
}

/* On failure `out` may hold a part of the batch. */
static enum kafka_error append_batch(struct buffer *out, const struct batch *batch, int magic,
                                     int64_t first_offset, struct codecs *codecs)
{
    enum codec codec = batch_codec(&batch->header);
    if (codec == CODEC_ZSTD) {
        return KAFKA_UNSUPPORTED_COMPRESSION_TYPE;
    }
    /* The messages get fresh checksums, which must not vouch for damaged bytes. */
    struct record_reader reader;
    struct error error;
    if (!batch_crc_is_valid(batch) || record_reader_init(&reader, batch, codecs, &error) < 0) {
        return KAFKA_CORRUPT_MESSAGE;
    }
    uint8_t flags = magic > 0 ? batch->header.attributes & BATCH_APPEND_TIME : 0;
    struct message wrapper = {0, magic, (uint8_t)(flags | codec), BATCH_NO_TIMESTAMP};
    int64_t base_offset = 0;
    size_t start = out->size;

    for (struct record record; record_next(&reader, &record);) {
        if (codec == CODEC_NONE && record.offset < first_offset) {
            continue;
        }
        if (codec != CODEC_NONE && magic > 0 && out->size == start) {
            base_offset = record.offset;
        }
        append_message(out, &(struct message){record.offset - base_offset, magic, flags,
                                              record.timestamp_ms, record.key, record.value});
        if (out->size - start > CODEC_MAX_PLAIN_BYTES) {
            return KAFKA_MESSAGE_TOO_LARGE;
        }
        wrapper.offset = record.offset;
        wrapper.timestamp_ms = MAX(wrapper.timestamp_ms, record.timestamp_ms);
    }
    if (record_reader_finish(&reader, &error) < 0) {
        return KAFKA_CORRUPT_MESSAGE;
    }
    if (codec != CODEC_NONE && out->size > start) {
        wrap(out, start, wrapper, codecs);
    }
    return KAFKA_NONE;
}

enum kafka_error legacy_convert_down(struct bytes batches, int magic, int64_t first_offset,
                                     size_t max_bytes, struct codecs *codecs, struct buffer *out)
{
    ASSERT(magic == 0 || magic == 1);
    size_t start = out->size;
    enum kafka_error refusal = KAFKA_NONE;
    enum batch_status status;
    struct batch batch;

    while ((status = batch_next(&batches, &batch)) == BATCH_OK && !codecs_are_spent(codecs)) {
        if (batch_is_control(&batch.header)) {
            continue;
        }
        size_t before = out->size;
        refusal = append_batch(out, &batch, magic, first_offset, codecs);
        if (refusal != KAFKA_NONE || (before > start && out->size - start > max_bytes)) {
            out->size = before;
            break;
        }
    }
    if (status == BATCH_BAD_LENGTH || status == BATCH_BAD_MAGIC) {
        refusal = KAFKA_CORRUPT_MESSAGE;
    }
    codecs_trim(codecs);
    return out->size > start ? KAFKA_NONE : refusal;
}
