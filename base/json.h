/* base/json.h: writes JSON into a buffer, one value at a time.
 *
 *     struct json json = {.out = &buffer};
 *     json_begin_object(&json, NULL);
 *     json_put_str(&json, "topic", name);
 *     json_begin_array(&json, "offsets");
 *     json_put_int(&json, NULL, 7);
 *     json_end_array(&json);
 *     json_end_object(&json);
 *
 * `key` names a member of an object. It is NULL in an array, at the top, and after json_put_key.
 * The writer never looks back, so the buffer may be drained between calls. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/buffer.h"

struct json {
    struct buffer *out;
    bool is_indented; /* A line for each value, for people. */

    int depth;
    bool has_sibling;
    bool has_key;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Names the next value, where the name is not a C string. */
void json_put_key(struct json *json, struct str key);

/* Null text is written as null. A byte that is not UTF-8 becomes U+FFFD, and control characters
 * are escaped, so that the result is always valid and cannot drive a terminal. */
void json_put_str(struct json *json, const char *key, struct str text);

static inline void json_put_text(struct json *json, const char *key, const char *text)
{
    json_put_str(json, key, str_from(text));
}

/* Any bytes, without loss, as a string. Null bytes are written as null. */
void json_put_base64(struct json *json, const char *key, struct bytes bytes);

void json_put_int(struct json *json, const char *key, int64_t number);

/* With enough digits to read back the same. Infinities and NaN are written as null. */
void json_put_double(struct json *json, const char *key, double number);

/* `value` is valid JSON already. */
void json_put_raw(struct json *json, const char *key, struct str value);

void json_put_bool(struct json *json, const char *key, bool truth);
void json_put_null(struct json *json, const char *key);

/* Ends the line after a value at the top. Another may follow, as in JSON Lines. */
void json_end_line(struct json *json);

#endif
