/* web/registry/routes.c: the registry's routes, and those that only describe the registry. */
#include "web/routes.h"

#include "base/version.h"
#include "broker/cluster/cluster.h"
#include "broker/store.h"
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

static const struct route routes[] = {
    {"GET", "/schemas/ids/{id}", get_schema},
    {"GET", "/schemas/ids/{id}/schema", get_schema},
    {"GET", "/schemas/ids/{id}/subjects", list_subjects_of_id},
    {"GET", "/schemas/ids/{id}/versions", list_versions_of_id},
    {"GET", "/schemas/guids/{guid}", get_schema},
    {"GET", "/schemas/guids/{guid}/ids", list_ids_of_guid},
    {"GET", "/schemas/types", list_types},
    {"GET", "/schemas", list_schemas},
    {"GET", "/subjects", list_subjects},
    {"POST", "/subjects/{subject}", look_up_schema},
    {"DELETE", "/subjects/{subject}", delete_subject},
    {"GET", "/subjects/{subject}/versions", list_versions},
    {"POST", "/subjects/{subject}/versions", register_schema},
    {"GET", "/subjects/{subject}/versions/{version}", get_schema},
    {"DELETE", "/subjects/{subject}/versions/{version}", delete_version},
    {"GET", "/subjects/{subject}/versions/{version}/schema", get_schema},
    {"GET", "/subjects/{subject}/versions/{version}/referencedby", list_referrers},
    {"POST", "/compatibility/subjects/{subject}/versions", check_schema},
    {"POST", "/compatibility/subjects/{subject}/versions/{version}", check_schema},
    {"GET", "/config", get_config},
    {"PUT", "/config", put_config},
    {"DELETE", "/config", delete_config},
    {"GET", "/config/{subject}", get_config},
    {"PUT", "/config/{subject}", put_config},
    {"DELETE", "/config/{subject}", delete_config},
    {"GET", "/mode", get_mode},
    {"PUT", "/mode", put_mode},
    {"DELETE", "/mode", delete_mode},
    {"GET", "/mode/{subject}", get_mode},
    {"PUT", "/mode/{subject}", put_mode},
    {"DELETE", "/mode/{subject}", delete_mode},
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
