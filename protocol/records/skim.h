/* protocol/records/skim.h: passes quickly over produced records that nothing is wrong with.
 *
 * A skim checks all that record_next does, but it knows only the common forms, and never says what
 * is wrong: it stops, and leaves that record to the caller. */
#ifndef PROTOCOL_RECORDS_SKIM_H
#define PROTOCOL_RECORDS_SKIM_H

#include "base/bytes.h"

/* It leaves the records that end this close to the end, so that it need not look for the end at
 * every byte. */
enum { SKIM_MARGIN_BYTES = 16 };

struct skim {
    /* What a record must meet. Its offset must also equal its index. */
    int64_t base_timestamp_ms;
    int64_t earliest_ms;
    int64_t latest_ms;
    size_t max_record_bytes;
    bool needs_key;
    int32_t count;

    /* How far it has come. */
    struct bytes rest;
    int32_t index;
    int64_t max_timestamp_ms;
};

void skim_records(struct skim *skim);

#endif
