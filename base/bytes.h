/* base/bytes.h: borrowed slices of bytes and of text.
 *
 * Null is a NULL pointer; empty is any other pointer with size 0. A `str` has no terminator and
 * may hold any bytes. Comparisons treat null as empty. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <string.h>

#include "base/macros.h"

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct str {
    const char *data;
    size_t size;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
#define BYTES(literal) ((struct bytes){(const uint8_t *)"" literal, sizeof(literal) - 1})
#define STR_NULL ((struct str){0})
#define BYTES_NULL ((struct bytes){0})

/* The memory of an object, for use as a map key. The object must have no padding. */
#define BYTES_OF(object) ((struct bytes){(const uint8_t *)&(object), sizeof(object)})

/* printf("topic %.*s", STR_ARG(name)) */
#define STR_ARG(text) (int)(text).size, ((text).data != NULL ? (text).data : "")

/* NULL gives the null slice. */
static inline struct str str_from(const char *text)
{
    return (struct str){text, text != NULL ? strlen(text) : 0};
}

static inline struct bytes str_bytes(struct str text)
{
    return (struct bytes){(const uint8_t *)text.data, text.size};
}

static inline struct str bytes_str(struct bytes bytes)
{
    return (struct str){(const char *)bytes.data, bytes.size};
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_equal(struct str a, struct str b)
{
    return bytes_equal(str_bytes(a), str_bytes(b));
}

static inline bool str_is(struct str text, const char *other)
{
    return str_equal(text, str_from(other));
}

static inline struct bytes bytes_slice(struct bytes bytes, size_t start, size_t size)
{
    ASSERT(start <= bytes.size && size <= bytes.size - start);
    return (struct bytes){start > 0 ? bytes.data + start : bytes.data, size};
}

static inline struct str str_slice(struct str text, size_t start, size_t size)
{
    return bytes_str(bytes_slice(str_bytes(text), start, size));
}

/* Orders by unsigned bytes: negative, zero or positive. */
int str_compare(struct str a, struct str b);

/* Like str_is, ignoring the case of ASCII letters. */
bool str_is_folded(struct str text, const char *other);

bool str_has_prefix(struct str text, struct str prefix);
bool str_has_suffix(struct str text, struct str suffix);

/* Drops spaces and control characters from both ends. */
struct str str_trim(struct str text);

/* Takes the text before the next `separator` off `rest`. "a,,b" gives "a", "" and "b"; after the
 * last piece `rest` is null, and a null `rest` returns false. */
bool str_split(struct str *rest, char separator, struct str *piece);

/* Accepts exactly an optional sign and decimal digits that fit. */
bool str_to_int64(struct str text, int64_t *value);

/* Heap copies, which keep null as null. A copied `str` is also terminated, so that its `data`
 * serves as a C string. */
struct str str_clone(struct str text);
struct bytes bytes_clone(struct bytes bytes);

/* Free a heap copy and leave null in its place. */
void str_free(struct str *text);
void bytes_free(struct bytes *bytes);

/* Replace a heap copy with a copy of `value`, which may point into it. */
void str_assign(struct str *owned, struct str value);
void bytes_assign(struct bytes *owned, struct bytes value);

#endif
