/* ListConfigResources (key 74): the names of all that has configs. */
#include "protocol/messages/list_config_resources.h"

#include "broker/admin/resource.h"
#include "broker/api/handlers.h"
#include "broker/store.h"

enum { FIRST_WITH_TYPES = 1 }; /* Before that it lists client metrics, of which there are none. */

struct listing VEC_OF(struct list_config_resources_resp_resource);

static bool is_wanted(const struct list_config_resources_req *req, enum resource_type type)
{
    return req->types.count == 0 ||
           memchr(req->types.items, (int)type, (size_t)req->types.count) != NULL;
}

static void list_nodes(struct request *request, enum resource_type type, struct listing *listing)
{
    const struct nodes *nodes = &request->broker->nodes;
    for (const struct node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        VEC_PUSH(listing, (struct list_config_resources_resp_resource){
                              arena_format(request->arena, "%d", node->id), (int8_t)type});
    }
}

static void list_wanted(struct request *request, const struct list_config_resources_req *req,
                        struct listing *listing)
{
    const struct cluster *cluster = request->broker->store->cluster;

    if (is_wanted(req, RESOURCE_GROUP)) {
        int32_t count;
        struct str *names =
            cluster_configured_names(cluster, SETTINGS_OF_GROUP, request->arena, &count);
        for (int32_t i = 0; i < count; i++) {
            VEC_PUSH(listing,
                     (struct list_config_resources_resp_resource){names[i], RESOURCE_GROUP});
        }
    }
    if (is_wanted(req, RESOURCE_LOGGER)) {
        list_nodes(request, RESOURCE_LOGGER, listing);
    }
    if (is_wanted(req, RESOURCE_BROKER)) {
        list_nodes(request, RESOURCE_BROKER, listing);
    }
    if (is_wanted(req, RESOURCE_TOPIC)) {
        MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
            VEC_PUSH(listing, (struct list_config_resources_resp_resource){
                                  arena_copy_str(request->arena, topic->name), RESOURCE_TOPIC});
        }
    }
}

void handle_list_config_resources(struct request *request,
                                  const struct list_config_resources_req *req,
                                  struct list_config_resources_resp *resp)
{
    for (int32_t i = 0; i < req->types.count; i++) {
        if (!resource_type_is_known(req->types.items[i])) {
            resp->error = KAFKA_UNSUPPORTED_VERSION;
            return;
        }
    }
    struct listing listing = {0};
    if (request->version >= FIRST_WITH_TYPES) {
        list_wanted(request, req, &listing);
    }
    resp->resources =
        list_config_resources_resp_resource_array(request->arena, (int32_t)listing.count);
    for (size_t i = 0; i < listing.count; i++) {
        resp->resources.items[i] = listing.items[i];
    }
    VEC_FINI(&listing);
}

void fail_list_config_resources(struct request *request,
                                const struct list_config_resources_req *req,
                                struct list_config_resources_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
