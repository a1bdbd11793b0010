/* Fetch (key 1): reads records, and waits for them. This file picks the session. */
#include "broker/fetch/fetch.h"

#include "broker/api/handlers.h"

enum { EPOCH_WITHOUT_SESSION = -1, EPOCH_OF_NEW_SESSION = 0 };

/* A client may give up on a request and go on over another connection. */
static struct fetch_session *take_session(struct fetch_sessions *sessions, int32_t id)
{
    struct fetch_session *session = fetch_session_find(sessions, id);
    if (session != NULL && session->parked != NULL) {
        fetch_finish_now(session->parked);
        return fetch_session_find(sessions, id);
    }
    return session;
}

static void start_full(struct request *request, const struct fetch_req *req)
{
    struct fetch_sessions *sessions = request->broker->fetch_sessions;
    struct fetch_session *session = take_session(sessions, req->session_id);
    if (session != NULL) {
        fetch_session_free(session);
    }

    session = fetch_session_new(sessions, request->version >= FETCH_FIRST_WITH_TOPIC_IDS);
    fetch_session_update(session, req);
    if (req->session_epoch == EPOCH_OF_NEW_SESSION) {
        fetch_session_keep(session);
    }
    fetch_start(request, session, false);
}

static enum kafka_error start_incremental(struct request *request, const struct fetch_req *req)
{
    struct fetch_session *session = take_session(request->broker->fetch_sessions, req->session_id);
    if (session == NULL) {
        return KAFKA_FETCH_SESSION_ID_NOT_FOUND;
    }
    if (session->epoch != req->session_epoch) {
        return KAFKA_INVALID_FETCH_SESSION_EPOCH;
    }
    if (session->uses_topic_ids != (request->version >= FETCH_FIRST_WITH_TOPIC_IDS)) {
        return KAFKA_FETCH_SESSION_TOPIC_ID_ERROR;
    }

    fetch_session_update(session, req);
    if (fetch_session_advance(session)) {
        fetch_start(request, session, true);
        return KAFKA_NONE;
    }
    bool is_empty = list_is_empty(&session->entries);
    fetch_session_free(session);
    return is_empty ? KAFKA_NONE : KAFKA_FETCH_SESSION_ID_NOT_FOUND;
}

/* No broker copies from this one. Kafka answers so to a replica that it does not know. */
static void refuse_follower(struct request *request, const struct fetch_req *req,
                            struct fetch_resp *resp)
{
    fail_fetch(request, req, resp, KAFKA_NOT_LEADER_OR_FOLLOWER);
    for (int32_t t = 0; t < resp->topics.count; t++) {
        for (int32_t p = 0; p < resp->topics.items[t].partitions.count; p++) {
            resp->topics.items[t].partitions.items[p].aborted =
                (struct fetch_resp_aborted_array){0};
        }
    }
}

static int64_t count_partitions(const struct fetch_req *req)
{
    int64_t count = 0;
    for (int32_t t = 0; t < req->topics.count; t++) {
        count += req->topics.items[t].partitions.count;
    }
    return count;
}

void handle_fetch(struct request *request, const struct fetch_req *req, struct fetch_resp *resp)
{
    if (UNLIKELY(count_partitions(req) > FETCH_MAX_PARTITIONS)) {
        request_hang_up(request, "a Fetch may name at most %d partitions", FETCH_MAX_PARTITIONS);
    } else if (req->replica_id >= 0 || req->replica.id >= 0) {
        refuse_follower(request, req, resp);
    } else if (req->session_epoch == EPOCH_WITHOUT_SESSION ||
               req->session_epoch == EPOCH_OF_NEW_SESSION) {
        start_full(request, req);
    } else {
        resp->error = start_incremental(request, req);
    }
}

/* For each partition and not for the whole, where clients take any error for one of the session. */
void fail_fetch(struct request *request, const struct fetch_req *req, struct fetch_resp *resp,
                enum kafka_error error)
{
    resp->topics = fetch_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct fetch_req_topic *ask = &req->topics.items[t];
        struct fetch_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->id = ask->id;
        topic->partitions = fetch_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p].index = ask->partitions.items[p].index;
            topic->partitions.items[p].error = error;
            topic->partitions.items[p].high_watermark = -1;
        }
    }
}
