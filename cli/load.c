/* cli/load.c: reads the files of --load, and produces their records in process. */
#include "cli/load.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "cli/records/batcher.h"
#include "cli/records/lines.h"
#include "cli/seed.h"
#include "storage/log.h"
#include "web/records/export.h"

enum { LOAD_MAX_MIB = 2048 };

struct entry {
    int32_t partition;
    struct record record;
};

/* All that one flag asks for. */
struct load {
    struct broker *broker;
    struct str topic;
    const char *path;
    VEC(struct entry) entries;
    int32_t needed_partitions;
    int64_t oldest_ms;
    struct batcher batcher;
};

static bool split_flag(const char *text, struct str *topic, const char **path)
{
    struct str rest = str_from(text);
    str_split(&rest, '=', topic);
    *path = rest.data;
    return topic->size > 0 && rest.size > 0;
}

int load_check(const struct invocation *invocation, struct error *error)
{
    size_t cursor = 0;
    for (const char *text; (text = option_next(invocation, "load", &cursor)) != NULL;) {
        struct str topic;
        const char *path;
        if (!split_flag(text, &topic, &path)) {
            return usage_error(error, "--load cannot be \"%s\": it must be TOPIC=FILE", text);
        }
    }
    return 0;
}

static struct topic *find_topic(const struct load *load)
{
    return cluster_topic(load->broker->store->cluster, load->topic);
}

static bool was_written_to(const struct topic *topic)
{
    for (size_t i = 0; topic != NULL && i < topic->partitions.count; i++) {
        struct partition *partition = topic->partitions.items[i];
        if (partition_load_log(partition) == KAFKA_NONE && log_end_offset(partition->log) > 0) {
            return true;
        }
    }
    return false;
}

static int add_line(struct load *load, struct str line, struct arena *arena, struct error *error)
{
    struct entry entry = {BATCHER_ANY_PARTITION,
                          {.timestamp_ms = clock_wall_ms(load->broker->runtime->clock)}};
    if (export_read(line, arena, &entry.record, &entry.partition, error) < 0) {
        return -EINVAL;
    }
    const struct topic *topic = find_topic(load);
    if (topic != NULL && entry.partition >= (int32_t)topic->partitions.count) {
        return error_set(error, -ERANGE, "topic %s has no partition %d: its last is %zu",
                         topic->name.data, entry.partition, topic->partitions.count - 1);
    }
    if ((arena->used_bytes + load->entries.count * sizeof entry) >> 20 >= LOAD_MAX_MIB) {
        return error_set(error, -EFBIG, "--load takes up to %d MiB: use klamm produce --input json",
                         LOAD_MAX_MIB);
    }
    load->needed_partitions = MAX(load->needed_partitions, entry.partition + 1);
    if (entry.record.timestamp_ms != BATCH_NO_TIMESTAMP) {
        load->oldest_ms = MIN(load->oldest_ms, entry.record.timestamp_ms);
    }
    VEC_PUSH(&load->entries, entry);
    return 0;
}

static int read_file(struct load *load, struct arena *arena, struct error *error)
{
    struct lines lines = {open(load->path, O_RDONLY | O_CLOEXEC)};
    if (lines.file < 0) {
        return error_system(error, -errno, "opening %s", load->path);
    }
    int rc = 0;
    while (rc == 0 && !lines.has_ended) {
        rc = lines_read(&lines, error);
        for (struct str line; rc == 0 && lines_next(&lines, &line);) {
            rc = str_trim(line).size > 0 ? add_line(load, line, arena, error) : 0;
        }
    }
    if (rc < 0) {
        error_prefix(error, "%s:%" PRId64, load->path, MAX(lines.number, 1));
    }
    close(lines.file);
    lines_fini(&lines);
    return rc;
}

/* With the default number of partitions, or as many as its files need. */
static int create_topic(const struct load *load, const struct load *end, struct error *error)
{
    struct topic_spec spec = {load->topic, load->broker->config->num_partitions,
                              TOPIC_SPEC_DEFAULT};
    for (const struct load *other = load; other < end; other++) {
        if (str_equal(other->topic, load->topic)) {
            spec.partition_count = MAX(spec.partition_count, other->needed_partitions);
        }
    }
    return seed_topics(load->broker, &(struct topic_specs){&spec, 1}, error);
}

static int send_request(struct batcher *batcher, const struct produce_req *req, struct error *error)
{
    enum { LAST_VERSION_WITH_NAMES = 12 };
    struct load *load = CONTAINER_OF(batcher, struct load, batcher);
    struct request *request = seed_ask(load->broker, API_PRODUCE, LAST_VERSION_WITH_NAMES, req);
    int rc = batcher_judge(request->resp, error);
    request_free(request);
    return rc;
}

static void warn_of_retention(const struct load *load, const struct topic_config *config)
{
    const struct runtime *runtime = load->broker->runtime;
    if (config->cleanup_delete && config->retention_ms >= 0 &&
        config->message_timestamp_type == TOPIC_CREATE_TIME &&
        load->oldest_ms < clock_cutoff_ms(runtime->clock, config->retention_ms)) {
        logger_warn(runtime->logger,
                    "%s has records older than the retention of topic %.*s, which may soon delete "
                    "them: keep them with --topic %.*s::retention.ms=-1",
                    load->path, STR_ARG(load->topic), STR_ARG(load->topic));
    }
}

static int write_records(struct load *load, struct error *error)
{
    const struct topic *topic = find_topic(load);
    struct batcher *batcher = &load->batcher;
    *batcher = (struct batcher){
        .topic = load->topic,
        .partition_count = (int32_t)topic->partitions.count,
        .acks = 1,
        .timeout_ms = INT32_MAX,
        .options = BATCH_OPTIONS_PLAIN,
        .send = send_request,
    };
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < load->entries.count; i++) {
        const struct entry *entry = &load->entries.items[i];
        rc = batcher_add(batcher, entry->partition, &entry->record, error);
        if (rc == 0 && (batcher_is_full(batcher) || i + 1 == load->entries.count)) {
            rc = batcher_flush(batcher, error);
        }
    }
    if (rc < 0) {
        error_prefix(error, "loading %s%s", load->path,
                     was_written_to(topic)
                         ? " (a part is loaded: delete the topic before the next try)"
                         : "");
    } else {
        logger_info(load->broker->runtime->logger, "loaded %zu records into %s",
                    load->entries.count, topic->name.data);
        warn_of_retention(load, &topic->config);
    }
    batcher_fini(batcher);
    return rc;
}

int load_records(struct broker *broker, const struct invocation *invocation, struct error *error)
{
    struct arena arena = {0};
    struct load *loads = ARENA_ARRAY(&arena, struct load, invocation->arguments.count);
    size_t count = 0;
    size_t cursor = 0;
    int rc = 0;
    for (const char *text; rc == 0 && (text = option_next(invocation, "load", &cursor)) != NULL;) {
        struct load *load = &loads[count];
        *load = (struct load){.broker = broker, .oldest_ms = INT64_MAX};
        ASSERT(split_flag(text, &load->topic, &load->path));
        if (was_written_to(find_topic(load))) {
            logger_info(broker->runtime->logger, "%s is not loaded: topic %.*s has been written to",
                        load->path, STR_ARG(load->topic));
        } else {
            count++;
            rc = read_file(load, &arena, error);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (rc == 0 && find_topic(&loads[i]) == NULL) {
            rc = create_topic(&loads[i], loads + count, error);
        }
        rc = rc < 0 ? rc : write_records(&loads[i], error);
        VEC_FINI(&loads[i].entries);
    }
    arena_fini(&arena);
    return rc;
}
