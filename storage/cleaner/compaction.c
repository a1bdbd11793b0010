/* storage/cleaner/compaction.c: hands the steps of each pass to a worker, and takes the results. */
#include "storage/cleaner/compaction.h"

#include "storage/internal.h"

static struct compaction *compaction_of(struct job *job)
{
    return CONTAINER_OF(job, struct compaction, job);
}

static void learn(struct job *job)
{
    struct compaction *compaction = compaction_of(job);
    compaction->rc = pass_learn(&compaction->pass, &compaction->error);
}

static void rewrite(struct job *job)
{
    struct compaction *compaction = compaction_of(job);
    compaction->rc = pass_rewrite(&compaction->pass, &compaction->error);
}

static void submit(struct compaction *compaction, void (*work)(struct job *))
{
    compaction->job.work = work;
    storage_submit(compaction->log->storage, LANE_BACKGROUND, &compaction->job);
}

static void begin_pass(struct compaction *compaction)
{
    pass_init(&compaction->pass, compaction->log, compaction->end_offset, compaction->budget_bytes);
    compaction->pass_count++;
    submit(compaction, learn);
}

static void record_pass(struct log *log, const struct sieve *sieve)
{
    struct log_state *state = &log->state;

    /* A pass that stopped short of what is clean has not seen every horizon. */
    bool saw_all = sieve->end_offset >= state->cleaned_offset;
    state->delete_horizon_ms =
        MIN(sieve->earliest_horizon_ms, saw_all ? INT64_MAX : state->delete_horizon_ms);
    state->cleaned_offset = MAX(state->cleaned_offset, sieve->end_offset);
    log_changed(log);
}

static void finish(struct compaction *compaction, int rc)
{
    struct log *log = compaction->log;

    if (rc == 0) {
        const struct runtime *runtime = log->storage->runtime;
        logger_debug(runtime->logger,
                     "compacted %s below offset %lld, from %lld bytes to %lld, in %d passes and "
                     "%lld ms",
                     log->name, (long long)compaction->end_offset,
                     (long long)compaction->size_before_bytes, (long long)log_size_bytes(log),
                     compaction->pass_count,
                     (long long)(clock_monotonic_ms(runtime->clock) - compaction->started_ms));
    }
    pass_fini(&compaction->pass);
    compaction->done(compaction, rc);
    log_release(log);
}

/* Takes in what the worker did. Returns 0 if the compaction can go on. */
static int accept_step(struct compaction *compaction)
{
    struct pass *pass = &compaction->pass;
    struct log *log = compaction->log;

    if (atomic_load(&pass->cancelled) || !log->usable || log->storage->closing) {
        return -ECANCELED;
    }
    if (pass->damaged != NULL) {
        int rc = log_repair(log, pass->damaged, &compaction->error);
        return rc < 0 ? rc : -ECANCELED;
    }
    if (compaction->rc == 0 && !pass_swap(pass, log)) {
        return -ECANCELED;
    }
    return compaction->rc;
}

static void on_step_done(struct job *job)
{
    struct compaction *compaction = compaction_of(job);
    struct pass *pass = &compaction->pass;
    struct log *log = compaction->log;
    struct storage *storage = log->storage;

    int rc = accept_step(compaction);
    if (rc < 0) {
        finish(compaction, rc);
    } else if (pass_next_group(pass, log)) {
        submit(compaction, rewrite);
    } else {
        record_pass(log, &pass->sieve);
        if (pass->sieve.end_offset < compaction->end_offset) {
            pass_fini(pass);
            begin_pass(compaction);
        } else {
            finish(compaction, 0);
        }
    }
    storage_job_finished(storage);
}

void compaction_start(struct compaction *compaction, struct log *log, int64_t end_offset,
                      size_t budget_bytes)
{
    compaction->log = log_hold(log);
    compaction->end_offset = end_offset;
    compaction->budget_bytes = budget_bytes;
    compaction->started_ms = clock_monotonic_ms(log->storage->runtime->clock);
    compaction->size_before_bytes = log_size_bytes(log);
    compaction->job.done = on_step_done;
    begin_pass(compaction);
}

void compaction_cancel(struct compaction *compaction)
{
    atomic_store(&compaction->pass.cancelled, true);
}
