/* schema/protobuf/wire.c: splits and builds serialized messages. */
#include "schema/protobuf/wire.h"

enum wire_type wire_type_of(int32_t type)
{
    switch (type) {
    case TYPE_DOUBLE:
    case TYPE_FIXED64:
    case TYPE_SFIXED64:
        return WIRE_FIXED64;
    case TYPE_FLOAT:
    case TYPE_FIXED32:
    case TYPE_SFIXED32:
        return WIRE_FIXED32;
    case TYPE_STRING:
    case TYPE_BYTES:
    case TYPE_MESSAGE:
        return WIRE_SIZED;
    case TYPE_GROUP:
        return WIRE_GROUP;
    default:
        return WIRE_VARINT;
    }
}

static bool take_number(struct bytes *rest, enum wire_type type, uint64_t *bits)
{
    return type == WIRE_VARINT ? take_varint(rest, bits)
                               : take_little_endian(rest, type == WIRE_FIXED32 ? 4 : 8, bits);
}

/* Either end of a group counts as a field with no value. */
static bool take_flat(struct bytes *rest, struct wire_field *field)
{
    uint64_t tag;
    if (!take_varint(rest, &tag) || tag >> 3 == 0 || tag >> 3 > PROTO_MAX_FIELD_NUMBER ||
        (tag & 7) > WIRE_FIXED32) {
        return false;
    }
    *field = (struct wire_field){.number = (int32_t)(tag >> 3), .type = (enum wire_type)(tag & 7)};
    if (field->type == WIRE_SIZED) {
        return take_varint(rest, &field->bits) && take_slice(rest, field->bits, &field->bytes);
    }
    return field->type == WIRE_GROUP || field->type == WIRE_GROUP_END ||
           take_number(rest, field->type, &field->bits);
}

bool wire_take(struct bytes *rest, struct wire_field *field)
{
    if (!take_flat(rest, field) || field->type == WIRE_GROUP_END) {
        return false;
    }
    struct bytes inside = *rest;
    for (size_t open = field->type == WIRE_GROUP; open > 0;) {
        struct wire_field inner;
        field->bytes = bytes_slice(inside, 0, inside.size - rest->size);
        if (!take_flat(rest, &inner)) {
            return false;
        }
        open += inner.type == WIRE_GROUP;
        open -= inner.type == WIRE_GROUP_END;
    }
    return true;
}

static void add_value(struct wire_fields *fields, struct wire_field value, int32_t type)
{
    if (type == TYPE_SINT32 || type == TYPE_SINT64) {
        value.bits =
            (uint64_t)zigzag_decode(type == TYPE_SINT32 ? (uint32_t)value.bits : value.bits);
    }
    value.order = fields->count;
    VEC_PUSH(fields, value);
}

static int compare_fields(const void *left, const void *right)
{
    const struct wire_field *a = left;
    const struct wire_field *b = right;
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

bool wire_split(const struct proto_pool *pool, const struct proto_node *type, struct bytes message,
                struct wire_fields *fields)
{
    while (message.size > 0) {
        struct wire_field value;
        if (!wire_take(&message, &value)) {
            return false;
        }
        const struct proto_node *field = proto_numbered(pool, type, value.number);
        if (field == NULL) {
            continue;
        }
        enum wire_type expected = wire_type_of(field->type);
        /* Editions may delimit any message like a group. */
        if (value.type == expected || (value.type == WIRE_GROUP && field->type == TYPE_MESSAGE)) {
            add_value(fields, value, field->type);
        } else if (value.type == WIRE_SIZED && field->label == LABEL_REPEATED &&
                   expected != WIRE_GROUP) {
            for (struct bytes packed = value.bytes; packed.size > 0;) {
                if (!take_number(&packed, expected, &value.bits)) {
                    return false;
                }
                add_value(fields, value, field->type);
            }
        }
    }
    VEC_SORT(fields, compare_fields);
    return true;
}

size_t wire_run(const struct wire_fields *fields, size_t start)
{
    size_t end = start + 1;
    while (end < fields->count && fields->items[end].number == fields->items[start].number) {
        end++;
    }
    return end - start;
}

struct wire_field wire_merge(const struct proto_node *field, const struct wire_field *values,
                             size_t count, struct buffer *memory)
{
    struct wire_field merged = values[count - 1];
    if (count > 1 && (field->type == TYPE_MESSAGE || field->type == TYPE_GROUP)) {
        for (size_t i = 0; i < count; i++) {
            buffer_append(memory, values[i].bytes.data, values[i].bytes.size);
        }
        merged.bytes = buffer_bytes(memory);
    }
    return merged;
}

void wire_append_number(struct buffer *out, int32_t number, enum wire_type type, uint64_t bits)
{
    append_varint(out, (uint64_t)number << 3 | type);
    if (type == WIRE_VARINT) {
        append_varint(out, bits);
    } else {
        append_little_endian(out, type == WIRE_FIXED32 ? 4 : 8, bits);
    }
}

void wire_append_bytes(struct buffer *out, int32_t number, enum wire_type type, struct bytes bytes)
{
    append_varint(out, (uint64_t)number << 3 | type);
    if (type == WIRE_SIZED) {
        append_varint(out, bytes.size);
    }
    buffer_append(out, bytes.data, bytes.size);
    if (type == WIRE_GROUP) {
        append_varint(out, (uint64_t)number << 3 | WIRE_GROUP_END);
    }
}
