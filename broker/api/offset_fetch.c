/* OffsetFetch (key 9): reads the positions of groups. */
#include "protocol/messages/offset_fetch.h"

#include "broker/api/handlers.h"
#include "broker/group/commit.h"
#include "broker/group/offsets.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

enum { FIRST_WITH_GROUP_ERROR = 2, FIRST_WITH_GROUPS = 8, FIRST_WITH_TOPIC_IDS = 10 };

static void report_none(struct offset_fetch_resp_partition *answer, int32_t index,
                        enum kafka_error error)
{
    answer->index = index;
    answer->offset = -1;
    answer->error = error;
}

static void report(struct request *request, const struct partition_offset *offset,
                   struct offset_fetch_resp_partition *answer)
{
    const struct offset_fetch_req *req = request->req;
    if (req->require_stable && offset_is_pending(offset)) {
        report_none(answer, offset->index, KAFKA_UNSTABLE_OFFSET_COMMIT);
    } else if (offset->is_committed) {
        const struct offset_value *value = &offset->committed.value;
        answer->index = offset->index;
        answer->offset = value->offset;
        answer->leader_epoch = value->leader_epoch;
        if (value->metadata.size > 0) {
            answer->metadata = arena_copy_str(request->arena, value->metadata);
        }
    }
}

/* The topics and partitions that were asked for, each without an offset. */
static struct offset_fetch_resp_topic_array
mirror(struct request *request, struct offset_fetch_req_topic_array asked, enum kafka_error error)
{
    struct offset_fetch_resp_topic_array topics =
        offset_fetch_resp_topic_array(request->arena, asked.count);

    for (int32_t t = 0; t < asked.count; t++) {
        const struct offset_fetch_req_topic *ask = &asked.items[t];
        struct offset_fetch_resp_topic *answer = &topics.items[t];
        answer->name = ask->name;
        answer->id = ask->id;
        answer->partitions =
            offset_fetch_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            report_none(&answer->partitions.items[p], ask->partitions.items[p], error);
        }
    }
    return topics;
}

static void fill_topic(struct request *request, const struct group *group,
                       struct offset_fetch_resp_topic *answer)
{
    bool by_id = request->version >= FIRST_WITH_TOPIC_IDS;
    const struct topic *topic = commit_topic(request, by_id, answer->name, answer->id);
    const struct topic_offsets *offsets =
        topic != NULL ? offsets_of_topic(group, topic->name) : NULL;
    bool is_denied = commit_topic_is_denied(request, ACL_DESCRIBE, topic, by_id, answer->name);

    for (int32_t p = 0; p < answer->partitions.count && group_reply_fits(request); p++) {
        struct offset_fetch_resp_partition *slot = &answer->partitions.items[p];
        const struct partition_offset *offset = offset_of_partition(offsets, slot->index);
        if (is_denied) {
            slot->error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        } else if (topic == NULL && by_id) {
            slot->error = KAFKA_UNKNOWN_TOPIC_ID;
        } else if (offset != NULL && !offset_is_orphan(offset, topic)) {
            report(request, offset, slot);
        }
    }
}

/* False if the topic has nothing to show. */
static bool list_topic(struct request *request, const struct topic_offsets *offsets,
                       struct offset_fetch_resp_topic *answer)
{
    const struct topic *topic = cluster_topic(request->broker->store->cluster, offsets->name);
    if (topic == NULL || !request_could(request, ACL_DESCRIBE, ACL_TOPIC, topic->name)) {
        return false;
    }
    answer->name = arena_copy_str(request->arena, topic->name);
    answer->id = topic->id;
    answer->partitions =
        offset_fetch_resp_partition_array(request->arena, (int32_t)offsets->partitions.count);
    answer->partitions.count = 0;

    MAP_FOR_EACH (&offsets->partitions, struct partition_offset, offset) {
        if (offset->is_committed && !offset_is_orphan(offset, topic)) {
            report(request, offset, &answer->partitions.items[answer->partitions.count++]);
        }
    }
    return answer->partitions.count > 0;
}

static struct offset_fetch_resp_topic_array list_all(struct request *request,
                                                     const struct group *group)
{
    struct offset_fetch_resp_topic_array topics =
        offset_fetch_resp_topic_array(request->arena, (int32_t)group->topics.count);
    topics.count = 0;

    MAP_FOR_EACH (&group->topics, struct topic_offsets, offsets) {
        if (group_reply_fits(request) &&
            list_topic(request, offsets, &topics.items[topics.count])) {
            topics.count++;
        }
    }
    return topics;
}

/* A group that does not exist reads as one without offsets. */
static enum kafka_error fetch_group(struct request *request,
                                    const struct offset_fetch_req_group *ask,
                                    struct offset_fetch_resp_topic_array *topics)
{
    if (!request_may(request, ACL_DESCRIBE, ACL_GROUP, ask->group_id)) {
        return KAFKA_GROUP_AUTHORIZATION_FAILED;
    }
    struct group_shard *home;
    enum kafka_error error = group_shard_for(request, ask->group_id, &home);
    if (error != KAFKA_NONE) {
        return error;
    }
    const struct group *group = group_find(home, ask->group_id);
    if (group != NULL) {
        error = group->kind->admit_fetch(group, ask->member_id, ask->member_epoch);
        if (error != KAFKA_NONE) {
            return error;
        }
    }

    if (ask->topics.items != NULL) {
        *topics = mirror(request, ask->topics, KAFKA_NONE);
        for (int32_t t = 0; t < topics->count; t++) {
            fill_topic(request, group, &topics->items[t]);
        }
    } else if (group != NULL) {
        *topics = list_all(request, group);
    }
    /* An offset that could still be lost is not shown. */
    request_await_shard(request, home->shard, NULL);
    return KAFKA_NONE;
}

void handle_offset_fetch(struct request *request, const struct offset_fetch_req *req,
                         struct offset_fetch_resp *resp)
{
    if (request->version < FIRST_WITH_GROUPS) {
        struct offset_fetch_req_group only = offset_fetch_req_group_defaults;
        only.group_id = req->group_id;
        only.topics = req->topics;
        enum kafka_error error = fetch_group(request, &only, &resp->topics);
        if (error != KAFKA_NONE) {
            fail_offset_fetch(request, req, resp, error);
        }
        return;
    }

    resp->groups = offset_fetch_resp_group_array(request->arena, req->groups.count);
    for (int32_t g = 0; g < req->groups.count && group_reply_fits(request); g++) {
        struct offset_fetch_resp_group *answer = &resp->groups.items[g];
        answer->group_id = req->groups.items[g].group_id;
        answer->error = fetch_group(request, &req->groups.items[g], &answer->topics);
    }
}

void fail_offset_fetch(struct request *request, const struct offset_fetch_req *req,
                       struct offset_fetch_resp *resp, enum kafka_error error)
{
    resp->error = error;
    if (request->version < FIRST_WITH_GROUP_ERROR) {
        resp->topics = mirror(request, req->topics, error);
    }
    resp->groups = offset_fetch_resp_group_array(request->arena, req->groups.count);
    for (int32_t g = 0; g < req->groups.count; g++) {
        resp->groups.items[g].group_id = req->groups.items[g].group_id;
        resp->groups.items[g].error = error;
    }
}
