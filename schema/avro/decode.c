/* schema/avro/decode.c: turns Avro's binary encoding into its JSON encoding. */
#include "base/utf8.h"
#include "schema/avro/avro.h"
#include "schema/varint.h"

/* Values such as null take no bytes, so a few bytes can claim any number of them. */
enum { MAX_VALUES_PER_BYTE = 1000, MAX_VALUES_OF_NO_BYTES = 100 * 1000 };

struct decoder {
    struct bytes rest;
    struct json *json;
    size_t max_bytes;
    int64_t values_left;
    const char *problem;
    const struct avro_field *field; /* The innermost one that failed. */
};

static bool decode(struct decoder *decoder, const struct avro_type *type);

static bool fail(struct decoder *decoder, const char *problem)
{
    decoder->problem = problem;
    return false;
}

static bool take_long(struct decoder *decoder, int64_t *value)
{
    return take_zigzag(&decoder->rest, value) || fail(decoder, "a number is cut short or too long");
}

static bool take_index(struct decoder *decoder, const struct avro_type *type, size_t *index)
{
    int64_t value;
    bool is_taken = take_long(decoder, &value);
    *index = (size_t)value;
    return is_taken && (*index < type->count || fail(decoder, "no branch or symbol has the index"));
}

static bool take_exactly(struct decoder *decoder, uint64_t size, struct bytes *bytes)
{
    return take_slice(&decoder->rest, size, bytes) || fail(decoder, "the data ends too soon");
}

static bool take_sized(struct decoder *decoder, struct bytes *bytes)
{
    int64_t size;
    return take_long(decoder, &size) && take_exactly(decoder, (uint64_t)size, bytes);
}

/* Each byte stands for the character with its number. */
static void put_bytes(struct json *json, struct bytes bytes)
{
    struct buffer text = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        utf8_append(&text, bytes.data[i]);
    }
    json_put_str(json, NULL, buffer_str(&text));
    buffer_fini(&text);
}

static bool decode_blocks(struct decoder *decoder, const struct avro_type *type)
{
    for (;;) {
        int64_t count;
        int64_t size;
        if (!take_long(decoder, &count) || (count < 0 && !take_long(decoder, &size))) {
            return false;
        }
        if (count == 0) {
            return true;
        }
        for (uint64_t left = count < 0 ? 0 - (uint64_t)count : (uint64_t)count; left > 0; left--) {
            struct bytes key;
            if (type->kind == AVRO_MAP) {
                if (!take_sized(decoder, &key)) {
                    return false;
                }
                json_put_key(decoder->json, bytes_str(key));
            }
            if (!decode(decoder, type->item)) {
                return false;
            }
        }
    }
}

static bool decode_fields(struct decoder *decoder, const struct avro_type *type)
{
    for (size_t i = 0; i < type->count; i++) {
        json_put_key(decoder->json, type->fields[i].name);
        if (!decode(decoder, type->fields[i].type)) {
            decoder->field = decoder->field != NULL ? decoder->field : &type->fields[i];
            return false;
        }
    }
    return true;
}

static bool decode_union(struct decoder *decoder, const struct avro_type *type)
{
    size_t index;
    if (!take_index(decoder, type, &index)) {
        return false;
    }
    const struct avro_type *branch = type->branches[index];
    if (branch->kind == AVRO_NULL) {
        return decode(decoder, branch);
    }
    json_begin_object(decoder->json, NULL);
    json_put_key(decoder->json, avro_label(branch));
    if (!decode(decoder, branch)) {
        return false;
    }
    json_end_object(decoder->json);
    return true;
}

static bool decode_scalar(struct decoder *decoder, const struct avro_type *type)
{
    struct json *json = decoder->json;
    struct bytes bytes = BYTES("\0");
    int64_t number = 0;
    uint64_t bits = 0;
    size_t index = 0;
    bool is_float = type->kind == AVRO_FLOAT;
    bool is_taken = true;

    switch (type->kind) {
    case AVRO_BOOLEAN:
        is_taken = take_exactly(decoder, 1, &bytes) &&
                   (bytes.data[0] <= 1 || fail(decoder, "a boolean is neither 0 nor 1"));
        json_put_bool(json, NULL, bytes.data[0] == 1);
        break;
    case AVRO_INT:
    case AVRO_LONG:
        is_taken =
            take_long(decoder, &number) && (type->kind == AVRO_LONG || number == (int32_t)number ||
                                            fail(decoder, "an int has more than 32 bits"));
        json_put_int(json, NULL, number);
        break;
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        is_taken = take_little_endian(&decoder->rest, is_float ? 4 : 8, &bits) ||
                   fail(decoder, "the data ends too soon");
        json_put_real(json, NULL, real_from_bits(bits, is_float), is_float);
        break;
    case AVRO_STRING:
        is_taken = take_sized(decoder, &bytes);
        json_put_str(json, NULL, bytes_str(bytes));
        break;
    case AVRO_BYTES:
    case AVRO_FIXED:
        is_taken = type->kind == AVRO_BYTES ? take_sized(decoder, &bytes)
                                            : take_exactly(decoder, type->count, &bytes);
        put_bytes(json, bytes);
        break;
    case AVRO_ENUM:
        is_taken = take_index(decoder, type, &index);
        json_put_str(json, NULL, avro_symbol(type, index));
        break;
    default:
        json_put_null(json, NULL);
    }
    return is_taken;
}

static bool decode(struct decoder *decoder, const struct avro_type *type)
{
    struct json *json = decoder->json;
    if (json->depth > SCHEMA_MAX_DEPTH) {
        return fail(decoder, "the data is nested too deeply");
    }
    if (decoder->values_left-- == 0 || json->out->size > decoder->max_bytes) {
        return fail(decoder, "the data is too large as JSON");
    }
    switch (type->kind) {
    case AVRO_UNION:
        return decode_union(decoder, type);
    case AVRO_ARRAY:
        json_begin_array(json, NULL);
        if (!decode_blocks(decoder, type)) {
            return false;
        }
        json_end_array(json);
        return true;
    case AVRO_MAP:
    case AVRO_RECORD:
        json_begin_object(json, NULL);
        if (!(type->kind == AVRO_MAP ? decode_blocks : decode_fields)(decoder, type)) {
            return false;
        }
        json_end_object(json);
        return true;
    default:
        return decode_scalar(decoder, type);
    }
}

int avro_decode(const struct schema *schema, struct bytes payload, size_t max_bytes,
                struct json *out, struct error *error)
{
    const struct avro_type *root = ((const struct avro_schema *)schema->model)->root;
    struct decoder decoder = {
        .rest = payload,
        .json = out,
        .max_bytes = max_bytes,
        .values_left = MAX_VALUES_OF_NO_BYTES + (int64_t)payload.size * MAX_VALUES_PER_BYTE,
    };
    /* Confluent's serializers write a record of plain bytes without its length. */
    if (root->kind == AVRO_BYTES) {
        put_bytes(out, payload);
        return 0;
    }
    if (!decode(&decoder, root)) {
        error_format(error, "%s", decoder.problem);
        if (decoder.field != NULL) {
            error_prefix(error, "field %.*s", STR_ARG(decoder.field->name));
        }
        return -EINVAL;
    }
    if (decoder.rest.size > 0) {
        return error_set(error, -EINVAL, "%zu bytes are left after the value", decoder.rest.size);
    }
    return 0;
}
