/* bench/workloads/coordinators.c: commits, transactions and joining groups. */
#include "bench/member.h"
#include "bench/row.h"

enum { MAX_CONNECTIONS = 16, TRANSACTIONS_V2_PRODUCE = 12, TRANSACTIONS_V2_END = 5 };

struct sample measure_commits(const struct row *row, const struct contender *contender)
{
    struct link *links[MAX_CONNECTIONS] = {link_open(contender)};
    struct str groups[MAX_CONNECTIONS];
    struct str topic = topic_make(links[0], 1, NULL);

    for (int i = 0; i < row->connections; i++) {
        int attempts = 0;
        links[i] = i == 0 ? links[0] : link_open(contender);
        groups[i] = fresh_name();
        await_coordinator(links[i], KEY_OF_GROUP, groups[i]);
        do {
            commit_send(links[i], groups[i], topic, 0);
        } while (must_retry(commit_receive(links[i]), &attempts, "OffsetCommit"));
    }

    double started_s = now_s();
    int64_t rounds = 0;
    for (bool goes_on = true; goes_on; rounds += goes_on) {
        goes_on = now_s() < started_s + SAMPLE_S;
        for (int i = 0; i < row->connections; i++) {
            if (rounds > 0) {
                expect_success(commit_receive(links[i]), "OffsetCommit");
            }
            if (goes_on) {
                commit_send(links[i], groups[i], topic, rounds + 1);
            }
        }
    }
    double elapsed_s = now_s() - started_s;

    for (int i = 0; i < row->connections; i++) {
        if (committed_offset(links[i], groups[i], topic) != rounds) {
            give_up("a commit was lost");
        }
    }
    topic_remove(links[0], topic);
    return (struct sample){{(double)(rounds * row->connections) / elapsed_s}};
}

static void transact(struct link *link, struct str id, struct str topic, struct batch *batch)
{
    struct batch_producer *producer = &batch->header.producer;
    int attempts = 0;

    batch_seal((uint8_t *)batch->bytes.data, &batch->header);
    struct produce_req produce = produce_request(&link->arena, topic, 1, batch->bytes);
    const struct produce_resp *produced;
    produce.transactional_id = id;
    do {
        produced = link_call(link, &produce_api, TRANSACTIONS_V2_PRODUCE, &produce);
    } while (must_retry(produced->topics.items->partitions.items->error, &attempts, "Produce"));

    struct end_txn_req end = {id, producer->id, producer->epoch, .commit = true};
    const struct end_txn_resp *ended;
    do {
        ended = link_call(link, &end_txn_api, TRANSACTIONS_V2_END, &end);
    } while (must_retry(ended->error, &attempts, "EndTxn"));

    *producer = (struct batch_producer){ended->producer_id, ended->producer_epoch};
    link_clear(link);
}

struct sample measure_transactions(const struct row *row, const struct contender *contender)
{
    (void)row;
    struct link *link = link_open(contender);
    struct str topic = topic_make(link, 1, NULL);
    struct init_producer_id_req init = init_producer_id_req_defaults;
    const struct init_producer_id_resp *identity;
    int attempts = 0;

    init.transactional_id = fresh_name();
    init.timeout_ms = 60000;
    await_coordinator(link, KEY_OF_TRANSACTION, init.transactional_id);
    do {
        identity = link_call(link, &init_producer_id_api, 4, &init);
    } while (must_retry(identity->error, &attempts, "InitProducerId"));

    struct batch batch = batch_make(0, CODEC_NONE);
    batch.header.attributes |= BATCH_TRANSACTIONAL;
    batch.header.producer =
        (struct batch_producer){identity->producer_id, identity->producer_epoch};

    double started_s = now_s();
    int64_t count = 0;
    for (; now_s() < started_s + SAMPLE_S; count++) {
        transact(link, init.transactional_id, topic, &batch);
    }
    double elapsed_s = now_s() - started_s;

    /* A record and a marker for each, though the last marker may still be on its way. */
    if (topic_record_count(link, topic, 1) < 2 * count - 1) {
        give_up("the topic does not have every transaction");
    }
    topic_remove(link, topic);
    return (struct sample){{(double)count / elapsed_s}};
}

/* The median time of `step`, which runs for half a sample, but not so often that groups pile up. */
static struct sample time_repeatedly(const struct row *row, struct link *link, struct str topic,
                                     void (*step)(const struct row *, struct link *, struct str))
{
    struct numbers times = {0};
    for (double until_s = now_s() + SAMPLE_S / 2;
         times.count == 0 || (times.count < 200 && now_s() < until_s);) {
        double started_s = now_s();
        step(row, link, topic);
        VEC_PUSH(&times, now_s() - started_s);
    }
    struct sample sample = {{percentile(&times, 0.5)}};
    VEC_FINI(&times);
    return sample;
}

static struct str make_topic_with_record(struct link *link)
{
    struct str topic = topic_make(link, 1, NULL);
    produce_repeatedly(link, produce_frame(topic, 1, batch_make(0, CODEC_NONE).bytes), 1);
    return topic;
}

static void consume_in_new_group(const struct row *row, struct link *link, struct str topic)
{
    join_alone(link, fresh_name(), topic, row->uses_consumer_protocol);
    fetch_first_partition(link, topic, 0, 1 << 20);
}

struct sample measure_join(const struct row *row, const struct contender *contender)
{
    struct link *link = link_open(contender);
    struct str topic = make_topic_with_record(link);
    struct sample sample = time_repeatedly(row, link, topic, consume_in_new_group);
    topic_remove(link, topic);
    return sample;
}

static void live_through_topic(const struct row *row, struct link *link, struct str topic)
{
    topic = make_topic_with_record(link);
    consume_in_new_group(row, link, topic);
    topic_remove(link, topic);
}

struct sample measure_topic_life(const struct row *row, const struct contender *contender)
{
    return time_repeatedly(row, link_open(contender), STR_NULL, live_through_topic);
}
