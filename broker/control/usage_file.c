/* broker/control/usage_file.c: reads the counts at the start, and stores them in the background. */
#include "broker/control/usage.h"
#include "broker/store.h"
#include "protocol/codec.h"
#include "storage/files.h"
#include "storage/log.h"

#define USAGE_NAME "klamm.usage"

enum { MAX_FILE_BYTES = 256 << 20 };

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
            usage_remove_large(usage, large);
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
            usage_add_large(usage, (struct partition_key){stored->topic_id, stored->index});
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

void usage_store_now(struct timer *timer)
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
        usage_store_now(&usage->store_timer);
        await_file(usage);
    }
    free(usage->path);
    usage->path = NULL;
}
