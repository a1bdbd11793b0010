/* The half of the codec that reads messages. Recursion follows the tables and never the input, so
 * its depth is at most MESSAGE_MAX_DEPTH. */
#include "protocol/codec.h"
#include "protocol/field.h"
#include "protocol/wire.h"

enum { NO_INDEX = -1 };

struct path_step {
    const struct field *field;
    int32_t index;
};

struct decoder {
    struct wire_reader reader;
    struct arena *arena;
    size_t arena_limit_bytes;
    int64_t items_left;
    int16_t version;
    bool is_flexible;
    bool is_too_big;
    /* The way to a fault, innermost first. It is collected while returning from one. */
    int path_length;
    int32_t failed_index;
    struct path_step *path;
};

static void decode_struct(struct decoder *decoder, const struct struct_layout *layout,
                          uint8_t *object);

static bool has_failed(const struct decoder *decoder)
{
    return UNLIKELY(decoder->reader.fault != NULL);
}

static void add_path_step(struct decoder *decoder, const struct field *field)
{
    ASSERT(decoder->path_length < MESSAGE_MAX_DEPTH);
    decoder->path[decoder->path_length++] = (struct path_step){field, decoder->failed_index};
    decoder->failed_index = NO_INDEX;
}

/* NULL after a fault. */
static void *allocate(struct decoder *decoder, int32_t count, size_t item_size)
{
    size_t size = (size_t)count * item_size;
    decoder->items_left -= count;
    if (decoder->items_left < 0 || decoder->arena->used_bytes + size > decoder->arena_limit_bytes) {
        decoder->is_too_big = true;
        wire_fail(&decoder->reader, "the message has too many items");
        return NULL;
    }
    return arena_take(decoder->arena, size);
}

/* The length of a string, bytes or an array: WIRE_NULL_LENGTH, or at most the bytes left, since
 * every item takes at least one. */
static inline int32_t read_length(struct decoder *decoder, bool is_string, bool may_be_null)
{
    struct wire_reader *reader = &decoder->reader;
    int64_t length;
    if (decoder->is_flexible) {
        length = (int64_t)wire_read_varint(reader) - 1;
    } else {
        length = is_string ? wire_read_i16(reader) : wire_read_i32(reader);
    }

    if (length == WIRE_NULL_LENGTH) {
        if (!may_be_null) {
            wire_fail(reader, "null is not allowed");
        }
    } else if (length < 0) {
        wire_fail(reader, "the length is negative");
    } else if (length > (is_string ? MESSAGE_MAX_STRING_BYTES : INT32_MAX)) {
        wire_fail(reader, "the length is over the protocol's limit");
    } else if ((uint64_t)length > reader->left) {
        wire_fail(reader, "the length is more than the bytes left");
    }
    return has_failed(decoder) ? WIRE_NULL_LENGTH : (int32_t)length;
}

static struct bytes read_slice(struct decoder *decoder, bool is_string, bool may_be_null)
{
    int32_t length = read_length(decoder, is_string, may_be_null);
    return length < 0 ? BYTES_NULL : wire_read_bytes(&decoder->reader, (size_t)length);
}

static inline void decode_value(struct decoder *decoder, const struct field *field,
                                bool may_be_null, uint8_t *member)
{
    struct wire_reader *reader = &decoder->reader;
    struct bytes slice;

    switch ((enum field_type)field->type) {
    case FIELD_BOOL:
        MEMBER_STORE(bool, member, wire_read_i8(reader) != 0);
        break;
    case FIELD_I8:
        MEMBER_STORE(int8_t, member, wire_read_i8(reader));
        break;
    case FIELD_I16:
    case FIELD_U16:
        MEMBER_STORE(int16_t, member, wire_read_i16(reader));
        break;
    case FIELD_I32:
        MEMBER_STORE(int32_t, member, wire_read_i32(reader));
        break;
    case FIELD_I64:
    case FIELD_F64:
        MEMBER_STORE(int64_t, member, wire_read_i64(reader));
        break;
    case FIELD_UUID:
        memcpy(member, wire_read_fixed(reader, sizeof(struct uuid)), sizeof(struct uuid));
        break;
    case FIELD_ERROR:
        MEMBER_STORE(enum kafka_error, member, wire_read_i16(reader));
        break;
    case FIELD_STRING:
        slice = read_slice(decoder, true, may_be_null);
        MEMBER_STORE(struct str, member, (const char *)slice.data, slice.size);
        break;
    case FIELD_BYTES:
        slice = read_slice(decoder, false, may_be_null);
        MEMBER_STORE(struct bytes, member, slice.data, slice.size);
        break;
    case FIELD_RECORDS:
        slice = read_slice(decoder, false, may_be_null);
        MEMBER_STORE(struct records, member, .data = slice.data, .size = slice.size);
        break;
    case FIELD_STRUCT:
        decode_struct(decoder, field->layout, member);
        break;
    }
}

static void decode_array(struct decoder *decoder, const struct field *field, uint8_t *member)
{
    int32_t count = read_length(decoder, false, field_may_be_null(field, decoder->version));
    size_t size = field_value_size(field);
    uint8_t *items = count < 0 ? NULL : allocate(decoder, count, size);
    if (items == NULL) {
        count = 0;
    }
    MEMBER_STORE(struct any_array, member, items, count);

    for (int32_t i = 0; i < count; i++) {
        decode_value(decoder, field, false, items + (size_t)i * size);
        if (has_failed(decoder)) {
            decoder->failed_index = i;
            return;
        }
    }
}

/* A byte says whether the struct is there: negative for null, but zero inside a tag. */
static void decode_pointer(struct decoder *decoder, const struct field *field, uint8_t *member)
{
    struct wire_reader *reader = &decoder->reader;
    bool is_present = true;
    if (field_may_be_null(field, decoder->version)) {
        is_present =
            field->tag == FIELD_UNTAGGED ? wire_read_i8(reader) >= 0 : wire_read_varint(reader) > 0;
    }

    bool wanted = is_present && !has_failed(decoder);
    void *object = wanted ? allocate(decoder, 1, field->layout->size) : NULL;
    MEMBER_STORE(void *, member, object);
    if (object != NULL) {
        decode_struct(decoder, field->layout, object);
    }
}

static inline void decode_field(struct decoder *decoder, const struct field *field, uint8_t *object)
{
    uint8_t *member = object + field->offset;
    if (field->is_array) {
        decode_array(decoder, field, member);
    } else if (field_is_pointer(field)) {
        decode_pointer(decoder, field, member);
    } else {
        decode_value(decoder, field, field_may_be_null(field, decoder->version), member);
    }
    if (has_failed(decoder)) {
        add_path_step(decoder, field);
    }
}

static const struct field *find_tag(const struct struct_layout *layout, uint32_t tag)
{
    for (size_t i = layout->untagged_count; i < layout->field_count; i++) {
        if ((uint32_t)layout->fields[i].tag == tag) {
            return &layout->fields[i];
        }
    }
    return NULL;
}

static void decode_tag(struct decoder *decoder, const struct struct_layout *layout, uint8_t *object)
{
    const struct field *field = find_tag(layout, wire_read_varint(&decoder->reader));
    struct bytes value = wire_read_bytes(&decoder->reader, wire_read_varint(&decoder->reader));
    if (field == NULL || has_failed(decoder)) {
        return;
    }
    /* Kafka skips only the tags that no version has. */
    if (!field_is_in(field, decoder->version)) {
        wire_fail(&decoder->reader, "this version has no such tag");
        add_path_step(decoder, field);
        return;
    }

    struct wire_reader rest = decoder->reader;
    decoder->reader = wire_reader(value);
    decode_field(decoder, field, object);
    if (!has_failed(decoder)) {
        decoder->reader = rest;
    }
}

static void decode_struct(struct decoder *decoder, const struct struct_layout *layout,
                          uint8_t *object)
{
    memcpy(object, layout->defaults, layout->size);

    const struct field *end = layout->fields + layout->untagged_count;
    for (const struct field *field = layout->fields; field < end; field++) {
        if (field_is_in(field, decoder->version)) {
            decode_field(decoder, field, object);
            if (has_failed(decoder)) {
                return;
            }
        }
    }

    uint32_t tag_count = decoder->is_flexible ? wire_read_varint(&decoder->reader) : 0;
    for (uint32_t i = 0; i < tag_count && !has_failed(decoder); i++) {
        decode_tag(decoder, layout, object);
    }
}

static int report_fault(const struct decoder *decoder, const struct message_layout *layout,
                        struct bytes input, struct error *error)
{
    struct buffer path = {0};
    buffer_format(&path, "%s", layout->name);
    for (int i = decoder->path_length - 1; i >= 0; i--) {
        buffer_format(&path, ".%s", decoder->path[i].field->name);
        if (decoder->path[i].index != NO_INDEX) {
            buffer_format(&path, "[%d]", decoder->path[i].index);
        }
    }

    size_t position = input.size > 0 ? (size_t)(decoder->reader.next - input.data) : 0;
    error_format(error, "%s (v%d, byte %zu of %zu): %s", buffer_text(&path), decoder->version,
                 position, input.size, decoder->reader.fault);
    buffer_fini(&path);
    return decoder->is_too_big ? -E2BIG : -EBADMSG;
}

static int decode(const struct message_layout *layout, int16_t version, struct bytes input,
                  int64_t max_items, struct arena *arena, void *message, struct error *error)
{
    if (!layout_has_version(layout, version)) {
        return error_set(error, -ENOTSUP, "%s has no version %d, only %d to %d", layout->name,
                         version, layout->min_version, layout->max_version);
    }

    struct path_step path[MESSAGE_MAX_DEPTH];
    struct decoder decoder = {
        .reader = wire_reader(input),
        .arena = arena,
        .arena_limit_bytes = arena->used_bytes + MESSAGE_MAX_ARENA_BYTES,
        .items_left = max_items,
        .version = version,
        .is_flexible = version >= layout->flexible_version,
        .failed_index = NO_INDEX,
        .path = path,
    };
    decode_struct(&decoder, layout->root, message);
    return has_failed(&decoder) ? report_fault(&decoder, layout, input, error) : 0;
}

int message_decode(const struct message_layout *layout, int16_t version, struct bytes input,
                   struct arena *arena, void *message, struct error *error)
{
    return decode(layout, version, input, INT64_MAX, arena, message, error);
}

int message_decode_request(const struct api *api, int16_t version, struct bytes input,
                           struct arena *arena, void *req, struct error *error)
{
    return decode(&api->request, version, input, REQUEST_MAX_ITEMS, arena, req, error);
}

int16_t message_prefix(struct bytes input)
{
    return (int16_t)(input.size >= sizeof(int16_t) ? load_be16(input.data) : -1);
}

int message_decode_prefixed(const struct message_layout *layout, struct bytes input,
                            struct arena *arena, void *message, struct error *error)
{
    if (input.size < sizeof(int16_t)) {
        return error_set(error, -EBADMSG, "%s: the input ends before its prefix", layout->name);
    }

    int16_t version = message_prefix(input);
    if (layout->type != MESSAGE_UNTYPED) {
        if (version != layout->type) {
            return error_set(error, -EBADMSG, "%s: the type is %d, not %d", layout->name, version,
                             layout->type);
        }
        version = 0;
    } else if (layout->is_extensible && version > layout->max_version) {
        version = layout->max_version;
    }

    struct bytes body = bytes_slice(input, sizeof(int16_t), input.size - sizeof(int16_t));
    return message_decode(layout, version, body, arena, message, error);
}
