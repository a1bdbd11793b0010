#include "broker/group/classic/record.h"

#include "broker/group/classic/member.h"
#include "broker/group/classic/protocols.h"
#include "protocol/codec.h"

enum { VALUE_VERSION = 3 }; /* What Kafka writes; the next only adds room for tags. */

void classic_record_put(struct group_shard *home, struct str group_id,
                        const struct classic_group_value *value)
{
    struct classic_group_key key = {.group_id = group_id};
    group_put(home, &classic_group_key_layout, &key, &classic_group_value_layout, VALUE_VERSION,
              value);
}

static struct classic_group_value_member describe_member(const struct classic_member *member)
{
    return (struct classic_group_value_member){
        .member_id = member->id,
        .instance_id = member->instance_id,
        .client_id = member->client_id,
        .client_host = member->client_host,
        .rebalance_timeout_ms = member->rebalance_timeout_ms,
        .session_timeout_ms = member->session_timeout_ms,
        .subscription = classic_member_metadata(member, member->classic->protocol_name),
        .assignment = member->assignment,
    };
}

enum kafka_error classic_record_write(struct classic_group *classic)
{
    struct group *group = classic->group;
    struct arena arena = {0};
    struct classic_group_value value = {
        .protocol_type = classic->protocol_type,
        .generation = classic->generation,
        .protocol_name = classic->protocol_name,
        .leader = classic->leader != NULL ? classic->leader->id : STR_NULL,
        .state_time_ms = classic->state_time_ms,
        .members = classic_group_value_member_array(&arena, (int32_t)classic->members.count),
    };
    struct classic_group_value_member *entry = value.members.items;
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        *entry++ = describe_member(member);
    }

    classic->is_storing = true;
    classic_record_put(group->home, group->id, &value);
    enum kafka_error error = shard_write(group->home->shard);
    classic->is_storing = false;
    arena_fini(&arena);

    if (error != KAFKA_NONE) {
        logger_warn(group->home->runtime->logger, "cannot store group %.*s: %s", STR_ARG(group->id),
                    error == KAFKA_MESSAGE_TOO_LARGE
                        ? "it exceeds max.message.bytes of __consumer_offsets"
                        : kafka_error_name(error));
    }
    return error == KAFKA_MESSAGE_TOO_LARGE ? KAFKA_UNKNOWN_SERVER_ERROR : error;
}

enum kafka_error classic_create(struct group_shard *home, struct str group_id,
                                struct group *replaced)
{
    if (replaced != NULL) {
        replaced->kind->put_tombstones(replaced);
    } else {
        enum kafka_error refusal = group_shard_admit(home);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
    }
    struct classic_group_value value = {.state_time_ms = clock_wall_ms(home->runtime->clock)};
    classic_record_put(home, group_id, &value);
    return shard_write(home->shard);
}

void classic_record_put_tombstone(struct group *group)
{
    struct classic_group_key key = {.group_id = group->id};
    group_put_tombstone(group->home, &classic_group_key_layout, &key);
}

static void restore_member(struct classic_group *classic,
                           const struct classic_group_value_member *stored)
{
    if (member_find(classic, stored->member_id) != NULL ||
        member_of_instance(classic, stored->instance_id) != NULL) {
        return;
    }
    struct classic_member *member = member_add(classic, stored->member_id, stored->instance_id,
                                               stored->client_id, stored->client_host);
    member->session_timeout_ms = MAX(stored->session_timeout_ms, 0);
    member->rebalance_timeout_ms = stored->rebalance_timeout_ms != -1 ? stored->rebalance_timeout_ms
                                                                      : member->session_timeout_ms;
    member->assignment = bytes_clone(stored->assignment);

    /* Only the protocol in use is stored. The member offers the others when it next joins. */
    struct join_group_req_protocol protocol = {classic->protocol_name, stored->subscription};
    protocols_assign(member, (struct join_group_req_protocol_array){&protocol, 1});
    member_renew_session(member);
}

static void restore(struct group *group, const struct classic_group_value *value)
{
    group_become(group, &classic_kind);
    struct classic_group *classic = group->membership;

    classic->state = value->members.count > 0 ? CLASSIC_STABLE : CLASSIC_EMPTY;
    classic->state_time_ms = value->state_time_ms;
    classic->generation = value->generation;
    classic->protocol_name = str_clone(value->protocol_name);
    if (value->protocol_type.size > 0) {
        classic->protocol_type = str_clone(value->protocol_type);
    }
    for (int32_t i = 0; i < value->members.count; i++) {
        restore_member(classic, &value->members.items[i]);
    }
    classic->leader = value->leader.data != NULL ? member_find(classic, value->leader) : NULL;
    protocols_read_topics(classic);
}

bool classic_record_owns_type(int16_t key_type)
{
    return key_type == CLASSIC_GROUP_KEY_TYPE;
}

static bool apply_with(struct group_shard *home, const struct shard_record *record,
                       struct arena *arena)
{
    struct error error;
    struct classic_group_key key;
    if (message_decode_prefixed(&classic_group_key_layout, record->key, arena, &key, &error) < 0) {
        return false;
    }
    const struct classic_group *classic = classic_of(group_find(home, key.group_id));
    if (record->value.data == NULL) {
        if (classic != NULL) {
            group_forget(classic->group);
        }
        return true;
    }
    /* A group's own record tells it nothing, and lacks its parked requests. */
    if (classic != NULL && classic->is_storing) {
        return true;
    }
    struct classic_group_value value;
    const struct message_layout *layout = &classic_group_value_layout;
    if (message_decode_prefixed(layout, record->value, arena, &value, &error) < 0) {
        return false;
    }
    restore(group_obtain(home, key.group_id), &value);
    return true;
}

bool classic_record_apply(struct group_shard *home, const struct shard_record *record)
{
    struct arena arena = {0};
    bool is_readable = apply_with(home, record, &arena);
    arena_fini(&arena);
    return is_readable;
}
