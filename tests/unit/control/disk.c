/* tests/unit/control/disk.c: writes, reads, saves and restores in process. */
#include "tests/unit/control/disk.h"

#include <criterion/criterion.h>

#include "storage/log.h"
#include "tests/integration/wire.h"

struct snapshots *snapshots_of(const struct test_broker *t)
{
    return &t->broker->control->snapshots;
}

enum kafka_error try_append(struct test_broker *t, const char *topic, size_t value_bytes)
{
    const struct produce_resp *resp =
        test_call(t, API_PRODUCE, WIRE_PRODUCE_VERSION,
                  wire_produce_req(topic, wire_batch(BATCH_OPTIONS_PLAIN, 1, value_bytes, 1)));
    return resp->topics.items[0].partitions.items[0].error;
}

void append(struct test_broker *t, const char *topic, size_t value_bytes)
{
    cr_assert_eq(try_append(t, topic, value_bytes), KAFKA_NONE);
}

int64_t records_in(struct test_broker *t, const char *topic)
{
    struct partition *partition =
        topic_partition(cluster_topic(t->broker->store->cluster, str_from(topic)), 0);
    if (partition == NULL) {
        return NO_TOPIC;
    }
    cr_assert_eq(partition_load_log(partition), KAFKA_NONE);
    int64_t count = 0;
    for (int64_t offset = log_start_offset(partition->log);
         offset < log_end_offset(partition->log);) {
        const struct fetch_resp *resp =
            test_call(t, API_FETCH, WIRE_FETCH_VERSION, wire_fetch_req(topic, offset, 1));
        const struct fetch_resp_partition *answer = &resp->topics.items[0].partitions.items[0];
        cr_assert(answer->error == KAFKA_NONE && answer->records.size > 0, "%s", topic);
        struct batch_header header;
        cr_assert_eq(
            batch_header_parse((struct bytes){answer->records.data, answer->records.size}, &header),
            BATCH_OK);
        count += header.record_count;
        offset = batch_last_offset(&header) + 1;
    }
    return count;
}

int try_save(struct test_broker *t, struct str name)
{
    struct error error;
    return snapshots_save(snapshots_of(t), name, &error);
}

int try_restore(struct test_broker *t, struct str name)
{
    struct error error;
    return broker_restore(t->broker, name, &error);
}

void start_again(struct test_broker *t)
{
    snapshots_close(snapshots_of(t));
    test_broker_restart(t);
    snapshots_keep_start(snapshots_of(t));
}

void finish(struct test_broker *t)
{
    snapshots_close(snapshots_of(t));
    cr_assert_eq(memfs_count(t->disk, TEST_BROKER_DIRECTORY, ".bin"), 0);
    cr_assert_eq(memfs_count(t->disk, TEST_BROKER_DIRECTORY, "klamm.start"), 0);
    cr_assert_eq(memfs_count(t->disk, TEST_BROKER_DIRECTORY, "klamm.restore.draft"), 0);
    test_broker_free(t);
}
