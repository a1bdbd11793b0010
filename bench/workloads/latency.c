/* bench/workloads/latency.c: how long the first record takes, and each one after it. */
#include "bench/row.h"

/* `unstarted` gives only the kind, and a directory to work in. */
struct sample measure_start(const struct row *row, const struct contender *unstarted)
{
    struct contender contender =
        contender_prepare(unstarted->kind, row->uses_tls, unstarted->directory);
    struct batch batch = batch_make(0, CODEC_NONE);

    double started_s = now_s();
    contender_start(&contender);
    struct link *link = link_open(&contender);
    struct str topic = topic_make(link, 1, NULL);
    produce_repeatedly(link, produce_frame(topic, 1, batch.bytes), 1);
    fetch_first_partition(link, topic, 0, 1 << 20);
    double elapsed_s = now_s() - started_s;

    process_await_quiet(contender.pid);
    struct sample sample = {{elapsed_s, process_resident_bytes(contender.pid)}};
    contender_remove(&contender);
    return sample;
}

struct sample measure_latency(const struct row *row, const struct contender *contender)
{
    (void)row;
    struct link *producer = link_open(contender);
    struct link *consumer = link_open(contender);
    struct str topic = topic_make(producer, 1, NULL);
    struct bytes frame = produce_frame(topic, 1, batch_make(0, CODEC_NONE).bytes);
    struct numbers times = {0};

    warm_page_cache(contender->directory, 64 << 20);
    for (double until_s = now_s() + SAMPLE_S; times.count == 0 || now_s() < until_s;) {
        struct fetch_req req =
            fetch_request(&consumer->arena, topic, 1, (int64_t)times.count, 1 << 20);
        link_send(consumer, &fetch_api, FETCH_VERSION, &req);
        pause_s(200e-6); /* So that the fetch is waiting. */

        double started_s = now_s();
        link_send_frame(producer, &produce_api, frame);
        fetch_receive(consumer);
        VEC_PUSH(&times, now_s() - started_s);
        produce_receive(producer);
    }
    topic_remove(producer, topic);
    struct sample sample = {{percentile(&times, 0.5), percentile(&times, 0.99)}};
    VEC_FINI(&times);
    return sample;
}
