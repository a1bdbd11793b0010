/* schema/protobuf/decode.c: turns a serialized message into Protobuf's JSON mapping.
 *
 * Any is the exception: its content's type is in no schema at hand, so it stays two fields. */
#include <inttypes.h>
#include <time.h>

#include "schema/json_text.h"
#include "schema/protobuf/lexer.h"
#include "schema/protobuf/wire.h"

#define WELL_KNOWN_PACKAGE "google.protobuf"
#define FIRST_SECOND INT64_C(-62135596800) /* Of the years 1 to 9999. */
#define LAST_SECOND INT64_C(253402300799)
enum { NANOS_PER_SECOND = 1000 * 1000 * 1000 };

struct decoder {
    const struct proto_pool *pool;
    struct json *json;
    size_t max_bytes;
    int depth;
    struct error *error;
};

/* A message's type and its split fields. */
struct message {
    const struct proto_node *type;
    struct wire_fields values;
};

static bool decode_message(struct decoder *decoder, const struct proto_node *type,
                           struct bytes bytes);

static bool is_well_known(const struct proto_node *type, const char *name)
{
    return str_is(type->name, name) && str_is(type->parent->full_name, WELL_KNOWN_PACKAGE);
}

static bool split(struct decoder *decoder, struct message *message, struct bytes bytes)
{
    return wire_split(decoder->pool, message->type, bytes, &message->values) ||
           error_set(decoder->error, false, "the data is not a valid %.*s",
                     STR_ARG(message->type->full_name));
}

/* An absent field has its zero value. */
static struct wire_field last_value(const struct message *message, int32_t number)
{
    for (size_t i = message->values.count; i-- > 0;) {
        if (message->values.items[i].number == number) {
            return message->values.items[i];
        }
    }
    return (struct wire_field){.bytes = BYTES("")};
}

static void put_enum(struct decoder *decoder, const struct proto_node *type, int32_t number)
{
    const struct proto_node *value = proto_numbered(decoder->pool, type, number);
    if (is_well_known(type, "NullValue")) {
        json_put_null(decoder->json, NULL);
    } else if (value != NULL) {
        json_put_str(decoder->json, NULL, value->name);
    } else {
        json_put_int(decoder->json, NULL, number);
    }
}

static bool put_value(struct decoder *decoder, const struct proto_node *field,
                      struct wire_field value)
{
    struct json *json = decoder->json;
    struct buffer text = {0};
    switch (field->type) {
    case TYPE_MESSAGE:
    case TYPE_GROUP:
        return decode_message(decoder, field->output.node, value.bytes);
    case TYPE_STRING:
        json_put_str(json, NULL, bytes_str(value.bytes));
        break;
    case TYPE_BYTES:
        json_put_base64(json, NULL, value.bytes);
        break;
    case TYPE_ENUM:
        put_enum(decoder, field->output.node, (int32_t)value.bits);
        break;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        json_put_real(json, NULL, real_from_bits(value.bits, field->type == TYPE_FLOAT),
                      field->type == TYPE_FLOAT);
        break;
    case TYPE_INT64:
    case TYPE_UINT64:
    case TYPE_SINT64:
    case TYPE_FIXED64:
    case TYPE_SFIXED64:
        proto_print_scalar(value.bits, field->type, &text);
        json_put_str(json, NULL, buffer_str(&text));
        break;
    default:
        proto_print_scalar(value.bits, field->type, &text);
        json_put_raw(json, NULL, buffer_str(&text));
    }
    buffer_fini(&text);
    return json->out->size <= decoder->max_bytes ||
           error_set(decoder->error, false, "the data is too large as JSON");
}

static bool put_map_entry(struct decoder *decoder, const struct proto_node *type,
                          struct bytes bytes)
{
    const struct proto_node *key = proto_numbered(decoder->pool, type, 1);
    struct message entry = {type};
    struct buffer text = {0};

    bool is_valid = split(decoder, &entry, bytes);
    if (is_valid) {
        struct wire_field name = last_value(&entry, 1);
        if (key->type != TYPE_STRING) {
            proto_print_scalar(name.bits, key->type, &text);
            name.bytes = buffer_bytes(&text);
        }
        json_put_key(decoder->json, bytes_str(name.bytes));
        is_valid =
            put_value(decoder, proto_numbered(decoder->pool, type, 2), last_value(&entry, 2));
    }
    buffer_fini(&text);
    VEC_FINI(&entry.values);
    return is_valid;
}

static bool put_field(struct decoder *decoder, const struct proto_node *field,
                      const struct wire_field *values, size_t count)
{
    bool is_map = proto_is_map(field);
    bool is_valid = true;

    if (field->label != LABEL_REPEATED) {
        struct buffer merged = {0};
        struct wire_field zero = {.bytes = BYTES("")};
        is_valid =
            put_value(decoder, field, count > 0 ? wire_merge(field, values, count, &merged) : zero);
        buffer_fini(&merged);
        return is_valid;
    }
    (is_map ? json_begin_object : json_begin_array)(decoder->json, NULL);
    for (size_t i = 0; i < count && is_valid; i++) {
        is_valid = is_map ? put_map_entry(decoder, field->output.node, values[i].bytes)
                          : put_value(decoder, field, values[i]);
    }
    if (is_valid) {
        (is_map ? json_end_object : json_end_array)(decoder->json);
    }
    return is_valid;
}

static bool put_fields(struct decoder *decoder, const struct message *message)
{
    const struct wire_fields *values = &message->values;
    json_begin_object(decoder->json, NULL);
    for (size_t i = 0, count; i < values->count; i += count) {
        const struct proto_node *field =
            proto_numbered(decoder->pool, message->type, values->items[i].number);
        count = wire_run(values, i);
        if (field->kind == PROTO_EXTENSION) {
            char *key = xformat("[%.*s]", STR_ARG(field->full_name));
            json_put_key(decoder->json, str_from(key));
            free(key);
        } else {
            json_put_key(decoder->json, field->json_name);
        }
        if (!put_field(decoder, field, &values->items[i], count)) {
            return false;
        }
    }
    json_end_object(decoder->json);
    return true;
}

/* Returns false, having written nothing, for a value that has no such form. */
static bool put_time(struct json *json, const struct message *message, bool is_duration)
{
    int64_t seconds = (int64_t)last_value(message, 1).bits;
    int64_t nanos = (int32_t)last_value(message, 2).bits;
    struct buffer text = {0};
    struct tm day;

    if (seconds < (is_duration ? -INT64_MAX : FIRST_SECOND) || llabs(nanos) >= NANOS_PER_SECOND ||
        (!is_duration && (seconds > LAST_SECOND || nanos < 0))) {
        return false;
    }
    if (is_duration) {
        buffer_format(&text, "%s%lld", seconds < 0 || nanos < 0 ? "-" : "", llabs(seconds));
    } else {
        gmtime_r(&(time_t){seconds}, &day);
        buffer_format(&text, "%04d-%02d-%02dT%02d:%02d:%02d", day.tm_year + 1900, day.tm_mon + 1,
                      day.tm_mday, day.tm_hour, day.tm_min, day.tm_sec);
    }
    if (nanos != 0) {
        buffer_format(&text, ".%09lld", llabs(nanos));
        while (str_has_suffix(buffer_str(&text), STR("000"))) {
            text.size -= 3;
        }
    }
    buffer_format(&text, "%s", is_duration ? "s" : "Z");
    json_put_str(json, NULL, buffer_str(&text));
    buffer_fini(&text);
    return true;
}

static void put_field_mask(struct json *json, const struct message *message)
{
    struct arena scratch = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < message->values.count; i++) {
        struct str path =
            proto_camel_case(&scratch, bytes_str(message->values.items[i].bytes), false);
        buffer_format(&text, "%s%.*s", i > 0 ? "," : "", STR_ARG(path));
    }
    json_put_str(json, NULL, buffer_str(&text));
    buffer_fini(&text);
    arena_fini(&scratch);
}

static bool put_message(struct decoder *decoder, const struct message *message)
{
    const struct proto_node *type = message->type;
    const struct wire_fields *values = &message->values;
    bool is_duration = is_well_known(type, "Duration");

    if ((is_duration || is_well_known(type, "Timestamp")) &&
        put_time(decoder->json, message, is_duration)) {
        return true;
    }
    if (is_well_known(type, "FieldMask")) {
        put_field_mask(decoder->json, message);
        return true;
    }
    /* Struct, Value, ListValue and the wrappers stand for the one field that they have or set. */
    if (str_is(type->file->name, "google/protobuf/struct.proto") ||
        str_is(type->file->name, "google/protobuf/wrappers.proto")) {
        bool is_empty = values->count == 0;
        const struct proto_node *field =
            proto_numbered(decoder->pool, type, is_empty ? 1 : values->items[0].number);
        if (field != NULL) {
            return put_field(decoder, field, values->items, is_empty ? 0 : wire_run(values, 0));
        }
    }
    return put_fields(decoder, message);
}

static bool decode_message(struct decoder *decoder, const struct proto_node *type,
                           struct bytes bytes)
{
    if (decoder->depth >= SCHEMA_MAX_DEPTH || decoder->json->out->size > decoder->max_bytes) {
        return error_set(decoder->error, false, "the data is too deep or too large as JSON");
    }
    struct message message = {type};
    decoder->depth++;
    bool is_valid = split(decoder, &message, bytes) && put_message(decoder, &message);
    decoder->depth--;
    VEC_FINI(&message.values);
    return is_valid;
}

static const struct proto_node *nth_message(const struct proto_node *parent, int64_t index)
{
    PROTO_FOR_EACH (parent, PROTO_MESSAGE, message) {
        if (index == 0) {
            return message;
        }
        index -= index > 0;
    }
    return NULL;
}

/* A count, and the position of a message at each level. A count of 0 means the first message. */
static const struct proto_node *take_indexes(const struct proto_node *node, struct bytes *payload)
{
    int64_t count;
    if (!take_zigzag(payload, &count) || count < 0) {
        return NULL;
    }
    for (int64_t level = 0; level < count && node != NULL; level++) {
        int64_t index;
        node = take_zigzag(payload, &index) ? nth_message(node, index) : NULL;
    }
    return count == 0 ? nth_message(node, 0) : node;
}

int proto_decode(const struct schema *schema, struct bytes payload, size_t max_bytes,
                 struct json *out, struct error *error)
{
    struct decoder decoder = {
        .pool = schema->model, .json = out, .max_bytes = max_bytes, .error = error};
    struct bytes message = payload;
    const struct proto_node *type = take_indexes(decoder.pool->root, &message);
    if (type == NULL) {
        /* kafkajs writes no indexes, and means the first message. */
        type = nth_message(decoder.pool->root, 0);
        message = payload;
    }
    if (type == NULL) {
        return error_set(error, -EINVAL, "the schema has no message");
    }
    return decode_message(&decoder, type, message) ? 0 : -EINVAL;
}
