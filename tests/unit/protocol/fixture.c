#include "tests/unit/protocol/fixture.h"

struct arena scratch;
struct error failure;

void release_scratch(void)
{
    arena_fini(&scratch);
}

struct bytes from_hex(const char *hex)
{
    uint8_t *data = arena_take(&scratch, strlen(hex) / 2);
    size_t size = 0;
    for (hex += strspn(hex, " "); *hex != '\0'; hex += strspn(hex, " ")) {
        cr_assert_geq(strspn(hex, "0123456789abcdef"), 2, "bad digits at '%s'", hex);
        data[size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
        hex += 2;
    }
    return (struct bytes){data, size};
}

void expect_bytes(struct bytes actual, const char *hex)
{
    struct buffer shown = {0};
    for (size_t i = 0; i < actual.size; i++) {
        buffer_format(&shown, "%02x", actual.data[i]);
    }
    cr_expect(bytes_equal(actual, from_hex(hex)), "got %s, not %s", buffer_text(&shown), hex);
    buffer_fini(&shown);
}

void expect_failure_says(const char *words)
{
    cr_expect_not_null(strstr(failure.message, words), "'%s' lacks '%s'", failure.message, words);
}

struct bytes encode(const struct message_layout *layout, int16_t version, const void *message)
{
    struct buffer output = {0};
    cr_assert(message_encode(layout, version, message, &output, NULL));
    struct bytes copy = arena_copy_bytes(&scratch, buffer_bytes(&output));
    buffer_fini(&output);
    return copy;
}

int decode_hex(const struct message_layout *layout, int16_t version, const char *hex, void *message)
{
    return message_decode(layout, version, from_hex(hex), &scratch, message, &failure);
}
