/* Topics, offsets and listings. */
#include "tests/unit/group/fixture.h"

#include "storage/log.h"

struct test_broker *with_topic(struct test_broker *t, int32_t partition_count)
{
    test_create_topic(t, "t", partition_count);
    return t;
}

struct topic *topic_named(struct test_broker *t, const char *name)
{
    return cluster_topic(t->broker->store->cluster, str_from(name));
}

void delete_topic(struct test_broker *t, const char *name)
{
    EXPECT_OK(topic_delete(topic_named(t, name)));
    test_broker_pass(t, 0);
}

const char *group_state(struct test_broker *t, const char *group_id)
{
    const struct list_groups_resp *resp =
        test_call(t, API_LIST_GROUPS, 5, &list_groups_req_defaults);
    for (int32_t i = 0; i < resp->groups.count; i++) {
        const struct list_groups_resp_group *group = &resp->groups.items[i];
        if (str_is(group->group_id, group_id)) {
            return arena_format(&t->arena, "%.*s %.*s", STR_ARG(group->type), STR_ARG(group->state))
                .data;
        }
    }
    return "";
}

int64_t records_written(struct test_broker *t)
{
    const struct topic *topic = topic_named(t, "__consumer_offsets");
    int64_t count = 0;
    for (size_t i = 0; topic != NULL && i < topic->partitions.count; i++) {
        count += log_end_offset(topic->partitions.items[i]->log);
    }
    return count;
}

static int count_records(void *context, const struct batch *batch, struct error *error)
{
    (void)error;
    *(int64_t *)context += batch->header.record_count;
    return 0;
}

int64_t records_kept(struct test_broker *t)
{
    const struct topic *topic = topic_named(t, "__consumer_offsets");
    int64_t count = 0;
    for (size_t i = 0; i < topic->partitions.count; i++) {
        struct error error;
        cr_assert_eq(log_replay(topic->partitions.items[i]->log, 0, count_records, &count, &error),
                     0);
    }
    return count;
}

struct offset_commit_req commit_request(struct test_broker *t, const char *topic, int64_t offset)
{
    struct offset_commit_req req = offset_commit_req_defaults;
    req.group_id = STR("g");
    req.topics = offset_commit_req_topic_array(&t->arena, 1);
    req.topics.items[0].name = str_from(topic);
    req.topics.items[0].partitions = offset_commit_req_partition_array(&t->arena, 1);
    req.topics.items[0].partitions.items[0].offset = offset;
    return req;
}

enum kafka_error commit_with(struct test_broker *t, int16_t version,
                             const struct offset_commit_req *req)
{
    const struct offset_commit_resp *resp = test_call(t, API_OFFSET_COMMIT, version, req);
    return resp->topics.items[0].partitions.items[0].error;
}

enum kafka_error commit_as(struct test_broker *t, struct str member_id, int32_t generation,
                           const char *topic, int64_t offset)
{
    struct offset_commit_req req = commit_request(t, topic, offset);
    req.member_id = member_id;
    req.generation = generation;
    return commit_with(t, 9, &req);
}

int64_t committed(struct test_broker *t, const char *topic)
{
    struct offset_fetch_req req = offset_fetch_req_defaults;
    req.group_id = STR("g");
    req.topics = offset_fetch_req_topic_array(&t->arena, 1);
    req.topics.items[0].name = str_from(topic);
    req.topics.items[0].partitions = int32_array(&t->arena, 1);
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 7, &req);
    EXPECT_OK(resp->error);
    return resp->topics.items[0].partitions.items[0].offset;
}

static int compare_texts(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

const char *share_text(struct test_broker *t, const struct share *share)
{
    struct str *words = ARENA_ARRAY(&t->arena, struct str, share->count);
    for (size_t i = 0; i < share->count; i++) {
        struct partition_id id = share->items[i].id;
        const struct topic *topic = cluster_topic_by_id(t->broker->store->cluster, id.topic);
        words[i] =
            arena_format(&t->arena, "%s%d", topic != NULL ? topic->name.data : "?", id.index);
    }
    sort_items(words, share->count, sizeof *words, compare_texts);

    const char *text = "";
    for (size_t i = 0; i < share->count; i++) {
        text = arena_format(&t->arena, "%s%s%s", text, i > 0 ? " " : "", words[i].data).data;
    }
    return text;
}
