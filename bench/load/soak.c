/* bench/load/soak.c: memory over time, while topics, groups, producers and connections come and go.
 */
#include <stdio.h>

#include "bench/load/load.h"
#include "bench/member.h"

enum { STEPS = 10, PARTITION_COUNT = 3 };

#define MOST_GROWTH 1.1 /* From the first half of the run to the second. */

static void produce_idempotently(struct link *link, struct str topic, struct batch *batch)
{
    struct init_producer_id_req init = init_producer_id_req_defaults;
    init.transactional_id = STR_NULL;
    const struct init_producer_id_resp *identity = link_call(link, &init_producer_id_api, 4, &init);

    expect_success(identity->error, "InitProducerId");
    batch->header.producer =
        (struct batch_producer){identity->producer_id, identity->producer_epoch};
    batch_seal((uint8_t *)batch->bytes.data, &batch->header);
    struct bytes frame = produce_frame(topic, PARTITION_COUNT, batch->bytes);
    produce_repeatedly(link, frame, 1);
    bytes_free(&frame);
}

static void leave_and_delete(struct link *link, struct str group)
{
    struct describe_groups_req describe = {{&group, 1}};
    const struct describe_groups_resp *described =
        link_call(link, &describe_groups_api, 0, &describe);
    struct leave_group_req leave = {group, described->groups.items->members.items->member_id};
    const struct leave_group_resp *left = link_call(link, &leave_group_api, 0, &leave);
    const struct delete_groups_resp *deleted =
        link_call(link, &delete_groups_api, 0, &(struct delete_groups_req){{&group, 1}});

    expect_success(left->error, "LeaveGroup");
    expect_success(deleted->groups.items->error, "DeleteGroups");
}

static void come_and_go(const struct contender *broker, struct batch *batch,
                        struct str lasting_group)
{
    struct link *link = link_open(broker);
    struct link *abandoned = link_open(broker);
    struct str topic = topic_make(link, PARTITION_COUNT, NULL);
    struct str group = fresh_name();

    produce_idempotently(link, topic, batch);
    join_alone(link, group, topic, false);
    fetch_first_partition(link, topic, 0, 1 << 20);
    commit_send(link, lasting_group, topic, 1);
    expect_success(commit_receive(link), "OffsetCommit");

    struct fetch_req waiting = fetch_request(&abandoned->arena, topic, PARTITION_COUNT,
                                             batch->header.record_count, 1 << 20);
    waiting.session_epoch = 0;
    link_send(abandoned, &fetch_api, FETCH_VERSION, &waiting);
    link_close(abandoned);

    leave_and_delete(link, group);
    topic_remove(link, topic);
    link_close(link);
    str_free(&group);
    str_free(&topic);
}

/* `size` is in minutes. */
bool run_soak(const struct load *load, const char *directory)
{
    struct contender broker = contender_prepare(KLAMM, /* uses_tls */ false, directory);
    struct batch batch = batch_make(16 << 10, CODEC_LZ4);
    struct str lasting_group = fresh_name();
    double peak_bytes[2] = {0};
    int64_t cycles = 0;

    contender_start(&broker);
    (void)printf("%d minutes of coming and going, in MB:", load->size);
    for (int step = 0; step < STEPS; step++) {
        for (double until_s = now_s() + 60.0 * load->size / STEPS; now_s() < until_s; cycles++) {
            come_and_go(&broker, &batch, lasting_group);
            pause_s(0.02);
        }
        double resident_bytes = process_resident_bytes(broker.pid);
        peak_bytes[step >= STEPS / 2] = MAX(peak_bytes[step >= STEPS / 2], resident_bytes);
        (void)printf(" %.1f", resident_bytes / 1e6);
        (void)fflush(stdout);
    }
    contender_remove(&broker);

    bool holds = peak_bytes[1] <= MOST_GROWTH * peak_bytes[0];
    (void)printf(", over %lld cycles%s\n", (long long)cycles, holds ? "" : ": NOT FLAT");
    return holds;
}
