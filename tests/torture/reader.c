/* tests/torture/reader.c: the members of a group, and the reader that comes last. */
#include "tests/support/process.h"
#include "tests/torture/workload.h"

enum { RECORDS_PER_COMMIT = 100, RECORDS_PER_MEMBERSHIP = 10000 };

struct reader {
    struct actor *actor;
    struct sightings *sightings;
    int64_t floors[LANES];    /* What the group had committed when the lane was assigned, or -1. */
    int64_t positions[LANES]; /* After what it has read since then, or 0. */
    struct buffer text;
};

static int lane_of(const char *topic, int32_t partition)
{
    int kind = 0;
    while (strcmp(topic_names[kind], topic) != 0) {
        ASSERT(++kind < TOPIC_KIND_COUNT);
    }
    return kind * PARTITIONS + partition;
}

static struct sighting identify(struct reader *reader, const rd_kafka_message_t *message)
{
    struct sighting sighting = {lane_of(rd_kafka_topic_name(message->rkt), message->partition),
                                message->offset, -1};
    struct str value = {message->payload, message->len};
    struct str rest = value;
    struct str word;
    int64_t writer;

    if (str_split(&rest, ' ', &word) && str_to_int64(word, &writer) && writer >= 0 &&
        writer < WRITERS && str_split(&rest, ' ', &word) && str_to_int64(word, &sighting.number) &&
        sighting.number >= 0) {
        value_format(&reader->text, (int)writer, sighting.number);
        sighting.writer = str_equal(buffer_str(&reader->text), value) ? (int)writer : -1;
    }
    return sighting;
}

static rd_kafka_t *consumer_new(const struct workload *workload, rd_kafka_conf_t *conf,
                                const char *group_setting)
{
    rd_kafka_t *handle = client_new(
        workload, RD_KAFKA_CONSUMER, conf,
        WORDS(group_setting, "isolation.level=read_committed", "enable.auto.commit=false",
              "auto.offset.reset=earliest", "check.crcs=true", "enable.partition.eof=true",
              "fetch.wait.max.ms=20", "fetch.error.backoff.ms=5", "session.timeout.ms=3000",
              "heartbeat.interval.ms=100", "coordinator.query.interval.ms=20"));
    rd_kafka_poll_set_consumer(handle);
    return handle;
}

/* The group */

static void on_rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                         rd_kafka_topic_partition_list_t *partitions, void *context)
{
    struct reader *reader = context;
    for (int lane = 0; lane < LANES; lane++) {
        reader->floors[lane] = atomic_load(&reader->actor->workload->group_offsets[lane]);
        reader->positions[lane] = 0;
    }
    (void)rd_kafka_assign(handle,
                          event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS ? partitions : NULL);
}

static void on_commit(rd_kafka_t *handle, rd_kafka_resp_err_t code,
                      rd_kafka_topic_partition_list_t *offsets, void *context)
{
    struct workload *workload = ((struct reader *)context)->actor->workload;

    (void)handle;
    for (int i = 0; code == RD_KAFKA_RESP_ERR_NO_ERROR && i < offsets->cnt; i++) {
        const rd_kafka_topic_partition_t *entry = &offsets->elems[i];
        if (entry->err == RD_KAFKA_RESP_ERR_NO_ERROR && entry->offset >= 0) {
            atomic_store(&workload->group_offsets[lane_of(entry->topic, entry->partition)],
                         entry->offset);
            workload->progress[PROGRESS_GROUP_COMMITS]++;
        }
    }
}

/* The positions are given, as the client's own may be left from an earlier assignment. */
static void commit(struct reader *reader, rd_kafka_t *handle)
{
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(LANES);

    for (int lane = 0; lane < LANES; lane++) {
        if (reader->positions[lane] > 0) {
            rd_kafka_topic_partition_list_add(offsets, topic_names[lane_kind(lane)],
                                              lane % PARTITIONS)
                ->offset = reader->positions[lane];
        }
    }
    (void)rd_kafka_commit_queue(handle, offsets, NULL, on_commit, reader);
    rd_kafka_topic_partition_list_destroy(offsets);
}

static void take(struct reader *reader, const rd_kafka_message_t *message)
{
    static const char *const positions[TOPIC_KIND_COUNT] = {"the group's position in kept",
                                                            "the group's position in expiring",
                                                            "the group's position in compacted"};
    struct sighting sighting = identify(reader, message);

    VEC_PUSH(reader->sightings, sighting);
    reader->positions[sighting.lane] = sighting.offset + 1;
    reader->actor->workload->progress[PROGRESS_READ]++;
    if (reader->floors[sighting.lane] >= 0) {
        VEC_PUSH(&reader->actor->probes,
                 (struct probe){positions[lane_kind(sighting.lane)], reader->floors[sighting.lane],
                                sighting.offset});
        reader->floors[sighting.lane] = -1;
    }
}

/* Each member leaves now and then, so that others resume from its commits. */
static void be_a_member(struct reader *reader)
{
    struct workload *workload = reader->actor->workload;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(TOPIC_KIND_COUNT);

    rd_kafka_conf_set_opaque(conf, reader);
    rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
    rd_kafka_t *handle = consumer_new(workload, conf, "group.id=readers");
    for (int kind = 0; kind < TOPIC_KIND_COUNT; kind++) {
        rd_kafka_topic_partition_list_add(topics, topic_names[kind], RD_KAFKA_PARTITION_UA);
    }
    ASSERT(rd_kafka_subscribe(handle, topics) == RD_KAFKA_RESP_ERR_NO_ERROR);
    rd_kafka_topic_partition_list_destroy(topics);

    uint64_t left = 1 + random_below(&reader->actor->random, RECORDS_PER_MEMBERSHIP);
    while (left > 0 && !atomic_load(&workload->is_ending)) {
        rd_kafka_message_t *message = rd_kafka_consumer_poll(handle, 20);
        if (message == NULL) {
            continue;
        }
        if (message->err == RD_KAFKA_RESP_ERR__BAD_MSG) {
            give_up(rd_kafka_name(handle), rd_kafka_message_errstr(message));
        }
        if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
            take(reader, message);
            if (--left % RECORDS_PER_COMMIT == 0) {
                commit(reader, handle);
            }
        }
        rd_kafka_message_destroy(message);
    }
    (void)rd_kafka_consumer_close(handle);
    rd_kafka_destroy(handle);
}

void *run_reader(void *context)
{
    struct actor *actor = context;
    struct reader reader = {actor, &actor->workload->history.sightings[actor->index]};

    while (!atomic_load(&actor->workload->is_ending)) {
        be_a_member(&reader);
    }
    buffer_fini(&reader.text);
    return NULL;
}

/* The final reading */

static void read_to_the_end(struct reader *reader, rd_kafka_t *handle)
{
    rd_kafka_topic_partition_list_t *lanes = rd_kafka_topic_partition_list_new(LANES);
    for (int lane = 0; lane < LANES; lane++) {
        rd_kafka_topic_partition_list_add(lanes, topic_names[lane_kind(lane)], lane % PARTITIONS)
            ->offset = RD_KAFKA_OFFSET_BEGINNING;
    }
    ASSERT(rd_kafka_assign(handle, lanes) == RD_KAFKA_RESP_ERR_NO_ERROR);
    rd_kafka_topic_partition_list_destroy(lanes);

    for (unsigned ended = 0; ended != (1U << LANES) - 1;) {
        rd_kafka_message_t *message = rd_kafka_consumer_poll(handle, PATIENCE_MS);
        if (message == NULL) {
            give_up("the final reading", "it has stalled");
        }
        if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
            ended |= 1U << lane_of(rd_kafka_topic_name(message->rkt), message->partition);
        } else if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
            VEC_PUSH(reader->sightings, identify(reader, message));
        } else {
            give_up("the final reading", rd_kafka_message_errstr(message));
        }
        rd_kafka_message_destroy(message);
    }
}

/* The offset must be that of the last transaction that committed: neither less nor more. */
static void probe_transactional_offset(struct workload *workload, int writer)
{
    const struct writer_history *history = &workload->history.writers[writer];
    struct buffer name = {0};
    int64_t expected = (int64_t)history->outcomes.count;

    while (expected > 0 && history->outcomes.items[expected - 1] != OUTCOME_COMMITTED) {
        expected--;
    }
    group_name_format(&name, writer);
    char *setting = xformat("group.id=%s", buffer_text(&name));
    rd_kafka_t *handle = consumer_new(workload, rd_kafka_conf_new(), setting);
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(offsets, topic_names[0], 0);
    ASSERT(rd_kafka_committed(handle, offsets, PATIENCE_MS) == RD_KAFKA_RESP_ERR_NO_ERROR);

    int64_t found = MAX(offsets->elems[0].offset, 0);
    VEC_PUSH(&workload->history.probes, (struct probe){"a transaction's offset", expected, found});
    VEC_PUSH(&workload->history.probes,
             (struct probe){"the offset from before an abort", found, expected});
    rd_kafka_topic_partition_list_destroy(offsets);
    rd_kafka_destroy(handle);
    free(setting);
    buffer_fini(&name);
}

void workload_read_all(struct workload *workload)
{
    struct reader reader = {.sightings = &workload->history.sightings[FINAL_READER]};
    rd_kafka_t *handle = consumer_new(workload, rd_kafka_conf_new(), "group.id=final");

    read_to_the_end(&reader, handle);
    for (int lane = 0; lane < LANES; lane++) {
        int64_t end_offset;
        ASSERT(rd_kafka_query_watermark_offsets(handle, topic_names[lane_kind(lane)],
                                                lane % PARTITIONS,
                                                &workload->history.start_offsets[lane], &end_offset,
                                                PATIENCE_MS) == RD_KAFKA_RESP_ERR_NO_ERROR);
    }
    (void)rd_kafka_consumer_close(handle);
    rd_kafka_destroy(handle);
    buffer_fini(&reader.text);
    for (int writer = PLAIN_WRITERS; writer < WRITERS; writer++) {
        probe_transactional_offset(workload, writer);
    }
}
