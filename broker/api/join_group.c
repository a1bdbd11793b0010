/* JoinGroup (key 11): enters a group, or the next generation of one. */
#include "protocol/messages/join_group.h"

#include "broker/api/handlers.h"
#include "broker/group/classic/classic.h"
#include "broker/group/limits.h"

static bool is_within_limits(const struct request *request, const struct join_group_req *req)
{
    size_t metadata_bytes = 0;
    for (int32_t i = 0; i < req->protocols.count; i++) {
        metadata_bytes += req->protocols.items[i].metadata.size;
    }
    if (req->protocols.count <= MEMBER_MAX_PROTOCOLS &&
        metadata_bytes <= MEMBER_MAX_METADATA_BYTES) {
        return true;
    }
    logger_warn(request->broker->runtime->logger,
                "refusing a member of group %.*s: it offers %d protocols with %zu bytes of "
                "metadata, and the limits are %d and %d",
                STR_ARG(req->group_id), req->protocols.count, metadata_bytes, MEMBER_MAX_PROTOCOLS,
                MEMBER_MAX_METADATA_BYTES);
    return false;
}

static enum kafka_error check(const struct request *request, const struct join_group_req *req)
{
    const struct broker_config *config = request->broker->config;
    if (req->group_id.size == 0) {
        return KAFKA_INVALID_GROUP_ID;
    }
    if (req->session_timeout_ms < config->group_min_session_timeout_ms ||
        req->session_timeout_ms > config->group_max_session_timeout_ms) {
        return KAFKA_INVALID_SESSION_TIMEOUT;
    }
    return is_within_limits(request, req) ? KAFKA_NONE : KAFKA_INVALID_REQUEST;
}

/* A new member makes a classic group of one that does not exist or is empty. */
static enum kafka_error group_to_join(const struct request *request,
                                      const struct join_group_req *req, struct group **group)
{
    struct group_shard *home;
    enum kafka_error error = group_shard_for(request, req->group_id, &home);
    if (error != KAFKA_NONE) {
        return error;
    }
    *group = group_find(home, req->group_id);
    if (*group != NULL && (classic_of(*group) != NULL || !(*group)->kind->is_empty(*group))) {
        return KAFKA_NONE;
    }
    if (req->member_id.size > 0) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    error = classic_create(home, req->group_id, *group);
    *group = group_find(home, req->group_id);
    return error == KAFKA_MESSAGE_TOO_LARGE ? KAFKA_UNKNOWN_SERVER_ERROR : error;
}

void handle_join_group(struct request *request, const struct join_group_req *req,
                       struct join_group_resp *resp)
{
    resp->protocol_name = STR_NULL;
    resp->member_id = req->member_id;

    struct group *group = NULL;
    resp->error = check(request, req);
    if (resp->error == KAFKA_NONE) {
        resp->error = group_to_join(request, req, &group);
    }
    if (resp->error == KAFKA_NONE) {
        group->kind->join(group, request, req, resp);
    }
}

void fail_join_group(struct request *request, const struct join_group_req *req,
                     struct join_group_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->protocol_name = STR_NULL;
    resp->error = error;
}
