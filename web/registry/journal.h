/* web/registry/journal.h: the schemas topic, and the catalog that follows it.
 *
 * The topic is the only store, and anyone may write to it, as a mirror does. So the catalog catches
 * up before each use, and starts over if the topic has been deleted or the store replaced. */
#ifndef WEB_REGISTRY_JOURNAL_H
#define WEB_REGISTRY_JOURNAL_H

#include "broker/cluster/partition.h"
#include "web/kafka_call.h"
#include "web/registry/catalog.h"

/* Must not move after journal_init. */
struct journal {
    struct site *site;
    struct catalog catalog;
    int64_t revision; /* Rises whenever the catalog changes. */

    struct partition *partition; /* What the catalog was read from, while that exists. */
    struct partition_watcher watcher;
    int64_t next_offset;

    struct kafka_call *call; /* Of the write in progress. */
    struct bytes batch;
    void (*written)(struct journal *journal, enum kafka_error outcome);
};

void journal_init(struct journal *journal, struct site *site);
void journal_fini(struct journal *journal);

int journal_catch_up(struct journal *journal, struct error *error);

/* Produces `batch`, creating the topic first if need be. One write may be in progress, and it
 * borrows `batch`. `written` is called from the loop, unless the journal is finished before. */
void journal_write(struct journal *journal, struct bytes batch,
                   void (*written)(struct journal *journal, enum kafka_error outcome));

#endif
