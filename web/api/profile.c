/* GET /api/v1/profile: the release, and what the profile and the settings mean for new topics. */
#include "config/profile.h"

#include "base/version.h"
#include "broker/admin/config_report.h"
#include "web/routes.h"

/* Null if every topic config may be set. */
static void write_editable(struct json *json, const struct topic_policy *policy)
{
    if (policy == NULL) {
        json_put_null(json, "editable");
        return;
    }
    json_begin_object(json, "editable");
    for (const struct topic_rule *rule = policy->rules; rule->key != NULL; rule++) {
        json_put_text(json, rule->key, rule->allowed);
    }
    json_end_object(json);
}

static void get_profile(struct exchange *exchange)
{
    const struct broker_config *config = exchange->site->broker->config;
    struct describe_configs_resp_config_array defaults =
        config_report(&(struct config_report){config, SCOPE_TOPIC}, exchange->arena);
    struct json *json = &exchange->json;

    json_begin_object(json, NULL);
    json_put_text(json, "name", config->profile->name);
    json_put_text(json, "version", KLAMM_VERSION);
    json_put_int(json, "default_partitions", config->num_partitions);
    json_put_int(json, "default_replicas", config->default_replication_factor);
    json_begin_object(json, "topic_defaults");
    for (int32_t i = 0; i < defaults.count; i++) {
        json_put_key(json, defaults.items[i].name);
        json_put_str(json, NULL, defaults.items[i].value);
    }
    json_end_object(json);
    write_editable(json, config->profile->policy);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static const struct route routes[] = {
    {"GET", "/api/v1/profile", get_profile},
};

const struct route_table profile_routes = {ROUTES(routes), .access = ROUTE_FOR_USERS};
