#include "broker/group/classic/protocols.h"

#include "protocol/codec.h"
#include "protocol/messages/consumer_protocol.h"

/* Exists while a member offers the protocol. */
struct support {
    struct str name;
    size_t member_count;
    size_t votes;
};

static struct support *support_of(const struct classic_group *classic, struct str name)
{
    return map_get(&classic->support, str_bytes(name));
}

static bool all_support(const struct classic_group *classic, struct str name)
{
    const struct support *support = support_of(classic, name);
    return (support != NULL ? support->member_count : 0) == classic->members.count;
}

static void add_support(struct classic_group *classic, struct str name)
{
    struct support *support = support_of(classic, name);
    if (support == NULL) {
        support = NEW(struct support);
        support->name = str_clone(name);
        map_put(&classic->support, str_bytes(support->name), support);
    }
    support->member_count++;
}

static void remove_support(struct classic_group *classic, struct str name)
{
    struct support *support = support_of(classic, name);
    if (--support->member_count == 0) {
        map_remove(&classic->support, str_bytes(name));
        str_free(&support->name);
        free(support);
    }
}

/* A protocol that is offered twice counts where it is first. */
static bool is_repeat(struct join_group_req_protocol_array offered, int32_t index)
{
    for (int32_t i = 0; i < index; i++) {
        if (str_equal(offered.items[i].name, offered.items[index].name)) {
            return true;
        }
    }
    return false;
}

struct bytes classic_member_metadata(const struct classic_member *member, struct str protocol_name)
{
    for (int32_t i = 0; i < member->protocols.count; i++) {
        if (str_equal(member->protocols.items[i].name, protocol_name)) {
            return member->protocols.items[i].metadata;
        }
    }
    return BYTES_NULL;
}

bool protocols_are_acceptable(const struct classic_group *classic, struct str protocol_type,
                              struct join_group_req_protocol_array offered)
{
    if (classic->state == CLASSIC_EMPTY) {
        return protocol_type.size > 0 && offered.count > 0;
    }
    if (!str_equal(protocol_type, classic->protocol_type)) {
        return false;
    }
    for (int32_t i = 0; i < offered.count; i++) {
        if (all_support(classic, offered.items[i].name)) {
            return true;
        }
    }
    return false;
}

bool protocols_are_unchanged(const struct classic_member *member,
                             struct join_group_req_protocol_array offered)
{
    if (offered.count != member->protocols.count) {
        return false;
    }
    for (int32_t i = 0; i < offered.count; i++) {
        const struct join_group_req_protocol *held = &member->protocols.items[i];
        if (!str_equal(held->name, offered.items[i].name) ||
            !bytes_equal(held->metadata, offered.items[i].metadata)) {
            return false;
        }
    }
    return true;
}

void protocols_assign(struct classic_member *member, struct join_group_req_protocol_array offered)
{
    struct join_group_req_protocol_array *held = &member->protocols;
    for (int32_t i = 0; i < held->count; i++) {
        remove_support(member->classic, held->items[i].name);
        str_free(&held->items[i].name);
        bytes_free(&held->items[i].metadata);
    }
    free(held->items);
    held->items = offered.count > 0 ? xcalloc((size_t)offered.count, sizeof *held->items) : NULL;
    held->count = 0;

    for (int32_t i = 0; i < offered.count; i++) {
        if (!is_repeat(offered, i)) {
            add_support(member->classic, offered.items[i].name);
            held->items[held->count++] = (struct join_group_req_protocol){
                .name = str_clone(offered.items[i].name),
                .metadata = bytes_clone(offered.items[i].metadata),
            };
        }
    }
}

/* Joining keeps one protocol common to all members, so there always is a favourite. */
static struct support *favourite_of(const struct classic_member *member)
{
    for (int32_t i = 0; i < member->protocols.count; i++) {
        struct str name = member->protocols.items[i].name;
        if (all_support(member->classic, name)) {
            return support_of(member->classic, name);
        }
    }
    UNREACHABLE();
}

struct str protocols_elect(const struct classic_group *classic)
{
    MAP_FOR_EACH (&classic->support, struct support, support) {
        support->votes = 0;
    }
    const struct support *winner = NULL;
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        struct support *favourite = favourite_of(member);
        favourite->votes++;
        if (winner == NULL || favourite->votes > winner->votes) {
            winner = favourite;
        }
    }
    ASSERT(winner != NULL);
    return winner->name;
}

static void add_topic(struct classic_group *classic, struct str name)
{
    if (map_get(&classic->topics, str_bytes(name)) == NULL) {
        struct str copy = arena_copy_str(&classic->topic_names, name);
        map_put(&classic->topics, str_bytes(copy), classic);
    }
}

static bool read_topics_of(const struct classic_member *member)
{
    struct bytes metadata = classic_member_metadata(member, member->classic->protocol_name);
    if (metadata.size < sizeof(int16_t)) {
        return false;
    }
    /* Every version begins as the first does, whatever number the client gives it. */
    struct bytes fields = bytes_slice(metadata, sizeof(int16_t), metadata.size - sizeof(int16_t));
    struct consumer_subscription subscription;
    struct arena arena = {0};
    struct error error;

    bool is_readable = message_decode(&consumer_subscription_layout, 0, fields, &arena,
                                      &subscription, &error) == 0;
    for (int32_t i = 0; is_readable && i < subscription.topics.count; i++) {
        add_topic(member->classic, subscription.topics.items[i]);
    }
    arena_fini(&arena);
    return is_readable;
}

void protocols_read_topics(struct classic_group *classic)
{
    map_fini(&classic->topics);
    arena_fini(&classic->topic_names);

    classic->knows_topics = str_equal(classic->protocol_type, CONSUMER_PROTOCOL_TYPE);
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        classic->knows_topics = classic->knows_topics && read_topics_of(member);
    }
}
