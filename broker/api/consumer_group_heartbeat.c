/* ConsumerGroupHeartbeat (key 68): joins a consumer group, stays in it or leaves it, and carries
 * the assignment both ways. */
#include "protocol/messages/consumer_group_heartbeat.h"

#include "broker/api/handlers.h"
#include "broker/control/control.h"
#include "broker/group/consumer/assignor.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/migration.h"
#include "broker/group/consumer/reconcile.h"
#include "broker/group/consumer/records.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/subscription.h"
#include "broker/group/consumer/target.h"
#include "broker/store.h"

enum { FIRST_WITH_OWN_ID = 1 };

/* One heartbeat, with what has been found out about it. */
struct beat {
    struct request *request;
    const struct consumer_group_heartbeat_req *req;
    struct consumer_group_heartbeat_resp *resp;
    struct group_shard *home;
    struct consumer_group *consumer;
    struct share listed;
    const struct share *owned; /* That list, or NULL if the request has none. */
};

PRINTF_LIKE(3, 4)
static enum kafka_error refuse(struct beat *beat, enum kafka_error error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str message = arena_vformat(beat->request->arena, format, arguments);
    va_end(arguments);
    beat->resp->error_message = message;
    return error;
}

static bool is_blank(struct str text)
{
    return text.data != NULL && str_trim(text).size == 0;
}

static bool has_subscription(const struct consumer_group_heartbeat_req *req)
{
    return req->topic_names.items != NULL || req->topic_regex.data != NULL;
}

/* NULL if the request is well formed. */
static const char *find_flaw(const struct consumer_group_heartbeat_req *req, int16_t version)
{
    bool joins = req->member_epoch == EPOCH_JOINING;
    if (is_blank(req->member_id) && (version >= FIRST_WITH_OWN_ID || !joins)) {
        return "The member id is empty.";
    }
    if (is_blank(req->group_id)) {
        return "The group id is empty.";
    }
    if (is_blank(req->instance_id) || is_blank(req->rack)) {
        return "The instance id and the rack may be null, but not empty.";
    }
    if (joins && (req->rebalance_timeout_ms == -1 || !has_subscription(req))) {
        return "A member must join with a rebalance timeout and a subscription.";
    }
    if (joins && (req->owned.items == NULL || req->owned.count > 0)) {
        return "A member must join with an empty list of partitions.";
    }
    if (req->member_epoch == EPOCH_AWAY && req->instance_id.data == NULL) {
        return "Only a static member can leave for a while.";
    }
    return req->member_epoch < EPOCH_AWAY ? "The member epoch is below -2." : NULL;
}

static enum kafka_error check(struct beat *beat)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    const struct broker_config *config = beat->request->broker->config;
    if (!config->group_consumer_enable) {
        return refuse(beat, KAFKA_UNSUPPORTED_VERSION,
                      "group.coordinator.rebalance.protocols does not list consumer.");
    }
    const char *flaw = find_flaw(req, beat->request->version);
    if (flaw != NULL) {
        return refuse(beat, KAFKA_INVALID_REQUEST, "%s", flaw);
    }
    if (req->assignor.data != NULL && !assignor_is_offered(config, req->assignor)) {
        return refuse(beat, KAFKA_UNSUPPORTED_ASSIGNOR,
                      "The assignor is not among the broker's group.consumer.assignors.");
    }
    return KAFKA_NONE;
}

/* Writes an empty consumer group, in place of an empty classic one unless that is NULL. */
static enum kafka_error create_group(struct beat *beat, struct group *replaced)
{
    struct str id = beat->req->group_id;
    enum kafka_error error = replaced == NULL ? group_shard_admit(beat->home) : KAFKA_NONE;
    if (error != KAFKA_NONE) {
        return error;
    }
    if (replaced != NULL) {
        replaced->kind->put_tombstones(replaced);
    }
    records_put_epoch(beat->home, id, FIRST_GROUP_EPOCH, 0);
    records_put_target_epoch(beat->home, id, FIRST_GROUP_EPOCH, 0);
    return records_write(beat->home, id);
}

/* A join makes a consumer group of one that does not exist or is a classic one. */
static enum kafka_error convert_group(struct beat *beat, struct group *group)
{
    if (beat->req->member_epoch != EPOCH_JOINING) {
        /* Kafka's answer ends a consumer. One whose group a reset has taken should join again. */
        bool may_rejoin = control_has_restored(beat->request->broker->control);
        return refuse(beat, may_rejoin ? KAFKA_UNKNOWN_MEMBER_ID : KAFKA_GROUP_ID_NOT_FOUND,
                      "The group %s.",
                      group == NULL ? "does not exist" : "is not a consumer group");
    }
    if (group == NULL || group->kind->is_empty(group)) {
        return create_group(beat, group);
    }
    const char *reason;
    enum kafka_error error = migration_upgrade(classic_of(group), &reason);
    if (reason != NULL) {
        return refuse(beat, error, "The classic group cannot become a consumer group: %s.", reason);
    }
    return error;
}

static enum kafka_error find_group(struct beat *beat)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    enum kafka_error error = group_shard_for(beat->request, req->group_id, &beat->home);
    if (error != KAFKA_NONE) {
        return error;
    }
    struct group *group = group_find(beat->home, req->group_id);
    struct error why;
    if (req->member_epoch >= EPOCH_JOINING &&
        subscription_check_pattern(consumer_of(group), beat->request->broker->store->cluster,
                                   req->topic_regex, &why) < 0) {
        return refuse(beat, KAFKA_INVALID_REGULAR_EXPRESSION,
                      "The subscription is not a usable regular expression: %s.", why.message);
    }
    if (consumer_of(group) == NULL) {
        error = convert_group(beat, group);
        group = group_find(beat->home, req->group_id);
    }
    beat->consumer = consumer_of(group);
    return error;
}

static enum kafka_error identify(struct beat *beat, struct consumer_member **member)
{
    enum kafka_error error =
        roster_identify(beat->consumer, beat->req->member_id, beat->req->instance_id, member);
    if (error == KAFKA_FENCED_INSTANCE_ID) {
        return refuse(beat, error, "Another member has taken over the instance id.");
    }
    return error != KAFKA_NONE ? refuse(beat, error, "The group has no such member.") : error;
}

static enum kafka_error leave(struct beat *beat)
{
    struct consumer_member *member;
    enum kafka_error error = identify(beat, &member);
    if (error == KAFKA_NONE) {
        error = beat->req->member_epoch == EPOCH_AWAY
                    ? membership_suspend(member)
                    : membership_remove(beat->consumer, &member, 1);
    }
    if (error == KAFKA_NONE) {
        beat->resp->member_id = beat->req->member_id;
        beat->resp->member_epoch = beat->req->member_epoch;
    }
    return error;
}

/* The previous epoch means that a reply was lost, if the member holds nothing beyond its share. */
static bool has_valid_epoch(const struct beat *beat, const struct standing *standing)
{
    int32_t epoch = beat->req->member_epoch;
    if (epoch == standing->epoch) {
        return true;
    }
    bool is_valid =
        epoch == standing->previous_epoch && standing->epoch != EPOCH_AWAY && beat->owned != NULL;
    for (size_t i = 0; is_valid && i < beat->owned->count; i++) {
        is_valid = share_find(&standing->assigned, beat->owned->items[i].id) != NULL;
    }
    return is_valid;
}

/* Gives the member that the heartbeat continues or, for a static join, replaces; else NULL. */
static enum kafka_error admit(struct beat *beat, struct consumer_member **known)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    if (!membership_has_room(beat->consumer, req->member_id, req->instance_id)) {
        return refuse(beat, KAFKA_GROUP_MAX_SIZE_REACHED, "The group is full with %zu members.",
                      beat->consumer->members.count);
    }
    if (req->member_epoch != EPOCH_JOINING) {
        enum kafka_error error = identify(beat, known);
        if (error == KAFKA_NONE && !has_valid_epoch(beat, &(*known)->standing)) {
            return refuse(beat, KAFKA_FENCED_MEMBER_EPOCH,
                          "The member's epoch is %d, not %d. It must give up its partitions and "
                          "join again.",
                          (*known)->standing.epoch, req->member_epoch);
        }
        return error;
    }
    *known = roster_find_instance(beat->consumer, req->instance_id);
    if (*known == NULL) {
        return KAFKA_NONE;
    }
    /* A member of the classic protocol has no way to say that it is away. */
    if ((*known)->standing.epoch != EPOCH_AWAY && (*known)->details.classic == NULL) {
        return refuse(beat, KAFKA_UNRELEASED_INSTANCE_ID,
                      "The instance id belongs to a member that has not left.");
    }
    return KAFKA_NONE;
}

static struct str newer(struct str sent, struct str stored)
{
    return sent.data != NULL ? sent : stored;
}

static struct consumer_member_value merge_details(const struct beat *beat,
                                                  const struct consumer_member *known)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    struct consumer_member_value details = known != NULL ? known->details : roster_blank_details();

    details.instance_id = newer(req->instance_id, details.instance_id);
    details.rack = newer(req->rack, details.rack);
    details.topic_regex = newer(req->topic_regex, details.topic_regex);
    details.assignor = newer(req->assignor, details.assignor);
    details.client_id = beat->request->client_id;
    details.client_host = beat->request->origin.client_host;
    details.classic = NULL;
    if (req->rebalance_timeout_ms != -1) {
        details.rebalance_timeout_ms = req->rebalance_timeout_ms;
    }
    if (req->topic_names.items != NULL) {
        details.topic_names.count = req->topic_names.count;
        details.topic_names.items =
            ARENA_ARRAY(beat->request->arena, struct str, req->topic_names.count);
        memcpy(details.topic_names.items, req->topic_names.items,
               (size_t)req->topic_names.count * sizeof(struct str));
        subscription_sort_names(&details.topic_names);
    }
    return details;
}

static struct consumer_group_heartbeat_resp_assignment *list_assignment(const struct share *share,
                                                                        struct arena *arena)
{
    struct consumer_group_heartbeat_resp_assignment *assignment =
        consumer_group_heartbeat_resp_assignment_new(arena);
    assignment->topics = consumer_group_heartbeat_resp_topic_array(arena, share_topic_count(share));
    struct consumer_group_heartbeat_resp_topic *topic = assignment->topics.items;
    for (struct share_run run = {0}; share_next_run(share, &run); topic++) {
        topic->id = run.topic;
        topic->partitions = share_run_indexes(run, arena);
    }
    return assignment;
}

static enum kafka_error take_step(struct beat *beat, struct consumer_member *member)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    bool is_reassigned = false;
    membership_renew_session(member);
    enum kafka_error error = target_refresh(beat->consumer, beat->request);
    if (error == KAFKA_NONE) {
        error = reconcile(member, beat->owned, &is_reassigned);
    }
    if (error != KAFKA_NONE) {
        return error;
    }
    if (member->standing.state != MEMBER_REVOKING) {
        timer_stop(&member->deadline);
    } else if (is_reassigned) {
        membership_start_deadline(member);
    }

    beat->resp->member_id = arena_copy_str(beat->request->arena, member->id);
    beat->resp->member_epoch = member->standing.epoch;
    beat->resp->heartbeat_interval_ms =
        consumer_config(beat->consumer).consumer_heartbeat_interval_ms;
    /* A client sends every field when it joins, and after any failure. */
    bool is_full = req->rebalance_timeout_ms != -1 && has_subscription(req) && beat->owned != NULL;
    if (is_full || is_reassigned) {
        beat->resp->assignment = list_assignment(&member->standing.assigned, beat->request->arena);
    }
    return KAFKA_NONE;
}

static void read_owned(struct beat *beat)
{
    struct consumer_group_heartbeat_req_topic_array topics = beat->req->owned;
    for (int32_t t = 0; t < topics.count; t++) {
        for (int32_t p = 0; p < topics.items[t].partitions.count; p++) {
            share_add(&beat->listed, topics.items[t].id, topics.items[t].partitions.items[p], 0);
        }
    }
    share_sort(&beat->listed);
    beat->owned = topics.items != NULL ? &beat->listed : NULL;
}

static enum kafka_error stay(struct beat *beat)
{
    const struct consumer_group_heartbeat_req *req = beat->req;
    struct consumer_member *known = NULL;
    read_owned(beat);
    enum kafka_error error = admit(beat, &known);
    if (error != KAFKA_NONE) {
        return error;
    }
    const struct consumer_member *predecessor = req->member_epoch == EPOCH_JOINING ? known : NULL;
    struct str id = req->member_id.size > 0 ? req->member_id : group_new_member_id(beat->request);
    struct consumer_member_value details =
        merge_details(beat, known != NULL ? known : roster_find(beat->consumer, id));

    error = membership_enrol(beat->consumer, id, &details, predecessor);
    return error != KAFKA_NONE ? error : take_step(beat, roster_find(beat->consumer, id));
}

void handle_consumer_group_heartbeat(struct request *request,
                                     const struct consumer_group_heartbeat_req *req,
                                     struct consumer_group_heartbeat_resp *resp)
{
    struct beat beat = {.request = request, .req = req, .resp = resp};
    resp->error = check(&beat);
    if (resp->error == KAFKA_NONE) {
        resp->error = find_group(&beat);
    }
    if (resp->error == KAFKA_NONE) {
        resp->error = req->member_epoch < EPOCH_JOINING ? leave(&beat) : stay(&beat);
    }
    VEC_FINI(&beat.listed);
    if (resp->error == KAFKA_NONE) {
        request_await_shard(request, beat.home->shard, NULL);
    }
}

void fail_consumer_group_heartbeat(struct request *request,
                                   const struct consumer_group_heartbeat_req *req,
                                   struct consumer_group_heartbeat_resp *resp,
                                   enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
