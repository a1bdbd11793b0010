/* web/registry/requests.c: finds what a request's path names. */
#include "web/registry/requests.h"

#include "base/utf8.h"

struct str request_parameter(const struct exchange *exchange, const char *name)
{
    for (size_t i = 0; i < exchange->parameter_count; i++) {
        if (str_is(exchange->parameters[i].name, name)) {
            return exchange->parameters[i].value;
        }
    }
    return STR_NULL;
}

bool request_new_subject(struct exchange *exchange, struct str *name)
{
    *name = exchange_parameter(exchange, "subject");
    bool is_valid = name->size <= REGISTRY_MAX_NAME_BYTES;
    for (struct str rest = *name; is_valid && rest.size > 0;) {
        int32_t character = utf8_next(&rest);
        is_valid = character >= 0 && !utf8_is_control(character);
    }
    if (!is_valid) {
        exchange_fail(exchange, ERROR_INVALID_SUBJECT,
                      "a subject is up to %d bytes of UTF-8 without control characters",
                      REGISTRY_MAX_NAME_BYTES);
    }
    return is_valid;
}

bool request_version_number(struct exchange *exchange, int32_t *number)
{
    struct str text = exchange_parameter(exchange, "version");
    int64_t value = VERSION_LATEST;
    if (!str_is_folded(text, "latest") && (!str_to_int64(text, &value) || value == 0 ||
                                           value < VERSION_LATEST || value > INT32_MAX)) {
        exchange_fail(exchange, ERROR_INVALID_VERSION,
                      "'%.*s' is not a version: use a number from 1 up, or latest", STR_ARG(text));
        return false;
    }
    *number = (int32_t)value;
    return true;
}

struct subject *request_subject(struct exchange *exchange, const struct catalog *catalog,
                                bool with_deleted)
{
    struct str name = exchange_parameter(exchange, "subject");
    struct subject *subject = catalog_subject(catalog, name, with_deleted);
    if (subject == NULL) {
        exchange_fail(exchange, ERROR_NO_SUBJECT, "Subject '%.*s' not found.", STR_ARG(name));
    }
    return subject;
}

struct version *request_version(struct exchange *exchange, const struct catalog *catalog,
                                bool with_deleted)
{
    int32_t number;
    const struct subject *subject;
    if (!request_version_number(exchange, &number) ||
        (subject = request_subject(exchange, catalog, with_deleted)) == NULL) {
        return NULL;
    }
    struct version *version = subject_version(subject, number, with_deleted);
    if (version == NULL) {
        exchange_fail(exchange, ERROR_NO_VERSION, "Version %d not found.", number);
    }
    return version;
}

bool request_may_change(struct exchange *exchange, const struct catalog *catalog,
                        struct str subject)
{
    enum mode mode = catalog_policy(catalog, subject).mode;
    if (mode == MODE_READONLY || mode == MODE_READONLY_OVERRIDE) {
        exchange_fail(exchange, ERROR_NOT_PERMITTED, "%.*s is in %s mode; change that at /mode",
                      STR_ARG(subject.size > 0 ? subject : STR("the registry")), mode_names[mode]);
        return false;
    }
    return true;
}

bool request_wants_descriptor(const struct exchange *exchange, const struct content *content)
{
    return content->type == SCHEMA_PROTOBUF &&
           str_is_folded(exchange_query(exchange, "format"), "serialized");
}

struct version_entry entry_of(const struct version *version)
{
    const struct definition *definition = version->definition;
    return (struct version_entry){
        .subject = version->subject->name,
        .number = version->number,
        .id = definition->id,
        .guid = definition->guid,
        .content = &definition->content,
        .is_deleted = version->is_deleted,
    };
}

void reply_with_entry(struct exchange *exchange, const struct version_entry *entry, struct str text)
{
    struct json *json = &exchange->json;
    struct content content = *entry->content;
    content.text = text.data != NULL ? text : content.text;

    json_begin_object(json, NULL);
    if (entry->subject.data != NULL) {
        json_put_str(json, "subject", entry->subject);
        json_put_int(json, "version", entry->number);
    }
    json_put_int(json, "id", entry->id);
    json_put_text(json, "guid", uuid_hex(entry->guid).text);
    content_write(json, &content);
    if (entry->is_deleted) {
        json_put_bool(json, "deleted", true);
    }
    json_end_object(json);
}
