/* web/registry/policy.c: /config and /mode, for one subject or for all. */
#include "web/registry/requests.h"

static bool read_scope(struct exchange *exchange, struct str *subject)
{
    *subject = GLOBAL_SUBJECT;
    return request_parameter(exchange, "subject").data == NULL ||
           request_new_subject(exchange, subject);
}

/* A subject without a setting of its own is a 404, which tells kafkajs to store its own. */
static bool read_policy(struct exchange *exchange, const struct catalog *catalog, int missing,
                        struct str *subject, struct policy *policy)
{
    bool inherits = false;
    if (!read_scope(exchange, subject) ||
        !input_query_bool(exchange, "defaultToGlobal", &inherits)) {
        return false;
    }
    struct policy own = catalog_own_policy(catalog, *subject);
    bool is_set = missing == ERROR_NO_MODE
                      ? own.mode != MODE_UNSET
                      : own.level != LEVEL_UNSET || own.normalize != FLAG_UNSET;
    if (!is_set && !inherits && subject->size > 0) {
        exchange_fail(exchange, missing, "Subject '%.*s' has no %s of its own", STR_ARG(*subject),
                      missing == ERROR_NO_MODE ? "mode" : "compatibility");
        return false;
    }
    *policy = catalog_policy(catalog, *subject);
    return true;
}

/* The level is written as "compatibility", and read back as "compatibilityLevel". */
static void write_config(struct json *json, const char *level_key, struct policy policy)
{
    json_begin_object(json, NULL);
    if (policy.normalize != FLAG_UNSET) {
        json_put_bool(json, "normalize", policy.normalize == FLAG_ON);
    }
    if (policy.level != LEVEL_UNSET) {
        json_put_text(json, level_key, level_names[policy.level]);
    }
    json_end_object(json);
}

void get_config(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    struct str subject;
    struct policy policy;
    if (read_policy(exchange, operation->catalog, ERROR_NO_CONFIG, &subject, &policy)) {
        write_config(&exchange->json, "compatibilityLevel", policy);
    }
}

static bool read_config(struct exchange *exchange, json_t *body, struct policy *given)
{
    for (void *at = json_object_iter(body); at != NULL; at = json_object_iter_next(body, at)) {
        struct str key = str_from(json_object_iter_key(at));
        const json_t *value = json_object_iter_value(at);
        if (str_is(key, "normalize") && json_is_boolean(value)) {
            given->normalize = json_is_true(value) ? FLAG_ON : FLAG_OFF;
        } else if (json_is_null(value)) {
            continue;
        } else if (str_is(key, "compatibility") || str_is(key, "compatibilityLevel")) {
            given->level = name_index(level_names, json_str(value));
            if (given->level == LEVEL_UNSET) {
                given->normalize = FLAG_UNSET;
                break;
            }
        } else {
            exchange_fail(exchange, ERROR_INVALID_LEVEL,
                          "\"%.*s\" cannot be set: the settings are \"compatibility\", and "
                          "\"normalize\" as true or false",
                          STR_ARG(key));
            return false;
        }
    }
    if (given->level == LEVEL_UNSET && given->normalize == FLAG_UNSET) {
        exchange_fail(exchange, ERROR_INVALID_LEVEL,
                      "\"compatibility\" must be NONE, BACKWARD, FORWARD or FULL, or one of the "
                      "last three with _TRANSITIVE");
        return false;
    }
    return true;
}

void put_config(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    json_t *body = operation->context;
    struct policy given = {0};
    struct str subject;

    if (read_scope(exchange, &subject) && read_config(exchange, body, &given) &&
        request_may_change(exchange, operation->catalog, subject)) {
        struct policy policy = catalog_own_policy(operation->catalog, subject);
        policy.level = given.level != LEVEL_UNSET ? given.level : policy.level;
        policy.normalize = given.normalize != FLAG_UNSET ? given.normalize : policy.normalize;
        change_put_config(&operation->change, subject, policy);
        write_config(&exchange->json, "compatibility", given);
    }
}

void delete_config(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    struct str subject;
    struct policy policy;
    if (read_policy(exchange, operation->catalog, ERROR_NO_SUBJECT, &subject, &policy) &&
        request_may_change(exchange, operation->catalog, subject)) {
        change_put_config(&operation->change, subject, (struct policy){0});
        write_config(&exchange->json, "compatibilityLevel", policy);
    }
}

static void write_mode(struct json *json, enum mode mode)
{
    json_begin_object(json, NULL);
    json_put_text(json, "mode", mode_names[mode]);
    json_end_object(json);
}

void get_mode(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    struct str subject;
    struct policy policy;
    if (read_policy(exchange, operation->catalog, ERROR_NO_MODE, &subject, &policy)) {
        write_mode(&exchange->json, policy.mode);
    }
}

static bool has_live_versions(const struct catalog *catalog, struct str name)
{
    MAP_FOR_EACH (&catalog->subjects, struct subject, subject) {
        if ((name.size == 0 || str_equal(subject->name, name)) &&
            subject_version(subject, VERSION_LATEST, false) != NULL) {
            return true;
        }
    }
    return false;
}

void put_mode(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const json_t *body = operation->context;
    struct str subject;
    bool is_forced = false;

    if (!read_scope(exchange, &subject) || !input_query_bool(exchange, "force", &is_forced)) {
        return;
    }
    enum mode mode = name_index(mode_names, json_str(json_object_get(body, "mode")));
    if (mode == MODE_UNSET) {
        exchange_fail(exchange, ERROR_INVALID_MODE,
                      "\"mode\" must be READWRITE, READONLY, READONLY_OVERRIDE or IMPORT");
    } else if (mode == MODE_IMPORT && !is_forced &&
               catalog_policy(operation->catalog, subject).mode != MODE_IMPORT &&
               has_live_versions(operation->catalog, subject)) {
        exchange_fail(exchange, ERROR_NOT_PERMITTED,
                      "there are schemas already; add force=true to import beside them");
    } else {
        change_put_mode(&operation->change, subject, mode);
        write_mode(&exchange->json, mode);
    }
}

void delete_mode(struct operation *operation)
{
    struct str subject;
    struct policy policy;
    if (read_policy(operation->exchange, operation->catalog, ERROR_NO_MODE, &subject, &policy)) {
        change_put_mode(&operation->change, subject, MODE_UNSET);
        write_mode(&operation->exchange->json, policy.mode);
    }
}
