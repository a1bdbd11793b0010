/* broker/admin/alteration.c: works out a resource's new overrides from a list of changes. */
#include "broker/admin/alteration.h"

#include "broker/admin/resource.h"
#include "broker/admin/wording.h"
#include "config/layers.h"

/* Of one request. Nobody else is served meanwhile, and judging a broker takes a millisecond. */
enum { MAX_RESOURCES = 10000, MAX_BROKERS = 2 * CONFIG_MAX_BROKERS, MAX_CHANGES = 200000 };

/* Adds the items of `list` to `seen`, and those that are new there to `out`, which may be NULL. */
static void take_items(struct str list, struct map *seen, struct buffer *out)
{
    struct str item;
    for (struct str rest = key_list(list); key_list_next(&rest, &item);) {
        if (map_put(seen, str_bytes(item), seen) == NULL && out != NULL) {
            buffer_format(out, "%s%.*s", out->size > 0 ? "," : "", STR_ARG(item));
        }
    }
}

static enum kafka_error change_list(const struct request *request, const struct resource *resource,
                                    const struct config_change *change, struct settings *settings,
                                    struct error *error)
{
    const struct broker_config *config = request->broker->config;
    enum key_scope scope = resource->type == RESOURCE_TOPIC   ? SCOPE_TOPIC
                           : resource->type == RESOURCE_GROUP ? SCOPE_GROUP
                                                              : SCOPE_BROKER;
    struct key key;

    if (catalog_require(config, scope, change->key, &key, error) < 0) {
        return KAFKA_INVALID_CONFIG;
    }
    if (key.type != KEY_LIST) {
        return error_set(error, KAFKA_INVALID_CONFIG,
                         "%s is not a list, so it can only be set or deleted.", key.name);
    }
    struct str present = layers_resolve(config, settings, scope, &key).value.text;
    struct buffer list = {0};
    struct map seen = {0};
    if (change->operation == CONFIG_APPEND) {
        take_items(present, &seen, &list);
        take_items(change->value, &seen, &list);
    } else {
        take_items(change->value, &seen, NULL);
        take_items(present, &seen, &list);
    }
    map_fini(&seen);
    int rc = settings_add_checked(
        settings, (struct setting){change->key, buffer_str(&list), SETTING_RESOURCE}, error);
    buffer_fini(&list);
    return rc < 0 ? KAFKA_INVALID_CONFIG : KAFKA_NONE;
}

static enum kafka_error apply_change(const struct request *request, const struct resource *resource,
                                     const struct config_change *change, struct settings *settings,
                                     struct error *error)
{
    struct setting setting = {change->key, change->value, SETTING_RESOURCE};
    switch (change->operation) {
    case CONFIG_SET:
        return settings_add_checked(settings, setting, error) < 0 ? KAFKA_INVALID_CONFIG
                                                                  : KAFKA_NONE;
    case CONFIG_DELETE:
        if (resource->node != NULL && str_is(change->key, "min.insync.replicas") &&
            !request->broker->config->advance_watermark_below_min_insync) {
            return error_set(error, KAFKA_INVALID_CONFIG,
                             "min.insync.replicas can only be changed for the whole cluster.");
        }
        settings_remove(settings, change->key);
        return KAFKA_NONE;
    case CONFIG_APPEND:
    case CONFIG_SUBTRACT:
        return change_list(request, resource, change, settings, error);
    default:
        return error_set(error, KAFKA_INVALID_REQUEST, "There is no operation %d.",
                         change->operation);
    }
}

static enum kafka_error check_changes(const struct alteration *alteration, struct error *error)
{
    if (alteration->change_count > SETTINGS_MAX_COUNT) {
        return error_set(error, KAFKA_INVALID_CONFIG, "At most %d configs can be changed at once.",
                         SETTINGS_MAX_COUNT);
    }
    enum kafka_error refusal = KAFKA_NONE;
    struct map seen = {0};

    for (int32_t i = 0; refusal == KAFKA_NONE && i < alteration->change_count; i++) {
        struct config_change *change = &alteration->changes[i];
        if (map_put(&seen, str_bytes(change->key), change) != NULL) {
            refusal = error_set(error, KAFKA_INVALID_REQUEST, "The config %.*s is named twice.",
                                STR_ARG(change->key));
        } else if (change->value.data == NULL && change->operation != CONFIG_DELETE) {
            refusal = error_set(error, KAFKA_INVALID_REQUEST, "The value of %.*s is null.",
                                STR_ARG(change->key));
        }
    }
    map_fini(&seen);
    return refusal;
}

/* Kafka judges the values before it looks for the topic. */
static enum kafka_error refuse_missing_topic(const struct request *request,
                                             const struct alteration *alteration,
                                             struct error *error)
{
    struct settings settings = {0};
    struct error fault;
    for (int32_t i = 0; i < alteration->change_count; i++) {
        if (alteration->changes[i].operation == CONFIG_SET) {
            settings_put(&settings, alteration->changes[i].key, alteration->changes[i].value);
        }
    }
    bool is_invalid =
        topic_config_admit(request->broker->config, NULL, &settings, &fault) == -EINVAL;
    settings_fini(&settings);
    if (is_invalid) {
        *error = fault;
    }
    return is_invalid ? KAFKA_INVALID_CONFIG : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

static enum kafka_error find_target(const struct request *request,
                                    const struct alteration *alteration, enum alteration_kind kind,
                                    struct resource *resource, struct error *error)
{
    if (alteration->type == RESOURCE_TOPIC && alteration->name.size == 0) {
        return error_set(error, KAFKA_INVALID_REQUEST, "The topic's name is empty.");
    }
    enum kafka_error refusal =
        resource_find(request, alteration->type, alteration->name, resource, error);
    if (refusal == KAFKA_UNKNOWN_TOPIC_OR_PARTITION) {
        return refuse_missing_topic(request, alteration, error);
    }
    if (refusal == KAFKA_NONE && resource->type == RESOURCE_LOGGER) {
        return error_set(error,
                         kind == ALTERATION_AMENDS ? KAFKA_INVALID_CONFIG : KAFKA_INVALID_REQUEST,
                         "The log level is set at the start, with klamm.log.level.");
    }
    return refusal;
}

static enum kafka_error alter(struct request *request, const struct alteration *alteration,
                              enum alteration_kind kind, bool validate_only, struct error *error)
{
    struct resource resource;
    enum kafka_error refusal = check_changes(alteration, error);
    if (refusal == KAFKA_NONE) {
        refusal = resource_authorize(request, ACL_ALTER_CONFIGS, alteration->type, alteration->name,
                                     error);
    }
    if (refusal == KAFKA_NONE) {
        refusal = find_target(request, alteration, kind, &resource, error);
    }
    if (refusal != KAFKA_NONE) {
        return refusal;
    }

    struct settings settings =
        settings_clone(kind == ALTERATION_AMENDS ? resource_settings(request, &resource) : NULL);
    for (int32_t i = 0; refusal == KAFKA_NONE && i < alteration->change_count; i++) {
        refusal = apply_change(request, &resource, &alteration->changes[i], &settings, error);
    }
    if (refusal == KAFKA_NONE) {
        refusal = resource_configure(request, &resource, &settings, validate_only, error);
    }
    settings_fini(&settings);
    return refusal;
}

static void refuse_repeats(struct request *request, struct alteration *alterations, int32_t count)
{
    struct map seen = {0};
    for (int32_t i = 0; i < count; i++) {
        struct alteration *alteration = &alterations[i];
        uint8_t *key = arena_take(request->arena, 1 + alteration->name.size);
        key[0] = (uint8_t)alteration->type;
        memcpy(key + 1, alteration->name.data, alteration->name.size);

        struct alteration *earlier =
            map_put(&seen, (struct bytes){key, 1 + alteration->name.size}, alteration);
        if (earlier != NULL) {
            *earlier->error = *alteration->error = KAFKA_INVALID_REQUEST;
            *earlier->error_message = *alteration->error_message =
                STR("The request names this resource more than once.");
        }
    }
    map_fini(&seen);
}

static void refuse_excess(struct request *request, struct alteration *alterations, int32_t count)
{
    int32_t broker_count = 0;
    int64_t change_count = 0;
    struct str message = STR_NULL;

    for (int32_t i = 0; i < count; i++) {
        broker_count += alterations[i].type == RESOURCE_BROKER;
        change_count += MIN(alterations[i].change_count, SETTINGS_MAX_COUNT);
        if (message.data == NULL &&
            (i >= MAX_RESOURCES || broker_count > MAX_BROKERS || change_count > MAX_CHANGES)) {
            message = arena_format(request->arena,
                                   "One request can alter %d resources, %d brokers and %d configs.",
                                   MAX_RESOURCES, MAX_BROKERS, MAX_CHANGES);
        }
        if (message.data != NULL) {
            *alterations[i].error = KAFKA_POLICY_VIOLATION;
            *alterations[i].error_message = message;
        }
    }
}

void alterations_apply(struct request *request, struct alteration *alterations, int32_t count,
                       enum alteration_kind kind, bool validate_only)
{
    refuse_excess(request, alterations, count);
    refuse_repeats(request, alterations, MIN(count, MAX_RESOURCES));
    for (const struct alteration *each = alterations; each < alterations + count; each++) {
        struct error error;
        if (*each->error != KAFKA_NONE) {
            continue;
        }
        *each->error = alter(request, each, kind, validate_only, &error);
        if (*each->error != KAFKA_NONE) {
            *each->error_message = wording_of(request, &error);
        } else if (!validate_only) {
            request_await_metadata(request, each->error);
        }
    }
}
