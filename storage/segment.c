/* storage/segment.c: the files, index entries and lifetime of a segment. */
#include "storage/segment.h"

#include "storage/index.h"
#include "storage/internal.h"
#include "storage/reaper.h"

struct segment_name_text segment_file_name(const struct segment *segment, enum segment_file file,
                                           enum segment_place place)
{
    return segment_name_format((struct segment_name){
        .base_offset = segment->summary.base_offset,
        .generation = segment->summary.generation,
        .file = file,
        .place = place,
    });
}

/* For the loop thread, or with the folder's names locked. */
static char *path_in(const struct segment *segment, enum segment_file file,
                     enum segment_place place)
{
    return xformat("%s/%s", segment->folder->path, segment_file_name(segment, file, place).text);
}

char *segment_path(const struct segment *segment, enum segment_file file)
{
    return path_in(segment, file, segment->places[file]);
}

struct segment *segment_new(struct folder *folder, struct summary summary, enum segment_place place)
{
    struct segment *segment = NEW(struct segment);
    segment->summary = summary;
    segment->folder = folder_hold(folder);
    segment->references = 1;
    for (int file = 0; file < SEGMENT_FILE_COUNT; file++) {
        segment->places[file] = place;
    }
    for (int kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        segment->indexes[kind].verified = true;
        /* Only segments with aborted transactions have that index. */
        segment->indexes[kind].dirty = kind != INDEX_ABORTED;
    }
    return segment;
}

struct segment *segment_hold(struct segment *segment)
{
    segment->references++;
    return segment;
}

void segment_close_files(struct segment *segment)
{
    for (int file = 0; file < SEGMENT_FILE_COUNT; file++) {
        if (segment->files[file].file != NULL) {
            file_cache_close(&segment->folder->storage->files, &segment->files[file]);
        }
    }
}

static void dispose(const struct segment *segment)
{
    struct fs_names names = {0};
    for (enum segment_file file = 0; file < SEGMENT_FILE_COUNT; file++) {
        ASSERT(segment->places[file] != PLACE_LIVE);
        VEC_PUSH(&names, xstrdup(segment_file_name(segment, file, segment->places[file]).text));
    }
    reaper_remove_files(segment->folder, names);
}

void segment_release(struct segment *segment)
{
    if (segment == NULL || --segment->references > 0) {
        return;
    }
    segment_close_files(segment);
    if (segment->disposable && !segment->folder->deleted) {
        dispose(segment);
    }
    for (int kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        buffer_fini(&segment->indexes[kind].recent);
    }
    bytes_free(&segment->producers_before);
    folder_release(segment->folder);
    landmarks_drop_latest(&segment->landmarks);
    free(segment);
}

int segment_open(struct segment *segment, enum segment_file file, enum fs_mode mode,
                 struct fs_file **opened, struct error *error)
{
    struct folder *folder = segment->folder;

    pthread_mutex_lock(&folder->names);
    char *path = segment_path(segment, file);
    int rc = fs_open(folder->fs, path, mode, opened, error);
    pthread_mutex_unlock(&folder->names);

    free(path);
    return rc;
}

int segment_remove_file(struct segment *segment, enum segment_file file, struct error *error)
{
    pthread_mutex_lock(&segment->folder->names);
    char *path = segment_path(segment, file);
    int rc = fs_remove(segment->folder->fs, path, error);
    pthread_mutex_unlock(&segment->folder->names);

    free(path);
    return rc;
}

int segment_borrow(struct segment *segment, enum segment_file file, enum fs_mode mode,
                   struct fs_file **borrowed, struct error *error)
{
    struct file_cache *cache = &segment->folder->storage->files;
    struct cached_file *slot = &segment->files[file];
    int rc = 0;

    ASSERT(mode != FS_READ); /* The next borrower may want to write. */
    if (LIKELY(slot->file != NULL)) {
        file_cache_touch(cache, slot);
    } else {
        char *path = segment_path(segment, file);
        rc = file_cache_open(cache, slot, path, mode, error);
        free(path);
    }
    *borrowed = slot->file;
    return rc;
}

static int move_file(struct segment *segment, enum segment_file file, enum segment_place place,
                     struct error *error)
{
    char *from = segment_path(segment, file);
    char *to = path_in(segment, file, place);

    pthread_mutex_lock(&segment->folder->names);
    int rc = fs_rename(segment->folder->fs, from, to, error);
    if (rc == 0 || rc == -ENOENT) { /* An index has no file until it is first written. */
        segment->places[file] = place;
        rc = 0;
    }
    pthread_mutex_unlock(&segment->folder->names);

    free(to);
    free(from);
    return rc;
}

int segment_move(struct segment *segment, enum segment_place place, struct error *error)
{
    int rc = 0;
    segment_close_files(segment); /* Their paths are for messages. */
    for (enum segment_file file = 0; rc == 0 && file < SEGMENT_FILE_COUNT; file++) {
        if (segment->places[file] != place) {
            rc = move_file(segment, file, place, error);
        }
    }
    return rc;
}

int segment_discard(struct segment *segment, struct error *error)
{
    int rc = segment_move(segment, PLACE_DELETED, error);
    segment->disposable = rc == 0;
    return rc;
}

static void add_entries(struct segment *segment, const struct summary_entries *entries)
{
    if (entries->has_offset) {
        index_add(&segment->indexes[INDEX_OFFSETS], BYTES_OF(entries->offset));
    }
    if (entries->has_time) {
        index_add(&segment->indexes[INDEX_TIMES], BYTES_OF(entries->time));
    }
}

void segment_add_batch(struct segment *segment, const struct batch_header *header,
                       int32_t index_interval_bytes)
{
    struct summary_entries entries = summary_add(&segment->summary, header, index_interval_bytes);
    add_entries(segment, &entries);
}

void segment_seal(struct segment *segment)
{
    struct summary_entries entries = summary_seal(&segment->summary);
    add_entries(segment, &entries);
    landmarks_drop_latest(&segment->landmarks);
}

/* After a version of two bytes, which is 0. */
enum { AT_PRODUCER_ID = 2, AT_FIRST_OFFSET = 10, AT_LAST_OFFSET = 18, AT_LAST_STABLE_OFFSET = 26 };

void segment_add_aborted(struct segment *segment, const struct aborted_transaction *aborted)
{
    uint8_t entry[ABORTED_ENTRY_BYTES] = {0};
    store_be64(entry + AT_PRODUCER_ID, aborted->producer_id);
    store_be64(entry + AT_FIRST_OFFSET, aborted->first_offset);
    store_be64(entry + AT_LAST_OFFSET, aborted->last_offset);
    store_be64(entry + AT_LAST_STABLE_OFFSET, aborted->last_stable_offset);
    summary_count_entry(&segment->summary, INDEX_ABORTED, BYTES_OF(entry));
    index_add(&segment->indexes[INDEX_ABORTED], BYTES_OF(entry));
}

struct aborted_transaction aborted_transaction_load(const uint8_t *entry)
{
    return (struct aborted_transaction){
        .producer_id = load_be64(entry + AT_PRODUCER_ID),
        .first_offset = load_be64(entry + AT_FIRST_OFFSET),
        .last_offset = load_be64(entry + AT_LAST_OFFSET),
        .last_stable_offset = load_be64(entry + AT_LAST_STABLE_OFFSET),
    };
}

struct aborted_transaction segment_aborted_at(const struct segment *segment, int32_t number)
{
    struct bytes entry = bytes_slice(buffer_bytes(&segment->indexes[INDEX_ABORTED].recent),
                                     (size_t)number * ABORTED_ENTRY_BYTES, ABORTED_ENTRY_BYTES);
    return aborted_transaction_load(entry.data);
}
