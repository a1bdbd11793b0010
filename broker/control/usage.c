/* broker/control/usage.c: counts by day, and stores the counts in the background. */
#include "broker/control/usage.h"

#include "broker/store.h"
#include "protocol/codec.h"
#include "storage/files.h"
#include "storage/log.h"

#define USAGE_NAME "klamm.usage"

enum { MAX_FILE_BYTES = 256 << 20 };

struct partition_key {
    struct uuid topic_id;
    int32_t index;
};

struct large_partition {
    struct partition_key key;
    struct surcharges surcharges;
};

/* Counting */

static void note_change(struct usage *usage)
{
    if (UNLIKELY(!usage->has_changed)) {
        usage->has_changed = true;
        if (usage->path != NULL && !usage->is_storing) {
            timer_start(&usage->store_timer, USAGE_STORE_DELAY_MS);
        }
    }
}

/* `deleted` has just gone, and counts too; it may be NULL. */
static void raise_peaks(struct usage *usage, struct usage_file_day *day,
                        const struct topic *deleted)
{
    const struct cluster *cluster = usage->broker->store->cluster;
    int64_t topics = (int64_t)cluster->topics.count + (deleted != NULL) -
                     (cluster_topic(cluster, OFFSETS_TOPIC) != NULL) -
                     (cluster_topic(cluster, TRANSACTIONS_TOPIC) != NULL);
    int64_t partitions =
        cluster->partition_count + (deleted != NULL ? (int64_t)deleted->partitions.count : 0);
    if (topics > day->peak_topics || partitions > day->peak_partitions) {
        day->peak_topics = MAX(day->peak_topics, topics);
        day->peak_partitions = MAX(day->peak_partitions, partitions);
        note_change(usage);
    }
}

/* If the system's clock is set back, the latest day goes on. */
static struct usage_file_day *today(struct usage *usage)
{
    int32_t day = (int32_t)(clock_wall_ms(usage->broker->runtime->clock) / MS_PER_DAY);
    if (UNLIKELY(usage->days.count == 0 || VEC_LAST(&usage->days).day < day)) {
        if (usage->days.count >= USAGE_MAX_DAYS) {
            VEC_REMOVE(&usage->days, 0, 1);
        }
        VEC_PUSH(&usage->days, (struct usage_file_day){.day = day});
        raise_peaks(usage, &VEC_LAST(&usage->days), NULL);
    }
    return &VEC_LAST(&usage->days);
}

void usage_visit_today(struct usage *usage)
{
    raise_peaks(usage, today(usage), NULL);
}

static void on_topic_event(struct cluster_observer *observer, const struct topic *topic,
                           enum topic_event event)
{
    struct usage *usage = CONTAINER_OF(observer, struct usage, observer);
    if (!topic->is_internal) {
        raise_peaks(usage, today(usage), event == TOPIC_DELETED ? topic : NULL);
    }
}

static struct large_partition *find_large(const struct usage *usage,
                                          const struct partition *partition)
{
    struct partition_key key = {partition->topic->id, partition->index};
    return LIKELY(usage->large.count == 0) ? NULL : map_get(&usage->large, BYTES_OF(key));
}

static void remove_large(struct usage *usage, struct large_partition *large)
{
    map_remove(&usage->large, BYTES_OF(large->key));
    VEC_FINI(&large->surcharges);
    free(large);
}

static struct large_partition *add_large(struct usage *usage, struct partition_key key)
{
    struct large_partition *large = map_get(&usage->large, BYTES_OF(key));
    if (large == NULL) {
        large = NEW(struct large_partition);
        large->key = key;
        map_put(&usage->large, BYTES_OF(large->key), large);
    }
    return large;
}

void usage_count_in(struct usage *usage, const struct partition *partition, struct surcharge batch)
{
    struct usage_file_day *day = today(usage);
    day->messages_in += batch.end_offset - batch.base_offset;
    day->units_in += batch.end_offset - batch.base_offset + batch.units;
    note_change(usage);

    struct large_partition *large =
        batch.units > 0
            ? add_large(usage, (struct partition_key){partition->topic->id, partition->index})
            : find_large(usage, partition);
    if (large != NULL) {
        surcharges_append(&large->surcharges, batch);
    }
}

void usage_count_out(struct usage *usage, const struct partition *partition, int64_t offset,
                     int64_t end_offset)
{
    const struct large_partition *large = find_large(usage, partition);
    struct usage_file_day *day = today(usage);
    day->messages_out += end_offset - offset;
    day->units_out += end_offset - offset;
    if (large != NULL) {
        day->units_out += surcharges_between(&large->surcharges, offset, end_offset);
    }
    note_change(usage);
}

/* The file */

static void drop_what_is_gone(struct usage *usage)
{
    const struct cluster *cluster = usage->broker->store->cluster;
    MAP_FOR_EACH (&usage->large, struct large_partition, large) {
        const struct partition *partition =
            topic_partition(cluster_topic_by_id(cluster, large->key.topic_id), large->key.index);
        if (partition != NULL && partition->is_loaded) {
            surcharges_drop_before(&large->surcharges, log_start_offset(partition->log));
        }
        if (partition == NULL || large->surcharges.count == 0) {
            remove_large(usage, large);
        }
    }
}

static void encode(struct usage *usage, struct buffer *out)
{
    struct arena arena = {0};
    drop_what_is_gone(usage);
    struct usage_file file = {
        .days = {usage->days.items, (int32_t)usage->days.count},
        .partitions = usage_file_partition_array(&arena, (int32_t)usage->large.count),
    };
    struct usage_file_partition *stored = file.partitions.items;
    MAP_FOR_EACH (&usage->large, struct large_partition, large) {
        stored->topic_id = large->key.topic_id;
        stored->index = large->key.index;
        stored->surcharges = usage_file_surcharge_array(&arena, (int32_t)large->surcharges.count);
        for (size_t i = 0; i < large->surcharges.count; i++) {
            struct surcharge each = large->surcharges.items[i];
            stored->surcharges.items[i] =
                (struct usage_file_surcharge){each.base_offset, each.end_offset, each.units};
        }
        stored++;
    }
    ASSERT(message_encode_prefixed(&usage_file_layout, 0, &file, out));
    arena_fini(&arena);
}

static void adopt(struct usage *usage, const struct usage_file *file)
{
    usage->days.count = 0;
    for (int32_t i = 0; i < file->days.count; i++) {
        VEC_PUSH(&usage->days, file->days.items[i]);
    }
    for (int32_t p = 0; p < file->partitions.count; p++) {
        const struct usage_file_partition *stored = &file->partitions.items[p];
        struct large_partition *large =
            add_large(usage, (struct partition_key){stored->topic_id, stored->index});
        for (int32_t i = 0; i < stored->surcharges.count; i++) {
            struct usage_file_surcharge each = stored->surcharges.items[i];
            if (each.base_offset >= 0 && each.base_offset < each.end_offset) {
                surcharges_append(
                    &large->surcharges,
                    (struct surcharge){each.base_offset, each.end_offset, each.units});
            }
        }
    }
}

struct store_job {
    struct job job;
    struct usage *usage;
    struct buffer contents;
    int rc;
    struct error error;
};

static void write_file(struct job *job)
{
    struct store_job *store = CONTAINER_OF(job, struct store_job, job);
    store->rc = file_replace(store->usage->broker->fs, store->usage->path,
                             buffer_bytes(&store->contents), &store->error);
}

static void on_written(struct job *job)
{
    struct store_job *store = CONTAINER_OF(job, struct store_job, job);
    struct usage *usage = store->usage;
    if (store->rc < 0) {
        logger_warn(usage->broker->runtime->logger, "cannot store the usage: %s",
                    store->error.message);
    }
    usage->is_storing = false;
    if (usage->has_changed) {
        timer_start(&usage->store_timer, USAGE_STORE_DELAY_MS);
    }
    buffer_fini(&store->contents);
    free(store);
}

static void store_now(struct timer *timer)
{
    struct usage *usage = CONTAINER_OF(timer, struct usage, store_timer);
    struct store_job *store = NEW(struct store_job);
    *store = (struct store_job){{write_file, on_written}, usage};
    encode(usage, &store->contents);
    usage->has_changed = false;
    usage->is_storing = true;
    executor_submit(usage->broker->runtime->executor, LANE_BACKGROUND, &store->job);
}

void usage_open_file(struct usage *usage)
{
    struct broker *broker = usage->broker;
    struct buffer contents = {0};
    struct arena arena = {0};
    struct usage_file file;
    struct error error;

    usage->path = xformat("%s/" USAGE_NAME, broker->config->data_dir.data);
    int rc = file_read(broker->fs, usage->path, MAX_FILE_BYTES, &contents, &error);
    if (rc == 0 && (rc = message_decode_prefixed(&usage_file_layout, buffer_bytes(&contents),
                                                 &arena, &file, &error)) == 0) {
        adopt(usage, &file);
    } else if (rc != -ENOENT) {
        logger_warn(broker->runtime->logger, "%s cannot be read, so usage starts at 0: %s",
                    usage->path, error.message);
    }
    arena_fini(&arena);
    buffer_fini(&contents);
    usage->has_changed = false;
    usage_visit_today(usage);
}

static void await_file(struct usage *usage)
{
    while (usage->is_storing) {
        ASSERT(executor_wait(usage->broker->runtime->executor));
    }
    timer_stop(&usage->store_timer);
}

void usage_close_file(struct usage *usage)
{
    await_file(usage);
    if (usage->has_changed && usage->path != NULL) {
        store_now(&usage->store_timer);
        await_file(usage);
    }
    free(usage->path);
    usage->path = NULL;
}

/* Lifetime */

void usage_init(struct usage *usage, struct broker *broker)
{
    *usage = (struct usage){.broker = broker, .observer.notify = on_topic_event};
    timer_init(&usage->store_timer, broker->runtime->scheduler, store_now);
}

void usage_fini(struct usage *usage)
{
    ASSERT(usage->path == NULL);
    MAP_FOR_EACH (&usage->large, struct large_partition, large) {
        remove_large(usage, large);
    }
    map_fini(&usage->large);
    VEC_FINI(&usage->days);
}

void usage_attach(struct usage *usage)
{
    cluster_observe(usage->broker->store->cluster, &usage->observer);
    usage_visit_today(usage);
}

void usage_detach(struct usage *usage)
{
    list_remove(&usage->observer.link);
}
