/* ListGroups (key 16): names the groups that this broker coordinates. */
#include "protocol/messages/list_groups.h"

#include "broker/api/handlers.h"
#include "broker/group/group.h"
#include "broker/group/groups.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

/* Remembers its verdicts, so that a long filter is walked once per state and not per group. */
struct filter {
    struct str_array words;
    bool trims; /* Kafka allows spaces around a state, but not around a type. */
    struct map verdicts;
};

static bool is_listed(const struct filter *filter, const char *name)
{
    for (int32_t i = 0; i < filter->words.count; i++) {
        struct str word = filter->words.items[i];
        if (str_is_folded(filter->trims ? str_trim(word) : word, name)) {
            return true;
        }
    }
    return filter->words.count == 0;
}

static bool passes(struct filter *filter, struct arena *arena, const char *name)
{
    struct bytes key = str_bytes(str_from(name));
    bool *verdict = map_get(&filter->verdicts, key);
    if (verdict == NULL) {
        verdict = ARENA_NEW(arena, bool);
        *verdict = is_listed(filter, name);
        map_put(&filter->verdicts, key, verdict);
    }
    return *verdict;
}

void handle_list_groups(struct request *request, const struct list_groups_req *req,
                        struct list_groups_resp *resp)
{
    struct coordinator *coordinator = groups_coordinator(request->broker->store->groups);
    struct arena *arena = request->arena;
    struct filter states = {.words = req->states, .trims = true};
    struct filter types = {.words = req->types};
    VEC(const struct group *) found = {0};

    bool sees_all = request_could_on_cluster(request, ACL_DESCRIBE);
    struct shard *shard = NULL;
    while ((shard = coordinator_next_shard(coordinator, request->origin.node, shard)) != NULL) {
        const struct group_shard *home = shard->state;
        MAP_FOR_EACH (&home->groups, struct group, group) {
            if (passes(&states, arena, group->kind->state_name(group)) &&
                passes(&types, arena, group->kind->name) &&
                (sees_all || request_could(request, ACL_DESCRIBE, ACL_GROUP, group->id))) {
                VEC_PUSH(&found, group);
            }
        }
    }

    resp->groups = list_groups_resp_group_array(arena, (int32_t)found.count);
    for (size_t i = 0; i < found.count && group_reply_fits(request); i++) {
        const struct group *group = found.items[i];
        resp->groups.items[i] = (struct list_groups_resp_group){
            .group_id = arena_copy_str(arena, group->id),
            .protocol_type = arena_copy_str(arena, group->kind->protocol_type(group)),
            .state = str_from(group->kind->state_name(group)),
            .type = str_from(group->kind->name),
        };
    }
    VEC_FINI(&found);
    map_fini(&states.verdicts);
    map_fini(&types.verdicts);
}

void fail_list_groups(struct request *request, const struct list_groups_req *req,
                      struct list_groups_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
