/* web/registry/change.h: records for the schemas topic, in the form of Confluent's registry. */
#ifndef WEB_REGISTRY_CHANGE_H
#define WEB_REGISTRY_CHANGE_H

#include "protocol/records/builder.h"
#include "web/registry/catalog.h"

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
