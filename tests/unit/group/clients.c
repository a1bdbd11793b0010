/* The clients of the two protocols. */
#include "tests/unit/group/fixture.h"

/* Sorts the share, and moves it to the broker's arena. */
static struct share keep(struct test_broker *t, struct share share)
{
    share_sort(&share);
    struct share kept = {ARENA_ARRAY(&t->arena, struct holding, share.count), share.count};
    for (size_t i = 0; i < share.count; i++) {
        kept.items[i] = share.items[i];
    }
    VEC_FINI(&share);
    return kept;
}

static struct bytes encode(struct test_broker *t, const struct message_layout *layout,
                           const void *message)
{
    struct buffer buffer = {0};
    cr_assert(message_encode_prefixed(layout, 3, message, &buffer));
    struct bytes bytes = arena_copy_bytes(&t->arena, buffer_bytes(&buffer));
    buffer_fini(&buffer);
    return bytes;
}

/* The share must be of "t" alone. */
static struct consumer_protocol_topic_array name_partitions(struct test_broker *t,
                                                            const struct share *share)
{
    struct consumer_protocol_topic_array topics = consumer_protocol_topic_array(&t->arena, 1);
    struct share_run run = {0};
    share_next_run(share, &run);
    topics.items[0] = (struct consumer_protocol_topic){STR("t"), share_run_indexes(run, &t->arena)};
    return topics;
}

struct classic_client classic_client(struct test_broker *t, const char *instance_id)
{
    return (struct classic_client){
        .t = t, .group_id = STR("g"), .id = STR(""), .instance_id = str_from(instance_id)};
}

struct join_group_req classic_join_request(const struct classic_client *client)
{
    struct test_broker *t = client->t;
    struct consumer_subscription subscription = consumer_subscription_defaults;
    subscription.topics = (struct str_array){&STR("t"), 1};
    subscription.owned = name_partitions(t, &client->held);

    struct join_group_req req = {
        .group_id = client->group_id,
        .session_timeout_ms = SESSION_MS,
        .rebalance_timeout_ms = REBALANCE_MS,
        .member_id = client->id,
        .instance_id = client->instance_id,
        .protocol_type = STR("consumer"),
        .protocols = join_group_req_protocol_array(&t->arena, 1),
    };
    req.protocols.items[0] = (struct join_group_req_protocol){
        STR("cooperative-sticky"), encode(t, &consumer_subscription_layout, &subscription)};
    return req;
}

void classic_start_join(struct classic_client *client)
{
    struct join_group_req req = classic_join_request(client);
    client->join = test_send(client->t, API_JOIN_GROUP, 9, &req);

    const struct join_group_resp *resp = client->join->resp;
    if (resp != NULL && resp->error == KAFKA_MEMBER_ID_REQUIRED) {
        client->id = req.member_id = resp->member_id;
        client->join = test_send(client->t, API_JOIN_GROUP, 9, &req);
    }
}

const struct join_group_resp *classic_finish_join(struct classic_client *client)
{
    const struct join_group_resp *resp = client->join->resp;
    cr_assert_not_null(resp, "the join is still parked");
    if (resp->error == KAFKA_NONE) {
        client->id = resp->member_id;
        client->generation = resp->generation;
    }
    client->join = NULL;
    return resp;
}

const struct join_group_resp *classic_join_now(struct classic_client *client)
{
    classic_start_join(client);
    return classic_finish_join(client);
}

struct test_call *classic_start_sync(struct classic_client *client,
                                     struct join_group_resp_member_array members)
{
    struct test_broker *t = client->t;
    struct sync_group_req req = {
        .group_id = client->group_id,
        .generation = client->generation,
        .member_id = client->id,
        .instance_id = client->instance_id,
        .assignments = sync_group_req_assignment_array(&t->arena, members.count),
    };
    const struct topic *topic = topic_named(t, "t");
    for (int32_t m = 0; m < members.count; m++) {
        struct share share = {0};
        for (int32_t p = m; (size_t)p < topic->partitions.count; p += members.count) {
            share_add(&share, topic->id, p, 0);
        }
        struct consumer_assignment assignment = {.topics = name_partitions(t, &share)};
        req.assignments.items[m] = (struct sync_group_req_assignment){
            members.items[m].member_id, encode(t, &consumer_assignment_layout, &assignment)};
        VEC_FINI(&share);
    }
    return test_send(t, API_SYNC_GROUP, 4, &req);
}

enum kafka_error classic_finish_sync(struct classic_client *client, const struct test_call *call)
{
    const struct sync_group_resp *resp = call->resp;
    cr_assert_not_null(resp, "the sync is still parked");
    if (resp->error != KAFKA_NONE) {
        return resp->error;
    }
    struct consumer_assignment assignment;
    struct error error;
    cr_assert_eq(message_decode_prefixed(&consumer_assignment_layout, resp->assignment,
                                         &client->t->arena, &assignment, &error),
                 0, "%s", error.message);
    struct share held = {0};
    for (int32_t i = 0; i < assignment.topics.count; i++) {
        struct int32_array indexes = assignment.topics.items[i].partitions;
        cr_assert(str_is(assignment.topics.items[i].name, "t"));
        for (int32_t p = 0; p < indexes.count; p++) {
            share_add(&held, topic_named(client->t, "t")->id, indexes.items[p], 0);
        }
    }
    client->held = keep(client->t, held);
    return KAFKA_NONE;
}

enum kafka_error classic_sync(struct classic_client *client)
{
    return classic_finish_sync(
        client, classic_start_sync(client, (struct join_group_resp_member_array){0}));
}

enum kafka_error classic_beat(const struct classic_client *client)
{
    struct heartbeat_req req = {client->group_id, client->generation, client->id,
                                client->instance_id};
    const struct heartbeat_resp *resp = test_call(client->t, API_HEARTBEAT, 4, &req);
    return resp->error;
}

enum kafka_error classic_leave(const struct classic_client *client)
{
    struct leave_group_req req = {.group_id = client->group_id, .member_id = client->id};
    const struct leave_group_resp *resp = test_call(client->t, API_LEAVE_GROUP, 2, &req);
    return resp->error;
}

void classic_form(struct classic_client *clients, size_t count)
{
    EXPECT_OK(classic_join_now(&clients[0])->error);
    for (size_t i = 1; i < count; i++) {
        classic_start_join(&clients[i]);
    }
    const struct join_group_resp *led = classic_join_now(&clients[0]);
    EXPECT_OK(led->error);
    EXPECT_OK(classic_finish_sync(&clients[0], classic_start_sync(&clients[0], led->members)));
    for (size_t i = 1; i < count; i++) {
        EXPECT_OK(classic_finish_join(&clients[i])->error);
        EXPECT_OK(classic_sync(&clients[i]));
    }
}

struct consumer_client consumer_client(struct test_broker *t, const char *id)
{
    struct consumer_client client = {
        .t = t, .group_id = STR("g"), .id = arena_copy_str(&t->arena, str_from(id))};
    consumer_subscribe(&client, "t");
    return client;
}

void consumer_subscribe(struct consumer_client *client, const char *topics)
{
    client->topics = str_array(&client->t->arena, (int32_t)strlen(topics));
    client->topics.count = 0;
    for (struct str rest = str_from(topics), name; str_split(&rest, ',', &name) && name.size > 0;) {
        client->topics.items[client->topics.count++] = name;
    }
}

static struct consumer_group_heartbeat_req idle_request(const struct consumer_client *client)
{
    struct consumer_group_heartbeat_req req = consumer_group_heartbeat_req_defaults;
    req.group_id = client->group_id;
    req.member_id = client->id;
    req.member_epoch = client->epoch;
    req.instance_id = client->instance_id;
    return req;
}

static enum kafka_error send_beat(struct consumer_client *client,
                                  const struct consumer_group_heartbeat_req *req)
{
    const struct consumer_group_heartbeat_resp *resp =
        test_call(client->t, API_CONSUMER_GROUP_HEARTBEAT, 1, req);
    client->last = resp;
    if (resp->error == KAFKA_NONE) {
        client->epoch = resp->member_epoch;
    }
    if (resp->assignment != NULL) {
        struct share held = {0};
        for (int32_t i = 0; i < resp->assignment->topics.count; i++) {
            const struct consumer_group_heartbeat_resp_topic *topic =
                &resp->assignment->topics.items[i];
            for (int32_t p = 0; p < topic->partitions.count; p++) {
                share_add(&held, topic->id, topic->partitions.items[p], 0);
            }
        }
        client->held = keep(client->t, held);
    }
    return resp->error;
}

enum kafka_error consumer_beat(struct consumer_client *client)
{
    struct arena *arena = &client->t->arena;
    struct consumer_group_heartbeat_req req = idle_request(client);
    req.rebalance_timeout_ms = REBALANCE_MS;
    req.topic_names = client->topics;
    req.topic_regex = client->pattern;
    req.assignor = client->assignor;
    req.owned = consumer_group_heartbeat_req_topic_array(arena, share_topic_count(&client->held));
    struct consumer_group_heartbeat_req_topic *topic = req.owned.items;
    for (struct share_run run = {0}; share_next_run(&client->held, &run); topic++) {
        *topic =
            (struct consumer_group_heartbeat_req_topic){run.topic, share_run_indexes(run, arena)};
    }
    return send_beat(client, &req);
}

enum kafka_error consumer_idle(struct consumer_client *client)
{
    struct consumer_group_heartbeat_req req = idle_request(client);
    return send_beat(client, &req);
}

enum kafka_error consumer_leave(struct consumer_client *client, int32_t epoch)
{
    client->epoch = epoch;
    enum kafka_error error = consumer_idle(client);
    client->epoch = EPOCH_JOINING;
    client->held = (struct share){0};
    return error;
}

void consumer_settle(struct consumer_client *clients, size_t count)
{
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < count; i++) {
            EXPECT_OK(consumer_beat(&clients[i]));
        }
    }
}
