/* storage/segment_writer.c: gathers batches into large writes to a draft. */
#include "storage/segment_writer.h"

enum { WRITE_BYTES = 1 << 20 };

int segment_writer_open(struct segment_writer *writer, struct segment *draft,
                        int32_t index_interval_bytes, struct error *error)
{
    *writer = (struct segment_writer){.draft = draft, .index_interval_bytes = index_interval_bytes};
    return segment_open(draft, SEGMENT_LOG, FS_CREATE, &writer->file, error);
}

static int write_out(struct segment_writer *writer, struct error *error)
{
    struct bytes bytes = buffer_bytes(&writer->unwritten);
    writer->unwritten.size = 0;
    return fs_write(writer->file, writer->draft->summary.size_bytes - (int64_t)bytes.size, bytes,
                    error);
}

int segment_writer_add(struct segment_writer *writer, const struct batch *batch,
                       struct error *error)
{
    const struct summary *summary = &writer->draft->summary;
    ASSERT(batch->header.base_offset >= summary->end_offset);
    if (!summary_can_hold(summary, &batch->header)) {
        return error_set(error, -EFBIG, "%s cannot hold the batch at offset %lld",
                         writer->file->path, (long long)batch->header.base_offset);
    }
    buffer_append(&writer->unwritten, batch->bytes.data, batch->bytes.size);
    segment_add_batch(writer->draft, &batch->header, writer->index_interval_bytes);
    return writer->unwritten.size >= WRITE_BYTES ? write_out(writer, error) : 0;
}

int segment_writer_finish(struct segment_writer *writer, struct error *error)
{
    int rc = write_out(writer, error);
    if (rc == 0) {
        rc = fs_sync(writer->file, error);
    }
    if (rc == 0) {
        writer->draft->synced_bytes = writer->draft->summary.size_bytes;
    }
    return rc;
}

void segment_writer_close(struct segment_writer *writer)
{
    fs_close(writer->file);
    buffer_fini(&writer->unwritten);
    *writer = (struct segment_writer){0};
}
