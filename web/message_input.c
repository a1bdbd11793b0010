/* web/message_input.c: fills a message from JSON, by its tables. */
#include "web/message_input.h"

#include "protocol/codec.h"
#include "protocol/field.h"

struct reader {
    struct exchange *exchange;
    int16_t version;
};

static bool refuse(const struct reader *reader, const struct field *field, const char *wanted)
{
    exchange_fail(reader->exchange, 400, "%s must be %s", field->name, wanted);
    return false;
}

static bool read_integer(const struct reader *reader, const struct field *field,
                         const json_t *value, void *member)
{
    int64_t number = json_integer_value(value);
    int64_t most = field->type == FIELD_I64 ? INT64_MAX
                                            : (INT64_C(1) << (8 * field_value_size(field) - 1)) - 1;

    if (!json_is_integer(value) || number > most || number < -most - 1) {
        return refuse(reader, field, "a whole number that fits its type");
    }
    if (field->type == FIELD_I8) {
        MEMBER_STORE(int8_t, member, (int8_t)number);
    } else if (field->type == FIELD_I16) {
        MEMBER_STORE(int16_t, member, (int16_t)number);
    } else if (field->type == FIELD_I32) {
        MEMBER_STORE(int32_t, member, (int32_t)number);
    } else {
        MEMBER_STORE(int64_t, member, number);
    }
    return true;
}

static bool read_scalar(const struct reader *reader, const struct field *field, const json_t *value,
                        void *member)
{
    struct str text = {json_string_value(value), json_string_length(value)};
    struct uuid id;

    switch (field->type) {
    case FIELD_BOOL:
        MEMBER_STORE(bool, member, json_is_true(value));
        return json_is_boolean(value) || refuse(reader, field, "true or false");
    case FIELD_I8:
    case FIELD_I16:
    case FIELD_I32:
    case FIELD_I64:
        return read_integer(reader, field, value, member);
    case FIELD_UUID:
        if (!uuid_from_base64(text, &id)) {
            return refuse(reader, field, "an id of 22 characters");
        }
        memcpy(member, &id, sizeof id);
        return true;
    case FIELD_STRING:
        memcpy(member, &text, sizeof text);
        return (text.data != NULL && text.size <= MESSAGE_MAX_STRING_BYTES) ||
               refuse(reader, field, "a string of at most 32767 bytes");
    default:
        return refuse(reader, field, "left out");
    }
}

/* NOLINTBEGIN(misc-no-recursion): descriptions nest no deeper than MESSAGE_MAX_DEPTH. */

static bool read_struct(const struct reader *reader, const struct struct_layout *layout,
                        json_t *object, uint8_t *into);

static bool read_value(const struct reader *reader, const struct field *field, json_t *value,
                       void *member)
{
    if (field->type != FIELD_STRUCT) {
        return read_scalar(reader, field, value, member);
    }
    memcpy(member, field->layout->defaults, field->layout->size);
    return json_is_object(value) ? read_struct(reader, field->layout, value, member)
                                 : refuse(reader, field, "made of objects");
}

static bool read_field(const struct reader *reader, const struct field *field, json_t *value,
                       void *member)
{
    struct arena *arena = reader->exchange->arena;
    size_t size = field_value_size(field);

    if (json_is_null(value)) {
        memset(member, 0,
               field->is_array           ? sizeof(struct any_array)
               : field_is_pointer(field) ? sizeof(void *)
                                         : size);
        return field_may_be_null(field, reader->version) ||
               refuse(reader, field, "something other than null");
    }
    if (field_is_pointer(field)) {
        void *object = arena_take(arena, size);
        memcpy(member, (void *)&object, sizeof object);
        return read_value(reader, field, value, object);
    }
    if (!field->is_array) {
        return read_value(reader, field, value, member);
    }

    size_t count = json_array_size(value);
    if (!json_is_array(value) || arena->used_bytes + count * size > MESSAGE_MAX_ARENA_BYTES) {
        return refuse(reader, field, json_is_array(value) ? "shorter" : "an array");
    }
    uint8_t *items = arena_take(arena, count * size);
    MEMBER_STORE(struct any_array, member, items, (int32_t)count);
    for (size_t i = 0; i < count; i++) {
        if (!read_value(reader, field, json_array_get(value, i), items + i * size)) {
            return false;
        }
    }
    return true;
}

static bool read_struct(const struct reader *reader, const struct struct_layout *layout,
                        json_t *object, uint8_t *into)
{
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        const struct field *field = layout->fields;
        const struct field *end = field + layout->field_count;

        while (field < end &&
               !(field_is_in(field, reader->version) && strcmp(field->name, name) == 0)) {
            field++;
        }
        if (field == end) {
            exchange_fail(reader->exchange, 400, "version %d of this request has no field %s there",
                          reader->version, name);
            return false;
        }
        if (!read_field(reader, field, json_object_iter_value(at), into + field->offset)) {
            return false;
        }
    }
    return true;
}

/* NOLINTEND(misc-no-recursion) */

bool input_message(struct exchange *exchange, json_t *object, const struct message_layout *layout,
                   int16_t version, void *message)
{
    return read_struct(&(struct reader){exchange, version}, layout->root, object, message);
}
