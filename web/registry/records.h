/* web/registry/records.h: what the records of the schemas topic mean. change.h writes them. */
#ifndef WEB_REGISTRY_RECORDS_H
#define WEB_REGISTRY_RECORDS_H

#include "web/registry/catalog.h"

enum stored_kind {
    STORED_OTHER, /* Of a type that plays no part here. */
    STORED_VERSION,
    STORED_ERASURE,
    STORED_CONFIG,
    STORED_MODE,
    STORED_DELETION, /* Soft-deletes the subject's versions up to the number. */
    STORED_CLEARING,
};

struct stored_record {
    enum stored_kind kind;
    struct version_entry version; /* Every kind has the subject. */
    struct uuid digest;           /* Of a version's content. */
    struct policy policy;
};

/* On any thread, once OpenSSL is loaded. The result points into `arena` only. Returns false for a
 * record that makes no sense. */
bool stored_record_parse(struct bytes key, struct bytes value, struct arena *arena,
                         struct stored_record *record);

void stored_record_apply(const struct stored_record *record, struct catalog *catalog);

#endif
