#include "broker/group/consumer/subscription.h"

#include "base/endian.h"
#include "broker/pattern.h"
#include "broker/security/access.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

/* A topic's name, counted in a map of them. */
struct counted_name {
    struct str text;
    size_t count;
};

/* Exists while a member subscribes with it. */
struct shared_pattern {
    struct str text;
    size_t member_count;
    bool is_resolved;
    struct pattern *pattern; /* NULL until resolved, or if a stored text does not compile. */
    struct map matches;      /* Of struct counted_name. */

    struct map hidden; /* The matches that ACLs keep from the group. */
    bool is_screened;
    uint64_t acl_revision; /* What it was screened by. */
};

static void add_name(struct map *names, struct str text)
{
    struct counted_name *name = map_get(names, str_bytes(text));
    if (name == NULL) {
        name = NEW(struct counted_name);
        name->text = str_clone(text);
        map_put(names, str_bytes(name->text), name);
    }
    name->count++;
}

static void remove_name(struct map *names, struct str text)
{
    struct counted_name *name = map_get(names, str_bytes(text));
    if (name != NULL && --name->count == 0) {
        map_remove(names, str_bytes(text));
        str_free(&name->text);
        free(name);
    }
}

static bool has_name(const struct map *names, struct str text)
{
    return map_get(names, str_bytes(text)) != NULL;
}

static void free_names(struct map *names)
{
    MAP_FOR_EACH (names, struct counted_name, name) {
        str_free(&name->text);
        free(name);
    }
    map_fini(names);
}

static int compare_names(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

void subscription_sort_names(struct str_array *names)
{
    sort_items(names->items, (size_t)names->count, sizeof *names->items, compare_names);
    int32_t kept = 0;
    for (int32_t i = 0; i < names->count; i++) {
        if (kept == 0 || !str_equal(names->items[kept - 1], names->items[i])) {
            names->items[kept++] = names->items[i];
        }
    }
    names->count = kept;
}

bool subscription_equal(const struct consumer_member_value *a,
                        const struct consumer_member_value *b)
{
    if (!str_equal(a->topic_regex, b->topic_regex) ||
        a->topic_names.count != b->topic_names.count) {
        return false;
    }
    bool is_same_list = a->topic_names.items == b->topic_names.items;
    for (int32_t i = 0; !is_same_list && i < a->topic_names.count; i++) {
        if (!str_equal(a->topic_names.items[i], b->topic_names.items[i])) {
            return false;
        }
    }
    return true;
}

static struct shared_pattern *find_pattern(const struct consumer_group *consumer, struct str text)
{
    return map_get(&consumer->patterns, str_bytes(text));
}

int subscription_check_pattern(const struct consumer_group *consumer, const struct cluster *cluster,
                               struct str text, struct error *error)
{
    if (text.size == 0 || (consumer != NULL && find_pattern(consumer, text) != NULL)) {
        return 0;
    }
    struct pattern *pattern = NULL;
    int rc = pattern_new(text, &pattern, error);
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        if (rc == 0 && pattern_match(pattern, topic->name) == PATTERN_EXCEEDS_LIMIT) {
            rc = error_set(error, -EINVAL, "it takes more than %d steps on the name of a topic",
                           PATTERN_MATCH_LIMIT);
        }
    }
    pattern_free(pattern);
    return rc;
}

static void try_topic(const struct consumer_group *consumer, struct shared_pattern *shared,
                      const struct topic *topic)
{
    if (shared->pattern == NULL || has_name(&shared->matches, topic->name)) {
        return;
    }
    enum pattern_result result = pattern_match(shared->pattern, topic->name);
    if (result == PATTERN_MATCHES) {
        add_name(&shared->matches, topic->name);
        shared->is_screened = false;
    } else if (result == PATTERN_EXCEEDS_LIMIT) {
        logger_warn(consumer->group->home->runtime->logger,
                    "group %.*s does not get topic %.*s: a member's pattern takes more than %d "
                    "steps on that name",
                    STR_ARG(consumer->group->id), STR_ARG(topic->name), PATTERN_MATCH_LIMIT);
    }
}

/* Resolving waits until it is needed, as most patterns in a replayed log are gone by its end. */
static const struct map *matches_of(const struct consumer_group *consumer,
                                    struct shared_pattern *shared)
{
    if (!shared->is_resolved) {
        struct error error;
        if (pattern_new(shared->text, &shared->pattern, &error) < 0) {
            logger_warn(consumer->group->home->runtime->logger,
                        "a stored pattern of group %.*s matches nothing: %s",
                        STR_ARG(consumer->group->id), error.message);
        }
        MAP_FOR_EACH (&consumer_cluster(consumer)->topics, struct topic, topic) {
            try_topic(consumer, shared, topic);
        }
        shared->is_resolved = true;
    }
    return &shared->matches;
}

static const struct map *member_matches(const struct consumer_member *member)
{
    static const struct map none = {0};
    struct shared_pattern *shared = find_pattern(member->consumer, member->details.topic_regex);
    return shared != NULL ? matches_of(member->consumer, shared) : &none;
}

bool subscription_includes(const struct consumer_member *member, struct uuid topic_id)
{
    const struct topic *topic = cluster_topic_by_id(consumer_cluster(member->consumer), topic_id);
    if (topic == NULL) {
        return false;
    }
    struct str_array names = member->details.topic_names;
    return has_name(member_matches(member), topic->name) ||
           (names.count > 0 && bsearch(&topic->name, names.items, (size_t)names.count,
                                       sizeof *names.items, compare_names) != NULL);
}

static void list_topic(const struct consumer_member *member, struct str name,
                       struct topic_vec *topics)
{
    const struct topic *topic = cluster_topic(consumer_cluster(member->consumer), name);
    if (topic != NULL) {
        VEC_PUSH(topics, topic);
    }
}

void subscription_list_topics(const struct consumer_member *member, struct topic_vec *topics)
{
    const struct map *matches = member_matches(member);
    MAP_FOR_EACH (matches, struct counted_name, name) {
        list_topic(member, name->text, topics);
    }
    for (int32_t i = 0; i < member->details.topic_names.count; i++) {
        struct str name = member->details.topic_names.items[i];
        if (!has_name(matches, name)) {
            list_topic(member, name, topics);
        }
    }
}

void subscriptions_add(struct consumer_group *consumer, const struct consumer_member_value *details)
{
    for (int32_t i = 0; i < details->topic_names.count; i++) {
        add_name(&consumer->names, details->topic_names.items[i]);
    }
    if (details->topic_regex.size == 0) {
        return;
    }
    struct shared_pattern *shared = find_pattern(consumer, details->topic_regex);
    if (shared == NULL) {
        shared = NEW(struct shared_pattern);
        shared->text = str_clone(details->topic_regex);
        map_put(&consumer->patterns, str_bytes(shared->text), shared);
    }
    shared->member_count++;
}

void subscriptions_remove(struct consumer_group *consumer,
                          const struct consumer_member_value *details)
{
    for (int32_t i = 0; i < details->topic_names.count; i++) {
        remove_name(&consumer->names, details->topic_names.items[i]);
    }
    struct shared_pattern *shared = find_pattern(consumer, details->topic_regex);
    if (shared == NULL || --shared->member_count > 0) {
        return;
    }
    free_names(&shared->matches);
    free_names(&shared->hidden);
    map_remove(&consumer->patterns, str_bytes(shared->text));
    pattern_free(shared->pattern);
    str_free(&shared->text);
    free(shared);
}

bool subscriptions_include(const struct consumer_group *consumer, struct str name)
{
    MAP_FOR_EACH (&consumer->patterns, struct shared_pattern, shared) {
        if (has_name(matches_of(consumer, shared), name)) {
            return true;
        }
    }
    return has_name(&consumer->names, name);
}

static void move_names(struct map *from, struct map *to, const struct request *request,
                       bool if_allowed)
{
    MAP_FOR_EACH (from, struct counted_name, name) {
        if (request_could(request, ACL_DESCRIBE, ACL_TOPIC, name->text) == if_allowed) {
            map_remove(from, str_bytes(name->text));
            map_put(to, str_bytes(name->text), name);
        }
    }
}

void subscriptions_screen(struct consumer_group *consumer, const struct request *request)
{
    if (LIKELY(!request->broker->config->has_authorizer)) {
        return;
    }
    uint64_t acl_revision = request->broker->store->access->acls.revision;
    MAP_FOR_EACH (&consumer->patterns, struct shared_pattern, shared) {
        if (!shared->is_screened || shared->acl_revision != acl_revision) {
            matches_of(consumer, shared);
            move_names(&shared->hidden, &shared->matches, request, true);
            move_names(&shared->matches, &shared->hidden, request, false);
            shared->is_screened = true;
            shared->acl_revision = acl_revision;
            consumer->knows_topics = false;
        }
    }
}

/* Ids are random, so an odd multiple of one for each size is mixed well enough. */
static uint64_t hash_topic(const struct topic *topic)
{
    uint64_t id = (uint64_t)load_be64(topic->id.bytes) ^ (uint64_t)load_be64(topic->id.bytes + 8);
    return (id | 1) * (2 * topic->partitions.count + 1);
}

static uint64_t hash_unseen(const struct cluster *cluster, const struct map *names,
                            struct map *seen)
{
    uint64_t sum = 0;
    MAP_FOR_EACH (names, struct counted_name, name) {
        const struct topic *topic = cluster_topic(cluster, name->text);
        if (topic != NULL && map_put(seen, str_bytes(name->text), name) == NULL) {
            sum += hash_topic(topic);
        }
    }
    return sum;
}

int64_t subscriptions_hash(const struct consumer_group *consumer)
{
    const struct cluster *cluster = consumer_cluster(consumer);
    struct map seen = {0};
    uint64_t sum = hash_unseen(cluster, &consumer->names, &seen);
    MAP_FOR_EACH (&consumer->patterns, struct shared_pattern, shared) {
        sum += hash_unseen(cluster, matches_of(consumer, shared), &seen);
    }
    map_fini(&seen);
    return (int64_t)sum;
}

void subscriptions_note_topic(struct consumer_group *consumer, const struct topic *topic,
                              enum topic_event event)
{
    bool is_concerned = has_name(&consumer->names, topic->name);
    MAP_FOR_EACH (&consumer->patterns, struct shared_pattern, shared) {
        if (event == TOPIC_CREATED) {
            try_topic(consumer, shared, topic);
        }
        is_concerned |= !shared->is_resolved || has_name(&shared->matches, topic->name);
        if (event == TOPIC_DELETED) {
            remove_name(&shared->matches, topic->name);
            remove_name(&shared->hidden, topic->name);
        }
    }
    if (is_concerned) {
        consumer->knows_topics = false;
    }
}
