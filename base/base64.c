/* base/base64.c: three bytes to four characters, and back. */
#include "base/base64.h"

void base64_encode(struct bytes bytes, struct buffer *out)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    uint8_t *text = buffer_extend(out, (bytes.size + 2) / 3 * 4);
    for (size_t start = 0; start < bytes.size; start += 3) {
        size_t size = MIN(bytes.size - start, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++) {
            group = group << 8 | (i < size ? bytes.data[start + i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            *text++ = (uint8_t)(i <= size ? alphabet[group >> (18 - 6 * i) & 0x3F] : '=');
        }
    }
}

static int digit_value(char c)
{
    if (c >= 'A' && c <= 'Z') {
        return c - 'A';
    }
    if (c >= 'a' && c <= 'z') {
        return c - 'a' + 26;
    }
    if (c >= '0' && c <= '9') {
        return c - '0' + 52;
    }
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

bool base64_decode(struct str text, struct buffer *out)
{
    if (text.size % 4 == 0) {
        text.size -= str_has_suffix(text, STR("==")) ? 2 : str_has_suffix(text, STR("="));
    }
    if (text.size % 4 == 1) {
        return false;
    }

    uint8_t *bytes = buffer_reserve(out, text.size);
    size_t size = 0;
    uint32_t pending = 0;
    int pending_bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        int value = digit_value(text.data[i]);
        if (value < 0) {
            return false;
        }
        pending = pending << 6 | (uint32_t)value;
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            bytes[size++] = (uint8_t)(pending >> pending_bits);
        }
    }
    out->size += size;
    return true;
}
