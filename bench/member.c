/* bench/member.c: see member.h. */
#include "bench/member.h"

#include "protocol/embedded.h"

enum { SESSION_TIMEOUT_MS = 300000, REBALANCE_TIMEOUT_MS = 300000 };

struct join_group_req join_request(struct arena *arena, struct str group, struct str topic)
{
    struct consumer_subscription subscription = {.topics = {&topic, 1}};
    struct join_group_req req = join_group_req_defaults;

    req.group_id = group;
    req.session_timeout_ms = SESSION_TIMEOUT_MS;
    req.rebalance_timeout_ms = REBALANCE_TIMEOUT_MS;
    req.protocol_type = STR("consumer");
    req.protocols = join_group_req_protocol_array(arena, 1);
    req.protocols.items->name = STR("range");
    req.protocols.items->metadata =
        message_embed(&consumer_subscription_layout, 0, &subscription, arena);
    return req;
}

static void join_classic(struct link *link, struct str group, struct str topic)
{
    struct join_group_req req = join_request(&link->arena, group, topic);
    const struct join_group_resp *joined;
    int attempts = 0;
    do {
        joined = link_call(link, &join_group_api, JOIN_VERSION, &req);
        req.member_id = joined->member_id;
    } while (joined->error == KAFKA_MEMBER_ID_REQUIRED ||
             must_retry(joined->error, &attempts, "JoinGroup"));

    struct consumer_assignment assignment = {
        .topics = {&(struct consumer_protocol_topic){topic, {&(int32_t){0}, 1}}, 1}};
    struct sync_group_req_assignment share = {
        req.member_id, message_embed(&consumer_assignment_layout, 0, &assignment, &link->arena)};
    struct sync_group_req sync = {.group_id = group,
                                  .generation = joined->generation,
                                  .member_id = req.member_id,
                                  .assignments = {&share, 1}};
    const struct sync_group_resp *synced = link_call(link, &sync_group_api, SYNC_VERSION, &sync);

    expect_success(synced->error, "SyncGroup");
    if (!bytes_equal(synced->assignment, share.assignment)) {
        give_up("the member did not get its assignment");
    }
}

struct consumer_group_heartbeat_req first_heartbeat(struct arena *arena, struct str group,
                                                    struct str topic)
{
    struct consumer_group_heartbeat_req req = consumer_group_heartbeat_req_defaults;
    req.group_id = group;
    req.member_id = fresh_name();
    req.rebalance_timeout_ms = REBALANCE_TIMEOUT_MS;
    req.topic_names = (struct str_array){ARENA_NEW(arena, struct str), 1};
    req.topic_names.items[0] = topic;
    req.owned = consumer_group_heartbeat_req_topic_array(arena, 0);
    return req;
}

/* Asks again at once, where a client would wait for its next heartbeat. */
static void join_by_heartbeat(struct link *link, struct str group, struct str topic)
{
    struct consumer_group_heartbeat_req req = first_heartbeat(&link->arena, group, topic);

    for (int attempts = 0;;) {
        const struct consumer_group_heartbeat_resp *resp =
            link_call(link, &consumer_group_heartbeat_api, 1, &req);
        if (must_retry(resp->error, &attempts, "ConsumerGroupHeartbeat")) {
            continue;
        }
        if (resp->assignment != NULL && resp->assignment->topics.count > 0) {
            return;
        }
        req.member_epoch = resp->member_epoch;
        must_retry(KAFKA_COORDINATOR_LOAD_IN_PROGRESS, &attempts, "waiting for an assignment");
    }
}

void join_alone(struct link *link, struct str group, struct str topic, bool uses_consumer_protocol)
{
    await_coordinator(link, KEY_OF_GROUP, group);
    (uses_consumer_protocol ? join_by_heartbeat : join_classic)(link, group, topic);
    if (committed_offset(link, group, topic) != -1) {
        give_up("a new group has an offset");
    }
}

void commit_send(struct link *link, struct str group, struct str topic, int64_t offset)
{
    struct offset_commit_req_partition partition = offset_commit_req_partition_defaults;
    struct offset_commit_req req = offset_commit_req_defaults;

    partition.offset = offset;
    req.group_id = group;
    req.topics = (struct offset_commit_req_topic_array){
        &(struct offset_commit_req_topic){.name = topic, .partitions = {&partition, 1}}, 1};
    link_send(link, &offset_commit_api, COMMIT_VERSION, &req);
}

enum kafka_error commit_receive(struct link *link)
{
    const struct offset_commit_resp *resp = link_receive(link, &offset_commit_api);
    enum kafka_error error = resp->topics.items->partitions.items->error;
    link_clear(link);
    return error;
}

int64_t committed_offset(struct link *link, struct str group, struct str topic)
{
    struct offset_fetch_req_topic ask = {.name = topic, .partitions = {&(int32_t){0}, 1}};
    struct offset_fetch_req req = {.group_id = group, .topics = {&ask, 1}};
    const struct offset_fetch_resp *resp = link_call(link, &offset_fetch_api, 5, &req);

    expect_success(resp->error, "OffsetFetch");
    int64_t offset = resp->topics.items->partitions.items->offset;
    link_clear(link);
    return offset;
}
