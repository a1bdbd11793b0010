/* ApiVersions (key 18): the APIs, versions and features that are served. */
#include "protocol/messages/api_versions.h"

#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/dispatch.h"
#include "broker/store.h"
#include "protocol/messages/produce.h"

enum {
    KAFKA_4_4_METADATA_LEVEL = 33, /* Tools take a cluster's release from this. */
    FEATURES_EPOCH = 1,            /* Features never change while the broker runs. */
    FIRST_WITH_LEVEL_ZERO = 4,     /* Older clients fail on a feature whose range starts at 0. */
};

struct feature {
    const char *name;
    int16_t min_level;
    int16_t max_level;
    int16_t level; /* The one in effect; 0 is off. */
};

static struct api_versions_resp_api describe_api(const struct served_api *api,
                                                 const struct broker_config *config)
{
    /* As Kafka does: unless Produce v0 is listed, librdkafka before 2.11.1 does not compress. */
    bool from_zero = api->schema->key == API_PRODUCE;
    return (struct api_versions_resp_api){
        .key = api->schema->key,
        .min_version = (int16_t)(from_zero ? 0 : api_min_version(api, config)),
        .max_version = api->max_version,
    };
}

static void list_apis(struct request *request, struct api_versions_resp *resp)
{
    int32_t count = 0;
    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        count++;
    }
    resp->apis = api_versions_resp_api_array(request->arena, count);

    struct api_versions_resp_api *slot = resp->apis.items;
    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        *slot++ = describe_api(api, request->broker->config);
    }
}

static void list_features(struct request *request, struct api_versions_resp *resp)
{
    bool keeps_eligible = !request->broker->config->advance_watermark_below_min_insync;
    const struct feature features[] = {
        {"eligible.leader.replicas.version", 0, 1, keeps_eligible ? 1 : 0},
        {"group.version", 0, 1, 1},
        {"metadata.version", KAFKA_4_4_METADATA_LEVEL, KAFKA_4_4_METADATA_LEVEL,
         KAFKA_4_4_METADATA_LEVEL},
        {"transaction.version", 0, 2, 2},
    };
    struct api_versions_resp_supported_array *supported = &resp->supported_features;
    struct api_versions_resp_finalized_array *finalized = &resp->finalized_features;
    *supported = api_versions_resp_supported_array(request->arena, COUNT_OF(features));
    *finalized = api_versions_resp_finalized_array(request->arena, COUNT_OF(features));
    supported->count = finalized->count = 0;
    resp->finalized_epoch = FEATURES_EPOCH;

    for (const struct feature *each = features; each < features + COUNT_OF(features); each++) {
        struct str name = str_from(each->name);
        if (each->min_level > 0 || request->version >= FIRST_WITH_LEVEL_ZERO) {
            supported->items[supported->count++] =
                (struct api_versions_resp_supported){name, each->min_level, each->max_level};
        }
        if (each->level > 0) {
            finalized->items[finalized->count++] =
                (struct api_versions_resp_finalized){name, each->level, each->level};
        }
    }
}

/* ASCII letters and digits, with dots and dashes between them. */
static bool is_software_word(struct str text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        bool is_inside = i > 0 && i + 1 < text.size;
        if (!is_plain && !(is_inside && (c == '.' || c == '-'))) {
            return false;
        }
    }
    return text.size > 0;
}

static enum kafka_error check_client(const struct request *request,
                                     const struct api_versions_req *req)
{
    if (request->version >= 3 &&
        !(is_software_word(req->software_name) && is_software_word(req->software_version))) {
        return KAFKA_INVALID_REQUEST;
    }
    /* A client may say whom it meant to reach, in case the address has changed hands. */
    bool names_cluster = req->cluster_id.data != NULL;
    if (names_cluster != (req->node_id != NO_NODE)) {
        return KAFKA_INVALID_REQUEST;
    }
    if (names_cluster && !(str_equal(req->cluster_id, request->broker->store->cluster->id) &&
                           req->node_id == request->origin.node->id)) {
        return KAFKA_REBOOTSTRAP_REQUIRED;
    }
    return KAFKA_NONE;
}

void handle_api_versions(struct request *request, const struct api_versions_req *req,
                         struct api_versions_resp *resp)
{
    resp->error = check_client(request, req);
    if (resp->error == KAFKA_NONE) {
        list_apis(request, resp);
        list_features(request, resp);
    }
}

void fail_api_versions(struct request *request, const struct api_versions_req *req,
                       struct api_versions_resp *resp, enum kafka_error error)
{
    (void)req;
    resp->error = error;
    if (error == KAFKA_UNSUPPORTED_VERSION) {
        /* Tells the client which version to try next. */
        resp->apis = api_versions_resp_api_array(request->arena, 1);
        resp->apis.items[0] = describe_api(api_find(API_API_VERSIONS), request->broker->config);
    }
}
