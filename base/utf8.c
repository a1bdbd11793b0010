/* base/utf8.c: UTF-8 as RFC 3629 has it: shortest forms only, and no surrogates. */
#include "base/utf8.h"

enum { MAX_CODE_POINT = 0x10FFFF };

static bool is_surrogate(int32_t code_point)
{
    return code_point >= 0xD800 && code_point <= 0xDFFF;
}

static size_t encoded_size(int32_t code_point)
{
    return code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
}

static int32_t decode(const uint8_t *bytes, size_t available)
{
    uint8_t lead = bytes[0];
    if (lead < 0x80) {
        return lead;
    }
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || size > available) {
        return -1;
    }
    int32_t code_point = lead & (0x7F >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return -1;
        }
        code_point = code_point << 6 | (bytes[i] & 0x3F);
    }
    bool is_valid = encoded_size(code_point) == size && !is_surrogate(code_point) &&
                    code_point <= MAX_CODE_POINT;
    return is_valid ? code_point : -1;
}

int32_t utf8_next(struct str *rest)
{
    int32_t code_point = decode((const uint8_t *)rest->data, rest->size);
    size_t size = encoded_size(code_point);
    *rest = str_slice(*rest, size, rest->size - size);
    return code_point;
}

bool utf8_is_valid(struct str text)
{
    while (text.size > 0) {
        if (utf8_next(&text) < 0) {
            return false;
        }
    }
    return true;
}

void utf8_append(struct buffer *out, int32_t code_point)
{
    static const uint8_t leads[] = {0, 0x00, 0xC0, 0xE0, 0xF0};

    ASSERT(code_point >= 0 && code_point <= MAX_CODE_POINT);
    code_point = is_surrogate(code_point) ? UTF8_REPLACEMENT : code_point;
    size_t size = encoded_size(code_point);
    uint8_t *bytes = buffer_extend(out, size);
    for (size_t i = size - 1; i > 0; i--) {
        bytes[i] = (uint8_t)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    bytes[0] = (uint8_t)(leads[size] | code_point);
}
