/* broker/coordinator/shard.c: keeps a state machine in step with one partition. */
#include "broker/cluster/append.h"
#include "broker/coordinator/internal.h"
#include "protocol/records/builder.h"
#include "protocol/records/marker.h"

enum { KEPT_BUFFER_BYTES = 16 << 10 };

struct shard_internals {
    struct shard shard;
    const struct state_machine *machine;
    struct partition_watcher watcher;
    struct timer reload;
    int64_t applied_offset;
    int64_t unreadable_count;
    bool is_writing;
    bool is_stale; /* The state has missed records. */

    struct buffer pending; /* The batch that is being built; empty between writes. */
    struct batch_builder builder;
    bool is_too_large;
};

/* A request that waits for its shard. */
struct shard_wait {
    struct ack ack;
    struct request *request;
    enum kafka_error *error;
};

/* Applying */

static int apply_batch(void *context, const struct batch *batch, struct error *error)
{
    struct shard_internals *self = context;
    const struct batch_header *header = &batch->header;
    struct record_reader reader;
    struct marker marker;

    self->applied_offset = batch_last_offset(header) + 1;
    if (batch_is_control(header)) {
        if (self->machine->apply_marker != NULL && marker_read(batch, &marker)) {
            self->machine->apply_marker(self->shard.state, header->producer.id, marker.commit);
        }
        return 0;
    }
    int rc = record_reader_init(&reader, batch, &self->shard.broker->codecs, error);
    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        struct shard_record applied = {
            .key = record.key,
            .value = record.value,
            .offset = record.offset,
            .timestamp_ms = record.timestamp_ms,
            .producer_id = batch_is_transactional(header) ? header->producer.id : -1,
        };
        self->unreadable_count += !self->machine->apply(self->shard.state, &applied);
    }
    return rc;
}

static bool catch_up(struct shard_internals *self)
{
    struct partition *partition = self->shard.partition;
    struct error error;

    self->is_stale =
        log_replay(partition->log, self->applied_offset, apply_batch, self, &error) < 0;
    if (self->is_stale) {
        (void)partition_report(partition, &error);
    }
    if (self->unreadable_count > 0) {
        logger_warn(self->shard.broker->runtime->logger, "skipped %lld unreadable records in %s",
                    (long long)self->unreadable_count, log_name(partition->log));
        self->unreadable_count = 0;
    }
    return !self->is_stale;
}

/* Loading */

static bool is_current(const struct shard *shard)
{
    return shard->state != NULL && shard->epoch == shard->partition->leader_epoch &&
           !shard->internals->is_stale;
}

static void unload(struct shard *shard)
{
    if (shard->state != NULL) {
        shard->internals->machine->destroy(shard->state);
        shard->state = NULL;
    }
    shard_discard(shard);
}

bool shard_load(struct shard *shard)
{
    struct shard_internals *self = shard->internals;
    if (LIKELY(is_current(shard))) {
        return true;
    }
    unload(shard);
    if (partition_load(shard->partition) != KAFKA_NONE) {
        return false;
    }

    shard->epoch = shard->partition->leader_epoch;
    shard->is_loading = true;
    shard->state = self->machine->create(shard);
    self->applied_offset = 0;
    bool is_whole = catch_up(self);
    shard->is_loading = false;
    if (is_whole) {
        self->machine->loaded(shard->state);
    } else {
        unload(shard);
    }
    return is_whole;
}

static void on_reload(struct timer *timer)
{
    shard_load(&CONTAINER_OF(timer, struct shard_internals, reload)->shard);
}

static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    struct shard_internals *self = CONTAINER_OF(watcher, struct shard_internals, watcher);
    struct shard *shard = &self->shard;

    /* Somebody else has appended: a transaction's marker. */
    if (event == PARTITION_ADVANCED && is_current(shard) && !self->is_writing &&
        self->applied_offset < log_end_offset(shard->partition->log)) {
        catch_up(self);
    }
    if (event != PARTITION_GONE && !is_current(shard)) {
        timer_start(&self->reload, 0);
    }
}

struct shard *shard_new(const struct state_machine *machine, struct partition *partition)
{
    struct shard_internals *self = NEW(struct shard_internals);
    struct broker *broker = partition->topic->cluster->broker;

    self->shard = (struct shard){.broker = broker, .partition = partition, .internals = self};
    self->machine = machine;
    self->watcher.notify = on_partition_event;
    partition_watch(partition, &self->watcher);
    timer_init(&self->reload, broker->runtime->scheduler, on_reload);
    timer_start(&self->reload, 0);
    return &self->shard;
}

void shard_free(struct shard *shard)
{
    struct shard_internals *self = shard->internals;
    unload(shard);
    partition_unwatch(&self->watcher);
    timer_stop(&self->reload);
    buffer_fini(&self->pending);
    free(self);
}

/* Writing */

void shard_put(struct shard *shard, struct bytes key, struct bytes value)
{
    struct shard_internals *self = shard->internals;
    size_t limit_bytes = (size_t)shard->partition->topic->config.max_message_bytes;

    if (self->pending.size == 0) {
        batch_builder_init(&self->builder, &self->pending, BATCH_OPTIONS_PLAIN);
    }
    self->is_too_large |= self->pending.size + key.size + value.size > limit_bytes;
    if (!self->is_too_large) {
        batch_builder_add(&self->builder, clock_wall_ms(shard->broker->runtime->clock), key, value);
        self->is_too_large = self->pending.size > limit_bytes;
    }
}

void shard_discard(struct shard *shard)
{
    struct shard_internals *self = shard->internals;
    self->is_too_large = false;
    self->pending.size = 0;
    if (self->pending.capacity > KEPT_BUFFER_BYTES) {
        buffer_fini(&self->pending);
    }
}

static enum kafka_error word_for_client(enum kafka_error error)
{
    switch (error) {
    case KAFKA_NOT_LEADER_OR_FOLLOWER:
    case KAFKA_STORAGE_ERROR:
        return KAFKA_NOT_COORDINATOR;
    case KAFKA_NOT_ENOUGH_REPLICAS:
    case KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    case KAFKA_REQUEST_TIMED_OUT:
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    case KAFKA_RECORD_LIST_TOO_LARGE:
        return KAFKA_MESSAGE_TOO_LARGE;
    default:
        return error;
    }
}

static enum kafka_error write_pending(struct shard_internals *self)
{
    struct batch batch = batch_builder_finish(&self->builder, NULL);
    struct error ignored;

    self->is_writing = true;
    enum kafka_error refusal =
        partition_append(self->shard.partition, self->pending.data, self->pending.size);
    self->is_writing = false;
    if (refusal == KAFKA_NONE) {
        batch.header.base_offset = load_be64(batch.bytes.data + BATCH_AT_BASE_OFFSET);
        ASSERT(apply_batch(self, &batch, &ignored) == 0 && self->unreadable_count == 0);
    }
    return word_for_client(refusal);
}

enum kafka_error shard_write(struct shard *shard)
{
    struct shard_internals *self = shard->internals;
    enum kafka_error refusal = KAFKA_NONE;

    if (self->is_too_large) {
        refusal = KAFKA_MESSAGE_TOO_LARGE;
    } else if (self->pending.size > 0) {
        refusal = is_current(shard) ? write_pending(self) : KAFKA_NOT_COORDINATOR;
    }
    shard_discard(shard);
    return refusal;
}

enum kafka_error shard_write_in_transaction(struct shard *shard, int64_t producer_id,
                                            int16_t producer_epoch)
{
    struct batch_header *header = &shard->internals->builder.header;
    header->attributes |= BATCH_TRANSACTIONAL;
    header->producer = (struct batch_producer){producer_id, producer_epoch, .base_sequence = 0};
    return shard_write(shard);
}

/* Waiting */

bool shard_is_committed(const struct shard *shard)
{
    return ack_is_ready(shard->partition, log_end_offset(shard->partition->log), ACKS_ALL);
}

void shard_await(struct shard *shard, struct ack *ack, void (*done)(struct ack *, enum kafka_error))
{
    ack_start(ack, shard->partition, log_end_offset(shard->partition->log), ACKS_ALL, INT64_MAX,
              done);
}

static void on_committed(struct ack *ack, enum kafka_error error)
{
    struct shard_wait *wait = CONTAINER_OF(ack, struct shard_wait, ack);
    if (error != KAFKA_NONE && wait->error != NULL) {
        *wait->error = word_for_client(error);
    } else if (error != KAFKA_NONE) {
        request_fail(wait->request, word_for_client(error));
    }
    request_release(wait->request);
}

void request_await_shard(struct request *request, struct shard *shard, enum kafka_error *error)
{
    if (shard_is_committed(shard)) {
        return;
    }
    struct shard_wait *wait = ARENA_NEW(request->arena, struct shard_wait);
    wait->request = request;
    wait->error = error;
    request_hold(request);
    ack_start(&wait->ack, shard->partition, log_end_offset(shard->partition->log), ACKS_ALL,
              shard->broker->config->offsets_commit_timeout_ms, on_committed);
}
