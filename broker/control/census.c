/* broker/control/census.c: walks the headers of batches. */
#include "broker/control/census.h"

#include "protocol/records/batch.h"
#include "storage/log.h"

enum { RANGE_BYTES = 256 << 10, RANGE_COST = 100 };

/* Ends the producer's aborted transaction at its marker. */
static bool is_aborted(struct log_aborted_list *aborted, const struct batch_header *header)
{
    for (size_t i = 0; batch_is_transactional(header) && i < aborted->count; i++) {
        if (aborted->items[i].producer_id == header->producer.id &&
            aborted->items[i].first_offset <= header->base_offset) {
            VEC_REMOVE(aborted, i, batch_is_control(header) ? 1 : 0);
            return true;
        }
    }
    return false;
}

static int count_range(struct census *census, const struct log *log, const struct log_range *range,
                       int64_t *budget, struct error *error)
{
    struct log_aborted_list aborted = {0};
    int rc = 0;

    log_collect_aborted(log, census->next_offset, range->end_offset, &aborted);
    for (size_t position = 0; rc == 0 && position < range->size_bytes; --*budget) {
        uint8_t stored[BATCH_HEADER_BYTES];
        struct batch_header header;
        if (range->size_bytes - position < sizeof stored ||
            (rc = log_range_read(range, position, stored, sizeof stored, error)) < 0 ||
            batch_header_parse(BYTES_OF(stored), &header) != BATCH_OK) {
            rc = rc < 0 ? rc : error_set(error, -EBADMSG, "a batch's header is damaged");
            break;
        }
        int64_t end_offset = batch_last_offset(&header) + 1;
        if (!is_aborted(&aborted, &header) && !batch_is_control(&header)) {
            census->records += MIN(header.record_count, end_offset - census->next_offset);
        }
        census->next_offset = end_offset;
        position += (size_t)header.size_bytes;
    }
    VEC_FINI(&aborted);
    return rc;
}

bool census_continue(struct census *census, struct partition *partition, int64_t wanted,
                     int64_t *budget)
{
    struct log *log = partition->log;
    int64_t end_offset = partition_last_stable_offset(partition);

    census->next_offset = MAX(census->next_offset, log_start_offset(log));
    while (census->next_offset < end_offset && census->records < wanted) {
        if (*budget <= 0) {
            return false;
        }
        struct log_query query = {census->next_offset, end_offset, RANGE_BYTES,
                                  .at_least_one = true};
        struct log_range range;
        struct error error;
        int rc = log_read(log, query, &range, &error);
        bool has_more = range.size_bytes > 0;
        rc = rc < 0 ? rc : count_range(census, log, &range, budget, &error);
        log_range_release(&range);
        *budget -= RANGE_COST;
        if (rc < 0) {
            (void)partition_report(partition, &error);
        }
        if (rc < 0 || !has_more) {
            break;
        }
    }
    return true;
}
