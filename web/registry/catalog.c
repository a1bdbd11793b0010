/* web/registry/catalog.c: keeps subjects, versions and definitions linked and indexed. */
#include "web/registry/catalog.h"

#include "protocol/security/openssl.h"

const char *const level_names[] = {
    "",         "NONE",
    "BACKWARD", "BACKWARD_TRANSITIVE",
    "FORWARD",  "FORWARD_TRANSITIVE",
    "FULL",     "FULL_TRANSITIVE",
    NULL,
};
const char *const mode_names[] = {"", "READWRITE", "READONLY", "READONLY_OVERRIDE", "IMPORT", NULL};

struct named_policy {
    struct str name;
    struct policy policy;
};

int name_index(const char *const *names, struct str name)
{
    for (int i = 1; names[i] != NULL; i++) {
        if (str_is_folded(name, names[i])) {
            return i;
        }
    }
    return 0;
}

static void append_sized(struct buffer *out, struct str text)
{
    buffer_format(out, "%zu:", text.size);
    buffer_append(out, text.data, text.size);
}

struct uuid content_digest(const struct content *content)
{
    struct buffer whole = {0};
    append_sized(&whole, str_from(schema_type_name(content->type)));
    append_sized(&whole, content->text);
    append_sized(&whole, content->metadata);
    append_sized(&whole, content->rule_set);
    for (size_t i = 0; i < content->reference_count; i++) {
        append_sized(&whole, content->references[i].name);
        append_sized(&whole, content->references[i].subject);
        buffer_format(&whole, "%d;", content->references[i].version);
    }
    uint8_t hash[EVP_MAX_MD_SIZE];
    ASSERT(openssl.EVP_Digest(whole.data, whole.size, hash, NULL, openssl.EVP_sha256(), NULL) == 1);
    buffer_fini(&whole);

    struct uuid digest;
    memcpy(digest.bytes, hash, sizeof digest.bytes);
    return digest;
}

bool content_equal(const struct content *a, const struct content *b)
{
    bool is_equal = a->type == b->type && str_equal(a->text, b->text) &&
                    str_equal(a->metadata, b->metadata) && str_equal(a->rule_set, b->rule_set) &&
                    a->reference_count == b->reference_count;
    for (size_t i = 0; is_equal && i < a->reference_count; i++) {
        is_equal = str_equal(a->references[i].name, b->references[i].name) &&
                   str_equal(a->references[i].subject, b->references[i].subject) &&
                   a->references[i].version == b->references[i].version;
    }
    return is_equal;
}

struct content content_copy(const struct content *content, struct arena *arena)
{
    struct content copy = *content;
    copy.text = arena_copy_str(arena, content->text);
    copy.metadata = arena_copy_str(arena, content->metadata);
    copy.rule_set = arena_copy_str(arena, content->rule_set);
    copy.references = ARENA_ARRAY(arena, struct reference, content->reference_count);
    for (size_t i = 0; i < content->reference_count; i++) {
        const struct reference *reference = &content->references[i];
        copy.references[i] =
            (struct reference){arena_copy_str(arena, reference->name),
                               arena_copy_str(arena, reference->subject), reference->version};
    }
    return copy;
}

/* With its content in the same allocation, as there may be very many small ones. */
static struct definition *definition_new(const struct content *content)
{
    enum { SLACK_BYTES = 2 * sizeof(max_align_t) }; /* For each terminator and alignment. */
    size_t size =
        content->text.size + content->metadata.size + content->rule_set.size + 4 * SLACK_BYTES;
    for (size_t i = 0; i < content->reference_count; i++) {
        size += sizeof(struct reference) + content->references[i].name.size +
                content->references[i].subject.size + 2 * SLACK_BYTES;
    }
    struct {
        struct definition definition;
        max_align_t memory[];
    } *block = xcalloc(1, sizeof *block + size);
    arena_init(&block->definition.arena, block->memory, size);
    block->definition.content = content_copy(content, &block->definition.arena);
    block->definition.holds = 1;
    return &block->definition;
}

void definition_release(struct definition *definition)
{
    if (--definition->holds == 0) {
        str_free(&definition->rendering);
        VEC_FINI(&definition->uses);
        arena_fini(&definition->arena);
        free(definition);
    }
}

struct subject *catalog_subject(const struct catalog *catalog, struct str name, bool with_deleted)
{
    struct subject *subject = map_get(&catalog->subjects, str_bytes(name));
    return subject_version(subject, VERSION_LATEST, with_deleted) != NULL ? subject : NULL;
}

struct definition *catalog_definition(const struct catalog *catalog, int32_t id)
{
    return map_get(&catalog->by_id, BYTES_OF(id));
}

struct definition *catalog_find_content(const struct catalog *catalog,
                                        const struct content *content, struct uuid digest)
{
    struct definition *found = map_get(&catalog->by_digest, BYTES_OF(digest));
    return found != NULL && content_equal(&found->content, content) ? found : NULL;
}

/* That of the first version with at least this number. */
static size_t position_of(const struct subject *subject, int32_t number)
{
    size_t low = 0;
    for (size_t high = subject->versions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (subject->versions.items[middle]->number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct version *subject_version(const struct subject *subject, int32_t number, bool with_deleted)
{
    if (subject == NULL) {
        return NULL;
    }
    size_t count = subject->versions.count;
    size_t end = number == VERSION_LATEST ? count : MIN(position_of(subject, number) + 1, count);
    while (end > 0) {
        struct version *version = subject->versions.items[--end];
        if (number != VERSION_LATEST && version->number != number) {
            break;
        }
        if (with_deleted || !version->is_deleted) {
            return version;
        }
    }
    return NULL;
}

bool definition_refers_to(const struct definition *definition, const struct subject *subject,
                          int32_t number)
{
    for (size_t i = 0; i < definition->content.reference_count; i++) {
        const struct reference *reference = &definition->content.references[i];
        if (reference->version == number && str_equal(reference->subject, subject->name)) {
            return true;
        }
    }
    return false;
}

bool definition_is_live(const struct definition *definition)
{
    for (size_t i = 0; i < definition->uses.count; i++) {
        if (!definition->uses.items[i]->is_deleted) {
            return true;
        }
    }
    return false;
}

struct policy catalog_own_policy(const struct catalog *catalog, struct str subject)
{
    const struct named_policy *named = map_get(&catalog->policies, str_bytes(subject));
    return named != NULL ? named->policy : (struct policy){0};
}

static struct policy overlay(struct policy over, struct policy under)
{
    return (struct policy){
        .level = over.level != LEVEL_UNSET ? over.level : under.level,
        .normalize = over.normalize != FLAG_UNSET ? over.normalize : under.normalize,
        .mode = over.mode != MODE_UNSET && under.mode != MODE_READONLY_OVERRIDE ? over.mode
                                                                                : under.mode,
    };
}

struct policy catalog_policy(const struct catalog *catalog, struct str subject)
{
    struct policy defaults = {LEVEL_BACKWARD, FLAG_UNSET, MODE_READWRITE};
    return overlay(catalog_own_policy(catalog, subject),
                   overlay(catalog_own_policy(catalog, GLOBAL_SUBJECT), defaults));
}

void catalog_set_policy(struct catalog *catalog, struct str subject, struct policy policy)
{
    struct named_policy *named = map_get(&catalog->policies, str_bytes(subject));
    if (named == NULL) {
        named = NEW(struct named_policy);
        named->name = str_clone(subject);
        map_put(&catalog->policies, str_bytes(named->name), named);
    }
    named->policy = policy;
    if (policy.level == LEVEL_UNSET && policy.normalize == FLAG_UNSET &&
        policy.mode == MODE_UNSET) {
        map_remove(&catalog->policies, str_bytes(named->name));
        str_free(&named->name);
        free(named);
    }
}

/* Imports can give one content several ids, and then the index has only one of them. */
static void unindex(struct map *index, struct bytes key, const struct definition *definition)
{
    if (map_get(index, key) == definition) {
        map_remove(index, key);
    }
}

void catalog_remove_version(struct catalog *catalog, struct version *version)
{
    struct definition *definition = version->definition;
    struct subject *subject = version->subject;

    size_t use = definition->uses.count - 1;
    while (definition->uses.items[use] != version) {
        use--;
    }
    VEC_REMOVE(&definition->uses, use, 1);
    if (definition->uses.count == 0) {
        unindex(&catalog->by_id, BYTES_OF(definition->id), definition);
        unindex(&catalog->by_digest, BYTES_OF(definition->digest), definition);
        unindex(&catalog->by_guid, BYTES_OF(definition->guid), definition);
        definition_release(definition);
    }
    VEC_REMOVE(&subject->versions, position_of(subject, version->number), 1);
    if (subject->versions.count == 0) {
        map_remove(&catalog->subjects, str_bytes(subject->name));
        VEC_FINI(&subject->versions);
        str_free(&subject->name);
        free(subject);
    }
    free(version);
}

/* If records disagree about an id, each version keeps its own schema and the id gets the latest. */
static struct definition *define(struct catalog *catalog, const struct version_entry *entry,
                                 struct uuid digest)
{
    struct definition *definition = catalog_definition(catalog, entry->id);
    if (definition == NULL || !content_equal(&definition->content, entry->content)) {
        definition = definition_new(entry->content);
        definition->id = entry->id;
        definition->digest = digest;
        definition->guid = entry->guid;
        map_put(&catalog->by_id, BYTES_OF(definition->id), definition);
        map_put(&catalog->by_digest, BYTES_OF(definition->digest), definition);
        map_put(&catalog->by_guid, BYTES_OF(definition->guid), definition);
    }
    catalog->highest_id = MAX(catalog->highest_id, entry->id);
    return definition;
}

void catalog_put_version(struct catalog *catalog, const struct version_entry *entry,
                         struct uuid digest)
{
    struct version *version =
        subject_version(catalog_subject(catalog, entry->subject, true), entry->number, true);
    if (version != NULL) {
        catalog_remove_version(catalog, version);
    }
    struct subject *subject = catalog_subject(catalog, entry->subject, true);
    if (subject == NULL) {
        subject = NEW(struct subject);
        subject->name = str_clone(entry->subject);
        map_put(&catalog->subjects, str_bytes(subject->name), subject);
    }
    version = NEW(struct version);
    *version =
        (struct version){subject, entry->number, define(catalog, entry, digest), entry->is_deleted};
    size_t position = position_of(subject, entry->number);
    VEC_INSERT(&subject->versions, position, version);
    VEC_PUSH(&version->definition->uses, version);
}

void catalog_fini(struct catalog *catalog)
{
    MAP_FOR_EACH (&catalog->subjects, struct subject, subject) {
        for (size_t i = 0; i < subject->versions.count; i++) {
            struct definition *definition = subject->versions.items[i]->definition;
            if (--definition->uses.count == 0) {
                definition_release(definition);
            }
            free(subject->versions.items[i]);
        }
        VEC_FINI(&subject->versions);
        str_free(&subject->name);
        free(subject);
    }
    MAP_FOR_EACH (&catalog->policies, struct named_policy, named) {
        str_free(&named->name);
        free(named);
    }
    map_fini(&catalog->subjects);
    map_fini(&catalog->by_id);
    map_fini(&catalog->by_digest);
    map_fini(&catalog->by_guid);
    map_fini(&catalog->policies);
    catalog->highest_id = 0;
}
