/* schema/json_text.h: JSON as people save it, and its values exactly as they were written.
 *
 * jansson parses, but it knows no comments and rounds numbers. So a text is checked by loading it,
 * and whatever must stay exact is then cut from the text itself. */
#ifndef SCHEMA_JSON_TEXT_H
#define SCHEMA_JSON_TEXT_H

#include <jansson.h>

#include "base/error.h"
#include "base/json.h"

enum {
    JSON_TEXT_MAX_DEPTH = 1000,
    /* Values and the names of members, with an object counted as three. Once loaded, each takes
     * about 80 bytes, however short its text. */
    JSON_TEXT_MAX_ITEMS = 8 * 1000 * 1000,
};

enum json_dialect {
    JSON_IS_STRICT,
    JSON_IS_TYPED, /* By hand: it may have a byte-order mark, comments and trailing commas. */
};

/* Call before loading a client's text in any other way: -E2BIG past JSON_TEXT_MAX_ITEMS. */
int json_text_check_size(struct str text, struct error *error);

/* Any JSON value, for the caller to release; or NULL, with the line and column in `error`. An
 * integer beyond 64 bits becomes a real. */
json_t *json_text_load(struct str text, enum json_dialect dialect, struct error *error);

/* The next three take a text that loads, or a value that was cut from one. */

/* Appends the text in strict JSON with no space between tokens. */
void json_text_compact(struct str text, struct buffer *out);

/* The value of an object's member; null if there is none. */
struct str json_text_member(struct str object, const char *name);

/* Takes the next item off `rest`, which starts as an array. */
bool json_text_next_item(struct str *rest, struct str *item);

/* Writes a value in compact form, with the members of objects in their own order or by name. */
void json_put_tree(struct json *json, const char *key, json_t *value, bool is_sorted);

/* Writes the members of an object that `is_wanted` picks, or all if it is NULL. */
void json_put_members(struct json *json, json_t *object, bool is_sorted,
                      bool (*is_wanted)(const void *context, const char *name),
                      const void *context);

/* A number with the fewest digits that read back as the same float or double, or "NaN",
 * "Infinity" or "-Infinity" in quotes. */
void json_put_real(struct json *json, const char *key, double number, bool is_float);

/* Null unless `value` is a string. */
static inline struct str json_str(const json_t *value)
{
    return (struct str){json_string_value(value), json_string_length(value)};
}

#endif
