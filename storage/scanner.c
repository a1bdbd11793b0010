/* storage/scanner.c: reads batches through a sliding window, and checks them. */
#include "storage/scanner.h"

#include "protocol/records/crc32c.h"

enum {
    WINDOW_BYTES = 256 << 10,
    /* A larger batch must prove its length by its checksum before it is given that much memory. */
    TRUSTED_LENGTH_BYTES = 16 << 20,
};

int scanner_open(struct scanner *scanner, struct segment *segment, const struct summary *summary,
                 struct error *error)
{
    *scanner = (struct scanner){
        .next = {.offset = summary->base_offset},
        .end_position = summary->size_bytes,
        .end_offset = summary->end_offset,
        .has_gaps = summary->has_gaps,
    };
    return segment_open(segment, SEGMENT_LOG, FS_READ, &scanner->file, error);
}

void scanner_close(struct scanner *scanner)
{
    fs_close(scanner->file);
    buffer_fini(&scanner->window);
    *scanner = (struct scanner){0};
}

/* The bytes must lie before the end position. */
static int view(struct scanner *scanner, int64_t position, size_t size, struct bytes *bytes,
                struct error *error)
{
    struct buffer *window = &scanner->window;
    int64_t window_end = scanner->window_position + (int64_t)window->size;

    if (position < scanner->window_position || position + (int64_t)size > window_end) {
        bool overlaps = position >= scanner->window_position && position < window_end;
        buffer_consume(window,
                       overlaps ? (size_t)(position - scanner->window_position) : window->size);
        scanner->window_position = position;

        /* Taking the next header along keeps large batches at one read each. */
        size_t wanted = MAX(size + BATCH_HEADER_BYTES, WINDOW_BYTES);
        size_t missing = MIN(wanted, (size_t)(scanner->end_position - position)) - window->size;
        int rc = fs_read(scanner->file, position + (int64_t)window->size,
                         buffer_reserve(window, missing), missing, error);
        if (rc < 0) {
            return rc;
        }
        window->size += missing;
    }
    *bytes = bytes_slice(buffer_bytes(window), (size_t)(position - scanner->window_position), size);
    return 0;
}

int scanner_report_damage(const struct fs_file *file, int64_t position, const char *symptom,
                          struct error *error)
{
    return error_set(error, -EBADMSG, "%s is damaged at position %lld: %s", file->path,
                     (long long)position, symptom);
}

static int damaged(const struct scanner *scanner, const char *symptom, struct error *error)
{
    return scanner_report_damage(scanner->file, scanner->next.position, symptom, error);
}

static int read_header(struct scanner *scanner, struct batch_header *header, struct error *error)
{
    int64_t left = scanner->end_position - scanner->next.position;
    struct bytes bytes;

    int rc =
        view(scanner, scanner->next.position, (size_t)MIN(left, BATCH_HEADER_BYTES), &bytes, error);
    if (rc < 0) {
        return rc;
    }
    enum batch_status status = batch_header_parse(bytes, header);
    if (status == BATCH_OK && header->size_bytes > left) {
        status = BATCH_CUT_OFF;
    }
    return status == BATCH_OK ? 0 : damaged(scanner, batch_status_text(status), error);
}

/* The checksum does not cover the base offset, so only its neighbours can vouch for it. */
bool scanner_offsets_fit(const struct batch_header *header, int64_t next_offset, bool exactly,
                         int64_t end_offset)
{
    return (exactly ? header->base_offset == next_offset : header->base_offset >= next_offset) &&
           header->last_offset_delta >= 0 && header->base_offset < end_offset &&
           header->last_offset_delta < end_offset - header->base_offset;
}

static int check_crc(struct scanner *scanner, const struct batch_header *header,
                     struct error *error)
{
    int64_t position = scanner->next.position;
    int64_t end = position + header->size_bytes;
    int64_t step = header->size_bytes > TRUSTED_LENGTH_BYTES ? WINDOW_BYTES : header->size_bytes;
    uint32_t crc = 0;

    for (size_t skip = BATCH_AT_ATTRIBUTES; position < end; position += step, skip = 0) {
        struct bytes bytes;
        int rc = view(scanner, position, (size_t)MIN(step, end - position), &bytes, error);
        if (rc < 0) {
            return rc;
        }
        crc = crc32c_extend(crc, bytes_slice(bytes, skip, bytes.size - skip));
    }
    return crc == header->crc ? 0 : damaged(scanner, "the checksum is wrong", error);
}

/* Leaves `next` where it is. */
static int check_next(struct scanner *scanner, struct batch_header *header, struct error *error)
{
    int rc = read_header(scanner, header, error);
    if (rc == 0) {
        rc = check_crc(scanner, header, error);
    }
    if (rc == 0 &&
        !scanner_offsets_fit(header, scanner->next.offset, !scanner->has_gaps && !scanner->skipped,
                             scanner->end_offset)) {
        rc = damaged(scanner, "the offsets are out of order", error);
    }
    return rc;
}

int scanner_next(struct scanner *scanner, struct batch *batch, struct error *error)
{
    if (scanner->next.position >= scanner->end_position) {
        return 0;
    }
    int rc = check_next(scanner, &batch->header, error);
    if (rc == 0) {
        rc = view(scanner, scanner->next.position, (size_t)batch->header.size_bytes, &batch->bytes,
                  error);
    }
    if (rc < 0) {
        return rc;
    }
    scanner->next.position += batch->header.size_bytes;
    scanner->next.offset = batch_last_offset(&batch->header) + 1;
    scanner->skipped = false;
    return 1;
}

int scanner_skip_damage(struct scanner *scanner, struct error *error)
{
    struct batch_header header;

    /* Searching further on could mistake a batch inside a record's value for one of ours. */
    int rc = read_header(scanner, &header, error);
    if (rc == 0) {
        scanner->next.position += header.size_bytes;
        scanner->skipped = true;
        rc = check_next(scanner, &header, error);
    }
    if (rc == -EBADMSG) {
        scanner->next.position = scanner->end_position;
        return 0;
    }
    return rc;
}
