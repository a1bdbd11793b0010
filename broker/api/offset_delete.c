/* OffsetDelete (key 47): removes a group's positions in topics that it no longer consumes. */
#include "protocol/messages/offset_delete.h"

#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/group/classic/classic.h"
#include "broker/group/offsets.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

static void select_topic(struct request *request, const struct group *group,
                         const struct offset_delete_req_topic *ask,
                         struct offset_delete_resp_topic *answer,
                         struct partition_offset_vec *doomed)
{
    const struct topic *topic = cluster_topic(request->broker->store->cluster, ask->name);
    const struct topic_offsets *offsets = offsets_of_topic(group, ask->name);
    bool is_subscribed = group->kind->is_subscribed(group, ask->name);
    bool is_allowed = request_may(request, ACL_READ, ACL_TOPIC, ask->name);

    answer->name = ask->name;
    answer->partitions = offset_delete_resp_partition_array(request->arena, ask->partitions.count);
    for (int32_t p = 0; p < ask->partitions.count; p++) {
        struct offset_delete_resp_partition *slot = &answer->partitions.items[p];
        slot->index = ask->partitions.items[p].index;
        struct partition_offset *offset = offset_of_partition(offsets, slot->index);
        slot->error = fault_for_topic(request, ask->name, slot->index);
        if (slot->error != KAFKA_NONE) {
            continue;
        }
        if (!is_allowed) {
            slot->error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        } else if (topic_partition(topic, slot->index) == NULL) {
            slot->error = KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
        } else if (is_subscribed) {
            slot->error = KAFKA_GROUP_SUBSCRIBED_TO_TOPIC;
        } else if (offset != NULL) {
            offset_doom(offset, doomed);
        }
    }
}

void handle_offset_delete(struct request *request, const struct offset_delete_req *req,
                          struct offset_delete_resp *resp)
{
    struct group *group;
    resp->error = group_for(request, req->group_id, KAFKA_GROUP_ID_NOT_FOUND, &group);
    if (resp->error != KAFKA_NONE) {
        return;
    }
    /* Only consumers say which topics they use. */
    if (!group->kind->is_empty(group) &&
        !str_equal(group->kind->protocol_type(group), CONSUMER_PROTOCOL_TYPE)) {
        resp->error = KAFKA_NON_EMPTY_GROUP;
        return;
    }

    struct offset_delete_resp_topic_array topics =
        offset_delete_resp_topic_array(request->arena, req->topics.count);
    struct partition_offset_vec doomed = {0};
    for (int32_t t = 0; t < req->topics.count; t++) {
        select_topic(request, group, &req->topics.items[t], &topics.items[t], &doomed);
    }

    resp->error = offsets_remove(group->home, &doomed);
    if (resp->error == KAFKA_NONE) {
        resp->topics = topics;
        request_await_shard(request, group->home->shard, NULL);
    }
}

void fail_offset_delete(struct request *request, const struct offset_delete_req *req,
                        struct offset_delete_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
