#include "protocol/wire.h"
#include "tests/unit/protocol/fixture.h"
#include "tests/unit/protocol/samples.h"

TestSuite(decode, .fini = release_scratch);

static void expect_malformed(const struct message_layout *layout, int16_t version, const char *hex,
                             const char *words)
{
    cr_expect_eq(decode_hex(layout, version, hex, message_new(layout, &scratch)), -EBADMSG, "%s",
                 hex);
    expect_failure_says(words);
}

Test(decode, numbers_keep_their_sign_and_any_nonzero_byte_is_true)
{
    struct numbers n;
    cr_assert_eq(decode_hex(&numbers_layout, 0,
                            "02 fe 0102 ffff fffffffd 0102030405060708 3ff8000000000000"
                            "01000000000000000000000000000002 ffff",
                            &n),
                 0);
    cr_expect(n.flag && n.tiny == -2 && n.small == 0x0102 && n.port == 65535 && n.medium == -3);
    cr_expect(n.large == 0x0102030405060708 && n.ratio == 1.5);
    cr_expect(n.id.bytes[0] == 1 && n.id.bytes[15] == 2);
    cr_expect_eq(n.error, KAFKA_UNKNOWN_SERVER_ERROR);
}

Test(decode, slices_point_into_the_input)
{
    struct bytes input = from_hex("03 6162 02 63 01 00");
    struct slices slices;
    cr_assert_eq(message_decode(&slices_layout, 1, input, &scratch, &slices, &failure), 0);
    cr_expect(str_bytes(slices.text).data == input.data + 1 && slices.text.size == 2);
    cr_expect(slices.blob.data == input.data + 4 && slices.blob.size == 1);

    input = from_hex("02 03 6162 07 00 00");
    struct batches batches;
    cr_assert_eq(message_decode(&batches_layout, 1, input, &scratch, &batches, &failure), 0);
    struct bytes records = records_bytes(batches.parts.items[0].records);
    cr_expect(records.data == input.data + 2 && records.size == 2);
}

Test(decode, what_the_version_lacks_gets_its_default)
{
    struct evolving e;
    memset(&e, 0x55, sizeof e);
    cr_assert_eq(decode_hex(&evolving_layout, 0, "03", &e), 0);
    cr_expect(e.early == 3 && e.late == -2 && e.only && e.origin.x == -1);
    cr_expect_null(e.absent.data);
    cr_expect(e.blank.data != NULL && e.blank.size == 0);
}

Test(decode, null_and_empty_differ)
{
    struct nullables n;
    cr_assert_eq(decode_hex(&nullables_layout, 0, "ffff ffffffff ffffffff ff 0000 04", &n), 0);
    cr_expect(n.text.data == NULL && n.blob.data == NULL && n.list.items == NULL &&
              n.point == NULL);
    cr_expect(n.list.count == 0 && n.late_text.data != NULL && n.late_point->x == 4);

    cr_assert_eq(decode_hex(&nullables_layout, 2, "01 01 01 010500 00 ff 00", &n), 0);
    cr_expect(n.text.data != NULL && n.blob.data != NULL && n.list.items != NULL &&
              n.point->x == 5);
    cr_expect(n.list.count == 0 && n.late_text.data == NULL && n.late_point == NULL);
}

Test(decode, null_is_refused_where_it_is_not_allowed)
{
    expect_malformed(&slices_layout, 0, "ffff",
                     "slices.text (v0, byte 2 of 2): null is not allowed");
    expect_malformed(&slices_layout, 1, "01 00", "slices.blob (v1, byte 2 of 2): null is not");
    expect_malformed(&slices_layout, 1, "01 01 00", "slices.list (v1, byte 3 of 3): null is not");
    expect_malformed(&nullables_layout, 1, "00 00 00 ff 00", "late_text (v1, byte 5 of 5): null");
}

Test(decode, an_error_names_the_path_and_the_position)
{
    expect_malformed(&nested_layout, 1, "03 0100 02 04 01 01 00 00 00 00",
                     "nested.rows[1].cells[0].names[2] (v1, byte 8 of 11): null is not allowed");
    expect_malformed(&tagged_layout, 1, "00 01 03 05 ff01000100",
                     "tagged.origin.label (v1, byte 9 of 9): null is not allowed");
}

Test(decode, negative_lengths_are_refused)
{
    expect_malformed(&nullables_layout, 0, "fffe", "the length is negative");
    expect_malformed(&nullables_layout, 0, "ffff 80000000", "the length is negative");
    expect_malformed(&nullables_layout, 0, "ffff ffffffff fffffffe", "the length is negative");
}

Test(decode, varints_have_at_most_32_bits)
{
    expect_malformed(&slices_layout, 1, "8180808080 00 01 01 00", "more than 32 bits");
    expect_malformed(&slices_layout, 1, "8180808010 01 01 00", "more than 32 bits");

    struct slices slices;
    cr_expect_eq(decode_hex(&slices_layout, 1, "8180808000 01 01 00", &slices), 0);
}

Test(decode, a_compact_string_has_the_limit_of_a_plain_one)
{
    struct buffer input = {0};
    wire_write_varint(&input, MESSAGE_MAX_STRING_BYTES + 2);
    buffer_format(&input, "%*s\1\1%c", MESSAGE_MAX_STRING_BYTES + 1, "", 0);

    struct slices slices;
    cr_expect_eq(
        message_decode(&slices_layout, 1, buffer_bytes(&input), &scratch, &slices, &failure),
        -EBADMSG);
    expect_failure_says("over the protocol's limit");
    buffer_fini(&input);
}

Test(decode, a_count_beyond_the_input_allocates_nothing)
{
    struct arena arena = {0};
    struct nested nested;
    cr_expect_eq(
        message_decode(&nested_layout, 0, from_hex("7fffffff 00"), &arena, &nested, &failure),
        -EBADMSG);
    expect_failure_says("more than the bytes left");
    cr_expect_eq(
        message_decode(&nested_layout, 1, from_hex("ffffffff0f 00"), &arena, &nested, &failure),
        -EBADMSG);
    cr_expect_eq(arena.used_bytes, 0);
}

/* One row with `cells` cells, each of `names` empty names. */
static int decode_names(uint32_t cells, uint32_t names, struct arena *arena)
{
    struct buffer input = {0};
    wire_write_varint(&input, 2);
    wire_write_varint(&input, cells + 1);
    for (uint32_t i = 0; i < cells; i++) {
        wire_write_varint(&input, names + 1);
        memset(buffer_extend(&input, names), 1, names);
        wire_write_i8(&input, 0);
    }
    wire_write_i16(&input, 0);

    struct nested nested;
    int rc = message_decode(&nested_layout, 1, buffer_bytes(&input), arena, &nested, &failure);
    buffer_fini(&input);
    return rc;
}

Test(decode, small_items_cannot_swell_past_the_limit)
{
    uint32_t most = MESSAGE_MAX_ARENA_BYTES / sizeof(struct str);
    struct arena arena = {0};
    cr_expect_eq(decode_names(1, most + 1, &arena), -E2BIG);
    expect_failure_says("too many items");
    cr_expect_lt(arena.used_bytes, 1024);

    cr_expect_eq(decode_names(most / 1000, 1000, &arena), -E2BIG);
    cr_expect_leq(arena.used_bytes, MESSAGE_MAX_ARENA_BYTES + 1024);

    /* The limit is each message's own, whatever the arena already holds. */
    cr_expect_eq(decode_names(100, 1000, &arena), 0);
    arena_fini(&arena);
}

Test(decode, unknown_tags_are_skipped_and_known_ones_come_in_any_order)
{
    struct tagged t;
    cr_assert_eq(decode_hex(&tagged_layout, 1, "09 04 050400000007 ff0103aabbcc 6400 01020261", &t),
                 0);
    cr_expect(t.plain == 9 && t.last == 7 && str_is(t.text, "a"));
    cr_expect(t.maybe == NULL && t.origin.x == -1);
}

Test(decode, a_tag_is_read_inside_its_size)
{
    struct tagged t;
    cr_assert_eq(decode_hex(&tagged_layout, 1, "00 02 010302 61 ee 050400000007", &t), 0);
    cr_expect(str_is(t.text, "a") && t.last == 7);

    expect_malformed(&tagged_layout, 1, "00 01 0502 00000007", "tagged.last");
    expect_malformed(&tagged_layout, 1, "00 01 6409 00", "ends too soon");
    expect_malformed(&tagged_layout, 1, "00 ffffffff0f", "ends too soon");
}

Test(decode, a_tag_of_another_version_is_refused)
{
    expect_malformed(&tagged_layout, 1, "00 01 000101",
                     "tagged.list (v1, byte 5 of 5): this version");
}

Test(decode, a_struct_in_a_tag_is_null_by_zero)
{
    struct tagged t;
    cr_assert_eq(decode_hex(&tagged_layout, 1, "00 01 040100", &t), 0);
    cr_expect_null(t.maybe);
    cr_assert_eq(decode_hex(&tagged_layout, 1, "00 01 0403010200", &t), 0);
    cr_expect_eq(t.maybe->x, 2);
}

Test(decode, bytes_after_the_message_are_ignored)
{
    struct growing growing;
    cr_assert_eq(decode_hex(&growing_layout, 0, "01 02", &growing), 0);
    cr_expect(growing.first == 1 && growing.second == 0);
}

Test(decode, an_unknown_version_is_not_supported)
{
    struct growing growing;
    cr_expect_eq(decode_hex(&growing_layout, 2, "01 02", &growing), -ENOTSUP);
    expect_failure_says("growing has no version 2, only 0 to 1");
    cr_expect_eq(decode_hex(&growing_layout, -1, "01 02", &growing), -ENOTSUP);
}

static int decode_prefixed(const struct message_layout *layout, const char *hex, void *message)
{
    return message_decode_prefixed(layout, from_hex(hex), &scratch, message, &failure);
}

Test(decode, a_key_must_have_its_type)
{
    struct sample_key key;
    cr_assert_eq(decode_prefixed(&sample_key_layout, "0009 05", &key), 0);
    cr_expect_eq(key.index, 5);
    cr_expect_eq(decode_prefixed(&sample_key_layout, "0008 05", &key), -EBADMSG);
    cr_expect_eq(decode_prefixed(&sample_key_layout, "00", &key), -EBADMSG);
    cr_expect_eq(message_prefix(from_hex("0109")), 0x0109);
    cr_expect_eq(message_prefix(BYTES_NULL), -1);
}

Test(decode, only_an_extensible_record_may_be_newer_than_its_description)
{
    struct growing growing;
    cr_assert_eq(decode_prefixed(&growing_layout, "0005 01 02 03", &growing), 0);
    cr_expect_eq(growing.second, 2);
    cr_expect_eq(decode_prefixed(&growing_layout, "ffff 01 02", &growing), -ENOTSUP);

    struct evolving evolving;
    cr_expect_eq(decode_prefixed(&evolving_layout, "0004 00", &evolving), -ENOTSUP);
}
