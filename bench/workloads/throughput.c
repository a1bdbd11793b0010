/* bench/workloads/throughput.c: producing and fetching as fast as the server allows. */
#include "bench/row.h"

enum { MAX_CONNECTIONS = 16 };

/* Returns how many requests were answered. */
static int64_t keep_producing(const struct row *row, struct link **links, struct bytes frame,
                              int64_t most)
{
    double until_s = now_s() + SAMPLE_S;
    int64_t sent = 0;
    int64_t answered = 0;

    for (bool goes_on = true; goes_on || answered < sent;) {
        goes_on = goes_on && sent < most && now_s() < until_s;
        for (int i = 0; i < row->connections; i++) {
            size_t outstanding = client_outstanding(links[i]->client);
            if (goes_on ? outstanding == (size_t)row->in_flight : outstanding > 0) {
                produce_receive(links[i]);
                answered++;
            }
            if (goes_on) {
                link_send_frame(links[i], &produce_api, frame);
                sent++;
            }
        }
    }
    return answered;
}

struct sample measure_produce(const struct row *row, const struct contender *contender)
{
    struct link *links[MAX_CONNECTIONS] = {link_open(contender)};
    for (int i = 1; i < row->connections; i++) {
        links[i] = link_open(contender);
    }
    struct str topic = topic_make(links[0], row->partitions, WORDS(row->topic_config));
    struct batch (*make)(size_t, enum codec) =
        row->has_varied_records ? batch_make_varied : batch_make;
    struct batch batch = make(row->batch_bytes, row->codec);
    struct bytes frame = produce_frame(topic, row->partitions, batch.bytes);
    int64_t request_bytes =
        (int64_t)row->partitions * make(row->batch_bytes, CODEC_NONE).header.size_bytes;

    produce_repeatedly(links[0], frame, 1); /* Creating the files is not the work measured here. */
    process_await_quiet(contender->pid);
    warm_page_cache(contender->directory, SAMPLE_BYTES);
    double cpu_s = process_cpu_s(contender->pid);
    double started_s = now_s();
    int64_t requests = keep_producing(row, links, frame, SAMPLE_BYTES / request_bytes);
    double elapsed_s = now_s() - started_s;
    cpu_s = process_cpu_s(contender->pid) - cpu_s;
    double resident_bytes = process_resident_bytes(contender->pid);

    if (topic_record_count(links[0], topic, row->partitions) !=
        (requests + 1) * row->partitions * batch.header.record_count) {
        give_up("the topic does not have what was produced");
    }
    topic_remove(links[0], topic);
    double bytes = (double)(requests * request_bytes);
    return (struct sample){
        {bytes / elapsed_s, row->partitions > 1 ? resident_bytes : cpu_s / (bytes / 1e9)}};
}

struct sample measure_fetch(const struct row *row, const struct contender *contender)
{
    bool is_wide = row->partitions > 1;
    int32_t slice_bytes = is_wide ? 4 << 10 : 1 << 20;
    int64_t batch_count = is_wide ? 64 : 16384;

    struct link *link = link_open(contender);
    struct str topic = topic_make(link, row->partitions, NULL);
    struct batch batch = batch_make(row->batch_bytes, CODEC_NONE);
    produce_repeatedly(link, produce_frame(topic, row->partitions, batch.bytes),
                       batch_count + row->later_batches);
    process_await_quiet(contender->pid);

    double cpu_s = process_cpu_s(contender->pid);
    double started_s = now_s();
    int64_t bytes = 0;
    for (int64_t offset = 0; now_s() < started_s + SAMPLE_S;) {
        struct fetch_req req =
            fetch_request(&link->arena, topic, row->partitions, offset, slice_bytes);
        link_send(link, &fetch_api, FETCH_VERSION, &req);
        struct fetched fetched = fetch_receive(link);
        if (fetched.next_offset <= offset) {
            give_up("a fetch brought the wrong records");
        }
        bytes += fetched.size_bytes;
        offset = fetched.next_offset % (batch_count * batch.header.record_count);
    }
    double elapsed_s = now_s() - started_s;
    cpu_s = process_cpu_s(contender->pid) - cpu_s;

    topic_remove(link, topic);
    return (struct sample){{(double)bytes / elapsed_s, cpu_s / ((double)bytes / 1e9)}};
}
