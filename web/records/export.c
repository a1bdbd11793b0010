/* web/records/export.c: writes and reads exported records. */
#include "web/records/export.h"

#include <jansson.h>

#include "base/base64.h"
#include "base/times.h"
#include "base/utf8.h"
#include "schema/json_text.h"

/* Bytes stand under one name as text, or under the other in base64. */
struct names {
    const char *text;
    const char *base64;
};

static const struct names key_names = {"key", "key_base64"};
static const struct names value_names = {"value", "value_base64"};

static void write_bytes(struct json *json, struct names names, struct bytes bytes)
{
    if (utf8_is_valid(bytes_str(bytes))) {
        json_put_str(json, names.text, bytes_str(bytes));
    } else {
        json_put_base64(json, names.base64, bytes);
    }
}

void export_write(struct json *json, struct str topic, int32_t partition,
                  const struct record *record)
{
    json_put_str(json, "topic", topic);
    json_put_int(json, "partition", partition);
    json_put_int(json, "offset", record->offset);
    json_put_int(json, "timestamp", record->timestamp_ms);
    write_bytes(json, key_names, record->key);
    write_bytes(json, value_names, record->value);
    json_begin_array(json, "headers");
    struct record_header header;
    for (struct record_headers rest = record->headers; record_headers_next(&rest, &header);) {
        json_begin_object(json, NULL);
        write_bytes(json, key_names, str_bytes(header.key));
        write_bytes(json, value_names, header.value);
        json_end_object(json);
    }
    json_end_array(json);
}

/* Null unless it is a string. */
static struct str string_of(const json_t *value)
{
    return (struct str){json_string_value(value), json_string_length(value)};
}

/* Takes one value off `rest`, with the sign before it, and gives the value's text. */
static json_t *take_value(struct str *rest, struct str *text)
{
    *rest = str_trim(*rest);
    *rest = str_slice(*rest, 1, rest->size - 1);
    json_error_t end;
    json_t *value = json_loadb(
        rest->data, rest->size,
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &end);
    ASSERT(value != NULL);
    *text = str_trim(str_slice(*rest, 0, (size_t)end.position));
    *rest = str_slice(*rest, (size_t)end.position, rest->size - (size_t)end.position);
    return value;
}

/* The text of a member that a valid object has. Printing it again would change its numbers. */
static struct str member_as_written(struct str object, const char *name)
{
    for (;;) {
        struct str text;
        json_t *key = take_value(&object, &text);
        bool is_wanted = str_is(string_of(key), name);
        json_decref(key);
        json_decref(take_value(&object, &text));
        if (is_wanted) {
            return text;
        }
    }
}

/* With `line`, the text of `object`, any JSON may stand in the place of a string. */
static int read_bytes(const json_t *object, struct str line, struct names names,
                      struct arena *arena, struct bytes *bytes, struct error *error)
{
    const json_t *text = json_object_get(object, names.text);
    const json_t *encoded = json_object_get(object, names.base64);
    if (text != NULL && encoded != NULL) {
        return error_set(error, -EINVAL, "both \"%s\" and \"%s\" are given", names.text,
                         names.base64);
    }
    if (encoded != NULL) {
        struct buffer decoded = {0};
        bool is_valid = json_is_string(encoded) && base64_decode(string_of(encoded), &decoded);
        *bytes = arena_copy_bytes(arena, buffer_bytes(&decoded));
        buffer_fini(&decoded);
        return is_valid ? 0 : error_set(error, -EINVAL, "\"%s\" is not base64", names.base64);
    }
    if (text == NULL) {
        return 0;
    }
    bool is_plain = json_is_string(text) || json_is_null(text);
    if (!is_plain && line.data == NULL) {
        return error_set(error, -EINVAL, "a header's \"%s\" must be a string", names.text);
    }
    struct str given = is_plain ? string_of(text) : member_as_written(line, names.text);
    *bytes = arena_copy_bytes(arena, str_bytes(given));
    return 0;
}

static int read_header(const json_t *object, struct arena *arena, struct record_header *header,
                       struct error *error)
{
    struct bytes key = BYTES_NULL;
    if (read_bytes(object, STR_NULL, key_names, arena, &key, error) < 0 ||
        read_bytes(object, STR_NULL, value_names, arena, &header->value, error) < 0) {
        return -EINVAL;
    }
    header->key = bytes_str(key);
    return key.data != NULL ? 0 : error_set(error, -EINVAL, "a header has no \"key\"");
}

/* A list of objects, or one object of names and values. */
static int read_headers(json_t *given, struct arena *arena, struct record_headers *headers,
                        struct error *error)
{
    if (!json_is_array(given) && !json_is_object(given)) {
        return error_set(error, -EINVAL, "\"headers\" must be a list or an object");
    }
    size_t count = json_array_size(given) + json_object_size(given);
    struct record_header *items = ARENA_ARRAY(arena, struct record_header, count);
    for (size_t i = 0; i < json_array_size(given); i++) {
        if (read_header(json_array_get(given, i), arena, &items[i], error) < 0) {
            return -EINVAL;
        }
    }
    struct record_header *next = items;
    for (void *at = json_object_iter(given); at != NULL; at = json_object_iter_next(given, at)) {
        const json_t *value = json_object_iter_value(at);
        if (!json_is_string(value) && !json_is_null(value)) {
            return error_set(error, -EINVAL, "a header's \"value\" must be a string");
        }
        *next++ =
            (struct record_header){str_from(json_object_iter_key(at)), str_bytes(string_of(value))};
    }
    struct buffer storage = {0};
    *headers = record_headers_encode(items, (int32_t)count, &storage);
    headers->encoded = arena_copy_bytes(arena, headers->encoded);
    buffer_fini(&storage);
    return 0;
}

/* Data frames write 3 as 3.0. */
static bool read_whole(const json_t *given, int64_t min, int64_t max, int64_t *number)
{
    double real = json_real_value(given);
    bool is_whole =
        json_is_real(given) && real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
    int64_t whole = is_whole ? (int64_t)real : json_integer_value(given);
    if ((!is_whole && !json_is_integer(given)) || whole < min || whole > max) {
        return false;
    }
    *number = whole;
    return true;
}

static int read_timestamp(const json_t *given, int64_t *timestamp_ms, struct error *error)
{
    if (!read_whole(given, BATCH_NO_TIMESTAMP, INT64_MAX, timestamp_ms) &&
        (!json_is_string(given) || !moment_parse(string_of(given), time_wall_ms(), timestamp_ms))) {
        return error_set(error, -EINVAL,
                         "\"timestamp\" must be milliseconds since 1970, a time such as "
                         "\"2024-05-01T12:00:00Z\", or an age such as \"15m\"");
    }
    return 0;
}

static int read_partition(const json_t *given, int32_t *partition, struct error *error)
{
    int64_t number;
    if (!read_whole(given, 0, INT32_MAX - 1, &number)) {
        return error_set(error, -EINVAL, "\"partition\" must be a whole number from 0 up");
    }
    *partition = (int32_t)number;
    return 0;
}

/* A misspelt name, or a line that is a value and not a record, would lose data in silence. What
 * `consume --decode` adds only repeats the key and the value. */
static int check_members(json_t *object, struct error *error)
{
    static const char *const known[] = {"topic",        "partition",   "offset",       "timestamp",
                                        "headers",      "key",         "key_base64",   "value",
                                        "value_base64", "decoded_key", "decoded_value"};

    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        size_t i = 0;
        while (i < COUNT_OF(known) && strcmp(json_object_iter_key(at), known[i]) != 0) {
            i++;
        }
        if (i == COUNT_OF(known)) {
            return error_set(error, -EINVAL,
                             "a record has no \"%.80s\": its data goes under \"value\", beside "
                             "\"key\", \"headers\", \"partition\" and \"timestamp\"",
                             json_object_iter_key(at));
        }
    }
    if (!json_object_get(object, value_names.text) &&
        !json_object_get(object, value_names.base64)) {
        return error_set(error, -EINVAL,
                         "each line must be one object with a \"value\", which may be null");
    }
    return 0;
}

/* NULL if it is absent or null. */
static json_t *optional(const json_t *object, const char *name)
{
    json_t *member = json_object_get(object, name);
    return json_is_null(member) ? NULL : member;
}

int export_read(struct str line, struct arena *arena, struct record *record, int32_t *partition,
                struct error *error)
{
    if (json_text_check_size(line, error) < 0) {
        return -EINVAL;
    }
    json_error_t problem;
    const size_t flags = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES;
    json_t *object = json_loadb(line.data, line.size, flags, &problem);
    if (object == NULL && json_error_code(&problem) == json_error_numeric_overflow) {
        /* A value may hold a whole number past 64 bits, and is kept as it is written. */
        object = json_loadb(line.data, line.size, flags | JSON_DECODE_INT_AS_REAL, &problem);
    }
    if (object == NULL) {
        return error_set(error, -EINVAL, "column %d: %s; each line must be one JSON object",
                         problem.column, problem.text);
    }
    json_t *headers = optional(object, "headers");
    json_t *timestamp = optional(object, "timestamp");
    json_t *index = optional(object, "partition");
    bool has_failed =
        check_members(object, error) < 0 ||
        read_bytes(object, line, key_names, arena, &record->key, error) < 0 ||
        read_bytes(object, line, value_names, arena, &record->value, error) < 0 ||
        (headers != NULL && read_headers(headers, arena, &record->headers, error) < 0) ||
        (timestamp != NULL && read_timestamp(timestamp, &record->timestamp_ms, error) < 0) ||
        (index != NULL && read_partition(index, partition, error) < 0);
    json_decref(object);
    return has_failed ? -EINVAL : 0;
}
