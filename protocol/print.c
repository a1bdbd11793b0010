/* protocol/print.c: writes a message from its tables. */
#include "protocol/print.h"

#include <stdio.h>

#include "protocol/field.h"
#include "protocol/records/batch.h"

struct printer {
    struct json *json;
    int16_t version;
    int32_t items_left;
    bool is_whole;
};

static void print_count(struct printer *printer, const char *key, size_t count, const char *what)
{
    char text[64];
    (void)snprintf(text, sizeof text, "(%zu %s)", count, what);
    json_put_text(printer->json, key, text);
}

static void print_batch(struct json *json, const struct batch_header *header)
{
    enum codec codec = batch_codec(header);
    json_begin_object(json, NULL);
    json_put_int(json, "records", header->record_count);
    json_put_text(json, "compression", codec < CODEC_COUNT ? codec_name(codec) : NULL);
    json_put_int(json, "max_timestamp_ms", header->max_timestamp_ms);
    if (batch_has_producer(header)) {
        json_put_int(json, "producer_id", header->producer.id);
        json_put_int(json, "producer_epoch", header->producer.epoch);
        json_put_int(json, "base_sequence", header->producer.base_sequence);
        json_put_bool(json, "transactional", batch_is_transactional(header));
    }
    json_end_object(json);
}

/* Batches that are in a file are not read for this. */
static void print_records(struct printer *printer, const char *key, struct records records)
{
    struct json *json = printer->json;
    if (records.data == NULL && records.file == NULL) {
        json_put_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_put_int(json, "size_bytes", (int64_t)records.size);
    if (records.file == NULL && records.size > 0) {
        struct bytes rest = records_bytes(records);
        json_begin_array(json, "batches");
        for (struct batch batch; printer->items_left > 0 && batch_next(&rest, &batch) == BATCH_OK;
             printer->items_left--) {
            print_batch(json, &batch.header);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void print_bytes(struct printer *printer, const char *key, struct bytes bytes)
{
    if (bytes.size > PRINT_MAX_BYTES && !printer->is_whole) {
        print_count(printer, key, bytes.size, "bytes");
    } else {
        json_put_base64(printer->json, key, bytes);
    }
}

static void print_scalar(struct printer *printer, const char *key, enum field_type type,
                         const void *value)
{
    struct json *json = printer->json;
    switch (type) {
    case FIELD_BOOL:
        json_put_bool(json, key, MEMBER_LOAD(bool, value));
        break;
    case FIELD_I8:
        json_put_int(json, key, MEMBER_LOAD(int8_t, value));
        break;
    case FIELD_I16:
        json_put_int(json, key, MEMBER_LOAD(int16_t, value));
        break;
    case FIELD_U16:
        json_put_int(json, key, MEMBER_LOAD(uint16_t, value));
        break;
    case FIELD_I32:
        json_put_int(json, key, MEMBER_LOAD(int32_t, value));
        break;
    case FIELD_I64:
        json_put_int(json, key, MEMBER_LOAD(int64_t, value));
        break;
    case FIELD_F64:
        json_put_double(json, key, MEMBER_LOAD(double, value));
        break;
    case FIELD_UUID:
        json_put_text(json, key, uuid_base64(MEMBER_LOAD(struct uuid, value)).text);
        break;
    case FIELD_ERROR:
        json_put_text(json, key, kafka_error_name(MEMBER_LOAD(enum kafka_error, value)));
        break;
    case FIELD_STRING:
        json_put_str(json, key, MEMBER_LOAD(struct str, value));
        break;
    case FIELD_BYTES:
        print_bytes(printer, key, MEMBER_LOAD(struct bytes, value));
        break;
    case FIELD_RECORDS:
        print_records(printer, key, MEMBER_LOAD(struct records, value));
        break;
    case FIELD_STRUCT:
        UNREACHABLE();
    }
}

/* NOLINTBEGIN(misc-no-recursion): descriptions nest no deeper than MESSAGE_MAX_DEPTH. */

static void print_struct(struct printer *printer, const char *key,
                         const struct struct_layout *layout, const uint8_t *object);

static void print_value(struct printer *printer, const char *key, const struct field *field,
                        const void *value)
{
    if (value == NULL) {
        json_put_null(printer->json, key);
    } else if (field->type == FIELD_STRUCT) {
        print_struct(printer, key, field->layout, value);
    } else {
        print_scalar(printer, key, field->type, value);
    }
}

static void print_array(struct printer *printer, const struct field *field, struct any_array array)
{
    if (array.items == NULL && field_may_be_null(field, printer->version)) {
        json_put_null(printer->json, field->name);
        return;
    }
    size_t i = 0;
    json_begin_array(printer->json, field->name);
    for (; i < (size_t)array.count && printer->items_left > 0; i++) {
        printer->items_left--;
        print_value(printer, NULL, field, (uint8_t *)array.items + i * field_value_size(field));
    }
    if (i < (size_t)array.count) {
        print_count(printer, NULL, (size_t)array.count - i, "more");
    }
    json_end_array(printer->json);
}

static void print_struct(struct printer *printer, const char *key,
                         const struct struct_layout *layout, const uint8_t *object)
{
    json_begin_object(printer->json, key);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        const void *member = object + field->offset;
        if (!field_is_in(field, printer->version)) {
            continue;
        }
        if (field->is_secret && !printer->is_whole) {
            json_put_text(printer->json, field->name, "(hidden)");
        } else if (field->is_array) {
            print_array(printer, field, MEMBER_LOAD(struct any_array, member));
        } else {
            print_value(printer, field->name, field,
                        field_is_pointer(field) ? MEMBER_LOAD(const void *, member) : member);
        }
    }
    json_end_object(printer->json);
}

/* NOLINTEND(misc-no-recursion) */

void message_print(struct json *json, const char *key, const struct message_layout *layout,
                   int16_t version, const void *message)
{
    print_struct(&(struct printer){json, version, PRINT_MAX_ITEMS}, key, layout->root, message);
}

void message_print_whole(struct json *json, const struct message_layout *layout, int16_t version,
                         const void *message)
{
    print_struct(&(struct printer){json, version, INT32_MAX, .is_whole = true}, NULL, layout->root,
                 message);
}
