/* storage/flush.c: finds what a log has not made durable yet, and syncs it. */
#include "storage/flush.h"

#include "storage/files.h"

static void add_segment(struct flush *flush, struct segment *segment, bool with_indexes)
{
    struct flush_segment entry = {
        .segment = segment,
        .size_bytes = segment->summary.size_bytes,
        .has_unsynced_bytes = segment->synced_bytes < segment->summary.size_bytes,
    };
    bool writes_index = false;
    for (enum index_kind kind = 0; with_indexes && kind < INDEX_KIND_COUNT; kind++) {
        entry.updates[kind] = index_update_prepare(segment, kind);
        writes_index |= entry.updates[kind].needed;
    }
    if (entry.has_unsynced_bytes || writes_index) {
        segment_hold(segment)->index_writers += flush->scope == FLUSH_INDEXES_TOO;
        flush->syncs_folder |= writes_index;
        VEC_PUSH(&flush->segments, entry);
    }
}

void flush_prepare(struct flush *flush, struct log *log, enum flush_scope scope)
{
    struct folder *folder = log->folder;
    *flush = (struct flush){
        .log = log_hold(log),
        .folder = folder_hold(folder),
        .scope = scope,
        .end_offset = scope == FLUSH_NAMES ? 0 : log->state.end_offset,
        .truncations = log->truncations,
        .folder_changes = folder->changes,
        .syncs_folder = folder->synced_changes < folder->changes,
        .anchors_folder = folder->exists && !folder->anchored,
        .anchors_storage = folder->exists && !log->storage->anchored,
    };
    if (scope == FLUSH_NAMES) {
        return;
    }
    if (scope == FLUSH_INDEXES_TOO) {
        ASSERT(!log->flushes_indexes);
        log->flushes_indexes = true;
    }
    /* Until they are discarded, recovery reaches later batches only through these. */
    for (size_t i = 0; i < log->retired.count; i++) {
        add_segment(flush, log->retired.items[i], false);
    }
    for (size_t i = 0; i < log->state.segments.count; i++) {
        add_segment(flush, log->state.segments.items[i], scope == FLUSH_INDEXES_TOO);
    }
}

bool flush_is_empty(const struct flush *flush)
{
    return flush->segments.count == 0 && !flush->syncs_folder && !flush->anchors_folder &&
           !flush->anchors_storage;
}

/* A failure may have lost data, so it also fails every later flush. */
static int sync_file(struct folder *folder, struct fs_file *file, struct error *error)
{
    int rc = fs_sync(file, error);
    if (rc < 0) {
        struct fs_file *mark;
        struct error ignored;
        atomic_store(&folder->sync_failed, true);
        (void)folder_open_file(folder, FOLDER_SYNC_FAILED_NAME, FS_CREATE, &mark, &ignored);
        fs_close(mark);
    }
    return rc;
}

static int sync_and_close(struct flush *flush, struct fs_file *file, int rc)
{
    if (rc == 0 && file != NULL) {
        rc = sync_file(flush->folder, file, &flush->error);
    }
    fs_close(file);
    return rc;
}

static int flush_segment(struct flush *flush, const struct flush_segment *entry, bool syncs)
{
    struct fs_file *file;
    int rc = 0;

    if (syncs && entry->has_unsynced_bytes) {
        rc = segment_open(entry->segment, SEGMENT_LOG, FS_READ, &file, &flush->error);
        rc = sync_and_close(flush, file, rc);
    }
    for (enum index_kind kind = 0; rc == 0 && kind < INDEX_KIND_COUNT; kind++) {
        if (!entry->updates[kind].needed) {
            continue;
        }
        rc = index_update_write(&entry->updates[kind], entry->segment, kind, &file, &flush->error);
        if (syncs) {
            rc = sync_and_close(flush, file, rc);
        } else {
            fs_close(file);
        }
    }
    return rc;
}

static int flush_segments(struct flush *flush, bool syncs)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < flush->segments.count; i++) {
        rc = flush_segment(flush, &flush->segments.items[i], syncs);
    }
    return rc;
}

static int anchor_folder(struct flush *flush)
{
    struct folder *folder = flush->folder;
    struct fs_file *file;

    int rc = folder_open_file(folder, FOLDER_METADATA_NAME, FS_READ, &file, &flush->error);
    rc = sync_and_close(flush, file, rc);
    return rc < 0 ? rc : folder_sync_directory(folder, folder->storage->path, &flush->error);
}

static int anchor_storage(struct flush *flush)
{
    const struct storage *storage = flush->folder->storage;
    int rc = sync_file(flush->folder, storage->lock, &flush->error);
    if (rc == 0) {
        rc = folder_sync_directory(flush->folder, storage->path, &flush->error);
    }
    return rc < 0 ? rc : directory_sync_ancestors(storage->fs, storage->path, &flush->error);
}

static void conclude(struct flush *flush, int rc)
{
    if (rc == 0 && atomic_load(&flush->folder->sync_failed)) {
        rc = error_set(&flush->error, -EIO, "an earlier sync has failed");
    }
    flush->rc = rc;
}

void flush_run(struct flush *flush)
{
    int rc = flush_segments(flush, true);
    if (rc == 0 && flush->anchors_folder) {
        rc = anchor_folder(flush);
    }
    if (rc == 0 && (flush->syncs_folder || flush->anchors_folder)) {
        rc = folder_sync(flush->folder, &flush->error);
    }
    if (rc == 0 && flush->anchors_storage) {
        rc = anchor_storage(flush);
    }
    conclude(flush, rc);
}

void flush_write(struct flush *flush)
{
    conclude(flush, flush_segments(flush, false));
}

static void finish_segment(const struct flush *flush, struct flush_segment *entry)
{
    struct segment *segment = entry->segment;

    segment->index_writers -= flush->scope == FLUSH_INDEXES_TOO;
    if (flush->rc == 0) {
        segment->synced_bytes = MAX(segment->synced_bytes, entry->size_bytes);
    }
    for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        if (flush->rc == 0) {
            index_update_complete(&entry->updates[kind], segment, kind);
        }
        bytes_free(&entry->updates[kind].entries);
    }
    segment_release(segment);
}

void flush_finish(struct flush *flush)
{
    struct log *log = flush->log;
    struct folder *folder = flush->folder;

    for (size_t i = 0; i < flush->segments.count; i++) {
        finish_segment(flush, &flush->segments.items[i]);
    }
    VEC_FINI(&flush->segments);
    log->flushes_indexes &= flush->scope != FLUSH_INDEXES_TOO;

    if (flush->rc == 0) {
        folder->synced_changes = MAX(folder->synced_changes, flush->folder_changes);
        folder->anchored |= flush->anchors_folder;
        log->storage->anchored |= flush->anchors_storage;
        /* A truncation has synced what it kept, and later offsets now name other records. */
        if (flush->truncations == log->truncations) {
            log->synced_offset = MAX(log->synced_offset, flush->end_offset);
        }
    } else if (!log->closed && atomic_load(&folder->sync_failed)) {
        log_go_offline(log, &flush->error);
    }
    folder_release(folder);
    log_release(log);
}
