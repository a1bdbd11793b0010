/* broker/fetch/session.c: the cache of fetch sessions. */
#include "broker/fetch/session.h"

enum { EVICTABLE_AFTER_MS = 120000 }; /* As in Kafka. */

struct fetch_sessions *fetch_sessions_new(struct broker *broker)
{
    struct fetch_sessions *sessions = NEW(struct fetch_sessions);
    sessions->broker = broker;
    list_init(&sessions->by_use);
    list_init(&sessions->parked);
    return sessions;
}

void fetch_sessions_free(struct fetch_sessions *sessions)
{
    LIST_FOR_EACH_SAFE (&sessions->by_use, struct fetch_session, link, session) {
        fetch_session_free(session);
    }
    map_fini(&sessions->by_id);
    free(sessions);
}

struct fetch_session *fetch_session_find(const struct fetch_sessions *sessions, int32_t id)
{
    return map_get(&sessions->by_id, BYTES_OF(id));
}

struct fetch_session *fetch_session_new(struct fetch_sessions *sessions, bool uses_topic_ids)
{
    struct fetch_session *session = NEW(struct fetch_session);
    session->sessions = sessions;
    session->uses_topic_ids = uses_topic_ids;
    list_init(&session->entries);
    return session;
}

static struct bytes key_of(const struct fetch_entry *entry)
{
    return (struct bytes){entry->key, entry->key_size};
}

static void remove_entry(struct fetch_entry *entry)
{
    struct fetch_session *session = entry->session;
    session->sessions->entry_count -= session->id != 0;
    map_remove(&session->entries_by_key, key_of(entry));
    list_remove(&entry->link);
    str_free(&entry->topic_name);
    free(entry);
}

void fetch_session_free(struct fetch_session *session)
{
    ASSERT(session->parked == NULL);
    LIST_FOR_EACH_SAFE (&session->entries, struct fetch_entry, link, entry) {
        remove_entry(entry);
    }
    if (session->id != 0) {
        map_remove(&session->sessions->by_id, BYTES_OF(session->id));
        list_remove(&session->link);
    }
    map_fini(&session->entries_by_key);
    free(session);
}

/* Every longer name is just as unknown, and must not be copied for each of its partitions. */
enum { MAX_TOPIC_KEY_BYTES = 512 };

struct key {
    size_t size;
    uint8_t data[sizeof(int32_t) + MAX_TOPIC_KEY_BYTES];
};

static void key_init(struct key *key, const struct fetch_session *session, struct str name,
                     struct uuid id)
{
    struct bytes topic = session->uses_topic_ids ? BYTES_OF(id) : str_bytes(name);
    size_t size = MIN(topic.size, MAX_TOPIC_KEY_BYTES);
    memcpy(key->data + sizeof(int32_t), topic.data, size);
    key->size = sizeof(int32_t) + size;
}

static struct fetch_entry *find_entry(const struct fetch_session *session, struct key *key,
                                      int32_t index)
{
    memcpy(key->data, &index, sizeof index);
    return map_get(&session->entries_by_key, (struct bytes){key->data, key->size});
}

static struct fetch_entry *add_entry(struct fetch_session *session, const struct key *key)
{
    struct fetch_entry *entry = xcalloc(1, sizeof *entry + key->size);
    entry->session = session;
    entry->sent_high_watermark = -1;
    entry->sent_start_offset = -1;
    entry->key_size = key->size;
    memcpy(entry->key, key->data, key->size);
    map_put(&session->entries_by_key, key_of(entry), entry);
    list_append(&session->entries, &entry->link);
    session->sessions->entry_count += session->id != 0;
    return entry;
}

void fetch_session_update(struct fetch_session *session, const struct fetch_req *req)
{
    struct key key;

    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct fetch_req_topic *topic = &req->topics.items[t];
        key_init(&key, session, topic->name, topic->id);
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct fetch_req_partition *ask = &topic->partitions.items[p];
            struct fetch_entry *entry = find_entry(session, &key, ask->index);
            (entry != NULL ? entry : add_entry(session, &key))->ask = *ask;
        }
    }
    for (int32_t t = 0; session->id != 0 && t < req->forgotten.count; t++) {
        const struct fetch_req_forgotten *topic = &req->forgotten.items[t];
        key_init(&key, session, topic->name, topic->id);
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            struct fetch_entry *entry = find_entry(session, &key, topic->partitions.items[p]);
            if (entry != NULL) {
                remove_entry(entry);
            }
        }
    }
}

static void touch(struct fetch_session *session)
{
    session->used_ms = clock_monotonic_ms(session->sessions->broker->runtime->clock);
    list_remove(&session->link);
    list_append(&session->sessions->by_use, &session->link);
}

static bool has_room(const struct fetch_sessions *sessions, size_t entry_count)
{
    size_t slots = (size_t)sessions->broker->config->max_incremental_fetch_session_cache_slots;
    return sessions->by_id.count < slots &&
           sessions->entry_count + entry_count <= FETCH_MAX_CACHED_PARTITIONS;
}

/* Evicts the longest unused sessions. One that is waiting for records is in use. */
static bool make_room(struct fetch_sessions *sessions, size_t entry_count)
{
    int64_t now_ms = clock_monotonic_ms(sessions->broker->runtime->clock);

    LIST_FOR_EACH_SAFE (&sessions->by_use, struct fetch_session, link, session) {
        if (has_room(sessions, entry_count) || now_ms - session->used_ms <= EVICTABLE_AFTER_MS) {
            break;
        }
        if (session->parked == NULL) {
            fetch_session_free(session);
        }
    }
    return has_room(sessions, entry_count);
}

void fetch_session_keep(struct fetch_session *session)
{
    struct fetch_sessions *sessions = session->sessions;
    if (!make_room(sessions, session->entries_by_key.count)) {
        return;
    }
    do {
        session->id = 1 + (int32_t)random_below(sessions->broker->runtime->random, INT32_MAX);
    } while (fetch_session_find(sessions, session->id) != NULL);
    session->epoch = 1;
    map_put(&sessions->by_id, BYTES_OF(session->id), session);
    sessions->entry_count += session->entries_by_key.count;
    touch(session);
}

bool fetch_session_advance(struct fetch_session *session)
{
    session->epoch = session->epoch == INT32_MAX ? 1 : session->epoch + 1;
    touch(session);
    return session->entries_by_key.count > 0 &&
           session->sessions->entry_count <= FETCH_MAX_CACHED_PARTITIONS;
}
