/* AlterClientQuotas (key 49): sets and removes the limits of users, client ids and addresses. */
#include "protocol/messages/alter_client_quotas.h"

#include <math.h>

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/store.h"

/* These four return what is wrong, or NULL. */

static const char *read_entity(struct alter_client_quotas_part_array parts,
                               struct quota_entity *entity)
{
    *entity = (struct quota_entity){0};
    for (int32_t i = 0; i < parts.count; i++) {
        struct str name = parts.items[i].name;
        enum quota_part part = quota_part_find(parts.items[i].type);
        if (part == QUOTA_PART_COUNT) {
            return "an entity type is user, client-id or ip";
        }
        if (entity->kinds[part] != QUOTA_ABSENT) {
            return "the entity has a type twice";
        }
        if (name.data != NULL && name.size == 0) {
            return "a name cannot be empty; null stands for the default";
        }
        entity->kinds[part] = name.data != NULL ? QUOTA_NAMED : QUOTA_DEFAULT;
        entity->names[part] = name;
    }
    if (entity->kinds[QUOTA_IP] != QUOTA_ABSENT && parts.count > 1) {
        return "ip cannot be combined with user or client-id";
    }
    return parts.count == 0 ? "the entity is empty" : NULL;
}

static const char *check_value(enum quota_limit limit, double value)
{
    bool is_whole = limit != QUOTA_REQUEST_PERCENTAGE && limit != QUOTA_CONTROLLER_MUTATION_RATE;
    double most = limit == QUOTA_CONNECTION_CREATION_RATE ? INT32_MAX : (double)INT64_MAX;

    if (!isfinite(value) || value <= 0) {
        return "a quota must be a finite number above 0";
    }
    if (is_whole && value > most) {
        return "the quota is too large";
    }
    return is_whole && value < 0x1p53 && value - (double)(int64_t)value > 1e-6
               ? "this quota must be a whole number"
               : NULL;
}

static const char *apply_ops(struct alter_client_quotas_req_op_array ops, bool is_address,
                             double limits[static QUOTA_LIMIT_COUNT])
{
    bool was_seen[QUOTA_LIMIT_COUNT] = {0};

    for (const struct alter_client_quotas_req_op *op = ops.items; op < ops.items + ops.count;
         op++) {
        enum quota_limit limit = quota_limit_find(op->key);
        if (limit == QUOTA_LIMIT_COUNT || is_address != (limit == QUOTA_CONNECTION_CREATION_RATE)) {
            if (op->remove) {
                continue;
            }
            return is_address ? "the only quota of an ip is connection_creation_rate"
                              : "the quotas of clients are producer_byte_rate, consumer_byte_rate, "
                                "request_percentage and controller_mutation_rate";
        }
        const char *problem = was_seen[limit] ? "a quota is named twice"
                              : op->remove    ? NULL
                                              : check_value(limit, op->value);
        if (problem != NULL) {
            return problem;
        }
        was_seen[limit] = true;
        limits[limit] = op->remove ? 0 : op->value;
    }
    return NULL;
}

/* Looking up a name would hold up the loop. One that is stored already can still be removed. */
static const char *check_address(const struct quota_entity *entity, const double *limits)
{
    struct ip_range address;
    return entity->kinds[QUOTA_IP] == QUOTA_NAMED && limits[QUOTA_CONNECTION_CREATION_RATE] > 0 &&
                   !quota_address_parse(entity->names[QUOTA_IP], &address)
               ? "an ip must be one address, or localhost"
               : NULL;
}

static void alter(struct request *request, const struct alter_client_quotas_req_entry *ask,
                  bool validate_only, struct alter_client_quotas_resp_entry *answer)
{
    struct quotas *quotas = &request->broker->store->access->quotas;
    struct quota_entity entity;
    const char *problem = read_entity(ask->entity, &entity);
    const struct quota *found = quotas_find(quotas, &entity);
    struct quota after = found != NULL ? *found : (struct quota){0};

    if (problem == NULL) {
        problem = apply_ops(ask->ops, entity.kinds[QUOTA_IP] != QUOTA_ABSENT, after.limits);
    }
    if (problem == NULL) {
        problem = check_address(&entity, after.limits);
    }
    if (problem != NULL) {
        answer->error = KAFKA_INVALID_REQUEST;
        answer->error_message = str_from(problem);
    } else if (found == NULL && quotas->by_id.count >= QUOTAS_MAX) {
        answer->error = KAFKA_POLICY_VIOLATION;
        answer->error_message = arena_format(request->arena, "%d entities have quotas", QUOTAS_MAX);
    } else if (!validate_only) {
        answer->error = quotas_store(request->broker, &entity, after.limits);
        request_await_metadata(request, &answer->error);
    }
}

void handle_alter_client_quotas(struct request *request, const struct alter_client_quotas_req *req,
                                struct alter_client_quotas_resp *resp)
{
    fail_alter_client_quotas(request, req, resp, KAFKA_NONE);
    for (int32_t i = 0; i < req->entries.count; i++) {
        alter(request, &req->entries.items[i], req->validate_only, &resp->entries.items[i]);
    }
}

void fail_alter_client_quotas(struct request *request, const struct alter_client_quotas_req *req,
                              struct alter_client_quotas_resp *resp, enum kafka_error error)
{
    resp->entries = alter_client_quotas_resp_entry_array(request->arena, req->entries.count);
    for (int32_t i = 0; i < req->entries.count; i++) {
        resp->entries.items[i].error = error;
        resp->entries.items[i].error_message = wording_of_code(error);
        resp->entries.items[i].entity = req->entries.items[i].entity;
    }
}
