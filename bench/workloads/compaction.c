/* bench/workloads/compaction.c: compacting a gigabyte, with a producer at work beside it. */
#include <time.h>

#include "base/random.h"
#include "bench/row.h"
#include "protocol/records/builder.h"

enum {
    KEY_COUNT = 1000000,
    RECORDS_PER_BATCH = 50,
    BATCH_COUNT = 4 * KEY_COUNT / RECORDS_PER_BATCH,
    MAX_RECORD_BYTES = RECORD_VALUE_BYTES + 8 + 12,
    /* One record for each key, and at most every batch's header. */
    COMPACTED_BYTES = KEY_COUNT * MAX_RECORD_BYTES + BATCH_COUNT * BATCH_HEADER_BYTES,
};

/* Each key once, and then three times as many at random, so that every segment loses some. */
static void fill(struct link *link, struct str topic, int64_t batch_count)
{
    static const uint8_t value[RECORD_VALUE_BYTES];
    struct random random = {1};
    struct buffer out = {0};

    for (int64_t number = 0, record = 0; number < batch_count; number++) {
        struct batch_builder builder;
        out.size = 0;
        batch_builder_init(&builder, &out, BATCH_OPTIONS_PLAIN);
        for (int i = 0; i < RECORDS_PER_BATCH; i++, record++) {
            uint64_t key = record < KEY_COUNT ? (uint64_t)record : random_below(&random, KEY_COUNT);
            batch_builder_add(&builder, time(NULL) * 1000, BYTES_OF(key), BYTES_OF(value));
        }
        struct produce_req req =
            produce_request(&link->arena, topic, 1, batch_builder_finish(&builder, NULL).bytes);
        link_send(link, &produce_api, PRODUCE_VERSION, &req);
        if (client_outstanding(link->client) == 5) {
            produce_receive(link);
        }
    }
    produce_repeatedly(link, BYTES_NULL, 0);
    buffer_fini(&out);
}

static int64_t size_of(struct link *link, struct str topic)
{
    struct describe_log_dirs_req_topic ask = {topic, {&(int32_t){0}, 1}};
    const struct describe_log_dirs_resp *resp =
        link_call(link, &describe_log_dirs_api, 2, &(struct describe_log_dirs_req){{&ask, 1}});
    int64_t size_bytes = resp->dirs.items->topics.items->partitions.items->size_bytes;
    link_clear(link);
    return size_bytes;
}

static void probe(struct link *link, struct bytes frame, double duration_s, struct numbers *times)
{
    for (double until_s = now_s() + duration_s; now_s() < until_s; pause_s(500e-6)) {
        double started_s = now_s();
        produce_repeatedly(link, frame, 1);
        VEC_PUSH(times, now_s() - started_s);
    }
}

struct sample measure_compaction(const struct row *row, const struct contender *contender)
{
    (void)row;
    struct link *link = link_open(contender);
    struct str topic =
        topic_make(link, 1, WORDS("segment.bytes=134217728", "file.delete.delay.ms=0"));
    struct str other = topic_make(link, 1, NULL);
    struct bytes frame = produce_frame(other, 1, batch_make(1 << 10, CODEC_NONE).bytes);
    struct numbers quiet = {0};
    struct numbers busy = {0};

    warm_page_cache(contender->directory, SAMPLE_BYTES);
    fill(link, topic, BATCH_COUNT);
    topic_set(link, topic, WORDS("segment.ms=1")); /* The next batch then seals the last segment. */
    pause_s(1.1);
    fill(link, topic, 1);
    free(process_output(WORDS("sync", "--file-system", contender->directory), "/dev/null"));
    probe(link, frame, SAMPLE_S, &quiet);
    warm_page_cache(contender->directory, 2 * (int64_t)COMPACTED_BYTES);

    double started_s = now_s();
    topic_set(link, topic, WORDS("cleanup.policy=compact", "segment.ms=3600000"));
    do {
        probe(link, frame, 0.02, &busy);
        if (now_s() > started_s + 300) {
            give_up("the compaction does not end");
        }
    } while (size_of(link, topic) > COMPACTED_BYTES);
    double elapsed_s = now_s() - started_s;

    if (size_of(link, topic) < (int64_t)KEY_COUNT * RECORD_VALUE_BYTES) {
        give_up("the compaction has lost keys");
    }
    topic_remove(link, topic);
    topic_remove(link, other);
    return (struct sample){{elapsed_s, percentile(&busy, 0.99) / percentile(&quiet, 0.99)}};
}
