/* storage/cleaner/pass.c: runs segments through the sieve and into drafts. */
#include "storage/cleaner/pass.h"

#include "storage/internal.h"
#include "storage/scanner.h"
#include "storage/segment_writer.h"

void pass_init(struct pass *pass, struct log *log, int64_t end_offset, size_t budget_bytes)
{
    *pass = (struct pass){.config = *log->config};
    sieve_init(&pass->sieve, log, end_offset, budget_bytes);

    const struct segment_vec *segments = &log->state.segments;
    for (size_t i = 0; i < segments->count && segments->items[i]->summary.base_offset < end_offset;
         i++) {
        VEC_PUSH(&pass->segments, segment_hold(segments->items[i]));
        VEC_PUSH(&pass->summaries, segments->items[i]->summary);
    }
}

void pass_fini(struct pass *pass)
{
    for (size_t i = 0; i < pass->segments.count; i++) {
        segment_release(pass->segments.items[i]);
    }
    segment_release(pass->draft);
    pass->draft = NULL;
    VEC_FINI(&pass->segments);
    VEC_FINI(&pass->summaries);
    sieve_fini(&pass->sieve);
}

/* Reading */

static int open_segment(struct pass *pass, size_t index, struct scanner *scanner,
                        struct error *error)
{
    return scanner_open(scanner, pass->segments.items[index], &pass->summaries.items[index], error);
}

/* As scanner_next. */
static int next_batch(struct pass *pass, size_t index, struct scanner *scanner, struct batch *batch,
                      struct error *error)
{
    if (atomic_load_explicit(&pass->cancelled, memory_order_relaxed)) {
        return error_set(error, -ECANCELED, "the log has changed");
    }
    int rc = scanner_next(scanner, batch, error);
    if (rc == -EBADMSG) {
        pass->damaged = pass->segments.items[index];
    }
    return rc;
}

static int blame_batch(const struct batch *batch, int rc, struct error *error)
{
    if (rc < 0) {
        error_prefix(error, "reading the batch at offset %lld",
                     (long long)batch->header.base_offset);
    }
    return rc;
}

/* Learning */

/* Returns 1, or 0 once the memory is full. */
static int learn_segment(struct pass *pass, size_t index, struct error *error)
{
    struct scanner scanner;
    struct batch batch;
    int room = 1;

    int rc = open_segment(pass, index, &scanner, error);
    while (rc >= 0 && room > 0 && (rc = next_batch(pass, index, &scanner, &batch, error)) > 0) {
        room = blame_batch(&batch, sieve_learn(&pass->sieve, &batch, error), error);
    }
    scanner_close(&scanner);
    return rc < 0 ? rc : room;
}

int pass_learn(struct pass *pass, struct error *error)
{
    int rc = 1;

    sieve_begin_learning(&pass->sieve);
    for (size_t i = 0; rc > 0 && i < pass->segments.count; i++) {
        if (pass->summaries.items[i].end_offset > pass->sieve.dirty_offset) {
            rc = learn_segment(pass, i, error);
        }
    }
    sieve_begin_sifting(&pass->sieve);
    return MIN(rc, 0);
}

/* Groups */

/* Like Kafka, this goes by the sizes before the pass, so what shrinks is merged by the next. */
static size_t find_group_end(const struct pass *pass, size_t first)
{
    const struct summary *summaries = pass->summaries.items;
    int64_t size_bytes = 0;
    int64_t offset_index_bytes = 0;
    int64_t time_index_bytes = 0;
    size_t end = first;

    for (; end < pass->summaries.count && summaries[end].base_offset < pass->sieve.end_offset;
         end++) {
        const struct summary *next = &summaries[end];
        size_bytes += next->size_bytes;
        offset_index_bytes += (int64_t)next->indexes[INDEX_OFFSETS].count * OFFSET_ENTRY_BYTES;
        time_index_bytes += (int64_t)next->indexes[INDEX_TIMES].count * TIME_ENTRY_BYTES;

        bool fits = size_bytes <= pass->config.segment_bytes &&
                    MAX(offset_index_bytes, time_index_bytes) <= pass->config.segment_index_bytes &&
                    next->end_offset - 1 - summaries[first].base_offset <= INT32_MAX;
        if (end > first && !fits) {
            break;
        }
    }
    return end;
}

bool pass_next_group(struct pass *pass, struct log *log)
{
    for (; pass->group_first < pass->group_end; pass->group_first++) {
        segment_release(pass->segments.items[pass->group_first]);
        pass->segments.items[pass->group_first] = NULL;
    }
    pass->group_end = find_group_end(pass, pass->group_first);
    if (pass->group_end == pass->group_first) {
        return false;
    }
    segment_release(pass->draft);
    pass->draft = log_new_draft(log, pass->summaries.items[pass->group_first].base_offset);
    /* Records without a timestamp must not grow younger. */
    pass->draft->summary.created_ms = pass->summaries.items[pass->group_first].created_ms;
    pass->draft->summary.modified_ms = pass->summaries.items[pass->group_end - 1].modified_ms;
    pass->changed = pass->group_end - pass->group_first > 1;
    return true;
}

/* Rewriting */

static int open_draft(struct pass *pass, struct segment_writer *writer, struct error *error)
{
    if (writer->file != NULL) {
        return 0;
    }
    return segment_writer_open(writer, pass->draft, pass->config.index_interval_bytes, error);
}

static int write_batch(struct pass *pass, struct segment_writer *writer, const struct batch *batch,
                       struct error *error)
{
    int rc = open_draft(pass, writer, error);
    return rc < 0 ? rc : segment_writer_add(writer, batch, error);
}

/* Nothing is written until a batch changes, as often none does. This then catches up. */
static int write_unchanged(struct pass *pass, struct segment_writer *writer, int64_t end_position,
                           struct error *error)
{
    struct scanner scanner;
    struct batch batch;

    int rc = open_segment(pass, pass->group_first, &scanner, error);
    scanner.end_position = end_position;
    while (rc >= 0 && (rc = next_batch(pass, pass->group_first, &scanner, &batch, error)) > 0) {
        rc = write_batch(pass, writer, &batch, error);
    }
    scanner_close(&scanner);
    return rc;
}

static int rewrite_batch(struct pass *pass, struct segment_writer *writer,
                         const struct batch *batch, int64_t position, struct error *error)
{
    struct sifted sifted;

    int rc = blame_batch(batch, sieve_sift(&pass->sieve, batch, &sifted, error), error);
    if (rc < 0) {
        return rc;
    }
    if (sifted.aborted != NULL) {
        segment_add_aborted(pass->draft, sifted.aborted);
    }
    if (!pass->changed && sifted.outcome != SIFTED_WHOLE) {
        pass->changed = true;
        rc = write_unchanged(pass, writer, position, error);
    }
    if (rc == 0 && pass->changed && sifted.outcome != SIFTED_AWAY) {
        rc = write_batch(pass, writer, &sifted.batch, error);
    }
    return rc;
}

static int rewrite_segment(struct pass *pass, size_t index, struct segment_writer *writer,
                           struct error *error)
{
    struct scanner scanner;
    struct batch batch;

    int rc = open_segment(pass, index, &scanner, error);
    while (rc >= 0 && (rc = next_batch(pass, index, &scanner, &batch, error)) > 0) {
        int64_t position = scanner.next.position - batch.header.size_bytes;
        rc = rewrite_batch(pass, writer, &batch, position, error);
    }
    scanner_close(&scanner);
    return rc;
}

/* The first segment stays even if it is empty, because its base holds the start of the log. */
static bool needs_draft(const struct pass *pass)
{
    return pass->group_first == 0 || pass->draft->summary.size_bytes > 0;
}

int pass_rewrite(struct pass *pass, struct error *error)
{
    struct segment_writer writer = {0};
    int rc = 0;

    for (size_t i = pass->group_first; rc == 0 && i < pass->group_end; i++) {
        rc = rewrite_segment(pass, i, &writer, error);
    }
    if (rc == 0 && pass->changed && needs_draft(pass)) {
        rc = open_draft(pass, &writer, error);
        if (rc == 0) {
            rc = segment_writer_finish(&writer, error);
        }
    }
    segment_writer_close(&writer);
    return rc;
}

bool pass_swap(struct pass *pass, struct log *log)
{
    return !pass->changed || log_replace_segments(log, &pass->segments.items[pass->group_first],
                                                  pass->group_end - pass->group_first,
                                                  needs_draft(pass) ? pass->draft : NULL);
}
