/* web/rest/membership.c: a consumer's part in a classic group.
 *
 * It speaks the range assignor, which most clients offer, so it can share a group with them. */
#include "protocol/codec.h"
#include "protocol/embedded.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/sync_group.h"
#include "web/rest/consumer.h"

enum { SESSION_MS = 45 * 1000, REBALANCE_MS = 60 * 1000, HEARTBEAT_MS = 500 };

/* A member as the leader sees it. */
struct peer_member {
    struct str id;
    struct consumer_subscription subscription;
};

/* How a topic is being dealt out. */
struct share {
    const struct metadata_resp_topic *topic;
    int32_t readers_left;
    int32_t next_partition;
};

/* Like consumer_accepts, and also knows the errors that only ask for another join. */
static bool group_accepts(struct consumer *consumer, enum kafka_error error)
{
    if (error == KAFKA_UNKNOWN_MEMBER_ID) {
        str_free(&consumer->member_id);
    }
    if (error == KAFKA_UNKNOWN_MEMBER_ID || error == KAFKA_MEMBER_ID_REQUIRED ||
        error == KAFKA_ILLEGAL_GENERATION || error == KAFKA_REBALANCE_IN_PROGRESS) {
        return false;
    }
    if (error != KAFKA_NONE && !rest_is_retriable(error)) {
        str_free(&consumer->member_id); /* The next poll tries again, and hears the reason. */
    }
    return consumer_accepts(consumer, error, consumer->group);
}

static void on_synced(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct sync_group_resp *resp = call->resp;
    struct consumer_assignment assignment;
    struct error ignored;
    if (resp == NULL || !group_accepts(consumer, resp->error)) {
        return;
    }
    struct cursors cursors = {0};
    bool has_any = message_decode_prefixed(&consumer_assignment_layout, resp->assignment,
                                           call->arena, &assignment, &ignored) == 0;
    for (int32_t t = 0; has_any && t < assignment.topics.count; t++) {
        const struct consumer_protocol_topic *topic = &assignment.topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            VEC_PUSH(&cursors, (struct cursor){topic->name, topic->partitions.items[p]});
        }
    }
    consumer_assign(consumer, cursors.items, cursors.count);
    VEC_FINI(&cursors);
    consumer->must_join = false;
    timer_start(&consumer->heartbeat, HEARTBEAT_MS);
}

/* Each reader of a topic gets an equal run of its partitions, and the first ones any extra. */
static struct bytes assign_ranges(const struct consumer_subscription *subscription,
                                  const struct map *shares, struct arena *arena)
{
    struct consumer_assignment given = {
        consumer_protocol_topic_array(arena, subscription->topics.count)};
    given.topics.count = 0;
    for (int32_t t = 0; t < subscription->topics.count; t++) {
        struct share *share = map_get(shares, str_bytes(subscription->topics.items[t]));
        int32_t left = share != NULL ? share->topic->partitions.count - share->next_partition : 0;
        if (left > 0) {
            int32_t count = (left + share->readers_left - 1) / share->readers_left;
            struct consumer_protocol_topic *topic = &given.topics.items[given.topics.count++];
            *topic =
                (struct consumer_protocol_topic){share->topic->name, int32_array(arena, count)};
            for (int32_t p = 0; p < count; p++) {
                topic->partitions.items[p] = share->next_partition++;
            }
            share->readers_left--;
        }
    }
    return message_embed(&consumer_assignment_layout, 0, &given, arena);
}

static void assign(const struct consumer *consumer, const struct metadata_resp *metadata,
                   struct sync_group_req *req, struct arena *arena)
{
    struct map shares = {0};
    for (int32_t t = 0; t < metadata->topics.count; t++) {
        struct share *share = ARENA_NEW(arena, struct share);
        share->topic = &metadata->topics.items[t];
        map_put(&shares, str_bytes(share->topic->name), share);
    }
    for (int32_t m = 0; m < consumer->member_count; m++) {
        struct str_array topics = consumer->members[m].subscription.topics;
        for (int32_t t = 0; t < topics.count; t++) {
            struct share *share = map_get(&shares, str_bytes(topics.items[t]));
            if (share != NULL) {
                share->readers_left++;
            }
        }
    }
    req->assignments = sync_group_req_assignment_array(arena, consumer->member_count);
    for (int32_t m = 0; m < consumer->member_count; m++) {
        req->assignments.items[m] = (struct sync_group_req_assignment){
            arena_copy_str(arena, consumer->members[m].id),
            assign_ranges(&consumer->members[m].subscription, &shares, arena),
        };
    }
    map_fini(&shares);
}

/* Only the leader has `metadata`. */
static void send_sync(struct consumer *consumer, const struct metadata_resp *metadata)
{
    struct kafka_call *call = consumer_call(consumer, API_SYNC_GROUP, 4);
    struct sync_group_req *req = call->req;
    req->group_id = arena_copy_str(call->arena, consumer->group);
    req->generation = consumer->generation;
    req->member_id = arena_copy_str(call->arena, consumer->member_id);
    if (metadata != NULL) {
        assign(consumer, metadata, req, call->arena);
    }
    kafka_call_start(call, consumer->coordinator, on_synced);
}

static void on_leader_metadata(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    if (call->resp != NULL) {
        send_sync(consumer, call->resp);
    }
}

static int compare_members(const void *a, const void *b)
{
    return str_compare(((const struct peer_member *)a)->id, ((const struct peer_member *)b)->id);
}

static void lead(struct consumer *consumer, const struct join_group_resp *resp)
{
    struct arena *arena = &consumer->join_arena;
    struct error ignored;
    arena_fini(arena);
    consumer->member_count = resp->members.count;
    consumer->members = ARENA_ARRAY(arena, struct peer_member, resp->members.count);
    for (int32_t i = 0; i < resp->members.count; i++) {
        struct peer_member *member = &consumer->members[i];
        member->id = arena_copy_str(arena, resp->members.items[i].member_id);
        if (message_decode_prefixed(&consumer_subscription_layout,
                                    arena_copy_bytes(arena, resp->members.items[i].metadata), arena,
                                    &member->subscription, &ignored) < 0) {
            member->subscription = (struct consumer_subscription){0};
        }
    }
    sort_items(consumer->members, (size_t)consumer->member_count, sizeof(struct peer_member),
               compare_members);

    struct kafka_call *call = consumer_call(consumer, API_METADATA, 12);
    ((struct metadata_req *)call->req)->topics = (struct metadata_req_topic_array){0};
    kafka_call_start(call, ANY_NODE, on_leader_metadata);
}

static void on_joined(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct join_group_resp *resp = call->resp;
    if (resp != NULL && (resp->error == KAFKA_NONE || resp->error == KAFKA_MEMBER_ID_REQUIRED)) {
        str_assign(&consumer->member_id, resp->member_id);
        consumer->generation = resp->generation;
    }
    if (resp == NULL || !group_accepts(consumer, resp->error)) {
        return;
    }
    if (str_equal(resp->leader, resp->member_id)) {
        lead(consumer, resp);
    } else {
        send_sync(consumer, NULL);
    }
}

void consumer_join(struct consumer *consumer)
{
    consumer_assign(consumer, NULL, 0);
    if (!consumer->has_metadata) {
        consumer_refresh_metadata(consumer);
        return;
    }
    if (!consumer_has_coordinator(consumer)) {
        return;
    }
    struct kafka_call *call = consumer_call(consumer, API_JOIN_GROUP, 7);
    struct join_group_req *req = call->req;
    /* With the layout in it, the subscription changes when a topic grows, and a follower's join
     * then starts a rebalance too. Clients read the range assignor's user data as opaque. */
    struct consumer_subscription subscription = {
        .topics = {consumer->topics.items, (int32_t)consumer->topics.count},
        .user_data = BYTES_OF(consumer->layout),
    };
    req->group_id = arena_copy_str(call->arena, consumer->group);
    req->session_timeout_ms = SESSION_MS;
    req->rebalance_timeout_ms = REBALANCE_MS;
    req->member_id = consumer->member_id.data != NULL
                         ? arena_copy_str(call->arena, consumer->member_id)
                         : STR("");
    req->protocol_type = STR("consumer");
    req->protocols = join_group_req_protocol_array(call->arena, 1);
    req->protocols.items[0] = (struct join_group_req_protocol){
        STR("range"), message_embed(&consumer_subscription_layout, 0, &subscription, call->arena)};
    kafka_call_start(call, consumer->coordinator, on_joined);
}

static void on_left(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    str_free(&consumer->member_id);
}

void consumer_leave(struct consumer *consumer)
{
    if (consumer_has_coordinator(consumer)) {
        struct kafka_call *call = consumer_call(consumer, API_LEAVE_GROUP, 2);
        struct leave_group_req *req = call->req;
        req->group_id = arena_copy_str(call->arena, consumer->group);
        req->member_id = arena_copy_str(call->arena, consumer->member_id);
        kafka_call_start(call, consumer->coordinator, on_left);
    }
}

static void on_heartbeat(struct kafka_call *call)
{
    struct consumer *consumer = call->context;
    const struct heartbeat_req *req = call->req;
    const struct heartbeat_resp *resp = call->resp;
    enum kafka_error error = resp != NULL ? resp->error : KAFKA_NETWORK_EXCEPTION;

    consumer->heartbeat_call = NULL;
    timer_start(&consumer->heartbeat, HEARTBEAT_MS);
    if (error == KAFKA_NONE || consumer->must_join || consumer->must_leave ||
        consumer->member_id.data == NULL || req->generation != consumer->generation) {
        return;
    }
    if (rest_is_retriable(error)) {
        consumer->coordinator = NO_NODE;
    } else {
        consumer->must_join = true;
    }
    consumer_interrupt(consumer);
}

void consumer_send_heartbeat(struct timer *timer)
{
    struct consumer *consumer = CONTAINER_OF(timer, struct consumer, heartbeat);
    if (consumer_is_outdated(consumer)) {
        consumer_free(consumer);
        return;
    }
    if (consumer->member_id.data == NULL || consumer->heartbeat_call != NULL) {
        return;
    }
    if (consumer->must_join || consumer->coordinator == NO_NODE) {
        timer_start(timer, HEARTBEAT_MS);
        return;
    }
    struct kafka_call *call = consumer_side_call(consumer, API_HEARTBEAT, 4);
    struct heartbeat_req *req = call->req;
    req->group_id = arena_copy_str(call->arena, consumer->group);
    req->generation = consumer->generation;
    req->member_id = arena_copy_str(call->arena, consumer->member_id);
    consumer->heartbeat_call = call;
    kafka_call_start(call, consumer->coordinator, on_heartbeat);
}
