/* The half of the codec that writes messages. */
#include "protocol/codec.h"
#include "protocol/field.h"
#include "protocol/wire.h"

struct encoder {
    struct buffer *output;
    struct file_ranges *ranges;
    int16_t version;
    bool is_flexible;
    bool has_cut;
};

static void encode_struct(struct encoder *encoder, const struct struct_layout *layout,
                          const uint8_t *object);

static inline void write_length(struct encoder *encoder, bool is_string, bool is_null, size_t size)
{
    ASSERT(size < INT32_MAX);
    int32_t length = is_null ? WIRE_NULL_LENGTH : (int32_t)size;
    if (encoder->is_flexible) {
        wire_write_varint(encoder->output, (uint32_t)(length + 1));
    } else if (is_string) {
        wire_write_i16(encoder->output, (int16_t)length);
    } else {
        wire_write_i32(encoder->output, length);
    }
}

static void encode_string(struct encoder *encoder, struct str text, bool may_be_null)
{
    if (UNLIKELY(text.size > MESSAGE_MAX_STRING_BYTES)) {
        encoder->has_cut = true;
        text.size = MESSAGE_MAX_STRING_BYTES;
        /* Not inside a UTF-8 character, which strict clients would fail to decode. */
        for (int i = 0; i < 3 && ((uint8_t)text.data[text.size] & 0xc0) == 0x80; i++) {
            text.size--;
        }
    }
    write_length(encoder, true, may_be_null && text.data == NULL, text.size);
    buffer_append(encoder->output, text.data, text.size);
}

static void encode_bytes(struct encoder *encoder, struct bytes bytes, bool may_be_null)
{
    write_length(encoder, false, may_be_null && bytes.data == NULL, bytes.size);
    buffer_append(encoder->output, bytes.data, bytes.size);
}

static void encode_records(struct encoder *encoder, struct records records, bool may_be_null)
{
    if (records.file == NULL) {
        encode_bytes(encoder, records_bytes(records), may_be_null);
        return;
    }
    ASSERT(encoder->ranges != NULL);
    write_length(encoder, false, false, records.size);
    VEC_PUSH(encoder->ranges, (struct file_range){.at = encoder->output->size,
                                                  .file = records.file,
                                                  .position = records.position,
                                                  .size = records.size});
}

static inline void encode_value(struct encoder *encoder, const struct field *field,
                                bool may_be_null, const uint8_t *member)
{
    struct buffer *output = encoder->output;

    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
        wire_write_i8(output, MEMBER_LOAD(bool, member) ? 1 : 0);
        break;
    case FIELD_I8:
        wire_write_i8(output, MEMBER_LOAD(int8_t, member));
        break;
    case FIELD_I16:
    case FIELD_U16:
        wire_write_i16(output, MEMBER_LOAD(int16_t, member));
        break;
    case FIELD_I32:
        wire_write_i32(output, MEMBER_LOAD(int32_t, member));
        break;
    case FIELD_I64:
    case FIELD_F64:
        wire_write_i64(output, MEMBER_LOAD(int64_t, member));
        break;
    case FIELD_UUID:
        buffer_append(output, member, sizeof(struct uuid));
        break;
    case FIELD_ERROR:
        wire_write_i16(output, (int16_t)MEMBER_LOAD(enum kafka_error, member));
        break;
    case FIELD_STRING:
        encode_string(encoder, MEMBER_LOAD(struct str, member), may_be_null);
        break;
    case FIELD_BYTES:
        encode_bytes(encoder, MEMBER_LOAD(struct bytes, member), may_be_null);
        break;
    case FIELD_RECORDS:
        encode_records(encoder, MEMBER_LOAD(struct records, member), may_be_null);
        break;
    case FIELD_STRUCT:
        encode_struct(encoder, field->layout, member);
        break;
    }
}

static void encode_array(struct encoder *encoder, const struct field *field, struct any_array array)
{
    ASSERT(array.count == 0 || (array.count > 0 && array.items != NULL));
    bool is_null = array.items == NULL && field_may_be_null(field, encoder->version);
    write_length(encoder, false, is_null, (size_t)array.count);

    size_t size = field_value_size(field);
    for (size_t i = 0; i < (size_t)array.count; i++) {
        encode_value(encoder, field, false, (const uint8_t *)array.items + i * size);
    }
}

static void encode_pointer(struct encoder *encoder, const struct field *field, const void *object)
{
    if (field_may_be_null(field, encoder->version)) {
        /* Null is -1, but 0 inside a tag. There it is the default, and so is never written. */
        wire_write_i8(encoder->output, object != NULL ? 1 : -1);
    } else if (object == NULL) {
        object = field->layout->defaults;
    }
    if (object != NULL) {
        encode_struct(encoder, field->layout, object);
    }
}

static inline void encode_field(struct encoder *encoder, const struct field *field,
                                const uint8_t *object)
{
    const uint8_t *member = object + field->offset;
    if (field->is_array) {
        encode_array(encoder, field, MEMBER_LOAD(struct any_array, member));
    } else if (field_is_pointer(field)) {
        encode_pointer(encoder, field, MEMBER_LOAD(void *, member));
    } else {
        encode_value(encoder, field, field_may_be_null(field, encoder->version), member);
    }
}

/* Whether a reader that finds no tag for `field` would end up with what `object` holds. */
static bool is_default(const struct field *field, const uint8_t *object, const uint8_t *defaults,
                       int16_t version)
{
    const uint8_t *member = object + field->offset;
    const uint8_t *initial = defaults + field->offset;

    if (!field_is_in(field, version)) {
        return true;
    }
    if (field_is_pointer(field)) {
        return MEMBER_LOAD(void *, member) == NULL;
    }
    if (field->is_array || field->type == FIELD_STRING || field->type == FIELD_BYTES) {
        /* All three start with the pointer that tells null from empty. */
        bool is_empty = field->is_array ? MEMBER_LOAD(struct any_array, member).count == 0
                                        : MEMBER_LOAD(struct bytes, member).size == 0;
        bool is_null = MEMBER_LOAD(void *, member) == NULL;
        bool starts_null = MEMBER_LOAD(void *, initial) == NULL;
        return is_empty && (is_null == starts_null || !field_may_be_null(field, version));
    }
    if (field->type == FIELD_STRUCT) {
        for (size_t i = 0; i < field->layout->field_count; i++) {
            if (!is_default(&field->layout->fields[i], member, initial, version)) {
                return false;
            }
        }
        return true;
    }
    return memcmp(member, initial, field_value_size(field)) == 0;
}

/* Puts a varint before the bytes from `at` on. The count of tags and the size of each are known
 * only once they are written, and the generator keeps file ranges out of them. */
static void insert_varint(struct buffer *output, size_t at, size_t value)
{
    ASSERT(value <= INT32_MAX);
    uint8_t varint[WIRE_MAX_VARINT_BYTES];
    size_t size = wire_store_varint(varint, (uint32_t)value);
    size_t moved = output->size - at;

    buffer_extend(output, size);
    memmove(output->data + at + size, output->data + at, moved);
    memcpy(output->data + at, varint, size);
}

static void encode_tags(struct encoder *encoder, const struct struct_layout *layout,
                        const uint8_t *object)
{
    struct buffer *output = encoder->output;
    size_t start = output->size;
    size_t count = 0;

    for (size_t i = layout->untagged_count; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        if (!is_default(field, object, layout->defaults, encoder->version)) {
            wire_write_varint(output, (uint32_t)field->tag);
            size_t value_start = output->size;
            encode_field(encoder, field, object);
            insert_varint(output, value_start, output->size - value_start);
            count++;
        }
    }

    if (LIKELY(count == 0)) {
        wire_write_i8(output, 0);
    } else {
        insert_varint(output, start, count);
    }
}

static void encode_struct(struct encoder *encoder, const struct struct_layout *layout,
                          const uint8_t *object)
{
    const struct field *end = layout->fields + layout->untagged_count;
    for (const struct field *field = layout->fields; field < end; field++) {
        if (field_is_in(field, encoder->version)) {
            encode_field(encoder, field, object);
        }
    }
    if (encoder->is_flexible) {
        encode_tags(encoder, layout, object);
    }
}

bool message_encode(const struct message_layout *layout, int16_t version, const void *message,
                    struct buffer *output, struct file_ranges *ranges)
{
    ASSERT(layout_has_version(layout, version));
    struct encoder encoder = {
        .output = output,
        .ranges = ranges,
        .version = version,
        .is_flexible = version >= layout->flexible_version,
    };
    encode_struct(&encoder, layout->root, message);
    return !encoder.has_cut;
}

bool message_encode_prefixed(const struct message_layout *layout, int16_t version,
                             const void *message, struct buffer *output)
{
    wire_write_i16(output, (int16_t)(layout->type != MESSAGE_UNTYPED ? layout->type : version));
    return message_encode(layout, version, message, output, NULL);
}
