/* web/registry/journal.h: the schemas topic, and writing to it. follower.h reads it. */
#ifndef WEB_REGISTRY_JOURNAL_H
#define WEB_REGISTRY_JOURNAL_H

#include "broker/cluster/partition.h"
#include "web/kafka_call.h"

struct str journal_topic(const struct site *site);

/* NULL until the topic exists. */
struct partition *journal_partition(const struct site *site);

/* The broker to ask about the topic. */
int32_t journal_leader(const struct site *site);

/* A request of the registry's own. Faults and metrics apply to it, but neither ACLs nor a profile's
 * rules for topics: a hosted service's registry is not bound by those either. */
struct kafka_call *journal_call_new(struct site *site, int16_t key, int16_t version);

/* Start with `{site}`. */
struct journal {
    struct site *site;
    struct kafka_call *call; /* Of the write in progress. */
    struct bytes batch;
    /* `cause` says more than `outcome` if there was no answer. */
    void (*written)(struct journal *journal, enum kafka_error outcome, struct str cause);
};

void journal_fini(struct journal *journal);

/* Produces `batch`, creating the topic first if need be. One write may be in progress, and it
 * borrows `batch`. `written` is called from the loop, unless the journal is finished before. */
void journal_write(struct journal *journal, struct bytes batch,
                   void (*written)(struct journal *journal, enum kafka_error outcome,
                                   struct str cause));

#endif
