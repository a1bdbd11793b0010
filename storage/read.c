/* storage/read.c: ranges of batches for fetches, and replays for the broker itself. */
#include "storage/internal.h"
#include "storage/locate.h"
#include "storage/scanner.h"

/* The first segment with a batch that ends at or past `offset`, or NULL. */
static struct segment *segment_from(const struct log *log, int64_t offset)
{
    const struct segment_vec *segments = &log->state.segments;
    for (size_t i = log_state_find_segment(&log->state, offset); i < segments->count; i++) {
        const struct summary *summary = &segments->items[i]->summary;
        if (summary->end_offset > offset && summary->size_bytes > 0) {
            return segments->items[i];
        }
    }
    return NULL;
}

/* Bytes that an earlier run wrote may have rotted, and sendfile would not notice. */
static int check_inherited(struct segment *segment, struct spot from, struct spot end,
                           struct error *error)
{
    int64_t to = MIN(end.position, segment->inherited_bytes);
    if (from.position >= to ||
        (from.position >= segment->checked_from && to <= segment->checked_to)) {
        return 0;
    }

    struct scanner scanner;
    struct batch batch;
    int rc = scanner_open(&scanner, segment, &segment->summary, error);
    scanner.next = from;
    scanner.end_position = to;
    scanner.end_offset = MIN(scanner.end_offset, end.offset); /* Or the next range would overlap. */
    while (rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) > 0) {
    }
    scanner_close(&scanner);

    if (rc == 0) {
        bool joins = from.position <= segment->checked_to && to >= segment->checked_from;
        segment->checked_from = joins ? MIN(from.position, segment->checked_from) : from.position;
        segment->checked_to = joins ? MAX(to, segment->checked_to) : to;
    }
    return rc;
}

static int read_segment(struct segment *segment, struct log_query query, struct log_range *range,
                        struct error *error)
{
    struct spot from;
    struct spot to = {0};
    size_t copied_bytes = 0;

    int rc = locate_offset(segment, query.offset, &from, error);
    if (rc == 0) {
        rc = locate_offset(segment, query.end_offset, &to, error);
    }
    if (rc < 0 || to.position <= from.position) {
        return rc;
    }
    if ((size_t)(to.position - from.position) > query.max_bytes) {
        rc = locate_position(segment, from, from.position + (int64_t)query.max_bytes,
                             query.at_least_one, &to, &copied_bytes, error);
    }
    if (rc == 0) {
        rc = check_inherited(segment, from, to, error);
    }
    if (rc == 0 && to.position > from.position) {
        landmarks_add_visit(&segment->landmarks, segment->summary.base_offset, to);
        *range = (struct log_range){
            .segment = segment_hold(segment),
            .position = from.position,
            .size_bytes = (size_t)(to.position - from.position),
            .end_offset = to.offset,
        };
        if (range->size_bytes <= copied_bytes) {
            range->copy = copies_keep(&segment->folder->storage->copies, range->size_bytes);
        }
    }
    return rc;
}

int log_read(struct log *log, struct log_query query, struct log_range *range, struct error *error)
{
    *range = (struct log_range){0};
    if (query.offset >= query.end_offset || (query.max_bytes == 0 && !query.at_least_one)) {
        return 0;
    }
    for (struct segment *segment; (segment = segment_from(log, query.offset)) != NULL;) {
        int rc = read_segment(segment, query, range, error);
        if (rc == 0 || (rc = log_mend(log, segment, rc, error)) < 0) {
            return rc;
        }
    }
    return 0;
}

int log_range_read(const struct log_range *range, size_t skip, void *into, size_t size,
                   struct error *error)
{
    struct fs_file *file;
    ASSERT(skip <= range->size_bytes && size <= range->size_bytes - skip);
    if (size == 0) {
        return 0;
    }
    if (range->copy != NULL) {
        memcpy(into, range->copy + skip, size);
        return 0;
    }
    int rc = segment_borrow(range->segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    return rc < 0 ? rc : fs_read(file, range->position + (int64_t)skip, into, size, error);
}

ssize_t log_range_send(const struct log_range *range, size_t skip, int socket, struct error *error)
{
    struct fs_file *file;
    ASSERT(skip < range->size_bytes);
    int rc = segment_borrow(range->segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    return rc < 0 ? rc
                  : fs_send(file, range->position + (int64_t)skip, range->size_bytes - skip, socket,
                            error);
}

void log_range_release(struct log_range *range)
{
    if (range->copy != NULL) {
        copies_release(&range->segment->folder->storage->copies);
    }
    segment_release(range->segment);
    *range = (struct log_range){0};
}

struct replay {
    int (*visit)(void *context, const struct batch *batch, struct error *error);
    void *context;
    int64_t offset; /* Of the next batch. */
    int visit_rc;
};

static int replay_segment(struct segment *segment, struct replay *replay, struct error *error)
{
    struct scanner scanner;
    struct batch batch;

    int rc = scanner_open(&scanner, segment, &segment->summary, error);
    if (rc == 0) {
        rc = locate_offset(segment, replay->offset, &scanner.next, error);
    }
    while (rc >= 0 && replay->visit_rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) > 0) {
        replay->visit_rc = replay->visit(replay->context, &batch, error);
        replay->offset = scanner.next.offset;
    }
    if (rc == 0) {
        replay->offset = segment->summary.end_offset;
    }
    scanner_close(&scanner);
    return rc;
}

int log_replay(struct log *log, int64_t offset,
               int (*visit)(void *context, const struct batch *batch, struct error *error),
               void *context, struct error *error)
{
    struct replay replay = {visit, context, .offset = MAX(offset, log->state.start_offset)};

    for (struct segment *segment; (segment = segment_from(log, replay.offset)) != NULL;) {
        int rc = replay_segment(segment, &replay, error);
        if (replay.visit_rc < 0) {
            return replay.visit_rc;
        }
        if (rc < 0 && (rc = log_mend(log, segment, rc, error)) < 0) {
            return rc;
        }
    }
    return 0;
}
