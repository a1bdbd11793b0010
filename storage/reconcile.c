/* storage/reconcile.c: at the start, deals with stray folders and recovers after a crash. */
#include "storage/reaper.h"
#include "storage/recovery.h"

/* Each job takes one log after another, so that the number of jobs is the number of threads. */
struct recovery_queue {
    struct storage *storage;
    struct recovery *recoveries;
    size_t count;
    atomic_size_t next;
};

struct recovery_job {
    struct job job;
    struct recovery_queue *queue;
};

struct log_vec VEC_OF(struct log *);

/* Leaves the folder of a log that claims it, unless that folder is a deleted topic's. */
static int dispose_of_folder(struct storage *storage, const char *name, bool is_claimed,
                             struct deleted_topics deleted, struct error *error)
{
    struct folder *folder = folder_new(storage, name, (struct uuid){0});
    struct uuid topic_id;
    struct fs_status status;

    int rc = folder_read_topic_id(folder, &topic_id, error);
    if (rc == 0 && deleted.contains != NULL && deleted.contains(deleted.context, topic_id)) {
        rc = folder_delete(folder, error);
    } else if (rc == 0 && !is_claimed &&
               (rc = fs_stat(storage->fs, folder->path, &status, error)) == 0 &&
               status.is_directory) {
        rc = folder_set_aside(folder, "belongs to no topic", error);
    }
    folder_release(folder);
    return rc;
}

static void recover_on_worker(struct job *job)
{
    struct recovery_queue *queue = CONTAINER_OF(job, struct recovery_job, job)->queue;
    for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        recovery_run(&queue->recoveries[i]);
    }
}

static void on_recovered(struct job *job)
{
    struct recovery_job *finished = CONTAINER_OF(job, struct recovery_job, job);
    storage_job_finished(finished->queue->storage);
    free(finished);
}

static void run_recoveries(struct storage *storage, struct recovery *recoveries, size_t count)
{
    struct recovery_queue queue = {storage, recoveries, count};
    size_t thread_count = MIN((size_t)storage->config->num_recovery_threads_per_data_dir, count);

    for (size_t i = 0; i < thread_count; i++) {
        struct recovery_job *job = NEW(struct recovery_job);
        *job = (struct recovery_job){{.work = recover_on_worker, .done = on_recovered}, &queue};
        storage_submit(storage, LANE_BACKGROUND, &job->job);
    }
    storage_wait_for_jobs(storage);
}

/* Returns whether all of them are usable. */
static bool recover_logs(struct storage *storage, const struct log_vec *logs)
{
    struct recovery *recoveries = xcalloc(logs->count, sizeof *recoveries);
    struct recovery_progress progress;
    bool all_usable = true;

    recovery_progress_init(&progress, storage->runtime, logs->count);
    for (size_t i = 0; i < logs->count; i++) {
        recovery_prepare(&recoveries[i], logs->items[i]);
        recoveries[i].progress = &progress;
    }
    run_recoveries(storage, recoveries, logs->count);
    recovery_progress_finish(&progress);

    for (size_t i = 0; i < logs->count; i++) {
        struct error error;
        if (recovery_finish(&recoveries[i], &error) < 0) {
            logger_error(storage->runtime->logger, "%s", error.message);
            all_usable = false;
        }
    }
    free(recoveries);
    return all_usable;
}

int storage_reconcile(struct storage *storage, struct deleted_topics deleted, struct error *error)
{
    struct fs_names names;
    struct log_vec unrecovered = {0};

    int rc = fs_list(storage->fs, storage->path, &names, error);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        struct log *log = map_get(&storage->logs, str_bytes(str_from(name)));
        bool needs_recovery = log != NULL && !log->loaded && storage->crashed;
        struct error cause;

        if (folder_name_is_deleted(name)) {
            char *path = xformat("%s/%s", storage->path, name);
            reaper_remove_folder(storage, path);
            free(path);
        } else if ((needs_recovery || (log == NULL && folder_name_is_partition(name))) &&
                   dispose_of_folder(storage, name, log != NULL, deleted, &cause) < 0) {
            logger_warn(storage->runtime->logger, "%s", cause.message);
        }
        if (needs_recovery) {
            VEC_PUSH(&unrecovered, log);
        }
    }
    if (rc == 0 && (unrecovered.count == 0 || recover_logs(storage, &unrecovered))) {
        storage->crashed = false;
    }
    VEC_FINI(&unrecovered);
    fs_names_fini(&names);
    return rc;
}
