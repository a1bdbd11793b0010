/* Messages as JSON. */
#include "protocol/print.h"
#include "protocol/records/builder.h"
#include "tests/unit/protocol/fixture.h"
#include "tests/unit/protocol/samples.h"

TestSuite(print, .fini = release_scratch);

static struct str printed(const struct message_layout *layout, const void *message, bool is_whole)
{
    struct buffer out = {0};
    struct json json = {.out = &out};
    if (is_whole) {
        message_print_whole(&json, layout, layout->max_version, message);
    } else {
        message_print(&json, NULL, layout, layout->max_version, message);
    }
    struct str text = arena_copy_str(&scratch, buffer_str(&out));
    buffer_fini(&out);
    return text;
}

Test(print, numbers_ids_and_errors_read_as_kafka_shows_them)
{
    struct numbers numbers = {
        true, -1, -2, 65535, -3, -4, 0.5, {.bytes[15] = 1}, KAFKA_NOT_COORDINATOR};
    cr_assert_str_eq(printed(&numbers_layout, &numbers, false).data,
                     "{\"flag\":true,\"tiny\":-1,\"small\":-2,\"port\":65535,\"medium\":-3,"
                     "\"large\":-4,\"ratio\":0.5,\"id\":\"AAAAAAAAAAAAAAAAAAAAAQ\","
                     "\"error\":\"NOT_COORDINATOR\"}");
}

Test(print, long_bytes_and_arrays_are_cut_unless_the_whole_is_wanted)
{
    struct slices slices = {
        STR("a"),
        {arena_alloc(&scratch, PRINT_MAX_BYTES + 1, 1), PRINT_MAX_BYTES + 1},
        int16_array(&scratch, PRINT_MAX_ITEMS + 2),
    };
    struct str cut = printed(&slices_layout, &slices, false);
    cr_assert(str_has_prefix(cut, STR("{\"text\":\"a\",\"blob\":\"(1025 bytes)\",\"list\":[0,")));
    cr_assert(str_has_suffix(cut, STR(",0,\"(2 more)\"]}")));
    cr_assert_null(strchr(printed(&slices_layout, &slices, true).data, '('));
}

Test(print, records_show_their_batches_and_no_contents)
{
    struct buffer batch = {0};
    struct batch_builder builder;
    batch_builder_init(
        &builder, &batch,
        (struct batch_options){.producer = {7, 1, 20}, .flags = BATCH_TRANSACTIONAL});
    batch_builder_add(&builder, 5, BYTES_NULL, BYTES("secret"));
    struct batches_part parts[] = {{records_in_memory(batch_builder_finish(&builder, NULL).bytes)},
                                   {{0}}};

    cr_assert_str_eq(printed(&batches_layout, &(struct batches){{parts, 2}}, false).data,
                     "{\"parts\":[{\"records\":{\"size_bytes\":74,\"batches\":[{\"records\":1,"
                     "\"compression\":\"none\",\"max_timestamp_ms\":5,\"producer_id\":7,"
                     "\"producer_epoch\":1,\"base_sequence\":20,\"transactional\":true}]},"
                     "\"trailer\":0},{\"records\":null,\"trailer\":0}]}");
    buffer_fini(&batch);
}
