/* web/registry/register.c: the requests that bring a schema: to register, look up or check it. */
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "web/registry/requests.h"

/* A request's schema, and what it asks for beside that. */
struct proposal {
    const json_t *body;
    struct content content;
    int rc; /* Of reading the content. */
    struct error error;

    struct str subject;
    int64_t id; /* These two are 0 or less unless they are given. */
    int64_t number;
    bool with_deleted;
    bool is_verbose;
};

void *proposal_read(struct exchange *exchange, const json_t *body)
{
    struct proposal *proposal = ARENA_NEW(exchange->arena, struct proposal);
    proposal->body = body;
    proposal->rc = content_read(body, exchange->arena, &proposal->content, &proposal->error);
    if (json_array_size(json_object_get(body, "schemaTagsToAdd")) > 0 ||
        json_array_size(json_object_get(body, "schemaTagsToRemove")) > 0) {
        proposal->rc = error_set(&proposal->error, -EINVAL,
                                 "tags cannot be added or removed; write them in the schema");
    }
    return proposal;
}

/* NULL if the exchange has failed. */
static struct study *study_proposal(struct operation *operation, enum schema_rigor rigor)
{
    struct exchange *exchange = operation->exchange;
    struct proposal *proposal = operation->context;
    const json_t *body = proposal->body;
    bool normalizes = false;
    bool renders;

    if (!request_new_subject(exchange, &proposal->subject) ||
        !input_query_bool(exchange, "normalize", &normalizes) ||
        !input_query_bool(exchange, "deleted", &proposal->with_deleted) ||
        !input_query_bool(exchange, "verbose", &proposal->is_verbose) ||
        !input_int(exchange, body, "id", INPUT_OPTIONAL, -1, INT32_MAX, &proposal->id) ||
        !input_int(exchange, body, "version", INPUT_OPTIONAL, -1, INT32_MAX, &proposal->number)) {
        return NULL;
    }
    if (proposal->rc < 0) {
        exchange_fail(exchange, ERROR_INVALID_SCHEMA, "%s", proposal->error.message);
        return NULL;
    }
    if (!request_format(exchange, &proposal->content, &renders)) {
        return NULL;
    }
    struct policy policy = catalog_policy(operation->catalog, proposal->subject);
    struct study *study = study_new(operation->catalog, &proposal->content, rigor);
    study->normalizes = normalizes || policy.normalize == FLAG_ON;
    study->renders = renders;
    study->level = policy.level;
    return study;
}

/* Adds every version, newest first, and has those compared that the study's level covers. */
static void add_versions(struct study *study, const struct catalog *catalog, struct str name)
{
    const struct subject *subject = catalog_subject(catalog, name, true);
    const struct version *latest = subject_version(subject, VERSION_LATEST, false);
    bool is_transitive = study->level == LEVEL_BACKWARD_TRANSITIVE ||
                         study->level == LEVEL_FORWARD_TRANSITIVE ||
                         study->level == LEVEL_FULL_TRANSITIVE;

    for (size_t i = subject != NULL ? subject->versions.count : 0; i-- > 0;) {
        const struct version *version = subject->versions.items[i];
        bool is_covered = version == latest || (is_transitive && !version->is_deleted);
        study_add(study, catalog, version, is_covered && study->level != LEVEL_NONE);
    }
}

static bool is_parsed(struct exchange *exchange, const struct study *study)
{
    if (study->rc < 0) {
        exchange_fail(exchange, study->rc == -E2BIG ? ERROR_TOO_LARGE : ERROR_INVALID_SCHEMA,
                      "Invalid %s schema: %s", schema_type_name(study->content.type),
                      study->error.message);
    }
    return study->rc == 0;
}

static bool has_verdict(struct exchange *exchange, const struct study *study)
{
    if (study->findings.is_exhausted) {
        exchange_fail(exchange, ERROR_TOO_LARGE,
                      "the schemas are too complex to compare under %s; simplify them, or set the "
                      "subject's compatibility to NONE",
                      level_names[study->level]);
    }
    return !study->findings.is_exhausted;
}

/* A serializer knows nothing of metadata and rules, so their absence matches any. */
static bool is_match(const struct study *study, const struct definition *definition)
{
    const struct content *asked = &study->content;
    return uuid_equal(definition->fingerprint, study->fingerprint) &&
           (asked->metadata.data == NULL ||
            str_equal(asked->metadata, definition->content.metadata)) &&
           (asked->rule_set.data == NULL ||
            str_equal(asked->rule_set, definition->content.rule_set));
}

static const struct version *find_match(const struct study *study, const struct subject *subject,
                                        bool with_deleted)
{
    for (size_t i = subject != NULL ? subject->versions.count : 0; i-- > 0;) {
        const struct version *version = subject->versions.items[i];
        if ((with_deleted || !version->is_deleted) && is_match(study, version->definition)) {
            return version;
        }
    }
    return NULL;
}

static void reply(struct operation *operation, struct version_entry entry)
{
    struct json *json = &operation->exchange->json;
    json_begin_object(json, NULL);
    entry_write(json, &entry, operation->study->rendering);
    json_end_object(json);
}

/* Registering */

static void refuse_incompatible(struct exchange *exchange, struct str subject,
                                const struct study *study)
{
    const struct findings *findings = &study->findings;
    struct buffer reasons = {0};
    for (size_t i = 0; i < findings_kept(findings); i++) {
        buffer_format(&reasons, "%s%s", i > 0 ? "; " : "", findings->messages[i]);
    }
    if (findings->count > findings_kept(findings)) {
        buffer_format(&reasons, "; and %zu more", findings->count - findings_kept(findings));
    }
    exchange_fail(exchange, ERROR_INCOMPATIBLE,
                  "Schema being registered is incompatible with an earlier schema for subject "
                  "\"%.*s\" under %s: %s",
                  STR_ARG(subject), level_names[study->level], buffer_text(&reasons));
    buffer_fini(&reasons);
}

static bool choose_number(struct operation *operation, const struct subject *subject,
                          struct version_entry *entry)
{
    const struct proposal *proposal = operation->context;
    const struct version *highest = subject_version(subject, VERSION_LATEST, true);
    int64_t next = highest != NULL ? (int64_t)highest->number + 1 : 1;
    int64_t number = proposal->number > 0 ? proposal->number : next;

    if (number > INT32_MAX || (proposal->id <= 0 && number != next) ||
        subject_version(subject, (int32_t)number, false) != NULL) {
        exchange_fail(operation->exchange,
                      proposal->id > 0 ? ERROR_NOT_PERMITTED : ERROR_INVALID_SCHEMA,
                      "version %lld of %.*s is taken, or is not the next", (long long)number,
                      STR_ARG(proposal->subject));
        return false;
    }
    entry->number = (int32_t)number;
    return true;
}

static bool choose_id(struct operation *operation, struct version_entry *entry)
{
    struct exchange *exchange = operation->exchange;
    const struct proposal *proposal = operation->context;
    const struct catalog *catalog = operation->catalog;
    struct broker *broker = exchange->site->broker;
    struct uuid digest = content_digest(entry->content);
    const struct definition *known = proposal->id > 0
                                         ? catalog_definition(catalog, (int32_t)proposal->id)
                                         : catalog_find_content(catalog, entry->content, digest);
    if (known != NULL) {
        if (!content_equal(&known->content, entry->content) && !is_match(operation->study, known)) {
            exchange_fail(exchange, ERROR_NOT_PERMITTED, "the id %d belongs to another schema",
                          known->id);
            return false;
        }
        entry->id = known->id;
        entry->guid = known->guid;
        entry->content = &known->content;
        return true;
    }
    int32_t highest = MAX(broker->highest_schema_id, catalog->highest_id);
    if (proposal->id <= 0 && highest == INT32_MAX) {
        exchange_fail(exchange, ERROR_NOT_PERMITTED, "no id is left after %d", highest);
        return false;
    }
    entry->id = proposal->id > 0 ? (int32_t)proposal->id : highest + 1;
    entry->guid = digest;
    if (cluster_claim_schema_id(broker->store->cluster, entry->id) != KAFKA_NONE) {
        exchange_fail(exchange, ERROR_STORE, "the id could not be stored; see the broker's log");
        return false;
    }
    return true;
}

/* An import that is repeated finds what it stored the first time. */
static const struct version *find_registered(const struct study *study,
                                             const struct subject *subject,
                                             const struct proposal *proposal)
{
    const struct version *version = proposal->number > 0
                                        ? subject_version(subject, (int32_t)proposal->number, false)
                                        : find_match(study, subject, false);
    return version != NULL && is_match(study, version->definition) &&
                   (proposal->id <= 0 || proposal->id == version->definition->id)
               ? version
               : NULL;
}

static void finish_registering(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct proposal *proposal = operation->context;
    struct study *study = operation->study;
    const struct subject *subject = catalog_subject(operation->catalog, proposal->subject, true);

    if (!is_parsed(exchange, study)) {
        return;
    }
    const struct version *registered = find_registered(study, subject, proposal);
    if (registered != NULL) {
        reply(operation, entry_of(registered));
        return;
    }
    if (!request_may_change(exchange, operation->catalog, proposal->subject)) {
        return;
    }
    bool imports = catalog_policy(operation->catalog, proposal->subject).mode == MODE_IMPORT;
    if (imports != (proposal->id > 0)) {
        exchange_fail(exchange, ERROR_NOT_PERMITTED, "%.*s is %s", STR_ARG(proposal->subject),
                      imports ? "in IMPORT mode, so a schema needs an \"id\""
                              : "not in IMPORT mode, so a schema cannot bring its \"id\"");
        return;
    }
    if (!has_verdict(exchange, study)) {
        return;
    }
    if (study->findings.count > 0) {
        refuse_incompatible(exchange, proposal->subject, study);
        return;
    }

    /* Metadata and rules stay in force until a version brings its own. */
    struct content content = study->content;
    const struct version *latest = imports ? NULL : subject_version(subject, VERSION_LATEST, false);
    if (latest != NULL && content.metadata.data == NULL) {
        content.metadata = latest->definition->content.metadata;
    }
    if (latest != NULL && content.rule_set.data == NULL) {
        content.rule_set = latest->definition->content.rule_set;
    }
    struct version_entry entry = {.subject = proposal->subject, .content = &content};
    if (choose_number(operation, subject, &entry) && choose_id(operation, &entry)) {
        change_put_version(&operation->change, &entry);
        reply(operation, entry);
    }
}

void register_schema(struct operation *operation)
{
    const struct catalog *catalog = operation->catalog;
    struct str name = exchange_parameter(operation->exchange, "subject");
    bool imports = catalog_policy(catalog, name).mode == MODE_IMPORT;
    struct study *study = study_proposal(operation, imports ? SCHEMA_IS_STORED : SCHEMA_IS_NEW);
    if (study == NULL) {
        return;
    }
    const struct proposal *proposal = operation->context;
    const struct definition *holder = catalog_definition(catalog, (int32_t)proposal->id);
    if (holder != NULL) {
        study_add(study, catalog, holder->uses.items[0], false);
    }
    study->level = imports ? LEVEL_NONE : study->level;
    add_versions(study, catalog, name);
    operation_study(operation, study, finish_registering);
}

/* Looking up */

static void finish_lookup(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct proposal *proposal = operation->context;
    const struct subject *subject =
        request_subject(exchange, operation->catalog, proposal->with_deleted);
    if (subject == NULL || !is_parsed(exchange, operation->study)) {
        return;
    }
    const struct version *match = find_match(operation->study, subject, false);
    match = match != NULL ? match : find_match(operation->study, subject, proposal->with_deleted);
    if (match != NULL) {
        reply(operation, entry_of(match));
    } else {
        exchange_fail(exchange, ERROR_NO_SCHEMA, "Schema not found");
    }
}

void look_up_schema(struct operation *operation)
{
    struct study *study = study_proposal(operation, SCHEMA_IS_STORED);
    if (study != NULL) {
        study->level = LEVEL_NONE;
        add_versions(study, operation->catalog, exchange_parameter(operation->exchange, "subject"));
        operation_study(operation, study, finish_lookup);
    }
}

/* Checking */

static void finish_check(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct proposal *proposal = operation->context;
    const struct study *study = operation->study;
    struct json *json = &exchange->json;

    if ((!proposal->is_verbose && !is_parsed(exchange, study)) || !has_verdict(exchange, study)) {
        return;
    }
    json_begin_object(json, NULL);
    json_put_bool(json, "is_compatible", study->rc == 0 && study->findings.count == 0);
    if (proposal->is_verbose) {
        json_begin_array(json, "messages");
        if (study->rc < 0) {
            json_put_str(json, NULL,
                         arena_format(exchange->arena, "Invalid %s schema: %s",
                                      schema_type_name(study->content.type), study->error.message));
        }
        for (size_t i = 0; i < findings_kept(&study->findings); i++) {
            json_put_text(json, NULL, study->findings.messages[i]);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

void check_schema(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    const struct catalog *catalog = operation->catalog;
    struct str name = exchange_parameter(exchange, "subject");
    bool names_version = request_parameter(exchange, "version").data != NULL;
    int32_t number = VERSION_LATEST;

    if (names_version && !request_version_number(exchange, &number)) {
        return;
    }
    const struct version *version =
        subject_version(catalog_subject(catalog, name, false), number, false);
    if (version == NULL && number != VERSION_LATEST) {
        exchange_fail(exchange, ERROR_NO_VERSION, "Version %d not found.", number);
        return;
    }
    struct study *study = study_proposal(operation, SCHEMA_IS_NEW);
    if (study == NULL) {
        return;
    }
    if (!names_version) {
        add_versions(study, catalog, name);
    } else if (version != NULL) {
        study_add(study, catalog, version, study->level != LEVEL_NONE);
    }
    operation_study(operation, study, finish_check);
}
