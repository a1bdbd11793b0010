/* storage/offline/files.c: segments, indexes and checkpoints by their paths. */
#include "storage/offline/files.h"

#include <errno.h>

#include "storage/checkpoint.h"
#include "storage/files.h"
#include "storage/index.h"

enum { CHUNK_BYTES = 64 << 10 };

int offline_scan(struct scanner *scanner, struct fs *fs, const char *path, int64_t first_offset,
                 struct error *error)
{
    struct fs_status status;
    int rc = fs_stat(fs, path, &status, error);

    *scanner = (struct scanner){
        .next.offset = first_offset,
        .end_position = status.size_bytes,
        .end_offset = INT64_MAX,
        .has_gaps = true,
    };
    if (rc == 0 && status.is_directory) {
        return error_set(error, -EISDIR, "%s is a directory", path);
    }
    return rc < 0 ? rc : fs_open(fs, path, FS_READ, &scanner->file, error);
}

static bool is_zeros(const uint8_t *data, size_t size)
{
    return size == 0 || (data[0] == 0 && memcmp(data, data + 1, size - 1) == 0);
}

int offline_rest_is_zeros(const struct scanner *scanner, struct error *error)
{
    uint8_t *chunk = xmalloc(CHUNK_BYTES);
    int rc = 1;

    for (int64_t at = scanner->next.position; rc > 0 && at < scanner->end_position;
         at += CHUNK_BYTES) {
        size_t size = (size_t)MIN(scanner->end_position - at, CHUNK_BYTES);
        rc = fs_read(scanner->file, at, chunk, size, error);
        rc = rc < 0 ? rc : is_zeros(chunk, size);
    }
    free(chunk);
    return rc;
}

int offline_read_index(struct fs *fs, const char *path, enum index_kind kind,
                       struct buffer *entries, struct error *error)
{
    size_t entry_bytes = index_entry_bytes(kind);
    int rc = file_read(fs, path, INT32_MAX, entries, error);
    size_t stray_bytes = entries->size % entry_bytes;

    entries->size = rc == 0 ? entries->size - stray_bytes : 0;
    if (rc == 0 && stray_bytes > 0) {
        return error_set(error, -EBADMSG, "%s is damaged at position %zu: the entry is cut off",
                         path, entries->size);
    }
    while (entries->size > 0 &&
           is_zeros(entries->data + entries->size - entry_bytes, entry_bytes)) {
        entries->size -= entry_bytes;
    }
    return rc;
}

struct index_entry offline_index_entry(enum index_kind kind, const uint8_t *entry,
                                       int64_t base_offset)
{
    if (kind == INDEX_OFFSETS) {
        return (struct index_entry){saturating_add(base_offset, load_be32(entry)),
                                    .position = load_be32(entry + 4)};
    }
    return (struct index_entry){saturating_add(base_offset, load_be32(entry + 8)),
                                .timestamp_ms = load_be64(entry)};
}

int offline_read_checkpoint(struct fs *fs, const char *path, struct log_state *state,
                            struct error *error)
{
    struct folder *nowhere = folder_detached();
    struct buffer stored = {0};
    int rc = file_read(fs, path, CHECKPOINT_MAX_BYTES, &stored, error);

    if (rc == -EFBIG || (rc == 0 && !log_state_decode(state, buffer_bytes(&stored), nowhere))) {
        rc = error_set(error, -EBADMSG, "%s is damaged", path);
    }
    buffer_fini(&stored);
    folder_release(nowhere);
    return rc;
}
