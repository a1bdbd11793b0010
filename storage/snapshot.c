/* storage/snapshot.c: writes, clones and measures the folders of snapshots. */
#include "storage/snapshot.h"

#include "storage/checkpoint.h"
#include "storage/files.h"
#include "storage/index.h"
#include "storage/internal.h"

enum { WHOLE_FILE = -1 };

/* Gives `to` the first `size` bytes of `from` as its own. */
static int copy(struct fs *fs, const char *from, int64_t size, const char *to, struct error *error)
{
    struct fs_status status = {.size_bytes = size};
    int rc = size == WHOLE_FILE ? fs_stat(fs, from, &status, error) : 0;
    if (rc < 0 || status.size_bytes == 0) {
        return rc < 0 ? rc : file_write(fs, to, BYTES(""), error);
    }
    struct fs_file *source;
    rc = fs_open(fs, from, FS_READ, &source, error);
    if (rc == 0 && status.size_bytes > SNAPSHOT_COPIED_BYTES) {
        rc = file_copy_part(source, 0, status.size_bytes, to, error);
    } else if (rc == 0) {
        uint8_t *contents = xmalloc((size_t)status.size_bytes);
        rc = fs_read(source, 0, contents, (size_t)status.size_bytes, error);
        rc = rc < 0
                 ? rc
                 : file_write(fs, to, (struct bytes){contents, (size_t)status.size_bytes}, error);
        free(contents);
    }
    fs_close(source);
    return rc;
}

static int share(struct fs *fs, const char *from, const char *to, struct error *error)
{
    int rc = fs_link(fs, from, to, error);
    bool has_no_links =
        rc == -EPERM || rc == -EOPNOTSUPP || rc == -ENOSYS || rc == -EXDEV || rc == -EMLINK;
    return has_no_links ? copy(fs, from, WHOLE_FILE, to, error) : rc;
}

/* Writing */

/* Brings the live file up to date. It stays dirty, as it is not synced. */
static int write_index(struct segment *segment, enum index_kind kind,
                       const struct index_update *update, struct error *error)
{
    struct fs_file *file;
    int rc = index_update_write(update, segment, kind, &file, error);
    fs_close(file);
    return rc;
}

/* For an index whose live file a worker is writing: only what was there before can be trusted. */
static int assemble_index(struct fs *fs, const char *from, int64_t written_bytes,
                          struct bytes unwritten, const char *to, struct error *error)
{
    struct fs_file *file = NULL;
    int rc = copy(fs, from, written_bytes, to, error);
    rc = rc < 0 ? rc : fs_open(fs, to, FS_UPDATE, &file, error);
    rc = rc < 0 ? rc : fs_write(file, written_bytes, unwritten, error);
    fs_close(file);
    return rc;
}

static int save_index(struct segment *segment, enum index_kind kind, bool is_active, const char *to,
                      struct error *error)
{
    struct fs *fs = segment->folder->fs;
    if (segment->summary.indexes[kind].count == 0) {
        return kind == INDEX_ABORTED ? 0 : file_write(fs, to, BYTES(""), error);
    }
    struct index_update update = index_update_prepare(segment, kind);
    char *from = segment_path(segment, (enum segment_file)kind);
    int rc;
    if (update.needed && (update.first == 0 || segment->index_writers > 0)) {
        int64_t written_bytes = update.first * (int64_t)index_entry_bytes(kind);
        rc = written_bytes == 0
                 ? file_write(fs, to, update.entries, error)
                 : assemble_index(fs, from, written_bytes, update.entries, to, error);
    } else if ((rc = update.needed ? write_index(segment, kind, &update, error) : 0) == 0) {
        rc = is_active ? copy(fs, from, WHOLE_FILE, to, error) : share(fs, from, to, error);
    }
    free(from);
    bytes_free(&update.entries);
    return rc == -ENOENT ? 0 : rc; /* Loading rebuilds it. */
}

static int save_segment(struct segment *segment, bool is_active, const char *folder,
                        struct arena *arena, struct error *error)
{
    struct fs *fs = segment->folder->fs;
    char *from = segment_path(segment, SEGMENT_LOG);
    const char *to =
        path_join(arena, folder, segment_file_name(segment, SEGMENT_LOG, PLACE_LIVE).text);
    int rc = is_active ? copy(fs, from, segment->summary.size_bytes, to, error)
                       : share(fs, from, to, error);
    free(from);

    for (enum index_kind kind = 0; rc == 0 && kind < INDEX_KIND_COUNT; kind++) {
        to = path_join(arena, folder,
                       segment_file_name(segment, (enum segment_file)kind, PLACE_LIVE).text);
        rc = save_index(segment, kind, is_active, to, error);
    }
    return rc;
}

/* The checkpoint comes from memory, so the live log need not be synced first. */
static int write_folder(struct log *log, const char *path, struct error *error)
{
    struct fs *fs = log->storage->fs;
    struct arena arena = {0};
    const char *folder = path_join(&arena, path, log->name);

    int rc = fs_make_directory(fs, folder, error);
    if (rc == 0) {
        rc = share(fs, path_join(&arena, log->folder->path, FOLDER_METADATA_NAME),
                   path_join(&arena, folder, FOLDER_METADATA_NAME), error);
    }
    for (size_t i = 0; rc == 0 && i < log->state.segments.count; i++) {
        struct segment *segment = log->state.segments.items[i];
        rc = save_segment(segment, segment == log_active_segment(log), folder, &arena, error);
    }
    if (rc == 0) {
        struct buffer stored = {0};
        log_state_encode(&log->state, &stored);
        rc = file_write(fs, path_join(&arena, folder, CHECKPOINT_NAME), buffer_bytes(&stored),
                        error);
        buffer_fini(&stored);
    }
    arena_fini(&arena);
    return rc;
}

int snapshot_add_log(struct log *log, const char *path, struct error *error)
{
    int rc = log_load(log, error);
    const struct segment *active = log_active_segment(log);
    if (rc < 0 || active == NULL) {
        return rc;
    }
    rc = active->summary.size_bytes > SNAPSHOT_COPIED_BYTES ? log_roll(log, error) : 0;
    return rc < 0 ? rc : write_folder(log, path, error);
}

int snapshot_create(struct storage *storage, const char *path, struct error *error)
{
    int rc = fs_make_directory(storage->fs, path, error);
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        rc = rc < 0 ? rc : snapshot_add_log(log, path, error);
    }

    struct arena arena = {0};
    if (rc == 0) {
        rc = copy(storage->fs, path_join(&arena, storage->path, STORAGE_FORMAT_NAME), WHOLE_FILE,
                  path_join(&arena, path, STORAGE_FORMAT_NAME), error);
    }
    if (rc == 0 && !storage->withholds_clean_mark) {
        rc = file_write(storage->fs, path_join(&arena, path, STORAGE_CLEAN_MARK_NAME), BYTES(""),
                        error);
    }
    arena_fini(&arena);
    return rc;
}

int snapshot_clone_folder(struct fs *fs, const char *from, const char *to, struct error *error)
{
    struct arena arena = {0};
    struct fs_names names;
    struct segment_name name;
    int64_t active_base = -1;

    int rc = fs_list(fs, from, &names, error);
    for (size_t i = 0; i < names.count; i++) {
        if (segment_name_parse(names.items[i], &name)) {
            active_base = MAX(active_base, name.base_offset);
        }
    }
    rc = rc < 0 ? rc : fs_make_directory(fs, to, error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *source = path_join(&arena, from, names.items[i]);
        const char *target = path_join(&arena, to, names.items[i]);
        bool is_active =
            segment_name_parse(names.items[i], &name) && name.base_offset == active_base;
        rc = is_active ? copy(fs, source, WHOLE_FILE, target, error)
                       : share(fs, source, target, error);
    }
    fs_names_fini(&names);
    arena_fini(&arena);
    return rc;
}

/* Looking inside */

bool snapshot_path_is_inside(struct str path)
{
    size_t count = 0;
    for (struct str name; str_split(&path, '/', &name); count++) {
        if (name.size == 0 || str_is(name, ".") || str_is(name, "..")) {
            return false;
        }
    }
    return count == 1 || count == 2;
}

static int measure_folder(struct fs *fs, const char *path, int64_t *bytes, struct error *error)
{
    struct arena arena = {0};
    struct fs_names names;
    int rc = fs_list(fs, path, &names, error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        struct fs_status status;
        if (str_has_suffix(str_from(names.items[i]), STR(".log")) &&
            (rc = fs_stat(fs, path_join(&arena, path, names.items[i]), &status, error)) == 0) {
            *bytes += status.size_bytes;
        }
    }
    fs_names_fini(&names);
    arena_fini(&arena);
    return rc;
}

int snapshot_measure(struct fs *fs, const char *path, int64_t *size_bytes, struct error *error)
{
    struct arena arena = {0};
    struct fs_names names;
    int rc = fs_list(fs, path, &names, error);

    *size_bytes = 0;
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        if (folder_name_is_partition(names.items[i])) {
            rc = measure_folder(fs, path_join(&arena, path, names.items[i]), size_bytes, error);
        }
    }
    fs_names_fini(&names);
    arena_fini(&arena);
    return rc;
}
