/* storage/scanner.h: reads a segment's batches in order, and checks each.
 *
 *     struct scanner scanner;
 *     int rc = scanner_open(&scanner, segment, &summary, error);
 *     struct batch batch;
 *     while (rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) > 0) { ... }
 *     scanner_close(&scanner);
 *
 * A scanner has its own file and blocks. Any thread may use one. */
#ifndef STORAGE_SCANNER_H
#define STORAGE_SCANNER_H

#include "storage/segment.h"

struct scanner {
    struct fs_file *file;
    struct spot next; /* After a failure, where the damage starts. */
    int64_t end_position;
    int64_t end_offset; /* Every batch ends below this. */
    bool has_gaps;
    bool skipped; /* The batch before `next` was damaged, so the next offset is unknown. */

    struct buffer window;
    int64_t window_position;
};

/* Scans what `summary` describes. To scan a part, change `next` and `end_position` before the first
 * batch. Close the scanner after a failure too. */
int scanner_open(struct scanner *scanner, struct segment *segment, const struct summary *summary,
                 struct error *error);
void scanner_close(struct scanner *scanner);

/* Returns 1 and a batch that is valid until the next call, 0 at the end, an error of the file
 * system, or -EBADMSG with the file and position if the batch is damaged: its length, format,
 * checksum or offsets are wrong. */
int scanner_next(struct scanner *scanner, struct batch *batch, struct error *error);

/* After -EBADMSG, moves on to the following batch if the damaged one's length leads to a sound
 * one, and else to the end. */
int scanner_skip_damage(struct scanner *scanner, struct error *error);

/* For those who read only headers. The first tells whether a batch can come next: at `next_offset`,
 * or past it unless `exactly`. The second fills `error` and returns -EBADMSG. */
bool scanner_offsets_fit(const struct batch_header *header, int64_t next_offset, bool exactly,
                         int64_t end_offset);
int scanner_report_damage(const struct fs_file *file, int64_t position, const char *symptom,
                          struct error *error);

#endif
