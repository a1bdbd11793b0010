/* web/registry/study.c: resolves references on the loop, and parses and compares off it. */
#include "web/registry/study.h"

#include <stdio.h>

enum { BYTES_PER_STEP = 8 }; /* Parsing an old version counts as work of the comparison. */

struct held_source {
    struct definition *definition;
    const struct schema_source *source; /* NULL while it is being resolved, and if that failed. */
};

static const struct schema_source *resolve(struct study *study, const struct catalog *catalog,
                                           const struct content *content, int depth);

static const struct schema_source *source_of(struct study *study, const struct catalog *catalog,
                                             struct definition *definition, int depth)
{
    uintptr_t address = (uintptr_t)definition;
    struct held_source *held = map_get(&study->sources, BYTES_OF(address));
    if (held == NULL) {
        held = ARENA_NEW(&study->arena, struct held_source);
        held->definition = definition;
        definition->holds++;
        map_put(&study->sources, (struct bytes){(const uint8_t *)held, sizeof address}, held);
        held->source = resolve(study, catalog, &definition->content, depth);
    }
    return held->source;
}

static const struct schema_source *resolve(struct study *study, const struct catalog *catalog,
                                           const struct content *content, int depth)
{
    struct schema_source *source = ARENA_NEW(&study->arena, struct schema_source);
    struct schema_import *imports =
        ARENA_ARRAY(&study->arena, struct schema_import, content->reference_count);

    for (size_t i = 0; i < content->reference_count; i++) {
        const struct reference *reference = &content->references[i];
        const struct version *version = subject_version(
            catalog_subject(catalog, reference->subject, true), reference->version, true);
        imports[i].name = reference->name;
        imports[i].source = version != NULL && depth < SCHEMA_MAX_DEPTH
                                ? source_of(study, catalog, version->definition, depth + 1)
                                : NULL;
        if (imports[i].source == NULL) {
            return NULL;
        }
    }
    *source =
        (struct schema_source){content->type, content->text, imports, content->reference_count};
    return source;
}

static int pin_references(struct study *study, const struct catalog *catalog)
{
    for (size_t i = 0; i < study->content.reference_count; i++) {
        struct reference *reference = &study->content.references[i];
        bool with_deleted = study->rigor == SCHEMA_IS_STORED && reference->version > 0;
        const struct version *version = subject_version(
            catalog_subject(catalog, reference->subject, true), reference->version, with_deleted);
        if (version == NULL) {
            return error_set(
                &study->error, -EINVAL,
                "the reference %.*s names version %d of the subject '%.*s', which does "
                "not exist",
                STR_ARG(reference->name), reference->version, STR_ARG(reference->subject));
        }
        reference->version = version->number;
    }
    return 0;
}

struct study *study_new(const struct catalog *catalog, const struct content *content,
                        enum schema_rigor rigor)
{
    struct study *study = NEW(struct study);
    study->content = content_copy(content, &study->arena);
    study->rigor = rigor;
    study->rc = pin_references(study, catalog);
    study->source = study->rc == 0 ? resolve(study, catalog, &study->content, 0) : NULL;
    if (study->rc == 0 && study->source == NULL) {
        study->rc = error_set(&study->error, -EINVAL,
                              "a reference has references that are missing, go in a circle, or go "
                              "more than %d deep",
                              SCHEMA_MAX_DEPTH);
    }
    return study;
}

void study_free(struct study *study)
{
    if (study != NULL) {
        MAP_FOR_EACH (&study->sources, struct held_source, held) {
            definition_release(held->definition);
        }
        map_fini(&study->sources);
        VEC_FINI(&study->peers);
        findings_fini(&study->findings);
        arena_fini(&study->arena);
        free(study);
    }
}

void study_add(struct study *study, const struct catalog *catalog, const struct version *version,
               bool is_compared)
{
    struct definition *definition = version->definition;
    if (is_compared || uuid_is_zero(definition->fingerprint)) {
        const struct schema_source *source = source_of(study, catalog, definition, 0);
        VEC_PUSH(&study->peers,
                 (struct study_peer){definition, source, version->number, is_compared});
    }
}

static int compare_references(const void *a, const void *b)
{
    return str_compare(((const struct reference *)a)->name, ((const struct reference *)b)->name);
}

static struct uuid fingerprint_of(const struct schema *schema, const struct content *content)
{
    struct arena scratch = {0};
    struct content plain =
        content_copy(&(struct content){.type = content->type,
                                       .references = content->references,
                                       .reference_count = content->reference_count},
                     &scratch);
    sort_items(plain.references, plain.reference_count, sizeof(struct reference),
               compare_references);
    plain.text = schema->normalized;
    struct uuid fingerprint = content_digest(&plain);
    arena_fini(&scratch);
    return fingerprint;
}

static void compare(struct study *study, const struct schema *schema, const struct schema *old,
                    const char *old_name)
{
    struct findings *findings = &study->findings;
    bool is_full = study->level >= LEVEL_FULL;
    bool is_forward = study->level >= LEVEL_FORWARD;
    if (!is_forward || is_full) {
        findings->reader = "the new schema";
        findings->writer = old_name;
        schema_can_read(schema, old, findings);
    }
    if (is_forward) {
        findings->reader = old_name;
        findings->writer = "the new schema";
        schema_can_read(old, schema, findings);
    }
    findings->reader = findings->writer = NULL;
}

static void study_peer(struct study *study, const struct schema *schema, struct study_peer *peer)
{
    struct schema *old = NULL;
    struct error error = {"a reference is missing"};
    char name[32];

    snprintf(name, sizeof name, "version %d", peer->number);
    if (peer->source != NULL && schema_parse(peer->source, SCHEMA_IS_STORED, &old, &error) == 0) {
        peer->fingerprint = fingerprint_of(old, &peer->definition->content);
    }
    if (peer->is_compared && old == NULL) {
        findings_add(&study->findings, "UNREADABLE_VERSION", "%s: %s", name, error.message);
    } else if (peer->is_compared &&
               findings_spend(&study->findings, old->canonical.size / BYTES_PER_STEP)) {
        compare(study, schema, old, name);
    }
    schema_free(old);
}

size_t study_text_bytes(const struct study *study)
{
    size_t size = study->content.text.size;
    MAP_FOR_EACH (&study->sources, struct held_source, held) {
        size += held->definition->content.text.size;
    }
    return size;
}

void study_run(struct study *study)
{
    struct schema *schema;
    if (study->rc < 0 ||
        (study->rc = schema_parse(study->source, study->rigor, &schema, &study->error)) < 0) {
        return;
    }
    study->fingerprint = fingerprint_of(schema, &study->content);
    study->content.text =
        arena_copy_str(&study->arena, study->normalizes ? schema->normalized : schema->canonical);

    if (study->renders) {
        struct buffer rendering = {0};
        study->rc = schema_render(schema, &rendering, &study->error);
        study->rendering = arena_copy_str(&study->arena, buffer_str(&rendering));
        buffer_fini(&rendering);
    }
    for (size_t i = 0; i < study->peers.count; i++) {
        study_peer(study, schema, &study->peers.items[i]);
    }
    schema_free(schema);
}

void study_record(struct study *study)
{
    for (size_t i = 0; i < study->peers.count; i++) {
        const struct study_peer *peer = &study->peers.items[i];
        if (!uuid_is_zero(peer->fingerprint)) {
            peer->definition->fingerprint = peer->fingerprint;
        }
    }
}
