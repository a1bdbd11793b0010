/* base/bytes.c: operations on slices. */
#include "base/bytes.h"

#include <strings.h>

#include "base/alloc.h"

int str_compare(struct str a, struct str b)
{
    size_t common = MIN(a.size, b.size);
    int order = common > 0 ? memcmp(a.data, b.data, common) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

bool str_is_folded(struct str text, const char *other)
{
    return text.size == strlen(other) &&
           (text.size == 0 || strncasecmp(text.data, other, text.size) == 0);
}

bool str_has_prefix(struct str text, struct str prefix)
{
    return text.size >= prefix.size && str_equal(str_slice(text, 0, prefix.size), prefix);
}

bool str_has_suffix(struct str text, struct str suffix)
{
    return text.size >= suffix.size &&
           str_equal(str_slice(text, text.size - suffix.size, suffix.size), suffix);
}

struct str str_trim(struct str text)
{
    while (text.size > 0 && (uint8_t)text.data[0] <= ' ') {
        text.data++;
        text.size--;
    }
    while (text.size > 0 && (uint8_t)text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

bool str_split(struct str *rest, char separator, struct str *piece)
{
    if (rest->data == NULL) {
        return false;
    }
    const char *found = memchr(rest->data, separator, rest->size);
    if (found == NULL) {
        *piece = *rest;
        *rest = STR_NULL;
        return true;
    }
    *piece = (struct str){rest->data, (size_t)(found - rest->data)};
    *rest = (struct str){found + 1, rest->size - piece->size - 1};
    return true;
}

bool str_to_int64(struct str text, int64_t *value)
{
    bool negative = text.size > 0 && text.data[0] == '-';
    size_t start = negative || (text.size > 0 && text.data[0] == '+') ? 1 : 0;
    if (start == text.size) {
        return false;
    }
    int64_t number = 0;
    for (size_t i = start; i < text.size; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, negative ? -digit : digit, &number)) {
            return false;
        }
    }
    *value = number;
    return true;
}

struct str str_clone(struct str text)
{
    if (text.data == NULL) {
        return STR_NULL;
    }
    char *copy = xmalloc(text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (struct str){copy, text.size};
}

struct bytes bytes_clone(struct bytes bytes)
{
    return str_bytes(str_clone(bytes_str(bytes)));
}

void str_free(struct str *text)
{
    free((void *)text->data);
    *text = STR_NULL;
}

void bytes_free(struct bytes *bytes)
{
    free((void *)bytes->data);
    *bytes = BYTES_NULL;
}

void str_assign(struct str *owned, struct str value)
{
    struct str copy = str_clone(value);
    str_free(owned);
    *owned = copy;
}

void bytes_assign(struct bytes *owned, struct bytes value)
{
    struct bytes copy = bytes_clone(value);
    bytes_free(owned);
    *owned = copy;
}
