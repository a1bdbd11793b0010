/* storage/index.c: index files, with their latest entries in memory. */
#include "storage/index.h"

#include "protocol/records/crc32c.h"
#include "storage/scanner.h"

enum {
    SEARCH_BLOCK_ENTRIES = 256, /* A search reads this many at once, to spare calls. */
    CHECK_CHUNK_BYTES = 64 << 10,
};

size_t index_entry_bytes(enum index_kind kind)
{
    static const size_t sizes[INDEX_KIND_COUNT] = {
        [INDEX_OFFSETS] = OFFSET_ENTRY_BYTES,
        [INDEX_TIMES] = TIME_ENTRY_BYTES,
        [INDEX_ABORTED] = ABORTED_ENTRY_BYTES,
    };
    return sizes[kind];
}

static int64_t position_of(enum index_kind kind, int32_t number)
{
    return (int64_t)index_entry_bytes(kind) * number;
}

static struct bytes unwritten_entries(const struct index *index, enum index_kind kind)
{
    size_t start = (size_t)position_of(kind, index->written - index->first_recent);
    return bytes_slice(buffer_bytes(&index->recent), start, index->recent.size - start);
}

void index_inherit(struct segment *segment, enum index_kind kind)
{
    int32_t count = segment->summary.indexes[kind].count;
    segment->indexes[kind] =
        (struct index){.first_recent = count, .written = count, .verified = count == 0};
}

void index_clear(struct segment *segment, enum index_kind kind)
{
    struct index *index = &segment->indexes[kind];
    buffer_fini(&index->recent);
    *index = (struct index){.version = index->version + 1, .dirty = true, .verified = true};
    segment->summary.indexes[kind] = (struct index_extent){0};
}

static int report_stale(const struct segment *segment, enum index_kind kind, int code,
                        struct error *error)
{
    char *path = segment_path(segment, (enum segment_file)kind);
    error_format(error, "%s is missing or damaged", path);
    free(path);
    return code;
}

static bool is_absent(int rc)
{
    return rc == -ENOENT || rc == -ENODATA;
}

int index_load_aborted(struct segment *segment, struct error *error)
{
    struct index *index = &segment->indexes[INDEX_ABORTED];
    struct index_extent extent = segment->summary.indexes[INDEX_ABORTED];
    size_t size = (size_t)position_of(INDEX_ABORTED, extent.count);
    if (size == 0) {
        return 0;
    }

    struct fs_file *file;
    int rc = segment_open(segment, SEGMENT_ABORTED, FS_READ, &file, error);
    if (rc == 0) {
        rc = fs_read(file, 0, buffer_extend(&index->recent, size), size, error);
    }
    fs_close(file);
    if (is_absent(rc) || (rc == 0 && crc32c(buffer_bytes(&index->recent)) != extent.crc)) {
        return report_stale(segment, INDEX_ABORTED, -EBADMSG, error);
    }
    index->first_recent = 0;
    index->verified = true;
    return rc;
}

/* Rebuilding */

static void take_index(struct segment *segment, struct segment *rebuilt, enum index_kind kind)
{
    index_clear(segment, kind);
    segment->indexes[kind].recent = rebuilt->indexes[kind].recent;
    segment->summary.indexes[kind] = rebuilt->summary.indexes[kind];
    rebuilt->indexes[kind].recent = (struct buffer){0};
}

int index_rebuild(struct segment *segment, int32_t interval_bytes, struct error *error)
{
    struct summary *summary = &segment->summary;
    struct segment *rebuilt =
        segment_new(segment->folder, summary_empty(summary->base_offset, 0, 0), PLACE_LIVE);
    struct scanner scanner;
    struct batch batch;

    int rc = scanner_open(&scanner, segment, summary, error);
    while (rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) > 0) {
        segment_add_batch(rebuilt, &batch.header, interval_bytes);
    }
    if (rc == 0) {
        if (summary->sealed) {
            segment_seal(rebuilt);
        }
        segment_close_files(segment);
        take_index(segment, rebuilt, INDEX_OFFSETS);
        take_index(segment, rebuilt, INDEX_TIMES);
        summary->unindexed_bytes = rebuilt->summary.unindexed_bytes;
        summary->indexed_timestamp_ms = rebuilt->summary.indexed_timestamp_ms;
        segment->inherited_bytes = 0;
    }
    scanner_close(&scanner);
    segment_release(rebuilt);
    return rc;
}

/* Writing */

/* Drops written entries from memory, but for those that readers of the tail will want. */
static void trim(struct segment *segment, enum index_kind kind)
{
    struct index *index = &segment->indexes[kind];
    int32_t kept = segment->summary.sealed ? 0 : INDEX_BUFFERED_ENTRIES;
    int32_t dropped = index->written - index->first_recent - kept;

    if (kind != INDEX_ABORTED && dropped > 0) {
        buffer_consume(&index->recent, (size_t)position_of(kind, dropped));
        index->first_recent += dropped;
        if (index->recent.size == 0) {
            buffer_fini(&index->recent);
        }
    }
}

static void spill(struct segment *segment, enum index_kind kind)
{
    struct index *index = &segment->indexes[kind];
    int32_t count = segment->summary.indexes[kind].count;
    struct fs_file *file;
    struct error ignored;

    /* A rebuilt index is left to a checkpoint, which minds that the old file may be shared. */
    if (count - index->written < INDEX_BUFFERED_ENTRIES ||
        (index->version > 0 && index->written == 0)) {
        return;
    }
    if (segment_borrow(segment, (enum segment_file)kind, FS_UPDATE_OR_CREATE, &file, &ignored) ==
            0 &&
        fs_write(file, position_of(kind, index->written), unwritten_entries(index, kind),
                 &ignored) == 0) {
        index->written = count;
        trim(segment, kind);
    }
}

void index_spill(struct segment *segment)
{
    if (segment->index_writers == 0) {
        spill(segment, INDEX_OFFSETS);
        spill(segment, INDEX_TIMES);
    }
}

struct index_update index_update_prepare(const struct segment *segment, enum index_kind kind)
{
    const struct index *index = &segment->indexes[kind];
    if (!index->dirty) {
        return (struct index_update){0};
    }
    return (struct index_update){
        .needed = true,
        .version = index->version,
        .first = index->written,
        .entries = bytes_clone(unwritten_entries(index, kind)),
    };
}

int index_update_write(const struct index_update *update, struct segment *segment,
                       enum index_kind kind, struct fs_file **file, struct error *error)
{
    int64_t position = position_of(kind, update->first);
    int64_t size = position + (int64_t)update->entries.size;
    int rc = 0;

    *file = NULL;
    bool has_no_file = kind == INDEX_ABORTED && size == 0;
    if (has_no_file || (update->version > 0 && update->first == 0)) {
        /* The file that this replaces may be shared. */
        rc = segment_remove_file(segment, (enum segment_file)kind, error);
    }
    if (rc < 0 || has_no_file) {
        return rc;
    }

    rc = segment_open(segment, (enum segment_file)kind, FS_UPDATE_OR_CREATE, file, error);
    if (rc == 0) {
        rc = fs_write(*file, position, update->entries, error);
    }
    if (rc == 0) {
        /* A crash can have left entries for batches that are gone. */
        rc = fs_truncate(*file, size, error);
    }
    if (rc < 0 || size == 0) {
        fs_close(*file);
        *file = NULL;
    }
    return rc;
}

void index_update_complete(const struct index_update *update, struct segment *segment,
                           enum index_kind kind)
{
    struct index *index = &segment->indexes[kind];
    if (update->needed && update->version == index->version) {
        index->written = update->first + (int32_t)(update->entries.size / index_entry_bytes(kind));
        index->dirty = index->written < segment->summary.indexes[kind].count;
        trim(segment, kind);
    }
}

/* Searching */

static int read_file(struct segment *segment, enum index_kind kind, int64_t position, void *into,
                     size_t size, struct error *error)
{
    struct fs_file *file;
    int rc = segment_borrow(segment, (enum segment_file)kind, FS_UPDATE, &file, error);
    if (rc == 0) {
        rc = fs_read(file, position, into, size, error);
    }
    return is_absent(rc) ? report_stale(segment, kind, -ESTALE, error) : rc;
}

static int verify(struct segment *segment, enum index_kind kind, struct error *error)
{
    struct index *index = &segment->indexes[kind];
    int64_t size = position_of(kind, index->written);
    uint8_t *chunk = xmalloc(CHECK_CHUNK_BYTES);
    uint32_t crc = 0;
    int rc = 0;

    for (int64_t done = 0; rc == 0 && done < size; done += CHECK_CHUNK_BYTES) {
        size_t step = (size_t)MIN(size - done, CHECK_CHUNK_BYTES);
        rc = read_file(segment, kind, done, chunk, step, error);
        crc = rc == 0 ? crc32c_extend(crc, (struct bytes){chunk, step}) : 0;
    }
    free(chunk);
    if (rc < 0) {
        return rc;
    }
    index->verified =
        crc32c_extend(crc, unwritten_entries(index, kind)) == segment->summary.indexes[kind].crc;
    return index->verified ? 0 : report_stale(segment, kind, -ESTALE, error);
}

/* Looks for the last entry whose key is at most `target`. */
struct search {
    enum index_kind kind;
    int64_t (*key_of)(const uint8_t *entry);
    int64_t target;

    bool found;
    uint8_t entry[TIME_ENTRY_BYTES];
};

/* Returns how many of the entries have such a key. */
static int32_t search_entries(struct search *search, struct bytes entries)
{
    size_t entry_bytes = index_entry_bytes(search->kind);
    size_t low = 0;
    size_t high = entries.size / entry_bytes;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (search->key_of(entries.data + middle * entry_bytes) <= search->target) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0) {
        memcpy(search->entry, entries.data + (low - 1) * entry_bytes, entry_bytes);
        search->found = true;
    }
    return (int32_t)low;
}

/* A reader goes forward, so the block after the last find is tried before the file is halved. */
static int search_index(struct segment *segment, struct search *search, struct error *error)
{
    enum index_kind kind = search->kind;
    struct index *index = &segment->indexes[kind];
    if (search_entries(search, buffer_bytes(&index->recent)) > 0) {
        return 0;
    }

    int rc = index->verified ? 0 : verify(segment, kind, error);
    int32_t low = 0;
    int32_t high = index->first_recent;
    for (bool guesses = true; rc == 0 && low < high; guesses = false) {
        uint8_t block[SEARCH_BLOCK_ENTRIES * TIME_ENTRY_BYTES];
        bool fits = high - low <= SEARCH_BLOCK_ENTRIES;
        int32_t first = fits ? low : guesses ? index->last_found : low + (high - low) / 2;
        int32_t count = fits || guesses ? MIN(high - first, SEARCH_BLOCK_ENTRIES) : 1;
        size_t size = (size_t)position_of(kind, count);

        rc = read_file(segment, kind, position_of(kind, first), block, size, error);
        int32_t below = rc == 0 ? search_entries(search, (struct bytes){block, size}) : 0;
        low = below > 0 ? first + below : low;
        high = below < count ? first + below : high;
    }
    index->last_found = MAX(low - 1, 0);
    return rc;
}

static int64_t relative_offset_of(const uint8_t *entry)
{
    return load_be32(entry);
}

static int64_t batch_position_of(const uint8_t *entry)
{
    return load_be32(entry + 4);
}

static int64_t timestamp_of(const uint8_t *entry)
{
    return load_be64(entry);
}

static int find_batch(struct segment *segment, int64_t (*key_of)(const uint8_t *entry),
                      int64_t target, struct index_hit *hit, struct error *error)
{
    struct search search = {.kind = INDEX_OFFSETS, .key_of = key_of, .target = target};
    int rc = search_index(segment, &search, error);
    *hit = (struct index_hit){.last_offset = -1};
    if (search.found) {
        hit->last_offset = segment->summary.base_offset + relative_offset_of(search.entry);
        hit->position = batch_position_of(search.entry);
    }
    return rc;
}

int index_find_offset(struct segment *segment, int64_t offset, struct index_hit *hit,
                      struct error *error)
{
    return find_batch(segment, relative_offset_of, offset - segment->summary.base_offset, hit,
                      error);
}

int index_find_position(struct segment *segment, int64_t position, struct index_hit *hit,
                        struct error *error)
{
    return find_batch(segment, batch_position_of, position, hit, error);
}

int index_find_time(struct segment *segment, int64_t timestamp_ms, int64_t *offset,
                    struct error *error)
{
    struct search search = {.kind = INDEX_TIMES, .key_of = timestamp_of, .target = timestamp_ms};
    int rc = search_index(segment, &search, error);
    *offset = segment->summary.base_offset + (search.found ? load_be32(search.entry + 8) : 0);
    return rc;
}
