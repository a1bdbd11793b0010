/* tests/unit/reliability/model.c: the random actions, and what they do to the list. */
#include "tests/unit/reliability/model.h"

#include "storage/cleaner/cleaner.h"

static int64_t draw(struct model *model, int64_t bound)
{
    return (int64_t)random_below(&model->random, (uint64_t)bound);
}

static int64_t end_of(const struct model *model)
{
    return (int64_t)model->records.count;
}

void model_init(struct model *model, uint64_t seed)
{
    static const char *const policies[] = {"cleanup.policy=delete", "cleanup.policy=compact",
                                           "cleanup.policy=compact,delete"};

    *model = (struct model){.seed = seed, .random = {seed}};
    bool outruns_checkpoints = seed % 2 == 0;
    const char *settings[] = {
        "dev",
        policies[seed % COUNT_OF(policies)],
        "segment.bytes=1024",
        "index.interval.bytes=150",
        outruns_checkpoints ? "retention.ms=1000" : "retention.ms=8000",
        "delete.retention.ms=2000",
        "file.delete.delay.ms=700",
        "min.cleanable.dirty.ratio=0.3",
        outruns_checkpoints ? "log.flush.offset.checkpoint.interval.ms=30000"
                            : "log.flush.offset.checkpoint.interval.ms=3000",
        "klamm.max.open.files=8",
        draw(model, 2) == 0 ? "preallocate=false" : "preallocate=true",
        NULL,
    };
    model->t = test_log_open(seed, settings);
    if (draw(model, 2) == 0) {
        model->t->broker->log_cleaner_dedupe_buffer_size = 250; /* About half of the keys. */
    }
}

void model_fini(struct model *model)
{
    test_log_free(model->t);
    VEC_FINI(&model->records);
}

bool model_is_usable(const struct model *model)
{
    return model->t->log != NULL && model->t->log->usable && model->certain_end == end_of(model);
}

int32_t model_next_sequence(const struct model *model, int64_t producer_id)
{
    int32_t count = 0;
    for (size_t i = 0; i < model->records.count; i++) {
        const struct model_record *record = &model->records.items[i];
        count += record->producer_id == producer_id && record->key >= 0;
    }
    return count;
}

int64_t model_open_transaction(const struct model *model, int64_t producer_id)
{
    int64_t first = -1;
    for (int64_t offset = end_of(model) - 1; producer_id > 1 && offset >= 0; offset--) {
        const struct model_record *record = &model->records.items[offset];
        if (record->producer_id == producer_id && record->key < 0) {
            break;
        }
        first = record->producer_id == producer_id ? offset : first;
    }
    return first;
}

/* Restarts */

static void cut_back(struct model *model, int64_t end)
{
    model_assert(model, end == 0 || model->records.items[end - 1].ends_batch,
                 "the log ends inside a batch, at %lld", (long long)end);
    model->records.count = (size_t)end;
    model->certain_end = end;
    model->durable_end = MIN(model->durable_end, end);
}

void model_stop(struct model *model, enum model_ending ending)
{
    struct test_log *t = model->t;

    if (ending != MODEL_CLEAN_STOP) {
        test_log_kill(t);
    } else if (t->storage != NULL) {
        int64_t start = log_start_offset(t->log);
        if (test_log_stop(t) == 0) {
            model->durable_start = start;
            model->durable_end = model->certain_end;
        }
    }
    if (ending == MODEL_POWER_CUT) {
        memfs_power_cut(t->disk);
        model->certain_end = model->durable_end;
    }
}

void model_start(struct model *model)
{
    if (test_log_start(model->t) < 0) {
        model_assert(model, memfs_fault_was_hit(model->t->disk), "%s", model->t->error.message);
        return;
    }
    int64_t end = log_end_offset(model->t->log);
    model_assert(model, end >= model->certain_end && end <= end_of(model),
                 "the log ends at %lld, not from %lld to %lld", (long long)end,
                 (long long)model->certain_end, (long long)end_of(model));
    cut_back(model, end);
}

/* Actions */

static bool sync_log(struct model *model)
{
    int64_t start = log_start_offset(model->t->log);
    if (test_log_sync(model->t) < 0) {
        return false;
    }
    /* Retention's own moves of the start are not promised. */
    model->durable_start = MAX(model->durable_start, MIN(start, model->asked_start));
    model->durable_end = model->certain_end;
    return true;
}

static void stage_marker(struct model *model, int64_t producer_id)
{
    struct test_log *t = model->t;
    bool commit = draw(model, 2) == 0;

    assert_ok(t, test_log_stage_marker(t, producer_id, 0, (struct marker){.commit = commit},
                                       LOG_FROM_COORDINATOR));
    VEC_PUSH(&model->records,
             (struct model_record){-1, commit, test_log_now_ms(t), producer_id, true});
}

static void stage_records(struct model *model, int64_t producer_id)
{
    struct test_batch batch = {.producer_id = producer_id, .transactional = producer_id > 1};
    struct buffer text = {0};

    batch.sequence = model_next_sequence(model, producer_id);
    batch.timestamp_ms = test_log_now_ms(model->t) - draw(model, 500);
    batch.padding_bytes = (size_t)draw(model, 100);
    batch.codec = draw(model, 8) == 0 ? CODEC_SNAPPY : CODEC_NONE;
    for (int64_t left = 1 + draw(model, 3); left > 0; left--) {
        int key = (int)draw(model, MODEL_KEYS);
        int64_t value = draw(model, 5) == 0 ? -1 : model->next_value++;
        buffer_format(&text, " %d", key);
        if (value >= 0) {
            buffer_format(&text, "=%lld", (long long)value);
        }
        VEC_PUSH(&model->records,
                 (struct model_record){key, value, batch.timestamp_ms, producer_id, left == 1});
    }
    batch.records = buffer_text(&text) + 1;
    enum kafka_error refusal = test_log_stage_batch(model->t, batch);
    model_assert(model, refusal == KAFKA_NONE, "%s", model->t->error.message);
    model_assert(model, model->t->receipt.last_offset == end_of(model) - 1,
                 "a batch got offset %lld", (long long)model->t->receipt.base_offset);
    buffer_fini(&text);
}

static void append(struct model *model)
{
    for (int64_t left = 1 + draw(model, 3); left > 0; left--) {
        int64_t producer_id = draw(model, MODEL_PRODUCERS + 1);
        if (model_open_transaction(model, producer_id) >= 0 && draw(model, 4) > 0) {
            stage_marker(model, producer_id);
        } else {
            stage_records(model, producer_id);
        }
    }
    if (test_log_commit(model->t) == 0) {
        model->certain_end = end_of(model);
    } else if (model->t->log->usable && sync_log(model)) {
        cut_back(model, model->certain_end); /* Until then, a power cut may bring it back. */
    }
}

static void read_some(struct model *model)
{
    struct log *log = model->t->log;
    struct buffer batches = {0};
    int64_t start = log_start_offset(log);
    int64_t offset = start + draw(model, end_of(model) - start + 1);

    int rc = test_log_read(model->t, offset, (size_t)draw(model, 1000), &batches);
    model_assert(model, rc == 0 || memfs_fault_was_hit(model->t->disk), "%s",
                 model->t->error.message);
    buffer_fini(&batches);
}

static void roll(struct model *model)
{
    (void)log_roll(model->t->log, &model->t->error);
}

/* The workers get no further than the steps that follow take them. */
static void begin_compaction(struct model *model)
{
    struct test_waiter waiter;
    if (cleaner_compact_now(model->t->log, test_waiter_init(&waiter), &model->t->error) == 0) {
        scheduler_run_due(&model->t->simulation.scheduler);
        log_cancel_wait(&waiter.waiter);
    }
}

static void delete_records(struct model *model)
{
    int64_t start = log_start_offset(model->t->log);
    int64_t offset = start + draw(model, (end_of(model) - start) / 2 + 1);

    if (offset > start) {
        model->asked_start = MAX(model->asked_start, offset);
        log_advance_start(model->t->log, offset);
    }
}

/* Where nothing is compacted, as records would come back that later ones had superseded. */
static void truncate_some(struct model *model)
{
    struct test_log *t = model->t;
    int64_t offset = end_of(model) - draw(model, 10);

    if (t->config.cleanup_compact || log_start_offset(t->log) > 0 || offset < 0) {
        return;
    }
    while (offset > 0 && !model->records.items[offset - 1].ends_batch) {
        offset--;
    }
    model->may_have_stale_index |= t->log->flushes_indexes;
    if (log_truncate(t->log, offset, &t->error) == 0) {
        cut_back(model, offset);
    } else if (!model_is_usable(model)) {
        model->certain_end = offset;
        model->durable_end = MIN(model->durable_end, offset);
    }
}

static void sync_now(struct model *model)
{
    (void)sync_log(model);
}

static void pause_a_while(struct model *model)
{
    test_log_pass(model->t, draw(model, 2000));
}

static void step_workers(struct model *model)
{
    struct simulation *simulation = &model->t->simulation;
    for (int64_t left = 1 + draw(model, 6); left > 0; left--) {
        int64_t choice = draw(model, 3);
        if (choice == 0) {
            scheduler_run_due(&simulation->scheduler);
        } else {
            (choice == 1 ? simulation_work : simulation_finish)(simulation);
        }
    }
}

static void restart(struct model *model)
{
    model_stop(model, MODEL_CLEAN_STOP);
    model_start(model);
}

void model_step(struct model *model)
{
    static const struct {
        int64_t percent;
        void (*act)(struct model *model);
    } actions[] = {
        {40, append},        {22, step_workers},    {12, pause_a_while}, {6, read_some},
        {6, sync_now},       {5, begin_compaction}, {3, roll},           {2, truncate_some},
        {2, delete_records}, {2, restart},
    };
    size_t i = 0;

    for (int64_t lot = draw(model, 100); lot >= actions[i].percent; i++) {
        lot -= actions[i].percent;
    }
    actions[i].act(model);
}
