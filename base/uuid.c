/* base/uuid.c: making, printing and parsing ids. */
#include "base/uuid.h"

#include "base/endian.h"

enum { BASE64_LENGTH = 22, DIGIT_BITS = 6, ID_BITS = 128 };

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

struct uuid uuid_random(struct random *random)
{
    struct uuid id;
    do {
        store_be64(id.bytes, (int64_t)random_next(random));
        store_be64(id.bytes + 8, (int64_t)random_next(random));
    } while (alphabet[id.bytes[0] >> 2] == '-');

    id.bytes[6] = (id.bytes[6] & 0x0f) | 0x40;
    id.bytes[8] = (id.bytes[8] & 0x3f) | 0x80;
    return id;
}

struct uuid_text uuid_base64(struct uuid id)
{
    struct uuid_text out = {0};
    for (int digit = 0; digit < BASE64_LENGTH; digit++) {
        int value = 0;
        for (int bit = digit * DIGIT_BITS; bit < (digit + 1) * DIGIT_BITS; bit++) {
            value = value << 1 | (bit < ID_BITS ? id.bytes[bit / 8] >> (7 - bit % 8) & 1 : 0);
        }
        out.text[digit] = alphabet[value];
    }
    return out;
}

bool uuid_from_base64(struct str text, struct uuid *id)
{
    if (text.size != BASE64_LENGTH) {
        return false;
    }
    struct uuid parsed = {0};
    for (int bit = 0; bit < ID_BITS; bit++) {
        const char *digit = memchr(alphabet, text.data[bit / DIGIT_BITS], sizeof alphabet - 1);
        if (digit == NULL) {
            return false;
        }
        int value = (int)(digit - alphabet) >> (DIGIT_BITS - 1 - bit % DIGIT_BITS) & 1;
        parsed.bytes[bit / 8] |= (uint8_t)(value << (7 - bit % 8));
    }
    *id = parsed;
    return true;
}

struct uuid_text uuid_hex(struct uuid id)
{
    static const char digits[] = "0123456789abcdef";
    struct uuid_text out = {0};
    char *next = out.text;

    for (size_t i = 0; i < sizeof id.bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) {
            *next++ = '-';
        }
        *next++ = digits[id.bytes[i] >> 4];
        *next++ = digits[id.bytes[i] & 0xf];
    }
    return out;
}
