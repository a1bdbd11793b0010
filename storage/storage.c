/* storage/storage.c: opens, locks and closes a data directory. */
#include "base/platform.h"
#include "storage/checkpointer.h"
#include "storage/cleaner/cleaner.h"
#include "storage/files.h"
#include "storage/reaper.h"
#include "storage/restore.h"
#include "storage/start_marker.h"

#define FORMAT_PREFIX "klamm data directory, format "
#define KAFKA_MARK_NAME "meta.properties"

enum { FORMAT_VERSION = 1, FORMAT_MAX_BYTES = 4096 };

/* Returns 1 or 0, or a failure. */
static int has_file(const struct storage *storage, const char *name, struct error *error)
{
    char *path = xformat("%s/%s", storage->path, name);
    int rc = file_exists(storage->fs, path, error);
    free(path);
    return rc;
}

static int refuse_kafka_directory(const struct storage *storage, struct error *error)
{
    int rc = has_file(storage, KAFKA_MARK_NAME, error);
    if (rc > 0 && (rc = has_file(storage, STORAGE_FORMAT_NAME, error)) == 0) {
        return error_set(error, -ENOTSUP,
                         "%s belongs to Apache Kafka (it holds " KAFKA_MARK_NAME
                         "); give klamm a directory of its own",
                         storage->path);
    }
    return MIN(rc, 0);
}

int storage_read_format(struct fs *fs, const char *directory, struct error *error)
{
    const struct str lead = STR(FORMAT_PREFIX);
    char *path = xformat("%s/" STORAGE_FORMAT_NAME, directory);
    struct buffer contents = {0};
    int64_t version = 0;

    int rc = file_read(fs, path, FORMAT_MAX_BYTES, &contents, error);
    /* A crash can leave zeros for the first write, or a part of it. */
    struct str line = str_trim(str_from(buffer_text(&contents)));
    if (rc == 0 && !str_has_prefix(lead, line)) {
        if (!str_has_prefix(line, lead) ||
            !str_to_int64(str_slice(line, lead.size, line.size - lead.size), &version)) {
            rc = error_set(error, -ENOTSUP, "%s names no format that this klamm knows", path);
        } else if (version != FORMAT_VERSION) {
            rc = error_set(error, -ENOTSUP,
                           "%s has format %lld, and this klamm reads format %d; upgrade klamm",
                           directory, (long long)version, FORMAT_VERSION);
        }
    }
    buffer_fini(&contents);
    free(path);
    return rc < 0 ? rc : (int)version;
}

static int check_format(const struct storage *storage, struct error *error)
{
    int rc = storage_read_format(storage->fs, storage->path, error);
    if (rc == 0) {
        /* It is new, or a crash came before the first sync. Later formats must sync it first. */
        char *line = xformat(FORMAT_PREFIX "%d\n", FORMAT_VERSION);
        rc = fs_write(storage->lock, 0, str_bytes(str_from(line)), error);
        free(line);
    }
    return MIN(rc, 0);
}

static int lock(struct storage *storage, struct error *error)
{
    char *path = xformat("%s/" STORAGE_FORMAT_NAME, storage->path);
    int rc = fs_open(storage->fs, path, FS_UPDATE_OR_CREATE, &storage->lock, error);
    if (rc == 0 && (rc = fs_lock(storage->lock, error)) == -EWOULDBLOCK) {
        rc = error_set(error, -EBUSY,
                       "another broker is using %s; stop it, or choose another --data-dir",
                       storage->path);
    }
    if (rc == 0) {
        rc = check_format(storage, error);
    }
    free(path);
    return rc;
}

/* The mark must be gone for good before anything is written. */
static int take_clean_mark(struct storage *storage, struct error *error)
{
    int rc = has_file(storage, STORAGE_CLEAN_MARK_NAME, error);
    storage->crashed = storage->was_recovered = rc == 0 && !storage->is_restored;
    if (rc > 0) {
        char *path = xformat("%s/" STORAGE_CLEAN_MARK_NAME, storage->path);
        rc = fs_remove(storage->fs, path, error);
        free(path);
        if (rc == 0) {
            rc = fs_sync_directory(storage->fs, storage->path, error);
        }
    }
    return rc;
}

static void tell_waiters(struct timer *timer)
{
    struct storage *storage = CONTAINER_OF(timer, struct storage, waiter_timer);
    struct list told;

    list_init(&told);
    list_splice(&told, &storage->finished_waiters);
    for (struct log_waiter *waiter; (waiter = LIST_POP(&told, struct log_waiter, link)) != NULL;) {
        waiter->done(waiter, waiter->rc);
    }
}

void storage_finish_waiters(struct storage *storage, struct list *waiters, int rc)
{
    LIST_FOR_EACH (waiters, struct log_waiter, link, waiter) {
        waiter->rc = rc;
    }
    if (!list_is_empty(waiters)) {
        list_splice(&storage->finished_waiters, waiters);
        timer_start(&storage->waiter_timer, 0);
    }
}

static void storage_free(struct storage *storage)
{
    fs_close(storage->lock);
    free(storage->path);
    free(storage);
}

int storage_open(struct fs *fs, const struct runtime *runtime, const struct broker_config *config,
                 const char *path, struct storage **opened, struct error *error)
{
    struct storage *storage = NEW(struct storage);
    *storage = (struct storage){.fs = fs, .runtime = runtime, .config = config};
    storage->path = xstrdup(path);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--) {
        storage->path[end - 1] = '\0';
    }

    *opened = NULL;
    int rc = directory_make_all(fs, storage->path, error);
    if (rc == 0) {
        rc = refuse_kafka_directory(storage, error);
    }
    if (rc == 0) {
        rc = lock(storage, error);
    }
    if (rc == 0) {
        rc = restore_finish(storage, error);
    }
    if (rc == 0) {
        rc = take_clean_mark(storage, error);
    }
    if (rc < 0) {
        storage_free(storage);
        return rc;
    }

    list_init(&storage->observers);
    list_init(&storage->delayed_releases);
    list_init(&storage->finished_waiters);
    timer_init(&storage->waiter_timer, runtime->scheduler, tell_waiters);
    int most_files = MIN(config->max_open_files, platform_descriptor_limit() / 4);
    file_cache_init(&storage->files, fs, (size_t)MAX(most_files, 1));
    storage->checkpointer = checkpointer_new(storage);
    storage->start_marker = start_marker_new(storage);
    cleaner_attach(storage);
    *opened = storage;
    return 0;
}

void storage_submit(struct storage *storage, enum lane lane, struct job *job)
{
    storage->job_count++;
    executor_submit(storage->runtime->executor, lane, job);
}

void storage_job_finished(struct storage *storage)
{
    storage->job_count--;
}

void storage_wait_for_jobs(struct storage *storage)
{
    while (storage->job_count > 0) {
        ASSERT(executor_wait(storage->runtime->executor));
    }
}

void storage_make_room(struct storage *storage)
{
    storage->is_full = true;
    baseline_make_room(storage);
    reaper_hurry(storage);
}

void storage_add_observer(struct storage *storage, struct storage_observer *observer)
{
    list_append(&storage->observers, &observer->link);
}

/* Returns the first failure. */
static int store_logs(struct storage *storage, struct error *error)
{
    const struct log *offline = NULL;

    MAP_FOR_EACH (&storage->logs, struct log, log) {
        if (log->usable) {
            log_release_reservation(log);
            list_splice(&log->checkpoint_waiters, &log->sync_waiters);
            bool has_unsynced_names = log->folder->synced_changes < log->folder->changes;
            if ((has_unsynced_names || !list_is_empty(&log->checkpoint_waiters)) &&
                log->folder->exists) {
                checkpointer_enrol(log);
            }
        } else if (log->offline) {
            offline = log;
        }
    }
    int rc = checkpointer_write_all(storage->checkpointer, error);
    if (rc == 0 && offline != NULL) {
        rc = error_set(error, -EIO, "%s was offline", offline->name);
    }
    return rc;
}

int storage_close(struct storage *storage, struct error *error)
{
    if (storage == NULL) {
        return 0;
    }
    storage->closing = true;
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        log_notify(log, LOG_CLOSING);
    }
    struct list observers;
    list_init(&observers);
    list_splice(&observers, &storage->observers);

    storage_wait_for_jobs(storage);
    int rc = storage->is_replaced ? 0 : store_logs(storage, error);
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        log_close(log);
    }
    reaper_hurry(storage);
    storage_wait_for_jobs(storage);
    tell_waiters(&storage->waiter_timer);
    LIST_FOR_EACH_SAFE (&observers, struct storage_observer, link, observer) {
        observer->close(observer);
    }

    /* Unsynced: without it, the next start is only more careful. */
    if (rc == 0 && !storage->crashed && !storage->withholds_clean_mark && !storage->is_replaced) {
        char *path = xformat("%s/" STORAGE_CLEAN_MARK_NAME, storage->path);
        rc = file_write(storage->fs, path, BYTES(""), error);
        free(path);
    }
    ASSERT(storage->files.count == 0);
    timer_stop(&storage->waiter_timer);
    checkpointer_free(storage->checkpointer);
    start_marker_free(storage->start_marker);
    copies_fini(&storage->copies);
    codecs_fini(&storage->codecs);
    map_fini(&storage->logs);
    storage_free(storage);
    return rc;
}

int storage_sync_everything(struct fs *fs, const char *path, struct error *error)
{
    char *format_path = xformat("%s/" STORAGE_FORMAT_NAME, path);
    struct fs_file *file;
    int rc = fs_open(fs, format_path, FS_READ, &file, error);
    rc = rc < 0 ? rc : fs_sync_everything(file, error);
    fs_close(file);
    free(format_path);
    return rc == -EOPNOTSUPP ? directory_sync_tree(fs, path, error) : rc;
}

bool storage_was_recovered(const struct storage *storage)
{
    return storage->was_recovered;
}

void storage_withhold_clean_mark(struct storage *storage, bool withholds)
{
    storage->withholds_clean_mark = withholds;
}

void storage_report_early_expiry(struct storage *storage,
                                 void (*report)(void *context, const struct early_expiry *expiry),
                                 void *context)
{
    storage->report_early_expiry = report;
    storage->report_context = context;
}

const char *storage_path(const struct storage *storage)
{
    return storage->path;
}
