/* storage/segment_writer.h: fills a draft, which is to replace segments of a log.
 *
 * The draft comes from log_new_draft and goes to log_replace_segments. Aborted transactions are
 * added with segment_add_aborted. A writer blocks. Any thread may use one. */
#ifndef STORAGE_SEGMENT_WRITER_H
#define STORAGE_SEGMENT_WRITER_H

#include "storage/segment.h"

struct segment_writer {
    struct segment *draft;
    struct fs_file *file;
    int32_t index_interval_bytes;
    struct buffer unwritten;
};

/* Creates the file. Close the writer after a failure too. */
int segment_writer_open(struct segment_writer *writer, struct segment *draft,
                        int32_t index_interval_bytes, struct error *error);

/* Copies a batch, whose offsets must lie above those before it. -EFBIG unless summary_can_hold. */
int segment_writer_add(struct segment_writer *writer, const struct batch *batch,
                       struct error *error);

/* Writes what is left, and syncs. */
int segment_writer_finish(struct segment_writer *writer, struct error *error);

void segment_writer_close(struct segment_writer *writer);

#endif
