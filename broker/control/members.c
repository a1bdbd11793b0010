/* broker/control/members.c: notes the replies that carry an assignment. */
#include "broker/control/members.h"

#include "broker/dispatch.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/sync_group.h"

static void forget(struct members *members, struct told_member *member)
{
    map_remove(&members->by_id, str_bytes(member->id));
    str_free(&member->id);
    str_free(&member->group_id);
    free(member);
}

static void note(struct members *members, const struct request *request, struct str group_id,
                 struct str id, int64_t now_ns)
{
    struct told_member *member = map_remove(&members->by_id, str_bytes(id));
    if (member == NULL) {
        if (members->by_id.count == MEMBERS_MAX) {
            forget(members, map_next(&members->by_id, &(size_t){0}));
        }
        member = NEW(struct told_member);
        *member = (struct told_member){str_clone(id), str_clone(group_id),
                                       request->tally.client_hash, now_ns};
    }
    member->latest_ns = now_ns;
    map_put(&members->by_id, str_bytes(member->id), member);
}

void members_note_reply(struct members *members, const struct request *request, int64_t now_ns)
{
    if (request->api->schema->key == API_SYNC_GROUP) {
        const struct sync_group_req *req = request->req;
        const struct sync_group_resp *resp = request->resp;
        if (resp->error == KAFKA_NONE) {
            note(members, request, req->group_id, req->member_id, now_ns);
        }
    } else if (request->api->schema->key == API_CONSUMER_GROUP_HEARTBEAT) {
        const struct consumer_group_heartbeat_req *req = request->req;
        const struct consumer_group_heartbeat_resp *resp = request->resp;
        if (resp->error == KAFKA_NONE && resp->assignment != NULL) {
            note(members, request, req->group_id,
                 resp->member_id.size > 0 ? resp->member_id : req->member_id, now_ns);
        }
    }
}

void members_clear(struct members *members)
{
    MAP_FOR_EACH (&members->by_id, struct told_member, member) {
        forget(members, member);
    }
    map_fini(&members->by_id);
}
