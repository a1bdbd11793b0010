/* web/registry/records.h: the JSON in the schemas topic, in the form of Confluent's registry.
 *
 * Requests and replies spell a schema's content in the same way. */
#ifndef WEB_REGISTRY_RECORDS_H
#define WEB_REGISTRY_RECORDS_H

#include "protocol/records/builder.h"
#include "schema/json_text.h"
#include "web/registry/catalog.h"

enum { REGISTRY_MAX_NAME_BYTES = 1000, REGISTRY_MAX_METADATA_BYTES = 1024 * 1024 };

/* The result points into `object` and `arena`. Returns 0 or -EINVAL. */
int content_read(const json_t *object, struct arena *arena, struct content *content,
                 struct error *error);

/* As members of the object that is being written. */
void content_write(struct json *json, const struct content *content);

bool guid_from_text(struct str text, struct uuid *guid);

/* Returns false for a record that makes no sense. Those of other types are skipped. */
bool catalog_apply_record(struct catalog *catalog, struct bytes key, struct bytes value);

/* The records of one change, which are written as one batch. Zero it, and set the time. */
struct change {
    int64_t timestamp_ms;
    struct buffer batch;
    struct batch_builder builder;
};

void change_put_version(struct change *change, const struct version_entry *entry);
void change_erase_version(struct change *change, const struct version *version);

/* Soft-deletes the versions up to `last`. */
void change_delete_subject(struct change *change, struct str subject, int32_t last);

/* These erase the record if nothing is set. */
void change_put_config(struct change *change, struct str subject, struct policy policy);
void change_put_mode(struct change *change, struct str subject, enum mode mode);

#endif
