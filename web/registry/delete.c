/* web/registry/delete.c: deletes versions and subjects, first softly and then for good. */
#include "web/registry/requests.h"

/* Whether only schemas that go too refer to `subject`: to version `number`, or to any if it is 0.
 * A soft-deleted schema still resolves by id, so it keeps what it refers to from being erased. */
static bool is_unreferenced(struct operation *operation, const struct subject *subject,
                            int32_t number, bool is_permanent)
{
    MAP_FOR_EACH (&operation->catalog->by_id, struct definition, definition) {
        for (size_t r = 0; r < definition->content.reference_count; r++) {
            const struct reference *reference = &definition->content.references[r];
            bool is_meant = str_equal(reference->subject, subject->name) &&
                            (number == 0 || reference->version == number);
            for (size_t u = 0; is_meant && u < definition->uses.count; u++) {
                const struct version *user = definition->uses.items[u];
                if ((is_permanent || !user->is_deleted) &&
                    (number != 0 || user->subject != subject)) {
                    exchange_fail(operation->exchange, ERROR_IS_REFERENCED,
                                  "version %d of %.*s refers to version %d of %.*s; delete that "
                                  "first",
                                  user->number, STR_ARG(user->subject->name), reference->version,
                                  STR_ARG(subject->name));
                    return false;
                }
            }
        }
    }
    return true;
}

/* A subject that comes back later starts with the global settings. */
static void forget_policy(struct operation *operation, struct str subject)
{
    struct policy own = catalog_own_policy(operation->catalog, subject);
    if (own.level != LEVEL_UNSET || own.normalize != FLAG_UNSET) {
        change_put_config(&operation->change, subject, (struct policy){0});
    }
    if (own.mode != MODE_UNSET) {
        change_put_mode(&operation->change, subject, MODE_UNSET);
    }
}

void delete_subject(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct subject *subject;
    bool is_permanent = false;

    if (!input_query_bool(exchange, "permanent", &is_permanent) ||
        (subject = request_subject(exchange, operation->catalog, true)) == NULL ||
        !request_may_change(exchange, operation->catalog, subject->name)) {
        return;
    }
    bool is_live = subject_version(subject, VERSION_LATEST, false) != NULL;
    if (is_live == is_permanent) {
        exchange_fail(exchange, is_live ? ERROR_SUBJECT_IS_LIVE : ERROR_SUBJECT_IS_DELETED,
                      "Subject '%.*s' %s", STR_ARG(subject->name),
                      is_live ? "must be soft-deleted before it is deleted permanently"
                              : "is soft-deleted already; add permanent=true to erase it");
        return;
    }
    if (!is_unreferenced(operation, subject, 0, is_permanent)) {
        return;
    }
    json_begin_array(&exchange->json, NULL);
    for (size_t i = 0; i < subject->versions.count; i++) {
        const struct version *version = subject->versions.items[i];
        if (version->is_deleted == is_permanent) {
            json_put_int(&exchange->json, NULL, version->number);
        }
        if (is_permanent) {
            change_erase_version(&operation->change, version);
        }
    }
    json_end_array(&exchange->json);
    if (!is_permanent) {
        change_delete_subject(&operation->change, subject->name,
                              VEC_LAST(&subject->versions)->number);
    }
    forget_policy(operation, subject->name);
}

void delete_version(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct version *version;
    bool is_permanent = false;
    int32_t number;

    if (!input_query_bool(exchange, "permanent", &is_permanent) ||
        !request_version_number(exchange, &number) ||
        (version = request_version(exchange, operation->catalog,
                                   is_permanent || number != VERSION_LATEST)) == NULL ||
        !request_may_change(exchange, operation->catalog, version->subject->name)) {
        return;
    }
    if (version->is_deleted != is_permanent) {
        exchange_fail(exchange, is_permanent ? ERROR_VERSION_IS_LIVE : ERROR_VERSION_IS_DELETED,
                      "Version %d of '%.*s' %s", version->number, STR_ARG(version->subject->name),
                      is_permanent ? "must be soft-deleted before it is deleted permanently"
                                   : "is soft-deleted already; add permanent=true to erase it");
        return;
    }
    if (!is_unreferenced(operation, version->subject, version->number, is_permanent)) {
        return;
    }
    if (is_permanent) {
        change_erase_version(&operation->change, version);
    } else {
        struct version_entry entry = entry_of(version);
        entry.is_deleted = true;
        change_put_version(&operation->change, &entry);
    }
    json_put_int(&exchange->json, NULL, version->number);
}
