/* base/json.c: punctuation and escaping. */
#include "base/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/base64.h"
#include "base/utf8.h"

enum { INDENT_WIDTH = 2, NUMBER_MAX_BYTES = 32 };

static void put(struct json *json, const char *text)
{
    buffer_append(json->out, text, strlen(text));
}

static void break_line(struct json *json)
{
    if (json->is_indented) {
        buffer_format(json->out, "\n%*s", json->depth * INDENT_WIDTH, "");
    }
}

static void separate(struct json *json)
{
    if (json->has_sibling) {
        put(json, ",");
    }
    if (json->depth > 0) {
        break_line(json);
    }
}

static size_t plain_prefix_size(struct str text)
{
    size_t size = 0;
    for (; size < text.size; size++) {
        unsigned char c = (unsigned char)text.data[size];
        if (c < ' ' || c > '~' || c == '"' || c == '\\') {
            break;
        }
    }
    return size;
}

static void write_special(struct json *json, int32_t code_point)
{
    if (code_point == '"' || code_point == '\\') {
        buffer_format(json->out, "\\%c", code_point);
    } else if (code_point == '\n') {
        put(json, "\\n");
    } else if (code_point == '\r') {
        put(json, "\\r");
    } else if (code_point == '\t') {
        put(json, "\\t");
    } else if (utf8_is_control(code_point) || code_point == 0x2028 || code_point == 0x2029) {
        /* Some readers of lines also break at those two. */
        buffer_format(json->out, "\\u%04" PRIx32, (uint32_t)code_point);
    } else {
        utf8_append(json->out, code_point < 0 ? UTF8_REPLACEMENT : code_point);
    }
}

static void write_quoted(struct json *json, struct str text)
{
    put(json, "\"");
    while (text.size > 0) {
        size_t plain = plain_prefix_size(text);
        buffer_append(json->out, text.data, plain);
        text = str_slice(text, plain, text.size - plain);
        if (text.size > 0) {
            write_special(json, utf8_next(&text));
        }
    }
    put(json, "\"");
}

void json_put_key(struct json *json, struct str key)
{
    ASSERT(json->depth > 0 && !json->has_key);
    separate(json);
    write_quoted(json, key);
    put(json, json->is_indented ? ": " : ":");
    json->has_key = true;
}

static void begin_value(struct json *json, const char *key)
{
    if (key != NULL) {
        json_put_key(json, str_from(key));
    } else if (!json->has_key) {
        separate(json);
    }
    json->has_key = false;
    json->has_sibling = true;
}

static void begin_container(struct json *json, const char *key, const char *bracket)
{
    begin_value(json, key);
    put(json, bracket);
    json->depth++;
    json->has_sibling = false;
}

static void end_container(struct json *json, const char *bracket)
{
    ASSERT(json->depth > 0 && !json->has_key);
    json->depth--;
    if (json->has_sibling) {
        break_line(json);
    }
    put(json, bracket);
    json->has_sibling = true;
}

void json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, "{");
}

void json_end_object(struct json *json)
{
    end_container(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, "[");
}

void json_end_array(struct json *json)
{
    end_container(json, "]");
}

void json_put_str(struct json *json, const char *key, struct str text)
{
    if (text.data == NULL) {
        json_put_null(json, key);
        return;
    }
    begin_value(json, key);
    write_quoted(json, text);
}

void json_put_base64(struct json *json, const char *key, struct bytes bytes)
{
    if (bytes.data == NULL) {
        json_put_null(json, key);
        return;
    }
    begin_value(json, key);
    put(json, "\"");
    base64_encode(bytes, json->out);
    put(json, "\"");
}

void json_put_int(struct json *json, const char *key, int64_t number)
{
    begin_value(json, key);
    buffer_format(json->out, "%" PRId64, number);
}

void json_put_double(struct json *json, const char *key, double number)
{
    if (!isfinite(number)) {
        json_put_null(json, key);
        return;
    }
    char text[NUMBER_MAX_BYTES];
    int digits = DBL_DIG;
    do {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
    } while (digits++ < DBL_DECIMAL_DIG && strtod(text, NULL) != number);
    begin_value(json, key);
    put(json, text);
}

void json_put_raw(struct json *json, const char *key, struct str value)
{
    begin_value(json, key);
    buffer_append(json->out, value.data, value.size);
}

void json_put_bool(struct json *json, const char *key, bool truth)
{
    begin_value(json, key);
    put(json, truth ? "true" : "false");
}

void json_put_null(struct json *json, const char *key)
{
    begin_value(json, key);
    put(json, "null");
}

void json_end_line(struct json *json)
{
    ASSERT(json->depth == 0);
    put(json, "\n");
    json->has_sibling = false;
}
