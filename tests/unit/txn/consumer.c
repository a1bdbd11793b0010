/* tests/unit/txn/consumer.c: the reading half of fixture.h. */
#include "protocol/messages/fetch.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/records/marker.h"
#include "protocol/records/record.h"
#include "tests/unit/txn/fixture.h"

enum { READ_UNCOMMITTED, READ_COMMITTED };
enum { EARLIEST = -2, PLENTY_OF_BYTES = 1 << 20, HOUR_MS = 3600000 };

static struct test_call *start_fetch(struct test_broker *t, int32_t index, int64_t offset,
                                     int8_t isolation, int32_t wait_ms)
{
    struct fetch_req_partition partition = fetch_req_partition_defaults;
    partition.index = index;
    partition.offset = offset;
    partition.max_bytes = PLENTY_OF_BYTES;
    struct fetch_req_topic topic = {.name = STR("t"), .partitions = {&partition, 1}};
    struct fetch_req req = fetch_req_defaults;
    req.max_wait_ms = wait_ms;
    req.min_bytes = 1;
    req.isolation_level = isolation;
    req.topics = (struct fetch_req_topic_array){&topic, 1};
    t->node_id = leader_of(t, index);
    return test_send(t, API_FETCH, 12, &req);
}

struct test_call *start_long_poll(struct test_broker *t, int32_t partition, int64_t offset)
{
    return start_fetch(t, partition, offset, READ_COMMITTED, HOUR_MS);
}

/* An entry of the list holds from its first offset up to its producer's next abort marker, which
 * strikes it out. */
static struct fetch_resp_aborted *abort_covering(struct fetch_resp_aborted_array aborted,
                                                 const struct batch_header *header)
{
    for (int32_t i = 0; i < aborted.count && batch_is_transactional(header); i++) {
        if (aborted.items[i].producer_id == header->producer.id &&
            aborted.items[i].first_offset <= batch_last_offset(header)) {
            return &aborted.items[i];
        }
    }
    return NULL;
}

static void take_batch(struct view *view, struct buffer *text, const struct batch *batch,
                       struct fetch_resp_aborted_array aborted)
{
    struct fetch_resp_aborted *entry = abort_covering(aborted, &batch->header);
    struct marker marker;
    if (marker_read(batch, &marker)) {
        view->markers++;
        if (entry != NULL && !marker.commit) {
            entry->producer_id = PRODUCER_NONE;
        }
        return;
    }
    struct record_reader reader;
    record_reader_init_plain(&reader, &batch->header, batch_payload(batch));
    for (struct record record; entry == NULL && record_next(&reader, &record);) {
        buffer_append(text, " ", text->size > 0);
        buffer_append(text, record.value.data, record.value.size);
    }
}

static struct view read_from(struct test_broker *t, int32_t partition, int64_t offset,
                             int8_t isolation)
{
    struct view view = {.aborted = -1};
    struct buffer text = {0};
    for (bool has_read = true; has_read;) {
        const struct fetch_resp *resp = start_fetch(t, partition, offset, isolation, 0)->resp;
        const struct fetch_resp_partition *got = resp->topics.items[0].partitions.items;
        EXPECT_OK(got->error);
        view.aborted = view.aborted < 0 ? got->aborted.count : view.aborted;
        view.start_offset = got->log_start_offset;
        view.stable_offset = got->last_stable_offset;
        view.high_watermark = got->high_watermark;

        struct bytes rest = records_bytes(got->records);
        has_read = rest.size > 0;
        for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
            take_batch(&view, &text, &batch, got->aborted);
            offset = batch_last_offset(&batch.header) + 1;
        }
    }
    buffer_append(&text, "", 1);
    view.records = (const char *)arena_copy_bytes(&t->arena, buffer_bytes(&text)).data;
    buffer_fini(&text);
    return view;
}

static int64_t start_offset(struct test_broker *t, int32_t index)
{
    struct list_offsets_req_partition partition = {
        .index = index, .current_leader_epoch = -1, .timestamp = EARLIEST};
    struct list_offsets_req_topic topic = {STR("t"), {&partition, 1}};
    struct list_offsets_req req = {.replica_id = -1, .topics = {&topic, 1}};
    t->node_id = leader_of(t, index);
    const struct list_offsets_resp *resp = test_call(t, API_LIST_OFFSETS, 7, &req);
    EXPECT_OK(resp->topics.items[0].partitions.items[0].error);
    return resp->topics.items[0].partitions.items[0].offset;
}

struct view read_committed(struct test_broker *t, int32_t partition)
{
    return read_from(t, partition, start_offset(t, partition), READ_COMMITTED);
}

struct view read_uncommitted(struct test_broker *t, int32_t partition)
{
    return read_from(t, partition, start_offset(t, partition), READ_UNCOMMITTED);
}

struct view read_committed_from(struct test_broker *t, int32_t partition, int64_t offset)
{
    return read_from(t, partition, offset, READ_COMMITTED);
}

enum kafka_error fetch_offset(struct test_broker *t, bool stable, int64_t *offset)
{
    struct offset_fetch_req_topic topic = {.name = STR("t"), .partitions = {&(int32_t){0}, 1}};
    struct offset_fetch_req req = {
        .group_id = STR("g"), .topics = {&topic, 1}, .require_stable = stable};
    t->node_id = find_coordinator(t, COORDINATOR_OF_GROUP, "g");
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 7, &req);
    EXPECT_OK(resp->error);
    *offset = resp->topics.items[0].partitions.items[0].offset;
    return resp->topics.items[0].partitions.items[0].error;
}

int64_t stable_group_offset(struct test_broker *t)
{
    int64_t offset;
    EXPECT_OK(fetch_offset(t, true, &offset));
    return offset;
}
