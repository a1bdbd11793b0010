#include "broker/group/consumer/embedded.h"

#include "broker/group/consumer/subscription.h"
#include "protocol/embedded.h"
#include "protocol/messages/consumer_protocol.h"

static struct share read_partitions(const struct cluster *cluster,
                                    struct consumer_protocol_topic_array topics)
{
    struct share share = {0};
    for (int32_t t = 0; t < topics.count; t++) {
        const struct topic *topic = cluster_topic(cluster, topics.items[t].name);
        struct int32_array indexes = topics.items[t].partitions;
        for (int32_t p = 0; topic != NULL && p < indexes.count; p++) {
            share_add(&share, topic->id, indexes.items[p], 0);
        }
    }
    share_sort(&share);
    return share;
}

bool embedded_read_subscription(const struct cluster *cluster,
                                struct join_group_req_protocol_array protocols, struct arena *arena,
                                struct consumer_member_value *details, struct share *owned)
{
    struct consumer_subscription subscription;
    struct error error;
    if (protocols.count == 0 ||
        message_decode_prefixed(&consumer_subscription_layout, protocols.items[0].metadata, arena,
                                &subscription, &error) < 0) {
        return false;
    }
    subscription_sort_names(&subscription.topics);
    details->topic_names = subscription.topics;
    details->topic_regex = STR("");
    if (subscription.rack.size > 0) {
        details->rack = subscription.rack;
    }
    details->classic = consumer_member_value_classic_new(arena);
    details->classic->protocols = consumer_member_value_protocol_array(arena, protocols.count);
    for (int32_t i = 0; i < protocols.count; i++) {
        details->classic->protocols.items[i] = (struct consumer_member_value_protocol){
            protocols.items[i].name, protocols.items[i].metadata};
    }
    *owned = read_partitions(cluster, subscription.owned);
    return true;
}

enum embedded_result embedded_read_assignment(const struct cluster *cluster, struct bytes bytes,
                                              struct share *assigned)
{
    struct consumer_assignment assignment;
    struct arena arena = {0};
    struct error error;
    enum embedded_result result = EMBEDDED_READ;

    if (message_decode_prefixed(&consumer_assignment_layout, bytes, &arena, &assignment, &error) <
        0) {
        result = EMBEDDED_MALFORMED;
    } else if (assignment.user_data.size > 0) {
        result = EMBEDDED_HAS_USER_DATA;
    } else {
        *assigned = read_partitions(cluster, assignment.topics);
    }
    arena_fini(&arena);
    return result;
}

struct bytes embedded_write_assignment(const struct consumer_member *member, struct arena *arena)
{
    const struct share *assigned = &member->standing.assigned;
    struct consumer_assignment assignment = {
        .topics = consumer_protocol_topic_array(arena, share_topic_count(assigned)),
    };
    assignment.topics.count = 0;
    for (struct share_run run = {0}; share_next_run(assigned, &run);) {
        const struct topic *topic =
            cluster_topic_by_id(consumer_cluster(member->consumer), run.topic);
        if (topic != NULL) {
            assignment.topics.items[assignment.topics.count++] =
                (struct consumer_protocol_topic){topic->name, share_run_indexes(run, arena)};
        }
    }

    struct consumer_member_value_protocol_array protocols = member->details.classic->protocols;
    int version = protocols.count > 0 ? message_prefix(protocols.items[0].metadata) : 0;
    version = MAX(0, MIN(version, consumer_assignment_layout.max_version));
    return message_embed(&consumer_assignment_layout, (int16_t)version, &assignment, arena);
}

struct bytes embedded_metadata(const struct consumer_member *member, struct str protocol_name)
{
    struct consumer_member_value_protocol_array protocols = member->details.classic->protocols;
    for (int32_t i = 0; i < protocols.count; i++) {
        if (str_equal(protocols.items[i].name, protocol_name)) {
            return protocols.items[i].metadata;
        }
    }
    return BYTES_NULL;
}

bool embedded_is_common(const struct consumer_group *consumer, struct str protocol_name)
{
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        if (member->details.classic != NULL && !member->is_leaving &&
            embedded_metadata(member, protocol_name).data == NULL) {
            return false;
        }
    }
    return true;
}
