#include <criterion/criterion.h>

#include "base/random.h"
#include "protocol/records/crc32c.h"

/* The definition, bit by bit. */
static uint32_t add_byte_slowly(uint32_t crc, uint8_t byte)
{
    crc = ~crc ^ byte;
    for (int bit = 0; bit < 8; bit++) {
        crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0x82f63b78 : 0);
    }
    return ~crc;
}

Test(crc32c, gives_the_values_of_rfc_3720)
{
    uint8_t block[32] = {0};
    cr_assert_eq(crc32c(BYTES_OF(block)), 0x8a9136aa);
    memset(block, 0xff, sizeof block);
    cr_assert_eq(crc32c(BYTES_OF(block)), 0x62a8ab43);
    for (size_t i = 0; i < sizeof block; i++) {
        block[i] = (uint8_t)i;
    }
    cr_assert_eq(crc32c(BYTES_OF(block)), 0x46dd794e);
    cr_assert_eq(crc32c(BYTES("123456789")), 0xe3069283);
    cr_assert_eq(crc32c(BYTES_NULL), 0);
}

Test(crc32c, every_engine_follows_the_definition_at_every_length)
{
    enum { LONGEST = 13000 }; /* Two of the longest blocks, and more. */
    static uint8_t data[LONGEST + 8];
    struct random random = {1};
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)random_next(&random);
    }
    for (enum crc32c_engine engine = 0; engine < CRC32C_ENGINE_COUNT; engine++) {
        const uint8_t *start = data + 1 + engine;
        uint32_t before = (uint32_t)random_next(&random);
        uint32_t expected = before;
        size_t longest = engine == CRC32C_TABLE ? 3000 : LONGEST;
        for (size_t size = 0; size < longest && crc32c_has_engine(engine); size++) {
            cr_assert_eq(crc32c_extend_with(engine, before, (struct bytes){start, size}), expected,
                         "engine %d, %zu bytes", engine, size);
            expected = add_byte_slowly(expected, start[size]);
        }
    }
}

Test(crc32c, can_be_taken_in_parts)
{
    cr_assert_eq(crc32c_extend(crc32c(BYTES("1234")), BYTES("56789")), 0xe3069283);
}
