/* ConsumerGroupDescribe (key 69): shows the members of consumer groups, and their partitions. */
#include "protocol/messages/consumer_group_describe.h"

#include "broker/api/handlers.h"
#include "broker/group/consumer/assignor.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

enum { TYPE_CLASSIC, TYPE_CONSUMER };

/* Leaves out topics that have been deleted. */
static struct consumer_group_describe_resp_assignment
describe_share(struct arena *arena, const struct cluster *cluster, const struct share *share)
{
    struct consumer_group_describe_resp_topic_array topics =
        consumer_group_describe_resp_topic_array(arena, share_topic_count(share));
    topics.count = 0;
    for (struct share_run run = {0}; share_next_run(share, &run);) {
        const struct topic *topic = cluster_topic_by_id(cluster, run.topic);
        if (topic != NULL) {
            topics.items[topics.count++] = (struct consumer_group_describe_resp_topic){
                .id = topic->id,
                .name = arena_copy_str(arena, topic->name),
                .partitions = share_run_indexes(run, arena),
            };
        }
    }
    return (struct consumer_group_describe_resp_assignment){topics};
}

static void describe_member(struct arena *arena, const struct consumer_member *member,
                            struct consumer_group_describe_resp_member *answer)
{
    const struct consumer_member_value *details = &member->details;
    const struct cluster *cluster = consumer_cluster(member->consumer);
    struct share held = share_union(&member->standing.assigned, &member->standing.revoking);

    *answer = (struct consumer_group_describe_resp_member){
        .member_id = arena_copy_str(arena, member->id),
        .instance_id = arena_copy_str(arena, details->instance_id),
        .rack = arena_copy_str(arena, details->rack),
        .member_epoch = member->standing.epoch,
        .client_id = arena_copy_str(arena, details->client_id),
        .client_host = arena_copy_str(arena, details->client_host),
        .topic_names = str_array(arena, details->topic_names.count),
        .topic_regex = arena_copy_str(arena, details->topic_regex),
        .assignment = describe_share(arena, cluster, &held),
        .target = describe_share(arena, cluster, &member->target),
        .type = details->classic != NULL ? TYPE_CLASSIC : TYPE_CONSUMER,
    };
    for (int32_t i = 0; i < details->topic_names.count; i++) {
        answer->topic_names.items[i] = arena_copy_str(arena, details->topic_names.items[i]);
    }
    VEC_FINI(&held);
}

static bool shows_hidden_topic(const struct request *request, const struct share *share)
{
    for (struct share_run run = {0}; share_next_run(share, &run);) {
        const struct topic *topic = cluster_topic_by_id(request->broker->store->cluster, run.topic);
        if (topic != NULL && !request_may(request, ACL_DESCRIBE, ACL_TOPIC, topic->name)) {
            return true;
        }
    }
    return false;
}

static enum kafka_error describe(struct request *request,
                                 struct consumer_group_describe_resp_group *answer)
{
    if (!request_may(request, ACL_DESCRIBE, ACL_GROUP, answer->group_id)) {
        return KAFKA_GROUP_AUTHORIZATION_FAILED;
    }
    struct group *group;
    enum kafka_error error = group_for(request, answer->group_id, KAFKA_NONE, &group);
    if (error != KAFKA_NONE) {
        return error;
    }
    const struct consumer_group *consumer = consumer_of(group);
    if (consumer == NULL) {
        answer->error_message = group == NULL ? STR("The group does not exist.")
                                              : STR("The group is not a consumer group.");
        return KAFKA_GROUP_ID_NOT_FOUND;
    }
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        if (shows_hidden_topic(request, &member->standing.assigned) ||
            shows_hidden_topic(request, &member->standing.revoking) ||
            shows_hidden_topic(request, &member->target)) {
            answer->error_message = STR("The group has topics that the client may not describe.");
            return KAFKA_TOPIC_AUTHORIZATION_FAILED;
        }
    }
    answer->state = str_from(consumer_kind.state_name(group));
    answer->epoch = consumer->epoch;
    answer->assignment_epoch = consumer->target_epoch;
    answer->assignor =
        str_from(assignor_name(assignor_elect(group->home->config, &consumer->votes)));
    answer->members =
        consumer_group_describe_resp_member_array(request->arena, (int32_t)consumer->members.count);
    struct consumer_group_describe_resp_member *entry = answer->members.items;
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        describe_member(request->arena, member, entry++);
    }
    return KAFKA_NONE;
}

void handle_consumer_group_describe(struct request *request,
                                    const struct consumer_group_describe_req *req,
                                    struct consumer_group_describe_resp *resp)
{
    if (!request->broker->config->group_consumer_enable) {
        fail_consumer_group_describe(request, req, resp, KAFKA_UNSUPPORTED_VERSION);
        return;
    }
    resp->groups = consumer_group_describe_resp_group_array(request->arena, req->group_ids.count);
    for (int32_t i = 0; i < req->group_ids.count && group_reply_fits(request); i++) {
        struct consumer_group_describe_resp_group *answer = &resp->groups.items[i];
        answer->group_id = req->group_ids.items[i];
        answer->error = describe(request, answer);
        if (answer->error == KAFKA_NONE && req->want_group_ops) {
            answer->group_ops = request_operations(request, ACL_GROUP, answer->group_id);
        }
    }
}

void fail_consumer_group_describe(struct request *request,
                                  const struct consumer_group_describe_req *req,
                                  struct consumer_group_describe_resp *resp, enum kafka_error error)
{
    resp->groups = consumer_group_describe_resp_group_array(request->arena, req->group_ids.count);
    for (int32_t i = 0; i < req->group_ids.count; i++) {
        resp->groups.items[i].group_id = req->group_ids.items[i];
        resp->groups.items[i].error = error;
    }
}
