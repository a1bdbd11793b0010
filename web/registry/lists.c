/* web/registry/lists.c: the routes that answer with a list, each with the same filters. */
#include "web/registry/requests.h"
#include "web/registry/shipment.h"

struct listing {
    struct exchange *exchange;
    const struct catalog *catalog;
    struct json *json;
    bool with_deleted;
    bool only_deleted;
    int64_t to_skip;
    int64_t to_list; /* Negative for all. */
};

struct subject_vec VEC_OF(const struct subject *);

static bool begin(struct listing *listing, struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    *listing = (struct listing){exchange, operation->catalog, &exchange->json, .to_list = -1};
    /* Python's client spells one of them in its own way. */
    bool is_valid = input_query_bool(exchange, "deleted", &listing->with_deleted) &&
                    input_query_bool(exchange, "deletedOnly", &listing->only_deleted) &&
                    input_query_bool(exchange, "deleted_only", &listing->only_deleted) &&
                    input_query_int(exchange, "offset", 0, INT32_MAX, &listing->to_skip) &&
                    input_query_int(exchange, "limit", INT32_MIN, INT32_MAX, &listing->to_list);
    listing->with_deleted |= listing->only_deleted;
    if (is_valid) {
        json_begin_array(listing->json, NULL);
    }
    return is_valid;
}

/* Whether the next item is one to write. */
static bool admits(struct listing *listing, bool is_deleted)
{
    if ((is_deleted ? !listing->with_deleted : listing->only_deleted) || listing->to_skip-- > 0 ||
        listing->to_list == 0) {
        return false;
    }
    listing->to_list--;
    return true;
}

static int compare_subjects(const void *a, const void *b)
{
    return str_compare((*(const struct subject *const *)a)->name,
                       (*(const struct subject *const *)b)->name);
}

/* A prefix may start with the name of a context. There is only the default one. */
static struct subject_vec subjects_with_prefix(const struct listing *listing)
{
    struct str prefix = exchange_query(listing->exchange, "subjectPrefix");
    struct subject_vec subjects = {0};
    if (str_has_prefix(prefix, STR(":*:")) || str_has_prefix(prefix, STR(":.:"))) {
        prefix = str_slice(prefix, 3, prefix.size - 3);
    }
    MAP_FOR_EACH (&listing->catalog->subjects, struct subject, subject) {
        if (str_has_prefix(subject->name, prefix)) {
            VEC_PUSH(&subjects, subject);
        }
    }
    VEC_SORT(&subjects, compare_subjects);
    return subjects;
}

void list_subjects(struct operation *operation)
{
    struct listing listing;
    if (!begin(&listing, operation)) {
        return;
    }
    struct subject_vec subjects = subjects_with_prefix(&listing);
    for (size_t i = 0; i < subjects.count; i++) {
        if (admits(&listing, subject_version(subjects.items[i], VERSION_LATEST, false) == NULL)) {
            json_put_str(listing.json, NULL, subjects.items[i]->name);
        }
    }
    VEC_FINI(&subjects);
    json_end_array(listing.json);
}

void list_versions(struct operation *operation)
{
    struct listing listing;
    const struct subject *subject;
    if (!begin(&listing, operation) || (subject = request_subject(listing.exchange, listing.catalog,
                                                                  listing.with_deleted)) == NULL) {
        return;
    }
    for (size_t i = 0; i < subject->versions.count; i++) {
        if (admits(&listing, subject->versions.items[i]->is_deleted)) {
            json_put_int(listing.json, NULL, subject->versions.items[i]->number);
        }
    }
    json_end_array(listing.json);
}

void list_schemas(struct operation *operation)
{
    struct listing listing;
    bool only_latest = false;
    if (exchange_query(operation->exchange, "format").size > 0) {
        exchange_fail(operation->exchange, 400,
                      "a list has no format; ask for each schema by its id");
        return;
    }
    if (!input_query_bool(operation->exchange, "latestOnly", &only_latest) ||
        !begin(&listing, operation)) {
        return;
    }
    struct subject_vec subjects = subjects_with_prefix(&listing);
    struct shipment *shipment = operation->context = shipment_new(listing.exchange);
    for (size_t s = 0; s < subjects.count; s++) {
        const struct subject *subject = subjects.items[s];
        const struct version *latest =
            subject_version(subject, VERSION_LATEST, listing.with_deleted);
        for (size_t v = 0; v < subject->versions.count; v++) {
            const struct version *version = subject->versions.items[v];
            if ((!only_latest || version == latest) && admits(&listing, version->is_deleted)) {
                shipment_add(shipment, version);
            }
        }
    }
    VEC_FINI(&subjects);
    operation->successor = shipment_send;
}

static void list_uses(struct operation *operation, bool with_numbers)
{
    struct listing listing;
    const struct definition *definition;
    if (!begin(&listing, operation) ||
        (definition = request_definition(listing.exchange, listing.catalog)) == NULL) {
        return;
    }
    struct map named = {0};
    for (size_t i = 0; i < definition->uses.count; i++) {
        struct version *version = definition->uses.items[i];
        struct str subject = version->subject->name;
        if (map_get(&named, str_bytes(subject)) != NULL || !admits(&listing, version->is_deleted)) {
            continue;
        }
        if (with_numbers) {
            json_begin_object(listing.json, NULL);
            json_put_str(listing.json, "subject", subject);
            json_put_int(listing.json, "version", version->number);
            json_end_object(listing.json);
        } else {
            json_put_str(listing.json, NULL, subject);
            map_put(&named, str_bytes(subject), version);
        }
    }
    map_fini(&named);
    json_end_array(listing.json);
}

void list_versions_of_id(struct operation *operation)
{
    list_uses(operation, true);
}

void list_subjects_of_id(struct operation *operation)
{
    list_uses(operation, false);
}

void list_ids_of_guid(struct operation *operation)
{
    struct listing listing;
    const struct definition *found;
    if (!begin(&listing, operation) ||
        (found = request_definition(listing.exchange, listing.catalog)) == NULL) {
        return;
    }
    MAP_FOR_EACH (&listing.catalog->by_id, struct definition, definition) {
        if (uuid_equal(definition->guid, found->guid) && admits(&listing, false)) {
            json_begin_object(listing.json, NULL);
            json_put_text(listing.json, "context", ".");
            json_put_int(listing.json, "id", definition->id);
            json_end_object(listing.json);
        }
    }
    json_end_array(listing.json);
}

void list_referrers(struct operation *operation)
{
    struct listing listing;
    const struct version *version;
    if (!begin(&listing, operation) ||
        (version = request_version(listing.exchange, listing.catalog, true)) == NULL) {
        return;
    }
    MAP_FOR_EACH (&listing.catalog->by_id, struct definition, definition) {
        if (definition_refers_to(definition, version->subject, version->number) &&
            admits(&listing, !definition_is_live(definition))) {
            json_put_int(listing.json, NULL, definition->id);
        }
    }
    json_end_array(listing.json);
}
