#include "tests/unit/protocol/fixture.h"
#include "tests/unit/protocol/samples.h"

TestSuite(encode, .fini = release_scratch);

Test(encode, numbers_are_big_endian)
{
    struct numbers numbers = {
        true, -2, 0x0102, 65535, -3, 0x0102030405060708, 1.5, {{1, [15] = 2}}, KAFKA_STORAGE_ERROR,
    };
    expect_bytes(encode(&numbers_layout, 0, &numbers),
                 "01 fe 0102 ffff fffffffd 0102030405060708 3ff8000000000000"
                 "01000000000000000000000000000002 0038");
}

Test(encode, lengths_are_fixed_or_compact)
{
    struct slices slices = {STR("ab"), BYTES("c"), {(int16_t[]){1, 2}, 2}};
    expect_bytes(encode(&slices_layout, 0, &slices), "0002 6162 00000001 63 00000002 0001 0002");
    expect_bytes(encode(&slices_layout, 1, &slices), "03 6162 02 63 03 0001 0002 00");
}

Test(encode, null_becomes_empty_where_the_version_forbids_it)
{
    expect_bytes(encode(&slices_layout, 0, &(struct slices){0}), "0000 00000000 00000000");

    struct nullables nulls = nullables_defaults;
    expect_bytes(encode(&nullables_layout, 0, &nulls), "ffff ffffffff ffffffff ff 0000 ff");
    expect_bytes(encode(&nullables_layout, 1, &nulls), "00 00 00 ff 01 ff00 00");
    expect_bytes(encode(&nullables_layout, 2, &nulls), "00 00 00 ff 00 ff 00");
}

Test(encode, empty_is_not_null)
{
    struct samples_point point = {.x = 5};
    struct nullables empty = {STR(""), BYTES(""), int8_array(&scratch, 0), &point, STR(""), &point};
    expect_bytes(encode(&nullables_layout, 2, &empty), "01 01 01 010500 01 010500 00");
}

Test(encode, fields_outside_the_version_are_left_out)
{
    struct evolving evolving = evolving_defaults;
    expect_bytes(encode(&evolving_layout, 1, &evolving), "07");
    expect_bytes(encode(&evolving_layout, 2, &evolving), "fffffffffffffffe");
    expect_bytes(encode(&evolving_layout, 3, &evolving), "fffffffffffffffe 01 ffff 0000 ff");
}

Test(encode, tags_at_their_default_are_left_out)
{
    struct tagged tagged = tagged_defaults;
    expect_bytes(encode(&tagged_layout, 2, &tagged), "00 00");

    /* Neither may be null, so null is as good as empty. */
    tagged.list.items = NULL;
    tagged.origin.label = STR_NULL;
    expect_bytes(encode(&tagged_layout, 2, &tagged), "00 00");
}

Test(encode, tags_ascend_and_carry_their_size)
{
    struct tagged tagged = {
        .last = 0,
        .plain = 9,
        .text = STR(""),
        .blank = STR_NULL,
        .origin = {.x = -1, .label = STR("a")},
        .maybe = &(struct samples_point){.x = 2},
        .list = {(int8_t[]){3}, 1},
    };
    expect_bytes(encode(&tagged_layout, 2, &tagged),
                 "09 06 00020203 010101 020100 0306ff0100020261 0403010200 050400000000");
    expect_bytes(encode(&tagged_layout, 1, &tagged),
                 "09 05 010101 020100 0306ff0100020261 0403010200 050400000000");
    expect_bytes(encode(&tagged_layout, 0, &tagged), "09");
}

Test(encode, a_long_tag_has_a_size_of_two_bytes)
{
    struct tagged tagged = tagged_defaults;
    tagged.text = arena_format(&scratch, "%199s!", "");
    struct bytes encoded = encode(&tagged_layout, 1, &tagged);

    expect_bytes(bytes_slice(encoded, 0, 8), "00 01 01 ca01 c901 20");
    cr_expect_eq(encoded.size, 207);
    cr_expect_eq(encoded.data[206], '!');
}

Test(encode, records_in_a_file_are_reported_and_not_copied)
{
    int file;
    struct batches_part parts[] = {
        {records_in_file(&file, 4096, 300), 1},
        {records_in_memory(BYTES("ab")), 2},
        {records_in_memory(BYTES_NULL), 3},
        {records_in_file(&file, 7, 0), 4},
    };
    struct buffer output = {0};
    struct file_ranges ranges = {0};
    buffer_append(&output, "\xee", 1);

    cr_assert(message_encode(&batches_layout, 1, &(struct batches){{parts, 4}}, &output, &ranges));
    expect_bytes(buffer_bytes(&output), "ee 05 ad02 0100 036162 0200 00 0300 01 0400 00");
    cr_assert_eq(ranges.count, 2);
    struct file_range *first = &ranges.items[0];
    cr_expect(first->at == 4 && first->file == &file && first->position == 4096 &&
              first->size == 300);
    cr_expect(ranges.items[1].at == 15 && ranges.items[1].size == 0);
    VEC_FINI(&ranges);
    buffer_fini(&output);
}

Test(encode, a_string_over_the_limit_is_cut_between_characters_and_reported)
{
    struct slices slices = slices_defaults;
    slices.text = arena_format(&scratch, "%*s", MESSAGE_MAX_STRING_BYTES, "");
    cr_expect_eq(encode(&slices_layout, 0, &slices).size, MESSAGE_MAX_STRING_BYTES + 10);

    struct buffer output = {0};
    slices.text = arena_format(&scratch, "%*s\xe2\x82\xac", MESSAGE_MAX_STRING_BYTES - 2, "");
    cr_expect_not(message_encode(&slices_layout, 0, &slices, &output, NULL));
    cr_assert_eq(
        message_decode(&slices_layout, 0, buffer_bytes(&output), &scratch, &slices, &failure), 0);
    cr_expect_eq(slices.text.size, MESSAGE_MAX_STRING_BYTES - 2);
    buffer_fini(&output);
}

Test(encode, the_prefix_is_a_keys_type_or_a_version)
{
    struct buffer output = {0};
    message_encode_prefixed(&sample_key_layout, 0, &(struct sample_key){5}, &output);
    message_encode_prefixed(&growing_layout, 1, &(struct growing){6, 7}, &output);
    expect_bytes(buffer_bytes(&output), "0009 05 0001 06 07");
    cr_expect_eq(SAMPLE_KEY_TYPE, 9);
    buffer_fini(&output);
}

Test(encode, new_structs_and_arrays_hold_defaults)
{
    struct evolving_array array = evolving_array(&scratch, 3);
    cr_assert_eq(array.count, 3);
    cr_expect(array.items[2].early == 7 && array.items[2].origin.x == -1);
    cr_expect_eq(evolving_new(&scratch)->late, -2);
    cr_expect_eq(((struct tagged *)message_new(&tagged_layout, &scratch))->last, -1);
    cr_expect_not_null(evolving_array(&scratch, 0).items);
    cr_expect_not_null(str_array(&scratch, 1).items[0].data);
    cr_expect_eq(int64_array(&scratch, 2).items[1], 0);
}
