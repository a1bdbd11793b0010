/* schema/json_text.c: splits JSON into tokens, which is all that jansson cannot do for us. */
#include "schema/json_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/vec.h"

#define BYTE_ORDER_MARK STR("\xEF\xBB\xBF")

enum { OBJECT_ITEMS = 3 };

static bool is_among(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static struct str take(struct str *rest, size_t size)
{
    struct str taken = str_slice(*rest, 0, size);
    *rest = str_slice(*rest, size, rest->size - size);
    return taken;
}

/* An unterminated comment is left for the parser to refuse. */
static struct str take_blanks(struct str *rest)
{
    size_t size = 0;
    while (size < rest->size) {
        struct str here = str_slice(*rest, size, rest->size - size);
        const char *end = NULL;
        if (is_among(here.data[0], " \t\r\n")) {
            size++;
        } else if (str_has_prefix(here, BYTE_ORDER_MARK)) {
            size += BYTE_ORDER_MARK.size;
        } else if (str_has_prefix(here, STR("//"))) {
            while (size < rest->size && !is_among(rest->data[size], "\r\n")) {
                size++;
            }
        } else if (str_has_prefix(here, STR("/*")) &&
                   (end = memmem(here.data + 2, here.size - 2, "*/", 2)) != NULL) {
            size += (size_t)(end - here.data) + 2;
        } else {
            break;
        }
    }
    return take(rest, size);
}

/* A string, a mark or a word; empty at the end. */
static struct str take_token(struct str *rest)
{
    if (rest->size == 0 || is_among(rest->data[0], "{}[],:")) {
        return take(rest, MIN(rest->size, 1));
    }
    if (rest->data[0] == '/') {
        return take(rest, rest->size);
    }
    size_t size = 1;
    if (rest->data[0] == '"') {
        while (size < rest->size && rest->data[size] != '"') {
            size += rest->data[size] == '\\' ? 2 : 1;
        }
        return take(rest, MIN(size + 1, rest->size));
    }
    while (size < rest->size && !is_among(rest->data[size], "{}[],:\"/ \t\r\n")) {
        size++;
    }
    return take(rest, size);
}

static struct str next_token(struct str *rest)
{
    take_blanks(rest);
    return take_token(rest);
}

static bool is_trailing_comma(struct str token, struct str rest)
{
    if (!str_is(token, ",")) {
        return false;
    }
    take_blanks(&rest);
    return rest.size > 0 && is_among(rest.data[0], "}]");
}

static bool is_oversized_integer(struct str token)
{
    for (size_t i = token.data[0] == '-' ? 1 : 0; i < token.size; i++) {
        if (token.data[i] < '0' || token.data[i] > '9') {
            return false;
        }
    }
    int64_t number;
    return token.size > 1 && !str_to_int64(token, &number);
}

static int nesting_change(struct str token)
{
    return token.size == 1 ? is_among(token.data[0], "{[") - is_among(token.data[0], "}]") : 0;
}

/* Keeps lines and columns where they are, for the sake of jansson's messages. */
static void append_as_spaces(struct buffer *out, struct str text)
{
    for (size_t i = 0; i < text.size; i++) {
        *buffer_extend(out, 1) = text.data[i] == '\n' ? '\n' : ' ';
    }
}

int json_text_check_size(struct str text, struct error *error)
{
    /* Most texts need no look. */
    for (size_t count = 0;
         count + OBJECT_ITEMS * text.size > JSON_TEXT_MAX_ITEMS && text.size > 0;) {
        struct str token = next_token(&text);
        if (token.size > 0 && !is_among(token.data[0], "}],:")) {
            count += token.data[0] == '{' ? OBJECT_ITEMS : 1;
        }
        if (count > JSON_TEXT_MAX_ITEMS) {
            return error_set(error, -E2BIG, "the JSON has too many values; send fewer at once");
        }
    }
    return 0;
}

json_t *json_text_load(struct str text, enum json_dialect dialect, struct error *error)
{
    struct buffer plain = {0};
    json_t *value = NULL;
    int depth = 0;

    if (str_has_prefix(text, STR("\xFF\xFE")) || str_has_prefix(text, STR("\xFE\xFF"))) {
        error_format(error, "the text is UTF-16; save it as UTF-8");
        return NULL;
    }
    if (json_text_check_size(text, error) < 0) {
        return NULL;
    }
    while (text.size > 0 && depth <= JSON_TEXT_MAX_DEPTH) {
        struct str blanks = take_blanks(&text);
        struct str token = take_token(&text);
        if (dialect == JSON_IS_TYPED) {
            append_as_spaces(&plain, blanks);
        } else {
            buffer_append(&plain, blanks.data, blanks.size);
        }
        if (dialect == JSON_IS_TYPED && is_trailing_comma(token, text)) {
            token = STR(" ");
        }
        buffer_append(&plain, token.data, token.size);
        if (token.size > 0 && is_oversized_integer(token)) {
            buffer_append(&plain, ".0", 2);
        }
        depth += nesting_change(token);
    }
    if (depth > JSON_TEXT_MAX_DEPTH) {
        error_format(error, "the JSON is nested more than %d deep", JSON_TEXT_MAX_DEPTH);
    } else {
        json_error_t problem;
        value = json_loadb(buffer_str(&plain).data, plain.size, JSON_DECODE_ANY | JSON_ALLOW_NUL,
                           &problem);
        if (value == NULL) {
            error_format(error, "line %d, column %d: %s", problem.line, problem.column,
                         problem.text);
        }
    }
    buffer_fini(&plain);
    return value;
}

void json_text_compact(struct str text, struct buffer *out)
{
    while (text.size > 0) {
        struct str token = next_token(&text);
        if (!is_trailing_comma(token, text)) {
            buffer_append(out, token.data, token.size);
        }
    }
}

/* Null at the end of the enclosing array or object. */
static struct str take_value(struct str *rest)
{
    take_blanks(rest);
    struct str start = *rest;
    int depth = 0;
    do {
        depth += nesting_change(next_token(rest));
    } while (depth > 0 && rest->size > 0);
    return depth == 0 && start.size > 0 ? str_slice(start, 0, start.size - rest->size) : STR_NULL;
}

bool json_text_next_item(struct str *rest, struct str *item)
{
    struct str mark = next_token(rest);
    *item = str_is(mark, "[") || str_is(mark, ",") ? take_value(rest) : STR_NULL;
    return item->data != NULL;
}

static bool key_is(struct str key, const char *name)
{
    if (memchr(key.data, '\\', key.size) == NULL) {
        return str_is(str_slice(key, 1, key.size - 2), name);
    }
    json_t *unescaped = json_loadb(key.data, key.size, JSON_DECODE_ANY, NULL);
    bool is_same = str_is(json_str(unescaped), name);
    json_decref(unescaped);
    return is_same;
}

struct str json_text_member(struct str object, const char *name)
{
    struct str found = STR_NULL;
    struct str mark = next_token(&object);
    while (str_is(mark, "{") || str_is(mark, ",")) {
        struct str key = next_token(&object);
        if (!str_is(next_token(&object), ":")) {
            break;
        }
        struct str value = take_value(&object);
        if (key_is(key, name)) {
            found = value; /* As in jansson, the last one counts. */
        }
        mark = next_token(&object);
    }
    return found;
}

void json_put_real(struct json *json, const char *key, double number, bool is_float)
{
    if (isnan(number)) {
        json_put_text(json, key, "NaN");
    } else if (isinf(number)) {
        json_put_text(json, key, number > 0 ? "Infinity" : "-Infinity");
    } else if (is_float) {
        char text[32];
        int digits = FLT_DIG;
        do {
            snprintf(text, sizeof text, "%.*g", digits, number);
        } while (digits++ < FLT_DECIMAL_DIG && strtof(text, NULL) != (float)number);
        json_put_raw(json, key, str_from(text));
    } else {
        json_put_double(json, key, number);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void json_put_members(struct json *json, json_t *object, bool is_sorted,
                      bool (*is_wanted)(const void *context, const char *name), const void *context)
{
    VEC(const char *) names = {0};
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        if (is_wanted == NULL || is_wanted(context, json_object_iter_key(at))) {
            VEC_PUSH(&names, json_object_iter_key(at));
        }
    }
    if (is_sorted) {
        VEC_SORT(&names, compare_names);
    }
    for (size_t i = 0; i < names.count; i++) {
        json_put_tree(json, names.items[i], json_object_get(object, names.items[i]), is_sorted);
    }
    VEC_FINI(&names);
}

void json_put_tree(struct json *json, const char *key, json_t *value, bool is_sorted)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        json_begin_object(json, key);
        json_put_members(json, value, is_sorted, NULL, NULL);
        json_end_object(json);
        break;
    case JSON_ARRAY:
        json_begin_array(json, key);
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_put_tree(json, NULL, json_array_get(value, i), is_sorted);
        }
        json_end_array(json);
        break;
    case JSON_STRING:
        json_put_str(json, key, json_str(value));
        break;
    case JSON_INTEGER:
        json_put_int(json, key, json_integer_value(value));
        break;
    case JSON_REAL:
        /* Adding zero drops the sign of -0.0, which would be read back as the integer 0. */
        json_put_double(json, key, json_real_value(value) + 0.0);
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        json_put_bool(json, key, json_is_true(value));
        break;
    case JSON_NULL:
        json_put_null(json, key);
        break;
    }
}
