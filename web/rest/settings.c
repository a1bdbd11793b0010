/* web/rest/settings.c: reads and checks the settings of a consumer instance. */
#include "web/rest/settings.h"

enum { DEFAULT_POLL_MS = 1000 };

static const char *const known_names[] = {"name",
                                          "id",
                                          "format",
                                          "auto.offset.reset",
                                          "auto.commit.enable",
                                          "fetch.min.bytes",
                                          "consumer.request.timeout.ms"};

/* Settings come as strings in most examples, and as numbers and booleans from some clients. */
static struct str setting(struct exchange *exchange, const json_t *body, const char *name,
                          const char *fallback)
{
    json_t *value = json_object_get(body, name);
    if (value == NULL || json_is_null(value) || json_is_string(value)) {
        return json_is_string(value) ? json_str(value) : str_from(fallback);
    }
    if (json_is_array(value) || json_is_object(value)) {
        return STR("\0"); /* No setting takes this. */
    }
    struct buffer text = {0};
    json_put_tree(&(struct json){.out = &text}, NULL, value, false);
    struct str kept = arena_copy_str(exchange->arena, buffer_str(&text));
    buffer_fini(&text);
    return kept;
}

/* Returns what is wrong, or NULL. v1 has "id", "smallest" and "largest". */
static const char *read_settings(struct exchange *exchange, const json_t *body, struct str *name,
                                 struct instance_settings *settings)
{
    struct str format = setting(exchange, body, "format", "binary");
    struct str reset = setting(exchange, body, "auto.offset.reset", "latest");
    struct str commits = setting(exchange, body, "auto.commit.enable", "true");

    *name = setting(exchange, body, json_object_get(body, "name") ? "name" : "id", NULL);
    settings->format = str_is_folded(format, "json") ? FORMAT_JSON : FORMAT_BINARY;
    settings->commits_automatically = str_is_folded(commits, "true");
    settings->reset_ms = NO_SEEK;
    if (str_is_folded(reset, "earliest") || str_is_folded(reset, "smallest")) {
        settings->reset_ms = OFFSET_AT_START;
    } else if (str_is_folded(reset, "latest") || str_is_folded(reset, "largest")) {
        settings->reset_ms = OFFSET_AT_END;
    } else if (!str_is_folded(reset, "none")) {
        return "auto.offset.reset must be earliest, latest or none";
    }
    if (settings->format != FORMAT_JSON && !str_is_folded(format, "binary")) {
        return "format must be binary or json; read records with a schema as binary";
    }
    if (!settings->commits_automatically && !str_is_folded(commits, "false")) {
        return "auto.commit.enable must be true or false";
    }
    if (!str_to_int64(setting(exchange, body, "fetch.min.bytes", "1"), &settings->min_bytes) ||
        settings->min_bytes < -1 || settings->min_bytes > INT32_MAX) {
        return "fetch.min.bytes must be a number of bytes";
    }
    struct str poll_ms = setting(exchange, body, "consumer.request.timeout.ms", NULL);
    settings->poll_ms = DEFAULT_POLL_MS;
    if (poll_ms.data != NULL &&
        (!str_to_int64(poll_ms, &settings->poll_ms) || settings->poll_ms < 0)) {
        return "consumer.request.timeout.ms must be a number of milliseconds";
    }
    if (name->size > REST_MAX_NAME_BYTES ||
        exchange_parameter(exchange, "group").size > REST_MAX_NAME_BYTES ||
        (name->size > 0 && memchr(name->data, 0, name->size) != NULL)) {
        return "the name of a group or an instance is at most 1000 bytes of text";
    }
    return NULL;
}

static bool is_known(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_names); i++) {
        if (strcmp(name, known_names[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool instance_settings_read(struct exchange *exchange, json_t *body, struct str *name,
                            struct instance_settings *settings)
{
    for (void *at = json_object_iter(body); at != NULL; at = json_object_iter_next(body, at)) {
        if (!is_known(json_object_iter_key(at)) && !json_is_null(json_object_iter_value(at))) {
            exchange_fail(exchange, REST_INVALID_CONFIG,
                          "an instance has no setting \"%.200s\"; there are name, format, "
                          "auto.offset.reset, auto.commit.enable, fetch.min.bytes and "
                          "consumer.request.timeout.ms",
                          json_object_iter_key(at));
            return false;
        }
    }
    const char *problem = read_settings(exchange, body, name, settings);
    if (problem != NULL) {
        exchange_fail(exchange, REST_INVALID_CONFIG, "%s", problem);
        return false;
    }
    settings->min_bytes = MAX(settings->min_bytes, 1);
    return true;
}
