/* web/rest/cursors.c: a consumer's partitions: their leaders, positions and committed offsets.
 *
 * A request here has a topic entry for each partition, which the protocol allows. */
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"
#include "web/rest/consumer.h"

int compare_cursors(const void *left, const void *right)
{
    const struct cursor *a = left;
    const struct cursor *b = right;
    int order = str_compare(a->topic, b->topic);
    return order != 0 ? order : (a->partition > b->partition) - (a->partition < b->partition);
}

struct cursor *consumer_cursor(const struct consumer *consumer, struct str topic, int32_t partition)
{
    const struct cursors *cursors = &consumer->cursors;
    return cursors->count > 0 ? bsearch(&(struct cursor){topic, partition}, cursors->items,
                                        cursors->count, sizeof(struct cursor), compare_cursors)
                              : NULL;
}

void consumer_assign(struct consumer *consumer, struct cursor *cursors, size_t count)
{
    struct cursors assigned = {0};
    sort_items(cursors, count, sizeof *cursors, compare_cursors);
    for (size_t i = 0; i < count; i++) {
        const struct cursor *old =
            consumer_cursor(consumer, cursors[i].topic, cursors[i].partition);
        if (i == 0 || compare_cursors(&cursors[i - 1], &cursors[i]) != 0) {
            VEC_PUSH(&assigned, (struct cursor){str_clone(cursors[i].topic), cursors[i].partition,
                                                old != NULL ? old->offset : NO_OFFSET,
                                                old != NULL ? old->seek_ms : NO_SEEK, NO_NODE});
        }
    }
    for (size_t i = 0; i < consumer->cursors.count; i++) {
        str_free(&consumer->cursors.items[i].topic);
    }
    VEC_FINI(&consumer->cursors);
    consumer->cursors = assigned;
    consumer->has_uncommitted &= count > 0;
    consumer->has_metadata &= count == 0;
}

void consumer_set_topics(struct consumer *consumer, struct str *topics, size_t count)
{
    for (size_t i = 0; i < consumer->topics.count; i++) {
        str_free(&consumer->topics.items[i]);
    }
    VEC_FINI(&consumer->topics);
    sort_items(topics, count, sizeof *topics, compare_strs);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !str_equal(topics[i - 1], topics[i])) {
            VEC_PUSH(&consumer->topics, str_clone(topics[i]));
        }
    }
}

/* Metadata */

static void take_leaders(struct consumer *consumer, const struct metadata_resp_topic *topic)
{
    for (int32_t p = 0; p < topic->partitions.count; p++) {
        const struct metadata_resp_partition *partition = &topic->partitions.items[p];
        struct cursor *cursor = consumer_cursor(consumer, topic->name, partition->index);
        if (cursor != NULL && partition->leader_id >= 0) {
            cursor->leader = partition->leader_id;
        }
    }
}

static void on_metadata(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct metadata_resp *resp = call->resp;
    VEC(struct str) matches = {0};
    uint64_t layout = 0;
    if (resp == NULL) {
        return;
    }
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct metadata_resp_topic *topic = &resp->topics.items[t];
        if (!rest_is_retriable(topic->error) &&
            !consumer_accepts(consumer, topic->error, topic->name)) {
            return;
        }
    }
    for (size_t i = 0; i < consumer->cursors.count; i++) {
        consumer->cursors.items[i].leader = NO_NODE;
    }
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct metadata_resp_topic *topic = &resp->topics.items[t];
        if (consumer->pattern == NULL ||
            (!topic->is_internal &&
             pattern_match(consumer->pattern, topic->name) == PATTERN_MATCHES)) {
            VEC_PUSH(&matches, topic->name);
            layout += hash_bytes(str_bytes(topic->name), (uint64_t)topic->partitions.count) +
                      hash_bytes(BYTES_OF(topic->id), 0);
            take_leaders(consumer, topic);
        }
    }
    if (consumer->pattern != NULL) {
        consumer_set_topics(consumer, matches.items, matches.count);
    }
    VEC_FINI(&matches);
    consumer->must_join |= layout != consumer->layout && consumer->interest != INTEREST_PARTITIONS;
    consumer->layout = layout;
    consumer->has_metadata = true;
}

void consumer_refresh_metadata(struct consumer *consumer)
{
    struct kafka_call *call = consumer_call(consumer, API_METADATA, 12);
    struct metadata_req *req = call->req;
    req->allow_auto_create = false;
    req->topics = consumer->pattern != NULL
                      ? (struct metadata_req_topic_array){0}
                      : metadata_req_topic_array(call->arena, (int32_t)consumer->topics.count);
    for (int32_t i = 0; i < req->topics.count; i++) {
        req->topics.items[i].name = arena_copy_str(call->arena, consumer->topics.items[i]);
    }
    kafka_call_start(call, ANY_NODE, on_metadata);
}

/* Committing */

static void send_commit(struct consumer *consumer, const struct cursor *cursors, size_t count,
                        void (*done)(struct kafka_call *call))
{
    if (!consumer_has_coordinator(consumer)) {
        return;
    }
    struct kafka_call *call = consumer_call(consumer, API_OFFSET_COMMIT, 8);
    struct offset_commit_req *req = call->req;
    req->group_id = arena_copy_str(call->arena, consumer->group);
    if (consumer->member_id.data != NULL) {
        req->member_id = arena_copy_str(call->arena, consumer->member_id);
        req->generation = consumer->generation;
    }
    req->topics = offset_commit_req_topic_array(call->arena, (int32_t)count);
    req->topics.count = 0;
    for (const struct cursor *cursor = cursors; cursor < cursors + count; cursor++) {
        if (cursor->offset != NO_OFFSET) {
            struct offset_commit_req_topic *topic = &req->topics.items[req->topics.count++];
            topic->name = arena_copy_str(call->arena, cursor->topic);
            topic->partitions = offset_commit_req_partition_array(call->arena, 1);
            topic->partitions.items[0].index = cursor->partition;
            topic->partitions.items[0].offset = cursor->offset;
            topic->partitions.items[0].metadata = arena_copy_str(call->arena, cursor->metadata);
        }
    }
    kafka_call_start(call, consumer->coordinator, done);
}

static enum kafka_error first_error(const struct offset_commit_resp *resp, struct str *topic)
{
    for (int32_t t = 0; t < resp->topics.count; t++) {
        for (int32_t p = 0; p < resp->topics.items[t].partitions.count; p++) {
            *topic = resp->topics.items[t].name;
            if (resp->topics.items[t].partitions.items[p].error != KAFKA_NONE) {
                return resp->topics.items[t].partitions.items[p].error;
            }
        }
    }
    return KAFKA_NONE;
}

/* If the group has moved on, the records since the last commit are read again. */
static void on_positions_committed(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    struct str topic = STR_NULL;
    if (call->resp == NULL) {
        return;
    }
    enum kafka_error error = first_error(call->resp, &topic);
    if (rest_is_retriable(error) && error != KAFKA_UNKNOWN_TOPIC_OR_PARTITION) {
        consumer_accepts(consumer, error, topic);
    } else {
        consumer->has_uncommitted = false;
    }
}

void consumer_commit_positions(struct consumer *consumer)
{
    send_commit(consumer, consumer->cursors.items, consumer->cursors.count, on_positions_committed);
}

static void on_task_committed(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    struct task *task = consumer_task(consumer);
    struct str topic = STR_NULL;
    if (call->resp == NULL) {
        return;
    }
    enum kafka_error error = first_error(call->resp, &topic);
    if (error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION) {
        rest_fail(task->exchange, error, topic, STR_NULL);
        task_finish(task);
    } else if (consumer_accepts(consumer, error, topic)) {
        const struct offset_commit_req *req = call->req;
        struct json *json = &task->exchange->json;
        consumer->has_uncommitted &= task->cursors != NULL;
        json_begin_array(json, NULL);
        for (int32_t i = 0; i < req->topics.count; i++) {
            json_begin_object(json, NULL);
            json_put_str(json, "topic", req->topics.items[i].name);
            json_put_int(json, "partition", req->topics.items[i].partitions.items[0].index);
            json_put_int(json, "consumed", req->topics.items[i].partitions.items[0].offset - 1);
            json_put_int(json, "committed", req->topics.items[i].partitions.items[0].offset - 1);
            json_end_object(json);
        }
        json_end_array(json);
        exchange_reply_json(task->exchange, 200);
        task_finish(task);
    }
}

void task_commit(struct task *task)
{
    struct consumer *consumer = task->consumer;
    if (task->cursors != NULL) {
        send_commit(consumer, task->cursors, task->cursor_count, on_task_committed);
    } else if (consumer->cursors.count > 0) {
        send_commit(consumer, consumer->cursors.items, consumer->cursors.count, on_task_committed);
    } else {
        json_put_raw(&task->exchange->json, NULL, STR("[]"));
        exchange_reply_json(task->exchange, 200);
        task_finish(task);
    }
}

/* Committed offsets */

static bool is_unplaced(const struct cursor *cursor)
{
    return cursor->offset == NO_OFFSET && cursor->seek_ms == NO_SEEK;
}

static void ask_for_committed(struct consumer *consumer, const struct cursor *cursors, size_t count,
                              void (*done)(struct kafka_call *call))
{
    if (!consumer_has_coordinator(consumer)) {
        return;
    }
    struct kafka_call *call = consumer_call(consumer, API_OFFSET_FETCH, 7);
    struct offset_fetch_req *req = call->req;
    req->group_id = arena_copy_str(call->arena, consumer->group);
    req->require_stable = true;
    req->topics = offset_fetch_req_topic_array(call->arena, (int32_t)count);
    for (size_t i = 0; i < count; i++) {
        req->topics.items[i].name = arena_copy_str(call->arena, cursors[i].topic);
        req->topics.items[i].partitions = int32_array(call->arena, 1);
        req->topics.items[i].partitions.items[0] = cursors[i].partition;
    }
    kafka_call_start(call, consumer->coordinator, done);
}

/* NULL unless every partition has an answer. */
static const struct offset_fetch_resp *committed_in(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct offset_fetch_resp *resp = call->resp;
    bool is_whole = resp != NULL && consumer_accepts(consumer, resp->error, consumer->group);
    for (int32_t t = 0; is_whole && t < resp->topics.count; t++) {
        const struct offset_fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; is_whole && p < topic->partitions.count; p++) {
            is_whole = consumer_accepts(consumer, topic->partitions.items[p].error, topic->name);
        }
    }
    return is_whole ? resp : NULL;
}

static void reply_with_committed(struct kafka_call *call)
{
    const struct offset_fetch_resp *resp = committed_in(call);
    if (resp == NULL) {
        return;
    }
    struct task *task = consumer_task(call->context);
    struct json *json = &task->exchange->json;
    json_begin_object(json, NULL);
    json_begin_array(json, "offsets");
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct offset_fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct offset_fetch_resp_partition *answer = &topic->partitions.items[p];
            if (answer->offset >= 0) {
                json_begin_object(json, NULL);
                json_put_str(json, "topic", topic->name);
                json_put_int(json, "partition", answer->index);
                json_put_int(json, "offset", answer->offset);
                json_put_str(json, "metadata", answer->metadata);
                json_end_object(json);
            }
        }
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(task->exchange, 200);
    task_finish(task);
}

void task_read_committed(struct task *task)
{
    ask_for_committed(task->consumer, task->cursors, task->cursor_count, reply_with_committed);
}

/* Positions */

static void start_at_committed(struct kafka_call *call)
{
    struct consumer *consumer = call->context;
    const struct offset_fetch_resp *resp = committed_in(call);
    for (int32_t t = 0; resp != NULL && t < resp->topics.count; t++) {
        const struct offset_fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct offset_fetch_resp_partition *answer = &topic->partitions.items[p];
            struct cursor *cursor = consumer_cursor(consumer, topic->name, answer->index);
            if (cursor == NULL || !is_unplaced(cursor)) {
                continue;
            }
            cursor->offset = MAX(answer->offset, NO_OFFSET);
            cursor->seek_ms = answer->offset < 0 ? consumer->reset_ms : NO_SEEK;
            if (is_unplaced(cursor)) {
                struct task *task = consumer_task(consumer);
                exchange_fail(task->exchange, REST_ILLEGAL_STATE,
                              "partition %d of %.*s has no offset, and auto.offset.reset is none",
                              answer->index, STR_ARG(topic->name));
                task_finish(task);
                return;
            }
        }
    }
}

static void on_offsets_listed(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct list_offsets_resp *resp = call->resp;
    for (int32_t t = 0; resp != NULL && t < resp->topics.count; t++) {
        const struct list_offsets_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct list_offsets_resp_partition *answer = &topic->partitions.items[p];
            struct cursor *cursor = consumer_cursor(consumer, topic->name, answer->index);
            if (!consumer_accepts(consumer, answer->error, topic->name)) {
                return;
            }
            /* A time after the last record means the end. */
            cursor->offset = MAX(answer->offset, NO_OFFSET);
            cursor->seek_ms = answer->offset < 0 ? OFFSET_AT_END : NO_SEEK;
        }
    }
}

static void look_up_seeks(struct consumer *consumer, int32_t leader)
{
    struct kafka_call *call = consumer_call(consumer, API_LIST_OFFSETS, 7);
    struct list_offsets_req *req = call->req;
    req->replica_id = -1;
    req->topics = list_offsets_req_topic_array(call->arena, (int32_t)consumer->cursors.count);
    req->topics.count = 0;
    for (size_t i = 0; i < consumer->cursors.count; i++) {
        const struct cursor *cursor = &consumer->cursors.items[i];
        if (cursor->seek_ms != NO_SEEK && cursor->leader == leader) {
            struct list_offsets_req_topic *topic = &req->topics.items[req->topics.count++];
            topic->name = arena_copy_str(call->arena, cursor->topic);
            topic->partitions = list_offsets_req_partition_array(call->arena, 1);
            topic->partitions.items[0].index = cursor->partition;
            topic->partitions.items[0].timestamp = cursor->seek_ms;
        }
    }
    kafka_call_start(call, leader, on_offsets_listed);
}

bool consumer_has_positions(struct consumer *consumer)
{
    const struct cursors *cursors = &consumer->cursors;
    for (size_t i = 0; i < cursors->count; i++) {
        const struct cursor *cursor = &cursors->items[i];
        if (is_unplaced(cursor)) {
            ask_for_committed(consumer, cursors->items, cursors->count, start_at_committed);
            return false;
        }
        if (cursor->seek_ms != NO_SEEK && cursor->leader != NO_NODE) {
            look_up_seeks(consumer, cursor->leader);
            return false;
        }
    }
    return true;
}
