/* web/registry/catalog.h: the registry's subjects, schemas and settings. They change only by
 * applying the records of the schemas topic; records.h reads those. */
#ifndef WEB_REGISTRY_CATALOG_H
#define WEB_REGISTRY_CATALOG_H

#include "base/map.h"
#include "base/uuid.h"
#include "base/vec.h"
#include "schema/schema.h"

enum { VERSION_LATEST = -1 };

/* Settings with this name apply to every subject that has none of its own. */
#define GLOBAL_SUBJECT STR("")

struct reference {
    struct str name;
    struct str subject;
    int32_t version;
};

/* All that tells one id's schema from another's. */
struct content {
    enum schema_type type;
    struct str text;
    struct reference *references;
    size_t reference_count;
    struct str metadata; /* These two are JSON that only clients interpret, or null. */
    struct str rule_set;
};

/* What an id stands for. Its content never changes, so a worker may read that of a held one. */
struct definition {
    int32_t id;
    struct content content;
    struct uuid digest;
    struct uuid guid; /* The digest, unless another registry wrote the record. */
    VEC(struct version *) uses;

    /* Learned by parsing, which is put off until it is needed. Zero and null until then. */
    struct uuid fingerprint;
    struct str rendering; /* As schema_render gives it. */

    int32_t holds;
    struct arena arena;
};

struct version {
    struct subject *subject;
    int32_t number;
    struct definition *definition;
    bool is_deleted;
};

struct subject {
    struct str name;
    VEC(struct version *) versions; /* In ascending order, and never empty. */
};

enum level {
    LEVEL_UNSET,
    LEVEL_NONE,
    LEVEL_BACKWARD,
    LEVEL_BACKWARD_TRANSITIVE,
    LEVEL_FORWARD,
    LEVEL_FORWARD_TRANSITIVE,
    LEVEL_FULL,
    LEVEL_FULL_TRANSITIVE,
};
enum mode { MODE_UNSET, MODE_READWRITE, MODE_READONLY, MODE_READONLY_OVERRIDE, MODE_IMPORT };
enum flag { FLAG_UNSET, FLAG_OFF, FLAG_ON };

/* Indexed by the enums. They end with NULL, and start with "". */
extern const char *const level_names[];
extern const char *const mode_names[];

/* The index of `name` in any case; 0 if it is not there. */
int name_index(const char *const *names, struct str name);

struct policy {
    enum level level;
    enum flag normalize;
    enum mode mode;
};

/* A zeroed catalog is empty. */
struct catalog {
    struct map subjects;
    struct map by_id; /* Definitions, like the next two. */
    struct map by_digest;
    struct map by_guid;
    struct map policies;
    int32_t highest_id; /* Of all records so far, deleted since or not. */
};

void catalog_fini(struct catalog *catalog);

/* The first half of a SHA-256. OpenSSL must be loaded. */
struct uuid content_digest(const struct content *content);
bool content_equal(const struct content *a, const struct content *b);
struct content content_copy(const struct content *content, struct arena *arena);

void definition_release(struct definition *definition);

/* Finding. Each gives NULL for what is not there. Soft-deleted things count `with_deleted`. */

struct subject *catalog_subject(const struct catalog *catalog, struct str name, bool with_deleted);
struct definition *catalog_definition(const struct catalog *catalog, int32_t id);
struct definition *catalog_find_content(const struct catalog *catalog,
                                        const struct content *content, struct uuid digest);

/* `subject` may be NULL, and `number` VERSION_LATEST. */
struct version *subject_version(const struct subject *subject, int32_t number, bool with_deleted);

bool definition_refers_to(const struct definition *definition, const struct subject *subject,
                          int32_t number);
bool definition_is_live(const struct definition *definition);

/* What is set for exactly this name, and what is in effect for it. */
struct policy catalog_own_policy(const struct catalog *catalog, struct str subject);
struct policy catalog_policy(const struct catalog *catalog, struct str subject);

/* Changing, for records.c */

struct version_entry {
    struct str subject;
    int32_t number;
    int32_t id;
    struct uuid guid;
    const struct content *content;
    bool is_deleted;
};

void catalog_put_version(struct catalog *catalog, const struct version_entry *entry,
                         struct uuid digest);
void catalog_remove_version(struct catalog *catalog, struct version *version);
void catalog_set_policy(struct catalog *catalog, struct str subject, struct policy policy);

#endif
