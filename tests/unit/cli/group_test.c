/* `klamm group`, and `klamm consume --group`. */
#include <signal.h>

#include "tests/unit/cli/daily.h"

DAILY_SUITE(daily_group);

Test(daily_group, a_member_goes_on_where_the_last_stopped)
{
    output_of(feed("a\nb\nc\n", "produce", topic));
    cr_expect_str_eq(output_of(klamm("consume", topic, "-g", group, "--from-beginning", "-n", "1")),
                     "a\n");
    expect_text(output_of(klamm("group", "list")),
                scratch_format("\n%s classic Empty 0 2\n", group));
    expect_text(output_of(klamm("group", "describe", group)),
                scratch_format("\n%s 0 1 3 2 -\n", topic));
    cr_expect_str_eq(output_of(klamm("consume", topic, "-g", group, "-e")), "b\nc\n");
    expect_text(output_of(klamm("group", "describe", group, "-o", "json")),
                "\"offset\": 3,\n \"end_offset\": 3,\n \"lag\": 0,\n \"member_id\": null");

    output_of(klamm("group", "delete", group));
    expect_failure(klamm("group", "describe", group), 1, "does not exist");
    expect_failure(klamm("group", "delete", group), 1, "does not exist");
    output_of(klamm("group", "delete", group, "--if-exists"));
}

Test(daily_group, live_members_share_the_partitions_and_block_changes)
{
    output_of(klamm("topic", "create", topic, "--partitions", "2"));
    struct process first = klamm_start("consume", topic, "-g", group, "--from-beginning");
    struct process second = klamm_start("consume", topic, "-g", group, "--from-beginning");
    AWAIT_OUTPUT("classic Stable 2 0\n", "group", "describe", group);
    output_of(feed("zero\n", "produce", topic, "-p", "0"));
    output_of(feed("one\n", "produce", topic, "-p", "1"));
    AWAIT_OUTPUT(" 0 1 1 0 klamm-", "group", "describe", group);
    AWAIT_OUTPUT(" 1 1 1 0 klamm-", "group", "describe", group);

    expect_failure(klamm("group", "delete", group), 1,
                   "has 2 live members, among them client klamm");
    expect_failure(klamm("group", "reset-offsets", group, "--to-earliest"), 1,
                   "stop its consumers");

    const char *read = output_of(process_end(&first, SIGINT));
    read = scratch_format("%s|%s", read, output_of(process_end(&second, SIGTERM)));
    cr_expect(strcmp(read, "zero\n|one\n") == 0 || strcmp(read, "one\n|zero\n") == 0, "%s", read);
    expect_text(output_of(klamm("group", "describe", group)), "classic Empty 0 0\n");
}

#define EXPECT_RESET(row, ...)                                                  \
    expect_text(output_of(klamm("group", "reset-offsets", group, __VA_ARGS__)), \
                scratch_format("\n%s %s\n", topic, row))

Test(daily_group, offsets_are_reset_within_the_log)
{
    output_of(klamm("topic", "create", topic, "--partitions", "2", "--retention-ms", "-1"));
    output_of(feed("{\"value\":0,\"timestamp\":1000}\n{\"value\":1,\"timestamp\":2000}\n"
                   "{\"value\":2,\"timestamp\":3000}\n{\"value\":3,\"timestamp\":4000}\n",
                   "produce", topic, "-i", "json", "-p", "1"));
    output_of(klamm("topic", "truncate", topic, "--before-offset", "1"));
    expect_failure(klamm("group", "reset-offsets", group, "--to-latest"), 1, "with --topic");
    expect_failure(klamm("group", "reset-offsets", group, "-t", topic), 2, "say where to");

    EXPECT_RESET("1 - 4", "--topic", scratch_format("%s:1", topic), "--to-latest");
    expect_failure(klamm("group", "reset-offsets", group, "-t", topic, "--shift-by", "1"), 1,
                   "no offset to shift in partition 0");
    EXPECT_RESET("1 4 1", "--to-earliest", "--dry-run");
    EXPECT_RESET("1 4 2", "--shift-by", "-2");
    EXPECT_RESET("1 2 1", "--shift-by", "-9");
    EXPECT_RESET("1 1 4", "--to-offset", "99");
    EXPECT_RESET("1 4 2", "--to-offset", "2");
    EXPECT_RESET("1 2 4", "--to-datetime", "2024-01-01");
    EXPECT_RESET("1 4 3", "--to-datetime", "1970-01-01T00:00:03.500");
    cr_expect_str_eq(output_of(klamm("consume", topic, "-g", group, "-e")), "3\n");
}
