/* storage/start_mark.c: writes and reads the file that stands in for a checkpoint's start. */
#include "storage/start_mark.h"

#include "storage/checkpoint.h"
#include "storage/files.h"

#define SUFFIX ".start"
#define DRAFT_NAME "start" FILE_DRAFT_SUFFIX

bool start_mark_parse(const char *name, int64_t *offset)
{
    struct str text = str_from(name);
    return str_has_suffix(text, STR(SUFFIX)) &&
           str_to_int64(str_slice(text, 0, text.size - strlen(SUFFIX)), offset);
}

static char *name_of(int64_t offset)
{
    return xformat("%020lld" SUFFIX, (long long)offset);
}

static char *path_of(const struct log *log, int64_t offset)
{
    char *name = name_of(offset);
    char *path = folder_path(log->folder, name);
    free(name);
    return path;
}

static void discard(const struct log *log, int64_t offset)
{
    if (offset > 0) {
        char *path = path_of(log, offset);
        file_discard(log->storage->fs, path);
        free(path);
    }
}

void start_mark_retire(struct log *log)
{
    if (log->checkpointed_revision >= log->start_mark.revision) {
        discard(log, log->start_mark.offset);
        log->start_mark.offset = 0;
    }
}

/* For a mark that is durable. A forced one, or a checkpoint, may have overtaken it. */
static int adopt(struct log *log, int64_t offset, uint64_t revision, struct error *error)
{
    if (offset != log->start_mark.offset) {
        discard(log, MIN(offset, log->start_mark.offset));
    }
    if (offset > log->start_mark.offset) {
        log->start_mark = (struct start_file){offset, revision};
    }
    start_mark_retire(log);
    return log_discard_retired(log, offset, error);
}

bool start_mark_prepare(struct start_mark *mark, struct log *log)
{
    const struct segment *first = log->state.segments.items[0];
    bool needs_producers = first->summary.base_offset > log->checkpointed_offset;

    /* What compaction has taken from the front may rely on later records, which are not synced. */
    if (log->rewrite_revision > log->checkpointed_revision ||
        (needs_producers && first->producers_before.size == 0)) {
        return false;
    }
    *mark = (struct start_mark){.offset = first->summary.base_offset, .revision = log->revision};
    if (needs_producers) {
        mark->producers = bytes_clone(first->producers_before);
    }
    flush_prepare(&mark->flush, log, FLUSH_NAMES);
    return true;
}

/* An empty file means something else, so the contents must be durable before the name is. */
static int write_mark(struct folder *folder, int64_t offset, struct bytes producers,
                      struct error *error)
{
    bool is_empty = producers.size == 0;
    char *name = name_of(offset);
    struct fs_file *file;

    int rc = folder_open_file(folder, is_empty ? name : DRAFT_NAME,
                              is_empty ? FS_UPDATE_OR_CREATE : FS_CREATE, &file, error);
    if (rc == 0 && !is_empty) {
        rc = fs_write(file, 0, producers, error);
        rc = rc < 0 ? rc : fs_sync(file, error);
        rc = rc < 0 ? rc : folder_rename_file(folder, DRAFT_NAME, name, error);
    }
    fs_close(file);
    free(name);
    return rc < 0 ? rc : folder_sync(folder, error);
}

void start_mark_run(struct start_mark *mark)
{
    struct flush *flush = &mark->flush;
    flush_run(flush);
    if (flush->rc == 0) {
        flush->rc = write_mark(flush->folder, mark->offset, mark->producers, &flush->error);
    }
}

int start_mark_finish(struct start_mark *mark, struct error *error)
{
    struct log *log = log_hold(mark->flush.log);
    int rc = mark->flush.rc;

    flush_finish(&mark->flush);
    bytes_free(&mark->producers);
    if (rc < 0) {
        *error = mark->flush.error;
    } else if (!log->closed) {
        rc = adopt(log, mark->offset, mark->revision, error);
    }
    log_release(log);
    return rc;
}

/* A new name takes no room, and keeps producers that are later than the checkpoint's. */
static void carry_forward(struct log *log, int64_t offset)
{
    if (log->start_mark.offset > 0 && log->start_mark.offset >= log->checkpointed_offset) {
        char *from = name_of(log->start_mark.offset);
        char *to = name_of(offset);
        struct error ignored;

        (void)folder_rename_file(log->folder, from, to, &ignored);
        free(to);
        free(from);
    }
}

void start_mark_force(struct log *log)
{
    int64_t offset = log->state.segments.items[0]->summary.base_offset;
    struct error ignored;

    if (log->retired.count == 0 || offset <= log->start_mark.offset) {
        return;
    }
    carry_forward(log, offset);
    if (write_mark(log->folder, offset, BYTES(""), &ignored) == 0) {
        (void)adopt(log, offset, log->revision, &ignored);
    }
}

int start_mark_read(struct fs *fs, const char *path, struct producers *producers,
                    struct error *error)
{
    struct buffer stored = {0};
    int rc = file_read(fs, path, CHECKPOINT_MAX_BYTES, &stored, error);
    if (rc == -EFBIG || (rc == 0 && stored.size > 0 &&
                         !log_state_decode_producers(producers, buffer_bytes(&stored)))) {
        rc = error_set(error, -EBADMSG, "%s is damaged", path);
    }
    buffer_fini(&stored);
    return rc;
}

static int recover_producers(struct log *log, const char *name, struct error *error)
{
    char *path = folder_path(log->folder, name);
    int rc = start_mark_read(log->storage->fs, path, &log->state.producers, error);
    if (rc == -EBADMSG) {
        logger_warn(log->storage->runtime->logger,
                    "%s; what producers wrote between the checkpoint and it is forgotten",
                    error->message);
        rc = 0;
    }
    free(path);
    return rc;
}

int start_mark_recover(struct log *log, const struct fs_names *names, struct fs_names *garbage,
                       struct error *error)
{
    struct log_state *state = &log->state;
    const char *name = NULL;
    int64_t offset = 0;

    for (size_t i = 0; i < names->count; i++) {
        int64_t found;
        if (!start_mark_parse(names->items[i], &found)) {
            continue;
        }
        if (name != NULL) {
            VEC_PUSH(garbage, xstrdup(name));
        }
        name = names->items[i];
        offset = found;
    }
    log->start_mark = (struct start_file){offset, log->revision + 1};
    int rc = offset > state->end_offset ? recover_producers(log, name, error) : 0;

    size_t count = 0;
    while (count < state->segments.count &&
           state->segments.items[count]->summary.base_offset < offset) {
        segment_release(state->segments.items[count++]);
    }
    VEC_REMOVE(&state->segments, 0, count);
    state->start_offset = MAX(state->start_offset, offset);
    state->end_offset = MAX(state->end_offset, offset);
    return rc < 0 ? rc : offset > 0;
}
