/* storage/start_note.c: the empty file that names a start offset ahead of its checkpoint. */
#include "storage/start_note.h"

#include "storage/files.h"

#define SUFFIX ".next-start"

static char *path_of(const struct log *log, int64_t offset)
{
    return xformat("%s/%020lld" SUFFIX, log->folder->path, (long long)offset);
}

static void replace(struct log *log, int64_t offset)
{
    if (log->start_note.offset > 0) {
        char *path = path_of(log, log->start_note.offset);
        file_discard(log->storage->fs, path);
        free(path);
    }
    log->start_note.offset = offset;
}

void start_note_write(struct log *log)
{
    int64_t offset = log->state.start_offset;
    char *path = path_of(log, offset);
    struct error ignored;

    if (offset > log->start_note.offset &&
        file_write(log->storage->fs, path, BYTES(""), &ignored) == 0) {
        replace(log, offset);
        log->start_note.revision = log->revision;
    }
    free(path);
}

void start_note_retire(struct log *log)
{
    if (log->checkpointed_revision >= log->start_note.revision) {
        replace(log, 0);
    }
}

int start_note_recover(struct log *log, const struct fs_names *names, struct error *error)
{
    struct log_state *state = &log->state;
    int found = 0;

    log->start_note.offset = 0;
    log->start_note.revision = log->revision + 1;
    for (size_t i = 0; i < names->count; i++) {
        struct str name = str_from(names->items[i]);
        int64_t offset;
        if (!str_has_suffix(name, STR(SUFFIX)) ||
            !str_to_int64(str_slice(name, 0, name.size - strlen(SUFFIX)), &offset)) {
            continue;
        }
        found = 1;
        if (offset <= state->end_offset) {
            state->start_offset = MAX(state->start_offset, offset);
            replace(log, offset);
            continue;
        }
        /* A power cut has lowered the end. The note must not hide what is written there next. */
        char *path = folder_path(log->folder, names->items[i]);
        int rc = fs_remove(log->storage->fs, path, error);
        free(path);
        if (rc < 0 || (rc = folder_sync(log->folder, error)) < 0) {
            return rc;
        }
    }
    return found;
}
