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

struct definition *request_definition(struct exchange *exchange, const struct catalog *catalog)
{
    struct str text = request_parameter(exchange, "id");
    struct definition *definition = NULL;
    struct uuid guid;
    int64_t id;

    if (text.data == NULL) {
        text = exchange_parameter(exchange, "guid");
        definition =
            guid_from_text(text, &guid) ? map_get(&catalog->by_guid, BYTES_OF(guid)) : NULL;
    } else if (str_to_int64(text, &id) && id > 0 && id <= INT32_MAX) {
        definition = catalog_definition(catalog, (int32_t)id);
    }
    if (definition == NULL) {
        exchange_fail(exchange, ERROR_NO_SCHEMA, "Schema %.*s not found", STR_ARG(text));
    }
    return definition;
}

/* A client may ask for a descriptor before it knows the language, so the others go as they are. */
bool request_format(struct exchange *exchange, const struct content *content, bool *is_rendered)
{
    struct str format = exchange_query(exchange, "format");
    bool is_resolved = str_is_folded(format, "resolved");
    bool is_serialized = str_is_folded(format, "serialized");

    *is_rendered = is_resolved ? content->reference_count > 0
                               : is_serialized && content->type == SCHEMA_PROTOBUF;
    if (format.size > 0 && !is_resolved && !is_serialized) {
        exchange_fail(exchange, 400,
                      "format must be resolved, for Avro, or serialized, for Protobuf");
        return false;
    }
    if (is_resolved && *is_rendered && content->type != SCHEMA_AVRO) {
        exchange_fail(exchange, 400,
                      "format=resolved is for Avro; fetch the references of this %s schema one by "
                      "one",
                      schema_type_name(content->type));
        return false;
    }
    return true;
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

void entry_write(struct json *json, const struct version_entry *entry, struct str text)
{
    struct content content = *entry->content;
    content.text = text.data != NULL ? text : content.text;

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
}
