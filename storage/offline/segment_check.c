/* storage/offline/segment_check.c: walks a segment's batches and its indexes side by side. */
#include "storage/offline/segment_check.h"

#include <errno.h>

#include "protocol/records/crc32c.h"
#include "protocol/records/marker.h"
#include "protocol/records/record.h"
#include "storage/files.h"
#include "storage/index.h"
#include "storage/offline/files.h"

struct index_walk {
    struct buffer entries;
    size_t position; /* Of the first entry that no batch has matched yet. */
    bool is_wrong;   /* That entry. */
};

enum fit { FIT_LATER, FIT_RIGHT, FIT_WRONG };

/* Where Kafka appends several batches at once, an entry has the position of the first and the
 * offset of the last. */
static enum fit fit_offset(struct index_entry entry, const struct batch *batch, int64_t position)
{
    if (entry.position > position) {
        return FIT_LATER;
    }
    return entry.position == position && entry.offset >= batch_last_offset(&batch->header)
               ? FIT_RIGHT
               : FIT_WRONG;
}

static enum fit fit_time(struct index_entry entry, const struct batch_header *header)
{
    if (entry.offset > batch_last_offset(header)) {
        return FIT_LATER;
    }
    return entry.offset >= header->base_offset && entry.timestamp_ms == header->max_timestamp_ms
               ? FIT_RIGHT
               : FIT_WRONG;
}

/* A repair keeps the entry of a marker that it has set aside. */
static enum fit fit_aborted(struct aborted_transaction entry, const struct batch *batch)
{
    struct marker marker = {0};

    if (entry.last_offset > batch_last_offset(&batch->header)) {
        return FIT_LATER;
    }
    bool is_its_marker = batch_is_control(&batch->header) &&
                         batch->header.producer.id == entry.producer_id &&
                         !(marker_read(batch, &marker) && marker.commit);
    return is_its_marker || entry.last_offset < batch->header.base_offset ? FIT_RIGHT : FIT_WRONG;
}

static void follow_batch(const struct segment_check *check, struct index_walk *walk,
                         enum index_kind kind, const struct batch *batch, int64_t position)
{
    while (!walk->is_wrong && walk->position < walk->entries.size) {
        const uint8_t *stored = walk->entries.data + walk->position;
        enum fit fit;
        if (kind == INDEX_ABORTED) {
            fit = fit_aborted(aborted_transaction_load(stored), batch);
        } else {
            struct index_entry entry = offline_index_entry(kind, stored, check->base_offset);
            fit = kind == INDEX_OFFSETS ? fit_offset(entry, batch, position)
                                        : fit_time(entry, &batch->header);
        }
        if (fit == FIT_LATER) {
            return;
        }
        walk->is_wrong = fit == FIT_WRONG;
        walk->position += fit == FIT_RIGHT ? index_entry_bytes(kind) : 0;
    }
}

/* On the file as it is, as the zeros that Kafka pads with may be entries here. */
static int check_against_checkpoint(const struct segment_check *check, enum index_kind kind,
                                    struct error *error)
{
    struct index_extent extent = check->listed->indexes[kind];
    size_t size = (size_t)extent.count * index_entry_bytes(kind);
    struct buffer stored = {0};
    int rc = file_read(check->verification->fs, check->paths[kind], INT32_MAX, &stored, error);

    if (rc == 0 &&
        (stored.size < size || crc32c(bytes_slice(buffer_bytes(&stored), 0, size)) != extent.crc)) {
        rc = error_set(error, -EBADMSG, "%s is damaged: it does not have the checkpoint's checksum",
                       check->paths[kind]);
    }
    buffer_fini(&stored);
    return rc;
}

static void open_index(const struct segment_check *check, enum index_kind kind,
                       struct index_walk *walk)
{
    bool is_listed = check->listed != NULL && check->listed->indexes[kind].count > 0;
    struct error error;
    int rc = offline_read_index(check->verification->fs, check->paths[kind], kind, &walk->entries,
                                &error);

    if (rc == 0 && is_listed) {
        rc = check_against_checkpoint(check, kind, &error);
    }
    if (rc == -ENOENT) {
        rc = kind != INDEX_ABORTED || is_listed
                 ? error_set(&error, -ENOENT, "%s is missing", check->paths[kind])
                 : 0;
    }
    if (rc < 0) {
        walk->entries.size = 0;
        verification_report(check->verification, &error);
    }
}

static void check_records(const struct segment_check *check, const struct scanner *scanner,
                          const struct batch *batch, int64_t position)
{
    struct record_reader reader;
    struct error cause;
    struct error error;
    int rc = record_reader_init(&reader, batch, check->codecs, &cause);

    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        check->verification->records++;
    }
    if (rc < 0 || record_reader_finish(&reader, &cause) < 0) {
        (void)scanner_report_damage(scanner->file, position, cause.message, &error);
        verification_report(check->verification, &error);
    }
}

static int pass_damage(const struct segment_check *check, struct scanner *scanner,
                       struct error *error)
{
    struct error symptom = *error;
    bool is_stored = check->listed != NULL && scanner->next.position < check->listed->size_bytes;
    int rc = is_stored ? 0 : offline_rest_is_zeros(scanner, error);

    if (rc > 0) {
        scanner->next.position = scanner->end_position;
        return 0;
    }
    verification_report(check->verification, &symptom);
    return rc < 0 ? rc : scanner_skip_damage(scanner, error);
}

static int check_batches(struct segment_check *check, struct index_walk *walks, struct error *error)
{
    const struct summary *listed = check->listed;
    struct scanner scanner;
    struct batch batch;
    int rc = offline_scan(&scanner, check->verification->fs, check->paths[SEGMENT_LOG],
                          MAX(check->base_offset, check->end_offset), error);

    if (rc == 0 && listed != NULL &&
        (scanner.end_position < listed->size_bytes ||
         (scanner.end_position > listed->size_bytes && listed->sealed))) {
        error_format(error, "%s has %lld bytes, where %lld were stored", scanner.file->path,
                     (long long)scanner.end_position, (long long)listed->size_bytes);
        verification_report(check->verification, error);
    }
    scanner.has_gaps = listed == NULL || listed->has_gaps;
    while (rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) != 0) {
        if (rc == -EBADMSG) {
            rc = pass_damage(check, &scanner, error);
        } else if (rc > 0) {
            int64_t position = scanner.next.position - batch.header.size_bytes;
            check->verification->batches++;
            check->verification->size_bytes += batch.header.size_bytes;
            check_records(check, &scanner, &batch, position);
            for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT; kind++) {
                follow_batch(check, &walks[kind], kind, &batch, position);
            }
        }
    }
    check->end_offset = scanner.next.offset;
    scanner_close(&scanner);
    return rc;
}

void segment_check_run(struct segment_check *check)
{
    struct verification *verification = check->verification;
    struct index_walk walks[INDEX_KIND_COUNT] = {0};
    struct error error;

    verification->segments++;
    for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        open_index(check, kind, &walks[kind]);
    }
    int64_t problems = verification->problems;
    if (check_batches(check, walks, &error) < 0) {
        verification_report(verification, &error);
    }
    bool are_sound = verification->problems == problems; /* Otherwise the indexes cannot fit. */

    for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        if (are_sound && walks[kind].position < walks[kind].entries.size) {
            error_format(&error, "%s is damaged at position %zu: the entry fits no batch",
                         check->paths[kind], walks[kind].position);
            verification_report(verification, &error);
        }
        buffer_fini(&walks[kind].entries);
    }
}
