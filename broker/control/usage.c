/* broker/control/usage.c: counts by day. */
#include "broker/control/usage.h"

#include "broker/store.h"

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

void usage_remove_large(struct usage *usage, struct large_partition *large)
{
    map_remove(&usage->large, BYTES_OF(large->key));
    VEC_FINI(&large->surcharges);
    free(large);
}

struct large_partition *usage_add_large(struct usage *usage, struct partition_key key)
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
            ? usage_add_large(usage, (struct partition_key){partition->topic->id, partition->index})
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

/* Lifetime */

void usage_init(struct usage *usage, struct broker *broker)
{
    *usage = (struct usage){.broker = broker, .observer.notify = on_topic_event};
    timer_init(&usage->store_timer, broker->runtime->scheduler, usage_store_now);
}

void usage_fini(struct usage *usage)
{
    ASSERT(usage->path == NULL);
    MAP_FOR_EACH (&usage->large, struct large_partition, large) {
        usage_remove_large(usage, large);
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
