/* web/registry/study.h: the parsing and comparing that one request needs, done on a worker so that
 * no schema holds up the loop.
 *
 * On the loop: study_new, study_add for each version that matters, then study_run on a worker, and
 * study_record. In between, the catalog is free to change. */
#ifndef WEB_REGISTRY_STUDY_H
#define WEB_REGISTRY_STUDY_H

#include "web/registry/catalog.h"

struct study_peer {
    struct definition *definition;
    const struct schema_source *source; /* NULL if a reference is missing. */
    int32_t number;
    bool is_compared;
    struct uuid fingerprint;
};

struct study {
    /* The schema, with each reference to a latest version pinned. After the run, its text is the
     * canonical or the normalized one. */
    struct content content;
    enum schema_rigor rigor;
    bool normalizes;
    bool renders;
    enum level level;

    /* The results. Schemas with one fingerprint differ only in layout, order and metadata. */
    int rc;
    struct error error;
    struct uuid fingerprint;
    struct str rendering; /* If it `renders`. */
    struct findings findings;

    struct arena arena;
    const struct schema_source *source;
    VEC(struct study_peer) peers;
    struct map sources; /* By the address of a definition, which is held. */
};

/* If a reference is missing, `rc` is negative at once, and the run does nothing. */
struct study *study_new(const struct catalog *catalog, const struct content *content,
                        enum schema_rigor rigor);

/* Accepts NULL. */
void study_free(struct study *study);

/* Has the version's fingerprint found and, if `is_compared`, its compatibility checked. */
void study_add(struct study *study, const struct catalog *catalog, const struct version *version,
               bool is_compared);

/* The size of the schema's text, with all that it refers to. */
size_t study_text_bytes(const struct study *study);

void study_run(struct study *study);

/* Stores the fingerprints in the definitions. */
void study_record(struct study *study);

#endif
