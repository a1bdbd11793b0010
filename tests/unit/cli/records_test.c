/* `klamm produce` and `klamm consume`. */
#include <librdkafka/rdkafka.h>
#include <signal.h>

#include "base/buffer.h"
#include "tests/unit/cli/daily.h"

DAILY_SUITE(daily_records);

#define EXPECT_OUTPUT(text, ...) cr_expect_str_eq(output_of(klamm(__VA_ARGS__)), text)

static const char *numbered_lines(int count)
{
    struct buffer lines = {0};
    for (int i = 0; i < count; i++) {
        buffer_format(&lines, "record number %d\n", i);
    }
    const char *text = scratch_format("%s", buffer_text(&lines));
    buffer_fini(&lines);
    return text;
}

Test(daily_records, lines_become_records_however_they_end)
{
    output_of(feed("\xEF\xBB\xBFk\tone\r\n\tt\two\n\xFF\t\n\n \nlast\tline", "produce", topic,
                   "--key-separator", "\\t", "-H", "a=b=c", "-H", "a="));
    EXPECT_OUTPUT("k|one\n|t\two\n\xFF|\nlast|line\n", "consume", topic, "-e", "--key-separator",
                  "|");
    expect_text(output_of(klamm("consume", topic, "-e", "-n1", "-o", "json")),
                "\"key\":\"k\",\"value\":\"one\",\"headers\":[{\"key\":\"a\",\"value\":\"b=c\"},"
                "{\"key\":\"a\",\"value\":\"\"}]}\n");
}

Test(daily_records, every_codec_and_acks_carries_many_batches_in_order)
{
    const char *lines = numbered_lines(40000);
    const char *const settings[][2] = {
        {"none", "all"}, {"gzip", "1"}, {"snappy", "all"}, {"lz4", "-1"}, {"zstd", "0"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *name = scratch_format("%s-%zu", topic, i);
        output_of(klamm("produce", name, file_with("lines", lines), "--compression", settings[i][0],
                        "--acks", settings[i][1]));
        const char *read = output_of(klamm("consume", name, "--from-beginning", "-n", "40000"));
        cr_expect(strcmp(read, lines) == 0, "%s", settings[i][0]);
    }
}

Test(daily_records, batches_shrink_to_the_topics_limit)
{
    output_of(klamm("topic", "create", topic, "-c", "max.message.bytes=1000"));
    output_of(feed(numbered_lines(500), "produce", topic));
    EXPECT_OUTPUT(numbered_lines(500), "consume", topic, "-e");
    expect_failure(feed(scratch_format("fits\n%2000d\n", 1), "produce", topic), 1,
                   "larger than the topic's max.message.bytes (records written: 1)");
}

Test(daily_records, keys_go_where_javas_partitioner_puts_them)
{
    output_of(klamm("topic", "create", topic, "--partitions", "7"));
    const char *const keys[] = {
        "", "a", "ab", "abc", "abcd", "user-12345", "\xC3\xA9\xC3\xA8\xE2\x82\xAC"};
    const char *input = "";
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        input = scratch_format("%s%s:%zu\n", input, keys[i], i);
    }
    output_of(feed(input, "produce", topic, "--key-separator", ":"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int partition =
            rd_kafka_msg_partitioner_murmur2(NULL, keys[i], strlen(keys[i]), 7, NULL, NULL);
        expect_text(output_of(klamm("consume", topic, "-e", "-p", scratch_format("%d", partition))),
                    scratch_format("%zu\n", i));
    }
}

Test(daily_records, an_export_is_imported_without_loss)
{
    const char *const records[] = {
        "\"partition\":1,\"offset\":0,\"timestamp\":5,\"key\":null,\"value\":"
        "\"\\u0000\\n\xC3\xA9\","
        "\"headers\":[]}\n",
        "\"partition\":1,\"offset\":1,\"timestamp\":0,\"key_base64\":\"/w==\",\"value\":null,"
        "\"headers\":[{\"key\":\"h\",\"value\":null},{\"key\":\"h\",\"value_base64\":\"gA==\"}]}\n",
        "\"partition\":1,\"offset\":2,\"timestamp\":7,\"key\":\"\",\"value_base64\":\"AP8K\","
        "\"headers\":[]}\n",
    };
    const char *export = "";
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        export = scratch_format("%s{\"topic\":\"%s\",%s", export, topic, records[i]);
    }
    output_of(klamm("topic", "create", topic, "--partitions", "2", "--retention-ms", "-1"));
    output_of(feed(export, "produce", topic, "--input", "json"));
    EXPECT_OUTPUT(export, "consume", topic, "--until-end", "--output", "json");

    output_of(klamm("topic", "create", group, "--retention-ms", "-1"));
    expect_failure(feed(export, "produce", group, "-i", "json"), 1, "or use --repartition");
    output_of(feed(export, "produce", group, "-i", "json", "--repartition"));
    expect_text(output_of(klamm("topic", "describe", group)), scratch_format("%s 1 1 3\n", group));
}

Test(daily_records, json_by_hand_keeps_its_values_as_written)
{
    output_of(feed("{ \"key\": 7 , \"value\": {\"price\": 0.10, \"\xC3\xA9\": [1e3]} }\r\n\r\n"
                   "{\"headers\": {\"a\": \"b\"}, \"timestamp\": \"1h\", \"value\":true}\n",
                   "produce", topic, "-i", "json", "--key", "default"));
    EXPECT_OUTPUT("7 {\"price\": 0.10, \"\xC3\xA9\": [1e3]}\ndefault true\n", "consume", topic,
                  "-e", "--key-separator", " ");
    expect_text(output_of(klamm("consume", topic, "-e", "-o", "json")),
                "\"headers\":[{\"key\":\"a\",\"value\":\"b\"}]");
}

Test(daily_records, json_from_other_tools_is_understood)
{
    output_of(klamm("topic", "create", topic, "--partitions", "2", "--retention-ms", "-1"));
    output_of(feed("{\"value\":{\"id\":18446744073709551615},\"partition\":1,\"timestamp\":5}\n"
                   "{\"value\":\"b\",\"decoded_value\":{},\"partition\":1.0,\"timestamp\":7.0}\n",
                   "produce", topic, "-i", "json"));
    EXPECT_OUTPUT("{\"id\":18446744073709551615}\nb\n", "consume", topic, "-e", "-p", "1");
    EXPECT_OUTPUT("b\n", "consume", topic, "-e", "--since", "1970-01-01T00:00:00.006Z");
    expect_failure(feed("{\"value\":1,\"partition\":0.5}", "produce", topic, "-i", "json"), 1,
                   "\"partition\" must be");
}

Test(daily_records, a_bad_line_is_named_and_those_before_it_are_written)
{
    static const char *const cases[][2] = {
        {"{\"value\":", "line 1: column 9"},
        {"[{\"value\":1}]", "must be one object"},
        {"{\"id\":1}", "a record has no \"id\""},
        {"{\"value_base64\":\"!\"}", "is not base64"},
        {"{\"value\":1,\"value_base64\":\"\"}", "both"},
        {"{\"value\":1,\"partition\":-1}", "\"partition\" must be"},
        {"{\"value\":1,\"timestamp\":\"01/02/2024\"}", "\"timestamp\" must be"},
        {"{\"value\":1,\"headers\":[{\"value\":\"\"}]}", "a header has no \"key\""},
        {"\xFF\xFE{", "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_failure(feed(cases[i][0], "produce", topic, "-i", "json"), 1, cases[i][1]);
    }
    expect_failure(feed("a:1\nb\nc:3\n", "produce", topic, "--key-separator", ":"), 1,
                   "line 2: there is no \":\" after the key (records written: 1)");
    EXPECT_OUTPUT("1\n", "consume", topic, "-e");
}

Test(daily_records, reading_starts_and_stops_where_it_is_told)
{
    output_of(klamm("topic", "create", topic, "--retention-ms", "-1"));
    output_of(feed("{\"value\":\"a\",\"timestamp\":\"2024-01-01\"}\n"
                   "{\"value\":\"b\",\"timestamp\":\"2024-01-02\"}\n{\"value\":\"c\"}\n",
                   "produce", topic, "-i", "json"));
    EXPECT_OUTPUT("a\nb\n", "consume", topic, "--from-beginning", "--count", "2");
    EXPECT_OUTPUT("b\nc\n", "consume", topic, "--offset", "1", "-e");
    EXPECT_OUTPUT("c\n", "consume", topic, "--offset", "-1", "-e");
    EXPECT_OUTPUT("a\nb\nc\n", "consume", topic, "--offset", "-9", "-e");
    EXPECT_OUTPUT("", "consume", topic, "--offset", "9", "-e");
    EXPECT_OUTPUT("b\nc\n", "consume", topic, "--since", "2024-01-01T00:00:01Z", "-e");
    EXPECT_OUTPUT("c\n", "consume", topic, "--since", "1h", "-e");
    EXPECT_OUTPUT("", "consume", topic, "--since", "2999-01-01", "-e");
    EXPECT_OUTPUT("", "consume", topic, "--timeout", "10ms");
    expect_failure(klamm("consume", topic, "--from-beginning", "-n", "4", "--timeout", "10ms"), 1,
                   "no record came for 10ms (records read: 3)");
    expect_failure(klamm("consume", topic, "-p", "1"), 1, "has no partition 1");
    expect_failure(klamm("consume", group), 1, "does not exist");
    expect_failure(klamm("consume", topic, "--offset", "1", "--since", "1h"), 2, "together");
}

static void write_transaction(rd_kafka_t *producer, const char *value)
{
    cr_assert_null(rd_kafka_begin_transaction(producer));
    cr_assert_eq(rd_kafka_producev(producer, RD_KAFKA_V_TOPIC(topic),
                                   RD_KAFKA_V_VALUE((void *)value, strlen(value)), RD_KAFKA_V_END),
                 0);
    cr_assert_eq(rd_kafka_flush(producer, PATIENCE_MS), 0);
}

Test(daily_records, read_committed_hides_aborted_and_open_transactions)
{
    output_of(klamm("topic", "create", topic));
    char problem[256];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", daily_bootstrap, NULL, 0);
    rd_kafka_conf_set(conf, "transactional.id", group, NULL, 0);
    rd_kafka_conf_set(conf, "log_level", "0", NULL, 0);
    rd_kafka_t *producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem, sizeof problem);
    cr_assert_null(rd_kafka_init_transactions(producer, PATIENCE_MS));

    write_transaction(producer, "aborted");
    cr_assert_null(rd_kafka_abort_transaction(producer, PATIENCE_MS));
    write_transaction(producer, "committed");
    cr_assert_null(rd_kafka_commit_transaction(producer, PATIENCE_MS));
    write_transaction(producer, "open");

    EXPECT_OUTPUT("committed\n", "consume", topic, "-e", "--read-committed");
    EXPECT_OUTPUT("aborted\ncommitted\nopen\n", "consume", topic, "-e");
    cr_assert_null(rd_kafka_abort_transaction(producer, PATIENCE_MS));
    rd_kafka_destroy(producer);
}

Test(consume, it_follows_a_topic_across_a_restart_and_into_new_partitions)
{
    struct live_broker *broker = live_broker_new("--topic", "a");
    struct process reader = process_start((struct command){WORDS(
        "consume", "a", "-b", broker->bootstrap, "--from-beginning", "--request-timeout", "2m")});
    const char *const *produce = WORDS("produce", "a", "-b", broker->bootstrap);
    output_of(process_run((struct command){produce, .input = "before\n"}));
    AWAIT(scratch_read(reader.output_path).size > 0, "nothing was read");
    live_broker_kill(broker);
    live_broker_start(broker);
    output_of(process_run((struct command){produce, .input = "after\n"}));
    AWAIT(str_is(scratch_read(reader.output_path), "before\nafter\n"), "reading did not go on");

    output_of(klamm_run("topic", "update", "a", "--partitions", "2", "-b", broker->bootstrap));
    output_of(
        klamm_run("produce", "a", file_with("lines", "new\n"), "-p", "1", "-b", broker->bootstrap));
    AWAIT(str_is(scratch_read(reader.output_path), "before\nafter\nnew\n"),
          "a partition was missed");
    cr_expect_eq(process_end(&reader, SIGTERM).status, -SIGTERM);
    live_broker_free(broker);
}

Test(produce, a_lost_answer_and_a_moved_leader_make_no_duplicate)
{
    struct live_broker *broker = live_broker_open((struct live_broker_options){.http = true});
    output_of(klamm_run("fault", "add", "--url", broker->url, "--api", "produce", "--disconnect",
                        "--after", "--count", "1"));
    output_of(klamm_run("fault", "add", "--url", broker->url, "--api", "produce", "--error",
                        "NOT_LEADER_OR_FOLLOWER", "--count", "2"));
    output_of(klamm_run("produce", "a", file_with("lines", "once\n"), "-b", broker->bootstrap));
    cr_expect_str_eq(output_of(klamm_run("consume", "a", "-e", "-b", broker->bootstrap)), "once\n");
    expect_text(output_of(klamm_run("fault", "list", "--url", broker->url, "-o", "json")),
                "\"hits\": 2");
    live_broker_free(broker);
}
