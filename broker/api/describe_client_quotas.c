/* DescribeClientQuotas (key 48): lists the quotas whose entities pass a filter. */
#include "protocol/messages/describe_client_quotas.h"

#include "broker/api/handlers.h"
#include "broker/security/access.h"
#include "broker/store.h"

enum { MATCH_NAME, MATCH_DEFAULT, MATCH_ANY };

/* For each part of an entity, what is asked of it, or NULL. */
struct filter {
    const struct describe_client_quotas_req_component *parts[QUOTA_PART_COUNT];
    bool is_strict;
};

static bool refuse(struct describe_client_quotas_resp *resp, enum kafka_error error,
                   const char *message)
{
    resp->error = error;
    resp->error_message = str_from(message);
    return false;
}

static bool read_filter(const struct describe_client_quotas_req *req, struct filter *filter,
                        struct describe_client_quotas_resp *resp)
{
    *filter = (struct filter){.is_strict = req->strict};
    for (int32_t i = 0; i < req->components.count; i++) {
        const struct describe_client_quotas_req_component *component = &req->components.items[i];
        enum quota_part part = quota_part_find(component->entity_type);
        if (part == QUOTA_PART_COUNT) {
            return refuse(resp,
                          component->entity_type.size == 0 ? KAFKA_INVALID_REQUEST
                                                           : KAFKA_UNSUPPORTED_VERSION,
                          "an entity type is user, client-id or ip");
        }
        if (filter->parts[part] != NULL) {
            return refuse(resp, KAFKA_INVALID_REQUEST, "the filter has an entity type twice");
        }
        if (component->match_type < MATCH_NAME || component->match_type > MATCH_ANY ||
            (component->match_type == MATCH_NAME) != (component->match.data != NULL)) {
            return refuse(resp, KAFKA_INVALID_REQUEST,
                          "match type 0 needs a name, and types 1 and 2 take none");
        }
        filter->parts[part] = component;
    }
    if (filter->parts[QUOTA_IP] != NULL && req->components.count > 1) {
        return refuse(resp, KAFKA_INVALID_REQUEST, "ip cannot be combined with user or client-id");
    }
    return true;
}

static bool passes(const struct filter *filter, const struct quota_entity *entity)
{
    for (enum quota_part part = 0; part < QUOTA_PART_COUNT; part++) {
        const struct describe_client_quotas_req_component *wanted = filter->parts[part];
        enum quota_kind kind = entity->kinds[part];
        bool fits = wanted == NULL                    ? kind == QUOTA_ABSENT || !filter->is_strict
                    : wanted->match_type == MATCH_ANY ? kind != QUOTA_ABSENT
                    : wanted->match_type == MATCH_DEFAULT
                        ? kind == QUOTA_DEFAULT
                        : kind == QUOTA_NAMED && str_equal(wanted->match, entity->names[part]);
        if (!fits) {
            return false;
        }
    }
    return true;
}

static struct describe_client_quotas_resp_entry describe(const struct quota *quota,
                                                         struct arena *arena)
{
    struct describe_client_quotas_resp_entry entry = {
        .entity.items = describe_client_quotas_resp_part_array(arena, QUOTA_PART_COUNT).items,
        .values.items = describe_client_quotas_resp_value_array(arena, QUOTA_LIMIT_COUNT).items,
    };
    for (enum quota_part part = 0; part < QUOTA_PART_COUNT; part++) {
        if (quota->entity.kinds[part] != QUOTA_ABSENT) {
            entry.entity.items[entry.entity.count++] = (struct describe_client_quotas_resp_part){
                str_from(quota_part_name(part)), arena_copy_str(arena, quota->entity.names[part])};
        }
    }
    for (enum quota_limit limit = 0; limit < QUOTA_LIMIT_COUNT; limit++) {
        if (quota->limits[limit] > 0) {
            entry.values.items[entry.values.count++] = (struct describe_client_quotas_resp_value){
                str_from(quota_limit_name(limit)), quota->limits[limit]};
        }
    }
    return entry;
}

void handle_describe_client_quotas(struct request *request,
                                   const struct describe_client_quotas_req *req,
                                   struct describe_client_quotas_resp *resp)
{
    const struct map *quotas = &request->broker->store->access->quotas.by_id;
    struct filter filter;
    if (!read_filter(req, &filter, resp)) {
        return;
    }
    resp->entries.items =
        describe_client_quotas_resp_entry_array(request->arena, (int32_t)quotas->count).items;
    MAP_FOR_EACH (quotas, struct quota, quota) {
        if (passes(&filter, &quota->entity)) {
            resp->entries.items[resp->entries.count++] = describe(quota, request->arena);
        }
    }
}

void fail_describe_client_quotas(struct request *request,
                                 const struct describe_client_quotas_req *req,
                                 struct describe_client_quotas_resp *resp, enum kafka_error error)
{
    (void)request, (void)req;
    resp->error = error;
    resp->error_message = STR_NULL;
}
