/* cli/daily/places.c: ListOffsets, OffsetFetch and OffsetCommit for lists of partitions. */
#include "cli/daily/places.h"

#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"

/* Where the partition is, or would be. */
static size_t index_of(const struct places *places, struct str topic, int32_t partition)
{
    size_t low = 0;
    for (size_t high = places->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = str_compare(places->items[middle].topic, topic);
        if (order < 0 || (order == 0 && places->items[middle].partition < partition)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct place *places_find(const struct places *places, struct str topic, int32_t partition)
{
    size_t index = index_of(places, topic, partition);
    bool is_there = index < places->count && places->items[index].partition == partition &&
                    str_compare(places->items[index].topic, topic) == 0;
    return is_there ? &places->items[index] : NULL;
}

struct place *places_add(struct places *places, struct str topic, int32_t partition)
{
    size_t index = index_of(places, topic, partition);
    if (places_find(places, topic, partition) == NULL) {
        VEC_INSERT(places, index, (struct place){topic, partition, PLACE_UNKNOWN});
    }
    return &places->items[index];
}

int places_add_topic(struct session *session, struct places *places, struct str topic,
                     int32_t partition, struct error *error)
{
    const struct metadata_resp_topic *found;
    struct retry retry = {0};
    int rc;
    do {
        rc = session_topic(session, topic, false, &found, error);
    } while (session_retries(session, &retry, rc, error));
    if (rc < 0) {
        return rc;
    }
    if (partition >= found->partitions.count) {
        return error_set(error, -ENOENT, "topic %.*s has no partition %d: its last is %d",
                         STR_ARG(topic), partition, found->partitions.count - 1);
    }
    for (int32_t i = 0; i < found->partitions.count; i++) {
        if (partition < 0 || partition == i) {
            places_add(places, found->name, i);
        }
    }
    return 0;
}

struct places places_blank(const struct places *places)
{
    struct places blank = {0};
    for (size_t i = 0; i < places->count; i++) {
        VEC_PUSH(&blank, places->items[i]);
        VEC_LAST(&blank).offset = PLACE_UNKNOWN;
    }
    return blank;
}

/* One request, for the partitions whose entry in `leaders` is `leader`. */
static struct list_offsets_req ask_offsets(const struct places *places, const int *leaders,
                                           int leader, struct place_query query,
                                           struct arena *arena)
{
    struct list_offsets_req req = {.replica_id = -1, .isolation_level = (int8_t)query.is_committed};
    req.topics.items = list_offsets_req_topic_array(arena, (int32_t)places->count).items;
    struct list_offsets_req_partition *slot =
        list_offsets_req_partition_array(arena, (int32_t)places->count).items;

    struct list_offsets_req_topic *topic = NULL;
    for (size_t i = 0; i < places->count; i++) {
        if (leaders[i] != leader) {
            continue;
        }
        if (topic == NULL || !str_equal(topic->name, places->items[i].topic)) {
            topic = &req.topics.items[req.topics.count++];
            *topic = (struct list_offsets_req_topic){places->items[i].topic, {slot}};
        }
        slot->index = places->items[i].partition;
        slot->timestamp = query.timestamp_ms;
        slot++;
        topic->partitions.count++;
    }
    return req;
}

static int take_offsets(const struct list_offsets_resp *resp, struct places *places,
                        struct error *error)
{
    int rc = 0;
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct list_offsets_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; rc == 0 && p < topic->partitions.count; p++) {
            const struct list_offsets_resp_partition *answer = &topic->partitions.items[p];
            struct place *place = places_find(places, topic->name, answer->index);
            rc = session_check(answer->error, STR_NULL, error,
                               "looking up offsets in partition %d of %.*s", answer->index,
                               STR_ARG(topic->name));
            if (rc == 0 && place != NULL && answer->offset >= 0) {
                place->offset = answer->offset;
            }
        }
    }
    return rc;
}

static int try_locate(struct session *session, struct places *places, struct place_query query,
                      struct error *error)
{
    struct arena arena = {0};
    int *leaders = ARENA_ARRAY(&arena, int, places->count);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < places->count; i++) {
        leaders[i] =
            session_leader(session, places->items[i].topic, places->items[i].partition, error);
        rc = query.is_lenient ? 0 : MIN(leaders[i], 0);
    }
    for (size_t i = 0; rc == 0 && i < session->brokers.count; i++) {
        int32_t id = session->brokers.items[i].id;
        struct list_offsets_req req = ask_offsets(places, leaders, id, query, &arena);
        req.timeout_ms = session->options.timeout_ms;
        struct list_offsets_resp resp = {0};
        if (req.topics.count > 0) {
            rc = session_exchange(session, id, &list_offsets_api, &req, 0, &arena, &resp, error);
        }
        rc = rc < 0 ? rc : take_offsets(&resp, places, error);
    }
    arena_fini(&arena);
    return rc;
}

int places_locate(struct session *session, struct places *places, struct place_query query,
                  struct error *error)
{
    int rc = 0;
    if (query.timestamp_ms >= 0) {
        /* The end comes first, so that a record that arrives meanwhile is not passed over. */
        struct place_query end = query;
        end.timestamp_ms = PLACE_AT_END;
        rc = places_locate(session, places, end, error);
    }
    if (rc < 0) {
        return rc;
    }
    struct retry retry = {0};
    do {
        rc = try_locate(session, places, query, error);
    } while (session_retries(session, &retry, rc, error));
    return rc;
}

static int try_read_committed(struct session *session, const struct offset_fetch_req *req,
                              struct places *places, struct error *error)
{
    int coordinator = session_coordinator(session, req->group_id, error);
    if (coordinator < 0) {
        return coordinator;
    }
    struct offset_fetch_resp resp;
    int rc = session_call(session, coordinator, &offset_fetch_api, req, &resp, error);
    if (rc < 0) {
        return rc;
    }
    enum kafka_error verdict = resp.error;
    for (int32_t t = 0; t < resp.topics.count; t++) {
        const struct offset_fetch_resp_topic *topic = &resp.topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct offset_fetch_resp_partition *answer = &topic->partitions.items[p];
            if (answer->error != KAFKA_NONE) {
                verdict = answer->error;
            } else if (answer->offset >= 0) {
                places_add(places, topic->name, answer->index)->offset = answer->offset;
            }
        }
    }
    return session_check(verdict, STR_NULL, error, "reading the offsets of group %.*s",
                         STR_ARG(req->group_id));
}

int places_read_committed(struct session *session, struct str group, bool is_stable,
                          struct places *places, struct error *error)
{
    struct offset_fetch_req req = {.group_id = group, .require_stable = is_stable};
    struct retry retry = {0};
    int rc;
    do {
        rc = try_read_committed(session, &req, places, error);
    } while (session_retries(session, &retry, rc, error));
    return rc;
}

static struct offset_commit_req_topic_array commit_topics(const struct places *places,
                                                          struct arena *arena)
{
    struct offset_commit_req_topic_array topics = {
        offset_commit_req_topic_array(arena, (int32_t)places->count).items};
    struct offset_commit_req_partition *slots =
        offset_commit_req_partition_array(arena, (int32_t)places->count).items;

    for (size_t i = 0; i < places->count; i++) {
        const struct place *place = &places->items[i];
        if (i == 0 || !str_equal(place->topic, place[-1].topic)) {
            topics.items[topics.count++] =
                (struct offset_commit_req_topic){.name = place->topic, .partitions = {&slots[i]}};
        }
        slots[i].index = place->partition;
        slots[i].offset = place->offset;
        topics.items[topics.count - 1].partitions.count++;
    }
    return topics;
}

static int try_commit(struct session *session, int32_t coordinator,
                      const struct offset_commit_req *req, struct arena *arena, struct error *error)
{
    struct offset_commit_resp resp;
    int rc =
        session_exchange(session, coordinator, &offset_commit_api, req, 0, arena, &resp, error);
    if (rc < 0) {
        return rc;
    }
    enum kafka_error verdict = KAFKA_NONE;
    for (int32_t t = 0; t < resp.topics.count; t++) {
        const struct offset_commit_resp_topic *topic = &resp.topics.items[t];
        for (int32_t p = 0; verdict == KAFKA_NONE && p < topic->partitions.count; p++) {
            verdict = topic->partitions.items[p].error;
        }
    }
    rc = session_check(verdict, STR_NULL, error, "committing the offsets of group %.*s",
                       STR_ARG(req->group_id));
    bool is_stale = verdict == KAFKA_UNKNOWN_MEMBER_ID || verdict == KAFKA_ILLEGAL_GENERATION ||
                    verdict == KAFKA_REBALANCE_IN_PROGRESS;
    return is_stale ? -ESTALE : rc;
}

int places_commit(struct session *session, struct committer committer, const struct places *places,
                  struct error *error)
{
    struct arena arena = {0};
    struct offset_commit_req req = offset_commit_req_defaults;
    req.group_id = committer.group;
    req.member_id = committer.member_id;
    req.generation = committer.generation;
    req.topics = commit_topics(places, &arena);

    struct retry retry = {0};
    int rc;
    do {
        rc = session_coordinator(session, committer.group, error);
        rc = rc < 0 ? rc : try_commit(session, rc, &req, &arena, error);
    } while (session_retries(session, &retry, rc, error));
    arena_fini(&arena);
    return rc;
}
