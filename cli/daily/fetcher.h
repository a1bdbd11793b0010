/* cli/daily/fetcher.h: reads records from some partitions of one topic. */
#ifndef CLI_DAILY_FETCHER_H
#define CLI_DAILY_FETCHER_H

#include "cli/daily/places.h"
#include "protocol/records/record.h"

/* Fill in the first group of members, and zero the rest. */
struct fetcher {
    struct session *session;
    struct str topic;
    bool reads_committed;
    int64_t wanted_records;  /* Counts down. */
    struct places positions; /* The next offset to read in each partition. */
    struct places ends;      /* Where to stop; a partition that is not there has no end. */
    /* The record is borrowed. A negative errno ends the poll, with the record still to be read. */
    int (*on_record)(struct fetcher *fetcher, int32_t partition, const struct record *record,
                     struct error *error);

    size_t turn;     /* Which partition is asked for first. */
    bool is_flowing; /* The last poll got something. */
    struct codecs codecs;
};

void fetcher_fini(struct fetcher *fetcher);

/* Asks each leader once, and waits about `wait_ms` if there is nothing. A position that the log no
 * longer has moves to the log's nearer end, with a note. */
int fetcher_poll(struct fetcher *fetcher, int32_t wait_ms, struct error *error);

/* Whether every partition has reached its end. */
bool fetcher_is_at_end(const struct fetcher *fetcher);

#endif
