/* web/registry/routes.c: the registry's routes, and those that only describe the registry. */
#include "web/routes.h"

#include "base/version.h"
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "web/body.h"
#include "web/console.h"
#include "web/registry/requests.h"

static void reply_with(struct exchange *exchange, struct str json)
{
    json_put_raw(&exchange->json, NULL, json);
    exchange_reply_json(exchange, 200);
}

static void list_types(struct exchange *exchange)
{
    json_begin_array(&exchange->json, NULL);
    for (int type = 0; type < SCHEMA_TYPE_COUNT; type++) {
        json_put_text(&exchange->json, NULL, schema_type_name((enum schema_type)type));
    }
    json_end_array(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void list_contexts(struct exchange *exchange)
{
    reply_with(exchange, STR("[\".\"]"));
}

/* With no association, a serializer takes <topic>-key or <topic>-value for its subject. */
static void list_associations(struct exchange *exchange)
{
    reply_with(exchange, STR("[]"));
}

static void get_root(struct exchange *exchange)
{
    if (!console_greet(exchange)) {
        reply_with(exchange, STR("{}"));
    }
}

static void get_cluster_id(struct exchange *exchange)
{
    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_begin_object(json, "scope");
    json_put_raw(json, "path", STR("[]"));
    json_begin_object(json, "clusters");
    json_put_str(json, "kafka-cluster", exchange->site->broker->store->cluster->id);
    json_put_text(json, "schema-registry-cluster", "schema-registry");
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static void get_version(struct exchange *exchange)
{
    json_begin_object(&exchange->json, NULL);
    json_put_text(&exchange->json, "version", KLAMM_VERSION);
    json_put_text(&exchange->json, "commitId", "klamm");
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void *keep_body(struct exchange *exchange, const json_t *body)
{
    (void)exchange;
    return (void *)body;
}

/* Each defines serve_STEP, the handler that starts an operation with that step. */
#define SERVE(start, step)                              \
    static void serve_##step(struct exchange *exchange) \
    {                                                   \
        start(exchange, step);                          \
    }
#define SERVE_WITH_BODY(start, step, prepare)                         \
    static void start_##step(struct exchange *exchange, json_t *body) \
    {                                                                 \
        (void)body;                                                   \
        start(exchange, step);                                        \
    }                                                                 \
    static void serve_##step(struct exchange *exchange)               \
    {                                                                 \
        body_read(exchange, prepare, start_##step);                   \
    }

SERVE(operation_query, get_schema)
SERVE(operation_query, list_subjects_of_id)
SERVE(operation_query, list_versions_of_id)
SERVE(operation_query, list_ids_of_guid)
SERVE(operation_query, list_schemas)
SERVE(operation_query, list_subjects)
SERVE(operation_query, list_versions)
SERVE(operation_query, list_referrers)
SERVE(operation_query, get_config)
SERVE(operation_query, get_mode)
SERVE(operation_change, delete_subject)
SERVE(operation_change, delete_version)
SERVE(operation_change, delete_config)
SERVE(operation_change, delete_mode)
SERVE_WITH_BODY(operation_query, look_up_schema, proposal_read)
SERVE_WITH_BODY(operation_query, check_schema, proposal_read)
SERVE_WITH_BODY(operation_change, register_schema, proposal_read)
SERVE_WITH_BODY(operation_change, put_config, keep_body)
SERVE_WITH_BODY(operation_change, put_mode, keep_body)

static const struct route routes[] = {
    {"GET", "/schemas/ids/{id}", serve_get_schema},
    {"GET", "/schemas/ids/{id}/schema", serve_get_schema},
    {"GET", "/schemas/ids/{id}/subjects", serve_list_subjects_of_id},
    {"GET", "/schemas/ids/{id}/versions", serve_list_versions_of_id},
    {"GET", "/schemas/guids/{guid}", serve_get_schema},
    {"GET", "/schemas/guids/{guid}/ids", serve_list_ids_of_guid},
    {"GET", "/schemas/types", list_types},
    {"GET", "/schemas", serve_list_schemas},
    {"GET", "/subjects", serve_list_subjects},
    {"POST", "/subjects/{subject}", serve_look_up_schema},
    {"DELETE", "/subjects/{subject}", serve_delete_subject},
    {"GET", "/subjects/{subject}/versions", serve_list_versions},
    {"POST", "/subjects/{subject}/versions", serve_register_schema},
    {"GET", "/subjects/{subject}/versions/{version}", serve_get_schema},
    {"DELETE", "/subjects/{subject}/versions/{version}", serve_delete_version},
    {"GET", "/subjects/{subject}/versions/{version}/schema", serve_get_schema},
    {"GET", "/subjects/{subject}/versions/{version}/referencedby", serve_list_referrers},
    {"POST", "/compatibility/subjects/{subject}/versions", serve_check_schema},
    {"POST", "/compatibility/subjects/{subject}/versions/{version}", serve_check_schema},
    {"GET", "/config", serve_get_config},
    {"PUT", "/config", serve_put_config},
    {"DELETE", "/config", serve_delete_config},
    {"GET", "/config/{subject}", serve_get_config},
    {"PUT", "/config/{subject}", serve_put_config},
    {"DELETE", "/config/{subject}", serve_delete_config},
    {"GET", "/mode", serve_get_mode},
    {"PUT", "/mode", serve_put_mode},
    {"DELETE", "/mode", serve_delete_mode},
    {"GET", "/mode/{subject}", serve_get_mode},
    {"PUT", "/mode/{subject}", serve_put_mode},
    {"DELETE", "/mode/{subject}", serve_delete_mode},
    {"GET", "/associations/resources/{namespace}/{name}", list_associations},
    {"GET", "/contexts", list_contexts},
    {"GET", "/v1/metadata/id", get_cluster_id},
    {"GET", "/v1/metadata/version", get_version},
    {"GET", "/", get_root},
};

/* Where Apicurio and IBM serve this API. */
static const char *const prefixes[] = {"/apis/ccompat/v6", "/apis/ccompat/v7", "/confluent", NULL};

const struct route_table registry_routes = {
    ROUTES(routes),
    .prefixes = prefixes,
    .json_type = "application/vnd.schemaregistry.v1+json",
    .ignores_unknown_query = true,
    .access = ROUTE_FOR_USERS,
};
