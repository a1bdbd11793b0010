/* broker/fetch/session.h: the partitions that a client is fetching, kept between its requests.
 *
 * A fetch without a session gets one too, with id 0, which ends with that fetch. */
#ifndef BROKER_FETCH_SESSION_H
#define BROKER_FETCH_SESSION_H

#include "base/map.h"
#include "broker/cluster/partition.h"
#include "protocol/messages/fetch.h"
#include "storage/log.h"

enum {
    /* Past this, in all sessions together, a new session is declined and a growing one is ended. */
    FETCH_MAX_CACHED_PARTITIONS = 500000,
    FETCH_FIRST_WITH_TOPIC_IDS = 13,
};

/* What one look at a partition has found. */
struct fetch_finding {
    struct partition *partition; /* Valid only until the loop goes on. May be NULL. */
    struct log_range range;
    struct fetch_resp_partition answer; /* But for its records. */
};

struct fetch_entry {
    struct fetch_session *session;
    struct list link;
    struct fetch_req_partition ask;
    int64_t sent_high_watermark; /* What the client knows, or -1. */
    int64_t sent_start_offset;
    struct str topic_name; /* What its topic id last stood for, in a kept session; or null. */

    struct fetch_finding finding;
    struct partition_watcher watcher;

    size_t key_size;
    uint8_t key[]; /* The partition's index, then the topic's id or name. */
};

struct fetch_session {
    struct fetch_sessions *sessions;
    int32_t id;
    int32_t epoch; /* That the next request must have. */
    bool uses_topic_ids;
    struct list entries; /* In the order in which they are served. */
    struct map entries_by_key;
    struct fetch *parked; /* The request that waits on it, if any. */
    int64_t used_ms;
    struct list link;
};

struct fetch_sessions {
    struct broker *broker;
    struct map by_id;
    struct list by_use; /* The least recently used first. */
    size_t entry_count;
    struct list parked;  /* Of struct fetch. */
    uint64_t wake_count; /* How often a change in a partition has woken one of those. */
};

struct fetch_sessions *fetch_sessions_new(struct broker *broker);
void fetch_sessions_free(struct fetch_sessions *sessions);

/* NULL if there is none. */
struct fetch_session *fetch_session_find(const struct fetch_sessions *sessions, int32_t id);

/* Has id 0 until it is kept. */
struct fetch_session *fetch_session_new(struct fetch_sessions *sessions, bool uses_topic_ids);

/* No request may be parked on it, here and in the next. */
void fetch_session_free(struct fetch_session *session);

/* Takes in the partitions that a request names, and drops those that it forgets. */
void fetch_session_update(struct fetch_session *session, const struct fetch_req *req);

/* Gives a new session an id, unless there is no room for it. */
void fetch_session_keep(struct fetch_session *session);

/* Moves a kept session on to its next epoch. False if it is empty or has outgrown the room. */
bool fetch_session_advance(struct fetch_session *session);

static inline struct bytes fetch_entry_topic(const struct fetch_entry *entry)
{
    return (struct bytes){entry->key + sizeof(int32_t), entry->key_size - sizeof(int32_t)};
}

#endif
