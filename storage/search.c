/* storage/search.c: finds records by their timestamps. */
#include "protocol/records/record.h"
#include "storage/index.h"
#include "storage/internal.h"
#include "storage/locate.h"
#include "storage/scanner.h"

struct search {
    int64_t timestamp_ms;
    int64_t least_offset;
    struct log_match match;
};

static void search_batch(struct search *search, const struct batch *batch, struct codecs *codecs)
{
    struct record_reader reader;
    struct error ignored; /* The checksum holds, so it was validated when it was appended. */

    int rc = record_reader_init(&reader, batch, codecs, &ignored);
    search->match.examined_bytes += (size_t)(reader.end - reader.next);
    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        if (record.timestamp_ms >= search->timestamp_ms && record.offset >= search->least_offset) {
            search->match.offset = record.offset;
            search->match.timestamp_ms = record.timestamp_ms;
            search->match.leader_epoch = batch->header.leader_epoch;
            break;
        }
    }
    codecs_trim(codecs);
}

static int search_segment(struct search *search, struct segment *segment, struct codecs *codecs,
                          struct error *error)
{
    struct scanner scanner;
    struct batch batch;
    int64_t offset;

    int rc = scanner_open(&scanner, segment, &segment->summary, error);
    if (rc == 0) {
        rc = index_find_time(segment, search->timestamp_ms, &offset, error);
    }
    if (rc == 0) {
        rc = locate_offset(segment, MAX(offset, search->least_offset), &scanner.next, error);
    }
    while (rc >= 0 && search->match.offset < 0 &&
           (rc = scanner_next(&scanner, &batch, error)) > 0) {
        search->match.examined_bytes += batch.bytes.size;
        if (batch.header.max_timestamp_ms >= search->timestamp_ms) {
            search_batch(search, &batch, codecs);
        }
    }
    scanner_close(&scanner);
    return MIN(rc, 0);
}

static int search_log(struct log *log, int64_t timestamp_ms, int64_t least_offset,
                      struct log_match *match, struct error *error)
{
    struct search search = {timestamp_ms, least_offset, .match = {-1, -1, -1}};
    int rc = 0;

    for (size_t i = 0; rc == 0 && search.match.offset < 0 && i < log->state.segments.count;) {
        struct segment *segment = log->state.segments.items[i];
        if (segment->summary.max_timestamp_ms >= timestamp_ms &&
            segment->summary.end_offset > least_offset) {
            rc = search_segment(&search, segment, &log->storage->codecs, error);
        }
        if (rc < 0) {
            rc = log_mend(log, segment, rc, error);
        } else {
            i++;
        }
    }
    *match = search.match;
    return rc;
}

int log_find_time(struct log *log, int64_t timestamp_ms, struct log_match *match,
                  struct error *error)
{
    return search_log(log, timestamp_ms, log->state.start_offset, match, error);
}

int log_find_max_timestamp(struct log *log, struct log_match *match, struct error *error)
{
    int64_t max_timestamp_ms = -1; /* If no record has a timestamp, the first one matches. */
    for (size_t i = 0; i < log->state.segments.count; i++) {
        max_timestamp_ms =
            MAX(max_timestamp_ms, log->state.segments.items[i]->summary.max_timestamp_ms);
    }
    /* As in Kafka, a record below the start counts for as long as its segment exists. */
    return search_log(log, max_timestamp_ms, 0, match, error);
}

void log_list_boundaries(const struct log *log, struct log_boundary_list *boundaries)
{
    const struct segment *active = log_active_segment(log);

    for (size_t i = 0; i < log->state.segments.count; i++) {
        const struct summary *summary = &log->state.segments.items[i]->summary;
        VEC_PUSH(boundaries, (struct log_boundary){
                                 MAX(summary->base_offset, log->state.start_offset),
                                 summary->modified_ms,
                             });
    }
    if (active == NULL || active->summary.size_bytes > 0) {
        VEC_PUSH(boundaries, (struct log_boundary){log->state.end_offset,
                                                   clock_wall_ms(log->storage->runtime->clock)});
    }
}
