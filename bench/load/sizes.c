/* bench/load/sizes.c: many connections, partitions, groups and members, and much data. */
#include "bench/load/load.h"
#include "bench/member.h"

static struct link **open_links(const struct contender *broker, int count)
{
    struct link **links = xcalloc((size_t)count, sizeof(struct link *));
    for (int i = 0; i < count; i++) {
        links[i] = link_open(broker);
    }
    return links;
}

static void close_links_later(struct link **links, int count)
{
    /* Those of the last run, whose broker has gone by now. */
    static struct link **earlier;
    static int earlier_count;

    for (int i = 0; i < earlier_count; i++) {
        link_close(earlier[i]);
    }
    free((void *)earlier);
    earlier = links;
    earlier_count = count;
}

/* Each waits for a record of its own round, as consumers do. */
void load_connections(const struct contender *broker, int count)
{
    struct link **links = open_links(broker, count);
    struct link *producer = link_open(broker);
    struct str topic = topic_make(producer, 1, NULL);
    struct bytes frame = produce_frame(topic, 1, batch_make(0, CODEC_NONE).bytes);

    for (int64_t offset = 0; offset < 5; offset++) {
        for (int i = 0; i < count; i++) {
            struct fetch_req req = fetch_request(&links[i]->arena, topic, 1, offset, 1 << 20);
            link_send(links[i], &fetch_api, FETCH_VERSION, &req);
        }
        produce_repeatedly(producer, frame, 1);
        for (int i = 0; i < count; i++) {
            fetch_receive(links[i]);
        }
    }
    link_close(producer);
    close_links_later(links, count);
}

/* In topics of 100, so that both sizes have more files than may be open. */
void load_partitions(const struct contender *broker, int count)
{
    enum { PER_TOPIC = 100, ROUNDS = 5 };
    struct link *link = link_open(broker);
    struct batch batch = batch_make(1 << 10, CODEC_NONE);
    struct str *topics = xcalloc((size_t)count / PER_TOPIC, sizeof *topics);

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < count / PER_TOPIC; i++) {
            topics[i] = round == 0 ? topic_make(link, PER_TOPIC, NULL) : topics[i];
            struct bytes frame = produce_frame(topics[i], PER_TOPIC, batch.bytes);
            produce_repeatedly(link, frame, 1);
            bytes_free(&frame);
        }
    }
    for (int i = 0; i < count / PER_TOPIC; i++) {
        struct fetch_req req = fetch_request(&link->arena, topics[i], PER_TOPIC, 0, 1 << 20);
        link_send(link, &fetch_api, FETCH_VERSION, &req);
        if (fetch_receive(link).size_bytes !=
            (int64_t)ROUNDS * PER_TOPIC * batch.header.size_bytes) {
            give_up("a partition lacks records");
        }
    }
    free(topics);
    link_close(link);
}

void load_groups(const struct contender *broker, int count)
{
    struct link *link = link_open(broker);
    struct str topic = topic_make(link, 1, NULL);

    for (int i = 0; i < count; i++) {
        struct str group = fresh_name();
        for (int64_t offset = 0; offset < 10; offset++) {
            commit_send(link, group, topic, offset);
            expect_success(commit_receive(link), "OffsetCommit");
        }
        join_alone(link, fresh_name(), topic, i % 2 == 0);
    }
    link_close(link);
}

/* All have their ids before any joins with it, so that they meet in one rebalance. */
static void rebalance(struct link **links, struct join_group_req *joins, int count)
{
    struct sync_group_req *syncs = xcalloc((size_t)count, sizeof *syncs);

    /* The first rebalance of a group waits for nobody. The second waits for the first member. */
    const struct join_group_resp *first = link_call(links[0], &join_group_api, JOIN_VERSION, joins);
    struct heartbeat_req heartbeat = {joins->group_id, first->generation, joins->member_id};
    for (int i = 1; i < count; i++) {
        link_send(links[i], &join_group_api, JOIN_VERSION, &joins[i]);
    }
    for (const struct heartbeat_resp *resp = NULL; resp == NULL || resp->error == KAFKA_NONE;) {
        resp = link_call(links[0], &heartbeat_api, 0, &heartbeat);
    }
    link_send(links[0], &join_group_api, JOIN_VERSION, joins);
    for (int i = 0; i < count; i++) {
        const struct join_group_resp *resp = link_receive(links[i], &join_group_api);
        expect_success(resp->error, "JoinGroup");
        if (str_equal(resp->leader, joins[i].member_id) && resp->members.count != count) {
            give_up("the leader sees %d members of %d", resp->members.count, count);
        }
        syncs[i] = (struct sync_group_req){joins[i].group_id, resp->generation, joins[i].member_id};
        syncs[i].assignments =
            sync_group_req_assignment_array(&links[i]->arena, resp->members.count);
        for (int32_t m = 0; m < resp->members.count; m++) {
            syncs[i].assignments.items[m] =
                (struct sync_group_req_assignment){joins[m].member_id, BYTES("share")};
        }
        link_send(links[i], &sync_group_api, SYNC_VERSION, &syncs[i]);
    }
    for (int i = 0; i < count; i++) {
        const struct sync_group_resp *resp = link_receive(links[i], &sync_group_api);
        expect_success(resp->error, "SyncGroup");
    }
    free(syncs);
}

void load_members(const struct contender *broker, int count)
{
    struct link **links = open_links(broker, count);
    struct join_group_req *joins = xcalloc((size_t)count, sizeof *joins);
    struct str topic = topic_make(links[0], 1, NULL);

    for (int round = 0; round < 10; round++) {
        struct str group = fresh_name();
        await_coordinator(links[0], KEY_OF_GROUP, group);
        for (int i = 0; i < count; i++) {
            joins[i] = join_request(&links[i]->arena, group, topic);
            const struct join_group_resp *resp =
                link_call(links[i], &join_group_api, JOIN_VERSION, &joins[i]);
            joins[i].member_id = resp->member_id;
        }
        rebalance(links, joins, count);
    }
    free(joins);
    close_links_later(links, count);
}

/* They join one after another, and there is a partition for each. */
void load_consumers(const struct contender *broker, int count)
{
    struct link *link = link_open(broker);
    struct str topic = topic_make(link, count, NULL);

    for (int round = 0; round < 10; round++) {
        struct str group = fresh_name();
        await_coordinator(link, KEY_OF_GROUP, group);
        for (int i = 0; i < count; i++) {
            struct consumer_group_heartbeat_req req = first_heartbeat(&link->arena, group, topic);
            const struct consumer_group_heartbeat_resp *resp =
                link_call(link, &consumer_group_heartbeat_api, 1, &req);
            expect_success(resp->error, "ConsumerGroupHeartbeat");
            link_clear(link);
        }
    }
    link_close(link);
}

void load_log(const struct contender *broker, int gigabytes)
{
    struct link *link = link_open(broker);
    struct str topic = topic_make(link, 1, NULL);
    struct batch batch = batch_make(64 << 10, CODEC_NONE);
    int64_t batch_count = gigabytes * INT64_C(1000000000) / batch.header.size_bytes;

    produce_repeatedly(link, produce_frame(topic, 1, batch.bytes), batch_count);
    int64_t size_bytes = 0;
    for (struct fetched fetched = {0};
         fetched.next_offset < batch_count * batch.header.record_count;) {
        fetched = fetch_first_partition(link, topic, fetched.next_offset, 1 << 20);
        size_bytes += fetched.size_bytes;
    }
    if (size_bytes != batch_count * batch.header.size_bytes) {
        give_up("the log does not have what was produced");
    }
    link_close(link);
}
