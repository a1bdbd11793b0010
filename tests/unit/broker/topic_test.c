/* Creating, growing and deleting topics, and the metadata log that remembers it. */
#include "broker/cluster/metadata_log.h"
#include "tests/unit/broker/fixture.h"

#define METADATA_FOLDER TEST_BROKER_DIRECTORY "/__klamm_metadata-0"

TestSuite(topic, .fini = stop);

Test(topic, serves_as_soon_as_it_is_created_and_has_no_folder_until_written)
{
    start("dev");
    assert_error(create_topic("t", 3, 1, ""), KAFKA_NONE);
    assert_number(metadata_of("t")->partitions.count, 3);
    assert_number(list_offset(LATEST)->offset, 0);
    cr_assert_not(memfs_exists(t->disk, FOLDER));
    append("a");
    cr_assert(memfs_exists(t->disk, FOLDER "/partition.metadata"));
}

Test(topic, refusals_name_their_cause_and_create_nothing)
{
    static const struct {
        const char *name;
        int32_t partition_count;
        int16_t factor;
        enum kafka_error error;
        const char *words;
    } cases[] = {
        {"a.b", 1, 1, KAFKA_TOPIC_ALREADY_EXISTS, "already exists"},
        {"a_b", 1, 1, KAFKA_INVALID_TOPIC_EXCEPTION, "collides"},
        {"../up", 1, 1, KAFKA_INVALID_TOPIC_EXCEPTION, "ASCII letters"},
        {"__klamm_metadata", 1, 1, KAFKA_INVALID_TOPIC_EXCEPTION, "reserved"},
        {"t", 0, 1, KAFKA_INVALID_PARTITIONS, "at least 1"},
        {"t", INT32_MAX, 1, KAFKA_POLICY_VIOLATION, "at most"},
        {"t", 1, 0, KAFKA_INVALID_REPLICATION_FACTOR, "is 0"},
        {"t", 1, 2, KAFKA_INVALID_REPLICATION_FACTOR, "above the number of brokers"},
    };
    start("kafka");
    assert_error(create_topic("a.b", 1, 1, ""), KAFKA_NONE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_error(create_topic(cases[i].name, cases[i].partition_count, cases[i].factor, ""),
                     cases[i].error);
        cr_assert_not_null(strstr(refusal_message, cases[i].words), "%s", refusal_message);
    }
    assert_number(t->broker->store->cluster->topics.count, 1);
}

Test(topic, grows_and_never_shrinks)
{
    start("dev");
    test_create_topic(t, "t", 2);
    append("a");
    assert_error(grow_topic("t", 5), KAFKA_NONE);
    assert_error(grow_topic("t", 4), KAFKA_INVALID_PARTITIONS);
    test_broker_crash(t);
    assert_number(metadata_of("t")->partitions.count, 5);
    assert_text(log_text(), "0:a");
}

Test(topic, is_created_by_metadata_only_if_both_sides_allow_it)
{
    struct metadata_req req = {ONE(metadata_req_topic, .name = STR("t")),
                               .allow_auto_create = true};

    start("dev", "auto.create.topics.enable=false");
    test_call(t, API_METADATA, 12, &req);
    assert_error(metadata_of("t")->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);

    start("dev", "num.partitions=4");
    metadata_of("t");
    assert_error(metadata_of("t")->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    test_call(t, API_METADATA, 12, &req);
    assert_number(metadata_of("t")->partitions.count, 4);
}

Test(topic, a_recreated_one_has_nothing_of_the_old)
{
    start("dev");
    struct uuid old_id = test_create_topic(t, "t", 1, "retention.ms=999999")->id;
    append("old", .producer = &(struct batch_producer){7, 3, 0});
    assert_error(delete_topic("t"), KAFKA_NONE);
    cr_assert_not(memfs_exists(t->disk, FOLDER));

    test_create_topic(t, "t", 1);
    append("new", .producer = &(struct batch_producer){7, 0, 0});
    test_broker_crash(t);
    cr_assert_not(uuid_equal(metadata_of("t")->id, old_id));
    assert_text(log_text(), "0:new");
    assert_text(config_value("retention.ms"), "604800000");
}

Test(topic, deletion_can_be_forbidden)
{
    start("dev", "delete.topic.enable=false");
    test_create_topic(t, "t", 1);
    assert_error(delete_topic("t"), KAFKA_TOPIC_DELETION_DISABLED);
    assert_error(metadata_of("t")->error, KAFKA_NONE);
}

TestSuite(metadata_log, .fini = stop);

Test(metadata_log, keeps_topics_settings_and_the_cluster_id)
{
    void (*const endings[])(struct test_broker *) = {test_broker_restart, test_broker_crash};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        start("dev");
        struct uuid id = test_create_topic(t, "t", 2, "segment.ms=5000")->id;
        struct str cluster_id = arena_copy_str(&t->arena, t->broker->store->cluster->id);
        test_create_topic(t, "gone", 1);
        assert_error(delete_topic("gone"), KAFKA_NONE);
        assert_error(alter(RESOURCE_BROKER, "", "message.max.bytes=777"), KAFKA_NONE);

        endings[i](t);
        cr_assert(uuid_equal(metadata_of("t")->id, id));
        cr_assert(str_equal(t->broker->store->cluster->id, cluster_id));
        assert_error(metadata_of("gone")->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
        assert_text(config_value("segment.ms"), "5000");
        assert_text(config_value("max.message.bytes"), "777");
    }
}

Test(metadata_log, never_hands_out_a_producer_id_twice)
{
    start("dev");
    int64_t last = -1;
    for (int run = 0; run < 3; run++) {
        for (int i = 0; i < 1001; i++) {
            int64_t id = new_producer_id();
            cr_assert_gt(id, last);
            last = id;
        }
        test_broker_crash(t);
    }
}

Test(metadata_log, does_not_grow_with_history)
{
    start("dev");
    test_create_topic(t, "t", 500);
    for (int i = 1; i <= 1000; i++) {
        configure(arena_format(&t->arena, "segment.ms=%d", 100000 + i).data);
        test_broker_pass(t, 100);
    }
    test_broker_pass(t, MINUTE_MS);
    test_broker_restart(t);
    assert_text(config_value("segment.ms"), "101000");
    /* About 5 MB were written. */
    cr_assert_lt(log_size_bytes(t->broker->store->cluster->metadata->log), 600000);
    cr_assert_leq(memfs_count(t->disk, METADATA_FOLDER, ".log"), 3);
}

Test(metadata_log, a_change_that_cannot_be_stored_is_not_made)
{
    start("dev");
    test_create_topic(t, "t", 1);

    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    assert_error(create_topic("other", 1, 1, ""), KAFKA_STORAGE_ERROR);
    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    assert_error(alter(RESOURCE_TOPIC, "t", "segment.ms=5"), KAFKA_STORAGE_ERROR);
    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    assert_error(delete_topic("t"), KAFKA_STORAGE_ERROR);

    for (int run = 0; run < 2; run++) {
        assert_error(metadata_of("other")->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
        assert_text(config_value("segment.ms"), "604800000");
        test_broker_crash(t);
    }
}

/* Stops the disk at each call in turn, until a run meets no fault. */
Test(metadata_log, a_crash_during_deletion_leaves_the_whole_topic_or_none_of_it)
{
    bool faulted = true;
    for (size_t step = 0; faulted; step++) {
        start("dev");
        test_create_topic(t, "t", 1);
        append("a");
        memfs_stop_after(t->disk, step);
        bool is_acknowledged = delete_topic("t") == KAFKA_NONE;
        faulted = memfs_fault_was_hit(t->disk);
        test_broker_crash(t);

        if (metadata_of("t")->error == KAFKA_NONE) {
            cr_assert_not(is_acknowledged, "step %zu", step);
            assert_text(log_text(), "0:a");
        } else {
            test_create_topic(t, "t", 1);
            assert_text(log_text(), "");
        }
    }
}
