/* broker/control/seating.c: asks the handlers that describe groups. */
#include "broker/control/seating.h"

#include "broker/cluster/cluster.h"
#include "broker/coordinator/coordinator.h"
#include "broker/dispatch.h"
#include "broker/group/classic/classic.h"
#include "broker/group/groups.h"
#include "broker/store.h"
#include "protocol/codec.h"
#include "protocol/messages/all.h"

const struct group *seating_find_group(const struct broker *broker, struct str group_id)
{
    struct shard *shard;
    if (cluster_topic(broker->store->cluster, OFFSETS_TOPIC) == NULL ||
        coordinator_shard(groups_coordinator(broker->store->groups), NULL, group_id, &shard) !=
            KAFKA_NONE) {
        return NULL;
    }
    return group_find(shard->state, group_id);
}

static void ignore_completion(struct request *request)
{
    (void)request;
}

static void *prepare(struct seating *seating, struct broker *broker, int16_t key)
{
    struct request *request = request_new(broker, &(struct origin){.is_internal = true});
    void *req = message_new(&api_find(key)->schema->request, request->arena);
    request->api = api_find(key);
    request->version = request->api->max_version;
    request->req = req;
    request->on_complete = ignore_completion;
    seating->request = request;
    return req;
}

static struct str_array one_id(struct arena *arena, struct str id)
{
    struct str_array ids = str_array(arena, 1);
    ids.items[0] = arena_copy_str(arena, id);
    return ids;
}

/* NULL if the answer would have to be waited for. */
static const void *ask(struct seating *seating)
{
    struct request *request = seating->request;
    dispatch(request);
    if (!request_is_complete(request)) {
        request->on_complete = request_free;
        seating->request = NULL;
        return NULL;
    }
    return request->outcome == REQUEST_REPLIES ? request->resp : NULL;
}

static void add_seats(struct seating *seating, struct seat member, struct str topic_name,
                      struct int32_array indexes)
{
    const struct topic *topic = cluster_topic(seating->request->broker->store->cluster, topic_name);
    for (int32_t i = 0; i < indexes.count; i++) {
        member.partition = topic_partition(topic, indexes.items[i]);
        if (member.partition != NULL) {
            VEC_PUSH(&seating->seats, member);
        }
    }
}

static void take_classic(struct seating *seating, struct broker *broker, struct str group_id)
{
    struct describe_groups_req *req = prepare(seating, broker, API_DESCRIBE_GROUPS);
    req->group_ids = one_id(seating->request->arena, group_id);
    const struct describe_groups_resp *resp = ask(seating);
    if (resp == NULL || resp->groups.items[0].error != KAFKA_NONE) {
        return;
    }
    const struct describe_groups_resp_group *group = &resp->groups.items[0];
    seating->state = group->state;
    seating->member_count = group->members.count;
    seating->has_consumers = str_equal(group->protocol_type, CONSUMER_PROTOCOL_TYPE);

    for (int32_t m = 0; seating->has_consumers && m < group->members.count; m++) {
        const struct describe_groups_resp_member *member = &group->members.items[m];
        struct consumer_assignment assignment;
        struct error ignored;
        if (message_decode_prefixed(&consumer_assignment_layout, member->assignment,
                                    seating->request->arena, &assignment, &ignored) < 0) {
            continue;
        }
        for (int32_t t = 0; t < assignment.topics.count; t++) {
            add_seats(seating, (struct seat){member->member_id, member->client_id},
                      assignment.topics.items[t].name, assignment.topics.items[t].partitions);
        }
    }
}

static void take_modern(struct seating *seating, struct broker *broker, struct str group_id)
{
    struct consumer_group_describe_req *req = prepare(seating, broker, API_CONSUMER_GROUP_DESCRIBE);
    req->group_ids = one_id(seating->request->arena, group_id);
    const struct consumer_group_describe_resp *resp = ask(seating);
    if (resp == NULL || resp->groups.items[0].error != KAFKA_NONE) {
        return;
    }
    const struct consumer_group_describe_resp_group *group = &resp->groups.items[0];
    seating->state = group->state;
    seating->member_count = group->members.count;
    seating->has_consumers = true;

    for (int32_t m = 0; m < group->members.count; m++) {
        const struct consumer_group_describe_resp_member *member = &group->members.items[m];
        for (int32_t t = 0; t < member->assignment.topics.count; t++) {
            add_seats(seating, (struct seat){member->member_id, member->client_id},
                      member->assignment.topics.items[t].name,
                      member->assignment.topics.items[t].partitions);
        }
    }
}

void seating_take(struct seating *seating, struct broker *broker, const struct group *group)
{
    *seating = (struct seating){0};
    if (classic_of(group) != NULL) {
        take_classic(seating, broker, group->id);
    } else {
        take_modern(seating, broker, group->id);
    }
}

void seating_fini(struct seating *seating)
{
    VEC_FINI(&seating->seats);
    if (seating->request != NULL) {
        request_free(seating->request);
    }
}
