/* storage/reaper.c: delays the last release of deleted things, and unlinks them on a worker. */
#include "storage/reaper.h"

#include "storage/files.h"
#include "storage/internal.h"

/* Holds one of the two. */
struct delayed_release {
    struct segment *segment;
    struct folder *folder;
    struct timer timer;
    struct list link;
};

/* Either files of a folder that is held, or the whole directory at `path`. */
struct removal {
    struct job job;
    struct storage *storage;
    struct folder *folder;
    struct fs_names names;
    char *path;
};

static void release_now(struct timer *timer)
{
    struct delayed_release *release = CONTAINER_OF(timer, struct delayed_release, timer);
    timer_stop(timer);
    list_remove(&release->link);
    segment_release(release->segment);
    if (release->folder != NULL) {
        folder_release(release->folder);
    }
    free(release);
}

static struct delayed_release *delay(struct storage *storage, int64_t delay_ms)
{
    const struct runtime *runtime = storage->runtime;
    struct delayed_release *release = NEW(struct delayed_release);
    list_append(&storage->delayed_releases, &release->link);
    timer_init(&release->timer, runtime->scheduler, release_now);
    timer_start_at_age(&release->timer, clock_wall_ms(runtime->clock), delay_ms);
    return release;
}

void reaper_release_segment_later(struct storage *storage, struct segment *segment,
                                  int64_t delay_ms)
{
    delay(storage, delay_ms)->segment = segment;
}

void reaper_release_folder_later(struct storage *storage, struct folder *folder, int64_t delay_ms)
{
    delay(storage, delay_ms)->folder = folder;
}

void reaper_hurry(struct storage *storage)
{
    LIST_FOR_EACH_SAFE (&storage->delayed_releases, struct delayed_release, link, release) {
        release_now(&release->timer);
    }
}

static int remove_files(struct removal *removal, struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < removal->names.count; i++) {
        char *path = folder_path(removal->folder, removal->names.items[i]);
        rc = fs_remove(removal->storage->fs, path, error);
        free(path);
    }
    return rc;
}

static int remove_folder(struct removal *removal, struct error *error)
{
    /* Otherwise a power cut could leave the folder under its old name, with some files gone. */
    int rc = directory_sync_parent(removal->storage->fs, removal->path, error);
    return rc < 0 ? rc : directory_remove(removal->storage->fs, removal->path, error);
}

static void remove_on_worker(struct job *job)
{
    struct removal *removal = CONTAINER_OF(job, struct removal, job);
    struct error error;
    int rc = removal->path != NULL ? remove_folder(removal, &error) : remove_files(removal, &error);
    if (rc < 0) {
        logger_warn(removal->storage->runtime->logger, "%s; it is removed after the next start",
                    error.message);
    }
}

static void finish_removal(struct job *job)
{
    struct removal *removal = CONTAINER_OF(job, struct removal, job);
    if (removal->folder != NULL) {
        folder_release(removal->folder);
    }
    storage_job_finished(removal->storage);
    fs_names_fini(&removal->names);
    free(removal->path);
    free(removal);
}

static void submit(struct removal plan)
{
    struct removal *removal = xmemdup(&plan, sizeof plan);
    removal->job = (struct job){.work = remove_on_worker, .done = finish_removal};
    storage_submit(removal->storage, LANE_BACKGROUND, &removal->job);
}

void reaper_remove_files(struct folder *folder, struct fs_names names)
{
    submit((struct removal){
        .storage = folder->storage, .folder = folder_hold(folder), .names = names});
}

void reaper_remove_folder(struct storage *storage, const char *path)
{
    submit((struct removal){.storage = storage, .path = xstrdup(path)});
}
