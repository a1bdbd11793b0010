/* web/registry/get.c: one schema, by id, by GUID, or by subject and version. */
#include "web/registry/requests.h"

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

static void reply(struct operation *operation, const struct version_entry *entry, struct str text)
{
    struct exchange *exchange = operation->exchange;
    const struct url_target *target = &exchange->target;
    bool wants_highest_id = false;

    if (str_is(target->segments[target->segment_count - 1], "schema")) {
        exchange_reply(exchange, 200, exchange->json_type, str_bytes(text));
    } else if (input_query_bool(exchange, "fetchMaxId", &wants_highest_id)) {
        json_begin_object(&exchange->json, NULL);
        entry_write(&exchange->json, entry, text);
        if (wants_highest_id) {
            json_put_int(
                &exchange->json, "maxId",
                MAX(exchange->site->broker->highest_schema_id, operation->catalog->highest_id));
        }
        json_end_object(&exchange->json);
    }
}

/* The context is the digest of what is being rendered. */
void get_schema(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    struct uuid *studied = operation->context;
    struct version_entry entry;
    bool is_rendered;

    struct definition *definition = find(exchange, operation->catalog, &entry);
    if (definition == NULL || !request_format(exchange, entry.content, &is_rendered)) {
        return;
    }
    if (!is_rendered || definition->rendering.data != NULL) {
        reply(operation, &entry, is_rendered ? definition->rendering : entry.content->text);
    } else if (operation->study == NULL || !uuid_equal(*studied, definition->digest)) {
        /* While a study ran, the path may have come to mean another schema. */
        struct study *study = study_new(operation->catalog, entry.content, SCHEMA_IS_STORED);
        study->renders = true;
        operation->context = studied = ARENA_NEW(exchange->arena, struct uuid);
        *studied = definition->digest;
        operation_study(operation, study, get_schema);
    } else if (operation->study->rc < 0) {
        exchange_fail(exchange, ERROR_INVALID_SCHEMA,
                      "schema %d cannot be given in this format: %s", definition->id,
                      operation->study->error.message);
    } else {
        definition->rendering = str_clone(operation->study->rendering);
        reply(operation, &entry, definition->rendering);
    }
}
