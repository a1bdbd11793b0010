/* web/registry/get.c: one schema, by id, by GUID, or by subject and version. */
#include "web/registry/requests.h"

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

/* Ids are global, so ?subject= only chooses which version is named in the reply. */
static struct definition *find(struct exchange *exchange, const struct catalog *catalog,
                               struct version_entry *entry)
{
    if (request_parameter(exchange, "subject").data != NULL) {
        bool with_deleted = false;
        const struct version *version = input_query_bool(exchange, "deleted", &with_deleted)
                                            ? request_version(exchange, catalog, with_deleted)
                                            : NULL;
        if (version == NULL) {
            return NULL;
        }
        *entry = entry_of(version);
        return version->definition;
    }
    struct definition *definition = request_definition(exchange, catalog);
    if (definition == NULL) {
        return NULL;
    }
    *entry = (struct version_entry){
        .id = definition->id, .guid = definition->guid, .content = &definition->content};
    struct str subject = exchange_query(exchange, "subject");
    for (size_t i = 0; subject.size > 0 && i < definition->uses.count; i++) {
        if (str_equal(definition->uses.items[i]->subject->name, subject)) {
            *entry = entry_of(definition->uses.items[i]);
        }
    }
    return definition;
}

/* Returns the definition if it cannot reply, for want of its descriptor. */
static struct definition *try_to_reply(struct exchange *exchange, const struct catalog *catalog)
{
    struct version_entry entry;
    struct definition *definition = find(exchange, catalog, &entry);
    if (definition == NULL) {
        return NULL;
    }
    struct str text = request_wants_descriptor(exchange, entry.content) ? definition->descriptor
                                                                        : entry.content->text;
    const struct url_target *target = &exchange->target;
    if (text.data == NULL) {
        return definition;
    }
    if (str_is(target->segments[target->segment_count - 1], "schema")) {
        exchange_reply(exchange, 200, exchange->json_type, str_bytes(text));
    } else {
        reply_with_entry(exchange, &entry, text);
        exchange_reply_json(exchange, 200);
    }
    return NULL;
}

static void describe(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct study *study = operation->study;
    struct definition *definition = try_to_reply(exchange, operation->catalog);
    if (definition == NULL) {
        return;
    }
    /* While the study ran, the path may have come to mean another schema. */
    if (study == NULL || !uuid_equal(study->digest, definition->digest)) {
        operation_study(operation,
                        study_new(operation->catalog, &definition->content, SCHEMA_IS_STORED),
                        describe);
    } else if (study->rc < 0) {
        exchange_fail(exchange, ERROR_INVALID_SCHEMA, "schema %d has no descriptor: %s",
                      definition->id, study->error.message);
    } else {
        definition->descriptor = str_clone(study->descriptor);
        try_to_reply(exchange, operation->catalog);
    }
}

void get_schema(struct exchange *exchange)
{
    const struct catalog *catalog = registry_catalog(exchange);
    if (catalog != NULL && try_to_reply(exchange, catalog) != NULL) {
        operation_query(exchange, describe);
    }
}
