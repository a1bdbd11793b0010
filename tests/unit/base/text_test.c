/* Slices, and the encodings of text. */
#include <criterion/criterion.h>

#include "base/base64.h"
#include "base/json.h"
#include "base/spelling.h"
#include "base/utf8.h"
#include "base/uuid.h"

Test(str, splitting_keeps_empty_pieces)
{
    struct str rest = STR("a,,");
    struct str piece;
    cr_expect(str_split(&rest, ',', &piece) && str_is(piece, "a"));
    cr_expect(str_split(&rest, ',', &piece) && piece.size == 0);
    cr_expect(str_split(&rest, ',', &piece) && piece.size == 0);
    cr_expect_not(str_split(&rest, ',', &piece));
}

Test(str, integers_are_read_to_the_edge_of_their_range)
{
    int64_t value;
    cr_expect(str_to_int64(STR("-9223372036854775808"), &value) && value == INT64_MIN);
    cr_expect(str_to_int64(STR("+9223372036854775807"), &value) && value == INT64_MAX);
    const char *const bad[] = {"9223372036854775808", "-9223372036854775809", "", "-", " 1", "1x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cr_expect_not(str_to_int64(str_from(bad[i]), &value), "%s", bad[i]);
    }
}

Test(base64, every_length_of_tail_goes_both_ways)
{
    const char *const pairs[][2] = {
        {"", ""}, {"k", "aw=="}, {"kl", "a2w="}, {"\xFB\xFF\xFE", "+//+"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct buffer out = {0};
        base64_encode(str_bytes(str_from(pairs[i][0])), &out);
        cr_expect_str_eq(buffer_text(&out), pairs[i][1]);
        out.size = 0;
        cr_expect(base64_decode(str_from(pairs[i][1]), &out));
        cr_expect_not(base64_decode(STR("a2w!"), &out));
        cr_expect_not(base64_decode(STR("a"), &out));
        cr_expect_str_eq(buffer_text(&out), pairs[i][0]);
        buffer_fini(&out);
    }
}

Test(utf8, malformed_sequences_are_not_valid)
{
    cr_expect(utf8_is_valid(STR("a\xC3\xA9\xE2\x82\xAC\xF4\x8F\xBF\xBF")));
    const char *const bad[] = {"\x80", "\xC0\xAF", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cr_expect_not(utf8_is_valid(str_from(bad[i])), "%zu", i);
    }
}

Test(json, any_text_gives_valid_json)
{
    struct buffer out = {0};
    struct json json = {.out = &out};
    json_begin_object(&json, NULL);
    json_put_str(&json, "a", STR("\"\\\n\x1B\0\xFF"));
    json_begin_array(&json, "b");
    json_put_int(&json, NULL, INT64_MIN);
    json_put_double(&json, NULL, 0.1);
    json_put_str(&json, NULL, STR_NULL);
    json_end_array(&json);
    json_end_object(&json);
    cr_expect_str_eq(buffer_text(&out), "{\"a\":\"\\\"\\\\\\n\\u001b\\u0000\xEF\xBF\xBD\","
                                        "\"b\":[-9223372036854775808,0.1,null]}");
    buffer_fini(&out);
}

Test(spelling, only_a_near_word_is_suggested)
{
    struct spelling spelling = {STR("retenton.ms")};
    spelling_offer(&spelling, "cleanup.policy");
    cr_expect_null(spelling.nearest);
    spelling_offer(&spelling, "retention.ms");
    spelling_offer(&spelling, "retention.bytes");
    cr_expect_str_eq(spelling.nearest, "retention.ms");
}

Test(uuid, the_text_reads_back_and_never_looks_like_an_option)
{
    struct random random = {1};
    for (int i = 0; i < 1000; i++) {
        struct uuid id = uuid_random(&random);
        struct uuid_text text = uuid_base64(id);
        struct uuid read;
        cr_assert(uuid_from_base64(str_from(text.text), &read) && uuid_equal(id, read));
        cr_assert_neq(text.text[0], '-');
    }
}
