/* storage/offline/verify.c: finds the folders and segments that a broker would load. */
#include "storage/offline/verify.h"

#include <errno.h>

#include "storage/checkpoint.h"
#include "storage/offline/files.h"
#include "storage/offline/segment_check.h"
#include "storage/start_mark.h"

struct folder_check {
    struct segment_check segment;
    const char *path;
    const struct fs_names *names;
};

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(char *const *)item);
}

static bool has_name(const struct fs_names *names, const char *name)
{
    return names->count > 0 &&
           bsearch(name, names->items, names->count, sizeof *names->items, compare_name) != NULL;
}

static bool is_live_segment(const char *text, struct segment_name *name)
{
    return segment_name_parse(text, name) && name->file == SEGMENT_LOG && name->place == PLACE_LIVE;
}

/* A crash can leave any file of a listed segment under the name of its draft. */
static void check_segment(struct folder_check *folder, int64_t base_offset,
                          const struct summary *listed)
{
    struct segment_check *check = &folder->segment;

    for (enum segment_file file = 0; file < SEGMENT_FILE_COUNT; file++) {
        struct segment_name name = {base_offset, listed != NULL ? listed->generation : 0, file,
                                    PLACE_DRAFT};
        if (!has_name(folder->names, segment_name_format(name).text)) {
            name.place = PLACE_LIVE;
        }
        check->paths[file] = xformat("%s/%s", folder->path, segment_name_format(name).text);
    }
    check->base_offset = base_offset;
    check->listed = listed;
    segment_check_run(check);
    for (enum segment_file file = 0; file < SEGMENT_FILE_COUNT; file++) {
        free(check->paths[file]);
    }
}

/* Returns the offset of the last, or 0. */
static int64_t check_start_marks(struct verification *verification, const char *path,
                                 const struct fs_names *names)
{
    int64_t start_offset = 0;
    for (size_t i = 0; i < names->count; i++) {
        int64_t offset;
        if (!start_mark_parse(names->items[i], &offset)) {
            continue;
        }
        char *mark_path = xformat("%s/%s", path, names->items[i]);
        struct producers producers;
        struct error error;

        producers_init(&producers);
        if (start_mark_read(verification->fs, mark_path, &producers, &error) < 0) {
            verification_report(verification, &error);
        }
        producers_fini(&producers);
        free(mark_path);
        start_offset = offset;
    }
    return start_offset;
}

static void check_folder(struct verification *verification, const char *path,
                         const struct fs_names *names)
{
    struct codecs codecs = {0};
    struct folder_check folder = {{verification, &codecs}, path, names};
    char *checkpoint_path = xformat("%s/" CHECKPOINT_NAME, path);
    int64_t start_mark = check_start_marks(verification, path, names);
    int64_t unlisted_offset = start_mark;
    struct log_state state;
    struct error error;

    verification->partitions++;
    log_state_init(&state);
    int rc = offline_read_checkpoint(verification->fs, checkpoint_path, &state, &error);
    if (rc < 0 && rc != -ENOENT) {
        verification_report(verification, &error);
    }
    for (size_t i = 0; i < state.segments.count; i++) {
        const struct summary *listed = &state.segments.items[i]->summary;
        if (listed->base_offset >= start_mark) {
            check_segment(&folder, listed->base_offset, listed);
            unlisted_offset = MAX(listed->end_offset, saturating_add(listed->base_offset, 1));
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        struct segment_name name;
        if (is_live_segment(names->items[i], &name) && name.base_offset >= unlisted_offset) {
            check_segment(&folder, name.base_offset, NULL);
        }
    }
    log_state_fini(&state);
    codecs_fini(&codecs);
    free(checkpoint_path);
}

static bool is_partition_folder(const struct fs_names *names)
{
    struct segment_name name;
    for (size_t i = 0; i < names->count; i++) {
        if (is_live_segment(names->items[i], &name)) {
            return true;
        }
    }
    return has_name(names, CHECKPOINT_NAME);
}

static void check_entry(struct verification *verification, const char *directory, const char *name)
{
    char *path = xformat("%s/%s", directory, name);
    struct fs_names names;
    struct error error;
    int rc = fs_list(verification->fs, path, &names, &error);

    if (rc == 0) {
        check_folder(verification, path, &names);
    } else if (rc != -ENOTDIR) {
        verification_report(verification, &error);
    }
    fs_names_fini(&names);
    free(path);
}

int verify_directory(struct verification *verification, const char *path, struct error *error)
{
    struct fs_names names;
    int rc = fs_list(verification->fs, path, &names, error);
    bool is_klamms = has_name(&names, STORAGE_FORMAT_NAME);

    if (rc == 0 && is_klamms) {
        rc = MIN(storage_read_format(verification->fs, path, error), 0);
    }
    if (rc == 0 && is_partition_folder(&names)) {
        check_folder(verification, path, &names);
    } else if (rc == 0) {
        for (size_t i = 0; i < names.count; i++) {
            if (folder_name_is_partition(names.items[i])) {
                check_entry(verification, path, names.items[i]);
            }
        }
        if (verification->partitions + verification->problems == 0 && !is_klamms) {
            rc = error_set(error, -ENOENT,
                           "%s holds no log; give a data directory or the folder of a partition",
                           path);
        }
    }
    fs_names_fini(&names);
    return rc;
}
