/* Simulated brokers: leaders, in-sync sets, the watermark, elections and reassignments. */
#include "tests/support/test_config.h"
#include "tests/unit/broker/fixture.h"

enum { LAG_MS = 10 * SECOND_MS, LONG_MS = MINUTE_MS, PREFERRED = 0, UNCLEAN = 1 };

static void start_three(const char *profile, const char *node_ids, const char *configs)
{
    start(profile, "klamm.brokers=3", "replica.lag.time.max.ms=10000");
    assert_error(create_on(node_ids, configs), KAFKA_NONE);
}

static void set(enum node_state state, const char *node_ids)
{
    struct int32_array ids = ids_of(node_ids);
    for (int32_t i = 0; i < ids.count; i++) {
        test_set_node_state(t, ids.items[i], state);
    }
}

static const char *state(void)
{
    struct describe_topic_partitions_req req = {ONE(describe_topic_partitions_req_topic, STR("t")),
                                                .partition_limit = 1};
    const struct describe_topic_partitions_resp *resp =
        test_call(t, API_DESCRIBE_TOPIC_PARTITIONS, 0, &req);
    const struct describe_topic_partitions_resp_partition *partition =
        resp->topics.items[0].partitions.items;
    return arena_format(&t->arena, "leader %d, epoch %d, in sync %s%s%s", partition->leader_id,
                        partition->leader_epoch, ids_text(partition->in_sync),
                        partition->eligible.count > 0 ? ", eligible " : "",
                        ids_text(partition->eligible))
        .data;
}

static void append_to_leader_alone(const char *records)
{
    assert_error(written(send_batch(BATCH(records), ACKS_LEADER, 0))->error, KAFKA_NONE);
}

static enum kafka_error elect(int8_t type)
{
    struct elect_leaders_req req = {type, ONE(elect_leaders_req_topic, STR("t"), ids_of("0"))};
    const struct elect_leaders_resp *resp = test_call(t, API_ELECT_LEADERS, 2, &req);
    return resp->topics.items[0].partitions.items[0].error;
}

TestSuite(replica, .fini = stop);

Test(replica, leaders_and_followers_are_spread_over_brokers_and_racks)
{
    start("dev", "klamm.brokers=4", "klamm.racks=a,a,b,b");
    assert_error(create_topic("t", 8, 2, ""), KAFKA_NONE);
    const struct metadata_resp_topic *topic = metadata_of("t");
    int led[5] = {0};
    for (int32_t p = 0; p < 8; p++) {
        const int32_t *replicas = topic->partitions.items[p].replicas.items;
        cr_assert_neq(replicas[0] <= 2, replicas[1] <= 2, "partition %d is in one rack", p);
        led[topic->partitions.items[p].leader_id]++;
    }
    cr_assert(led[1] == 2 && led[2] == 2 && led[3] == 2 && led[4] == 2);
}

Test(replica, the_wrong_broker_points_to_the_leader)
{
    start_three("dev", "2,1", "");
    const struct produce_resp *resp = send_batch(BATCH("a"), ACKS_ALL, 0)->resp;
    const struct produce_resp_partition *answer = resp->topics.items[0].partitions.items;
    assert_error(answer->error, KAFKA_NOT_LEADER_OR_FOLLOWER);
    assert_number(answer->current_leader.id, 2);
    assert_number(resp->endpoints.items[0].port, 9093);
    assert_error(list_offset(LATEST)->error, KAFKA_NOT_LEADER_OR_FOLLOWER);

    t->node_id = 3;
    assert_error(fetch(0)->error, KAFKA_NOT_LEADER_OR_FOLLOWER);
    assert_number(fetch(0)->current_leader.id, 2);
}

Test(replica, leadership_moves_on_a_stop_and_the_broker_rejoins_on_a_start)
{
    start_three("dev", "1,2,3", "");
    append("a");
    set(NODE_STOPPED, "1");
    t->node_id = 2;
    assert_text(state(), "leader 2, epoch 1, in sync 2,3");
    assert_text(ids_text(metadata_of("t")->partitions.items[0].offline), "1");
    append("b");

    struct fetch_req *stale = fetch_request(0);
    stale->topics.items[0].partitions.items[0].current_leader_epoch = 0;
    assert_error(fetched(test_send(t, API_FETCH, 16, stale))->error, KAFKA_FENCED_LEADER_EPOCH);

    set(NODE_RUNNING, "1");
    assert_text(state(), "leader 2, epoch 1, in sync 1,2,3");
    assert_error(elect(PREFERRED), KAFKA_NONE);
    assert_error(elect(PREFERRED), KAFKA_ELECTION_NOT_NEEDED);
    t->node_id = 1;
    assert_text(log_text(), "0:a 1:b");
}

Test(replica, leaders_and_epochs_survive_a_crash)
{
    start_three("dev", "3,2,1", "");
    set(NODE_STOPPED, "3");
    test_broker_crash(t);
    assert_text(state(), "leader 2, epoch 1, in sync 3,2,1");
}

Test(replica, a_single_broker_comes_back_from_an_outage)
{
    start("kafka");
    test_create_topic(t, "t", 1);
    append("a");
    set(NODE_STOPPED, "1");
    set(NODE_RUNNING, "1");
    append("b");
    assert_text(log_text(), "0:a 1:b");
}

Test(replica, a_paused_follower_holds_back_acks_and_consumers_until_it_resumes)
{
    start_three("dev", "1,2,3", "");
    append("a");
    set(NODE_PAUSED, "2");
    struct test_call *call = send_batch(BATCH("b"), ACKS_ALL, LONG_MS);
    append_to_leader_alone("c");
    cr_assert_not(call->is_complete);
    assert_text(log_text(), "0:a");
    assert_number(list_offset(LATEST)->offset, 1);

    set(NODE_RUNNING, "2");
    assert_error(written(call)->error, KAFKA_NONE);
    assert_text(log_text(), "0:a 1:b 2:c");
}

Test(replica, a_paused_follower_is_dropped_only_once_it_has_lagged)
{
    start_three("dev", "1,2,3", "");
    set(NODE_PAUSED, "2");
    test_broker_pass(t, LONG_MS);
    struct test_call *call = send_batch(BATCH("a"), ACKS_ALL, LONG_MS);
    test_broker_pass(t, LAG_MS - 1);
    assert_text(state(), "leader 1, epoch 0, in sync 1,2,3");
    test_broker_pass(t, 1);
    assert_text(state(), "leader 1, epoch 0, in sync 1,3");
    assert_error(written(call)->error, KAFKA_NONE);
    set(NODE_RUNNING, "2");
    assert_text(state(), "leader 1, epoch 0, in sync 1,2,3");
}

Test(replica, a_wait_past_the_timeout_times_out_and_the_retry_is_no_duplicate)
{
    start_three("dev", "1,2,3", "");
    set(NODE_PAUSED, "2");
    struct bytes batch = BATCH("a", .producer = &(struct batch_producer){1, 0, 0});
    struct test_call *call = send_batch(batch, ACKS_ALL, SECOND_MS);
    test_broker_pass(t, SECOND_MS);
    assert_error(written(call)->error, KAFKA_REQUEST_TIMED_OUT);

    call = send_batch(batch, ACKS_ALL, SECOND_MS);
    cr_assert_not(call->is_complete);
    set(NODE_RUNNING, "2");
    assert_error(written(call)->error, KAFKA_NONE);
    assert_text(log_text(), "0:a");
}

Test(replica, too_few_in_sync_refuse_acks_all_and_nothing_else)
{
    start_three("dev", "1,2,3", "min.insync.replicas=2");
    set(NODE_STOPPED, "2,3");
    assert_error(produce(BATCH("a"))->error, KAFKA_NOT_ENOUGH_REPLICAS);
    append_to_leader_alone("b");
    send_batch(BATCH("c"), ACKS_NONE, 0);
    assert_text(log_text(), "0:b 1:c");
    set(NODE_RUNNING, "3");
    append("d");
}

Test(replica, in_dev_a_set_that_shrinks_under_a_write_fails_it_after_the_append)
{
    start_three("dev", "1,2,3", "min.insync.replicas=2");
    set(NODE_PAUSED, "2,3");
    struct test_call *call = send_batch(BATCH("a"), ACKS_ALL, LONG_MS);
    test_broker_pass(t, LAG_MS);
    assert_error(written(call)->error, KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    assert_text(log_text(), "0:a");
}

Test(replica, in_kafka_the_watermark_freezes_below_the_minimum)
{
    start_three("kafka", "1,2,3", "min.insync.replicas=2");
    set(NODE_PAUSED, "2,3");
    struct test_call *call = send_batch(BATCH("a"), ACKS_ALL, LONG_MS);
    test_broker_pass(t, LONG_MS);
    assert_error(written(call)->error, KAFKA_REQUEST_TIMED_OUT);
    assert_text(state(), "leader 1, epoch 0, in sync 1, eligible 2,3");
    assert_text(log_text(), "");

    set(NODE_RUNNING, "3");
    assert_text(state(), "leader 1, epoch 0, in sync 1,3");
    assert_text(log_text(), "0:a");
}

Test(replica, in_kafka_an_eligible_replica_leads_without_losing_a_committed_record)
{
    start_three("kafka", "1,2,3", "min.insync.replicas=2");
    set(NODE_STOPPED, "3");
    append("a");
    set(NODE_STOPPED, "2");
    append_to_leader_alone("b");
    set(NODE_STOPPED, "1");

    set(NODE_RUNNING, "3");
    t->node_id = 3;
    assert_text(state(), "leader -1, epoch 1, in sync , eligible 1,2");
    set(NODE_RUNNING, "2");
    t->node_id = 2;
    assert_text(state(), "leader 2, epoch 2, in sync 2,3");
    assert_text(log_text(), "0:a");
}

Test(replica, a_broker_that_was_stopped_all_along_is_not_eligible)
{
    start("kafka", "klamm.brokers=2");
    set(NODE_STOPPED, "2");
    assert_error(create_on("2,1", "min.insync.replicas=2"), KAFKA_NONE);
    assert_text(state(), "leader 1, epoch 0, in sync 1");
    set(NODE_RUNNING, "2");
    assert_text(state(), "leader 1, epoch 0, in sync 2,1");
}

Test(replica, a_write_that_waits_learns_that_its_leader_has_gone)
{
    start_three("dev", "1,2", "");
    append("a");
    set(NODE_PAUSED, "2");
    struct bytes batch = BATCH("b", .producer = &(struct batch_producer){1, 0, 0});
    struct test_call *call = send_batch(batch, ACKS_ALL, LONG_MS);
    set(NODE_STOPPED, "1");
    assert_error(written(call)->error, KAFKA_NOT_LEADER_OR_FOLLOWER);

    t->node_id = 2;
    assert_text(log_text(), "0:a");
    assert_number(produce(batch)->base_offset, 1);
    assert_text(log_text(), "0:a 1:b");
}

Test(replica, a_write_that_waits_learns_that_its_topic_has_gone)
{
    start_three("dev", "1,2", "");
    set(NODE_PAUSED, "2");
    struct test_call *call = send_batch(BATCH("a"), ACKS_ALL, LONG_MS);
    assert_error(delete_topic("t"), KAFKA_NONE);
    assert_error(written(call)->error, KAFKA_NOT_LEADER_OR_FOLLOWER);
}

/* Broker 2 is up and has "a". Broker 1 is stopped and has "b" and "c" too. */
static void leave_a_stale_replica(const char *configs)
{
    start_three("dev", "1,2", configs);
    append("a");
    set(NODE_STOPPED, "2");
    append("b");
    append("c");
    set(NODE_STOPPED, "1");
    set(NODE_RUNNING, "2");
    t->node_id = 2;
}

Test(replica, a_partition_stays_offline_until_an_in_sync_replica_returns)
{
    leave_a_stale_replica("");
    assert_error(metadata_of("t")->partitions.items[0].error, KAFKA_LEADER_NOT_AVAILABLE);
    assert_error(produce(BATCH("d"))->error, KAFKA_NOT_LEADER_OR_FOLLOWER);
    assert_error(elect(PREFERRED), KAFKA_PREFERRED_LEADER_NOT_AVAILABLE);
    set(NODE_RUNNING, "1");
    t->node_id = 1;
    assert_text(log_text(), "0:a 1:b 2:c");
}

Test(replica, an_unclean_election_loses_records_and_consumers_can_tell)
{
    leave_a_stale_replica("");
    assert_error(elect(UNCLEAN), KAFKA_NONE);
    assert_text(state(), "leader 2, epoch 2, in sync 2");
    cr_assert(simulation_logged(&t->simulation, "from offset 1 to 2, which are lost"));
    append("x y z");
    set(NODE_RUNNING, "1");
    test_broker_crash(t);
    assert_text(log_text(), "0:a 1:x 2:y 3:z");

    struct offset_for_leader_epoch_req req = {
        -1, ONE(offset_for_leader_epoch_req_topic, STR("t"),
                ONE(offset_for_leader_epoch_req_partition, 0, ANY_EPOCH, .leader_epoch = 0))};
    const struct offset_for_leader_epoch_resp *resp =
        test_call(t, API_OFFSET_FOR_LEADER_EPOCH, 4, &req);
    assert_number(resp->topics.items[0].partitions.items[0].end_offset, 1);

    struct fetch_req *ahead = fetch_request(3);
    ahead->topics.items[0].partitions.items[0].last_fetched_epoch = 0;
    assert_number(fetched(test_send(t, API_FETCH, 16, ahead))->diverging_epoch.end_offset, 1);
}

Test(replica, unclean_leader_election_enable_elects_by_itself)
{
    leave_a_stale_replica("unclean.leader.election.enable=true");
    assert_text(log_text(), "0:a");

    leave_a_stale_replica("");
    configure("unclean.leader.election.enable=true");
    assert_text(log_text(), "0:a");
}

Test(replica, a_replica_from_before_the_log_start_leads_an_empty_log)
{
    start_three("dev", "1,2", "unclean.leader.election.enable=true segment.bytes=1024");
    append("a");
    set(NODE_STOPPED, "2");
    append("b", .padding_bytes = 900);
    append("c", .padding_bytes = 900);
    append("d", .padding_bytes = 900);
    assert_error(delete_records(3), KAFKA_NONE);
    test_broker_pass(t, 10 * MINUTE_MS);
    set(NODE_STOPPED, "1");
    set(NODE_RUNNING, "2");
    t->node_id = 2;
    assert_text(log_text(), "");
    int64_t offset = produce(BATCH("e"))->base_offset;
    test_broker_crash(t);
    assert_text(log_text(), arena_format(&t->arena, "%lld:e", (long long)offset).data);
}

Test(replica, the_preferred_leader_returns_by_itself_unless_that_is_off)
{
    for (int is_on = 0; is_on <= 1; is_on++) {
        start("dev", "klamm.brokers=2", "leader.imbalance.check.interval.seconds=5",
              is_on ? "auto.leader.rebalance.enable=true" : "auto.leader.rebalance.enable=false");
        assert_error(create_on("1,2", ""), KAFKA_NONE);
        set(NODE_STOPPED, "1");
        set(NODE_RUNNING, "1");
        test_broker_pass(t, 5 * SECOND_MS);
        assert_number(metadata_of("t")->partitions.items[0].leader_id, is_on ? 1 : 2);
    }
}

/* NULL cancels. */
static enum kafka_error reassign(const char *node_ids)
{
    struct alter_partition_reassignments_req req = {
        .allow_factor_change = true,
        .topics = ONE(alter_partition_reassignments_req_topic, STR("t"),
                      ONE(alter_partition_reassignments_req_partition, 0,
                          node_ids != NULL ? ids_of(node_ids) : (struct int32_array){0})),
    };
    const struct alter_partition_reassignments_resp *resp =
        test_call(t, API_ALTER_PARTITION_REASSIGNMENTS, 1, &req);
    return resp->topics.items[0].partitions.items[0].error;
}

static const char *reassignment(void)
{
    const struct list_partition_reassignments_resp *resp = test_call(
        t, API_LIST_PARTITION_REASSIGNMENTS, 0, &list_partition_reassignments_req_defaults);
    if (resp->topics.count == 0) {
        return "none";
    }
    const struct list_partition_reassignments_resp_partition *moving =
        resp->topics.items[0].partitions.items;
    return arena_format(&t->arena, "adding %s, removing %s", ids_text(moving->adding),
                        ids_text(moving->removing))
        .data;
}

Test(replica, a_reassignment_waits_for_its_new_replicas)
{
    start_three("dev", "1", "");
    append("a");
    set(NODE_PAUSED, "3");
    assert_error(reassign("3,2"), KAFKA_NONE);
    assert_text(reassignment(), "adding 3,2, removing 1");
    append("b");

    set(NODE_RUNNING, "3");
    assert_text(reassignment(), "none");
    test_broker_crash(t);
    assert_text(state(), "leader 3, epoch 1, in sync 3,2");
    t->node_id = 3;
    assert_text(log_text(), "0:a 1:b");
}

Test(replica, a_reassignment_can_be_cancelled)
{
    start_three("dev", "1,2", "");
    set(NODE_STOPPED, "3");
    assert_error(reassign("2,4"), KAFKA_INVALID_REPLICA_ASSIGNMENT);
    assert_error(reassign("2,3"), KAFKA_NONE);
    assert_error(reassign(NULL), KAFKA_NONE);
    assert_error(reassign(NULL), KAFKA_NO_REASSIGNMENT_IN_PROGRESS);
    assert_text(ids_text(metadata_of("t")->partitions.items[0].replicas), "2,1");
}

Test(replica, a_consumer_is_sent_to_the_in_sync_replica_in_its_rack)
{
    start("dev", "klamm.brokers=3", "klamm.racks=a,b,c", "replica.lag.time.max.ms=10000");
    assert_error(create_on("1,2,3", ""), KAFKA_NONE);
    append("a");
    struct fetch_req *req = fetch_request(0);
    req->rack = STR("c");
    assert_number(fetched(test_send(t, API_FETCH, 16, req))->preferred_replica, 3);

    set(NODE_PAUSED, "3");
    append_to_leader_alone("b");
    test_broker_pass(t, LAG_MS);
    assert_text(records_text(fetched(test_send(t, API_FETCH, 16, req))->records), "0:a 1:b");
    t->node_id = 3;
    assert_text(records_text(fetched(test_send(t, API_FETCH, 16, req))->records), "0:a");
}

Test(replica, a_data_directory_refuses_fewer_brokers_than_it_had)
{
    start("dev", "klamm.brokers=3");
    struct broker_config *fewer = test_broker_config("dev", "log.dirs=" TEST_BROKER_DIRECTORY);
    struct runtime *runtime = &t->simulation.runtime;
    struct error error;

    cr_assert_eq(broker_close(t->broker, &error), 0);
    cr_assert_eq(broker_open(runtime, &t->disk->fs, fewer, &t->broker, &error), -EINVAL);
    cr_assert_not_null(strstr(error.message, "--brokers 3"), "%s", error.message);
    cr_assert_eq(broker_open(runtime, &t->disk->fs, t->config, &t->broker, &error), 0);
    broker_config_free(fewer);
}

/* Coordinators */

static const struct find_coordinator_resp *coordinator_of(const char *group)
{
    return test_call(t, API_FIND_COORDINATOR, 3,
                     &(struct find_coordinator_req){.key = str_from(group)});
}

static struct test_call *commit(int64_t offset)
{
    struct offset_commit_req req = offset_commit_req_defaults;
    req.group_id = STR("g");
    req.topics = (struct offset_commit_req_topic_array)ONE(
        offset_commit_req_topic, STR("t"),
        .partitions = ONE(offset_commit_req_partition, 0, offset));
    return test_send(t, API_OFFSET_COMMIT, 8, &req);
}

static enum kafka_error commit_error(const struct test_call *call)
{
    cr_assert_not_null(call->resp);
    return ((const struct offset_commit_resp *)call->resp)
        ->topics.items[0]
        .partitions.items[0]
        .error;
}

static int64_t committed(void)
{
    struct offset_fetch_req req = {
        STR("g"), ONE(offset_fetch_req_topic, STR("t"), .partitions = ids_of("0"))};
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 7, &req);
    assert_error(resp->error, KAFKA_NONE);
    return resp->topics.items[0].partitions.items[0].offset;
}

Test(replica, coordinators_are_spread_and_move_with_their_state)
{
    start_three("dev", "1,2,3", "");
    assert_number(1 << coordinator_of("a")->node_id | 1 << coordinator_of("b")->node_id |
                      1 << coordinator_of("c")->node_id,
                  0xe);
    int32_t first = t->node_id = coordinator_of("g")->node_id;
    assert_error(commit_error(commit(5)), KAFKA_NONE);
    t->node_id = first % 3 + 1;
    assert_error(commit_error(commit(6)), KAFKA_NOT_COORDINATOR);

    test_set_node_state(t, first, NODE_STOPPED);
    t->node_id = coordinator_of("g")->node_id;
    cr_assert_neq(t->node_id, first);
    assert_number(committed(), 5);
}

Test(replica, a_commit_that_no_follower_has_is_lost_with_its_coordinator)
{
    start("dev", "klamm.brokers=2");
    test_create_topic(t, "t", 1);
    int32_t first = t->node_id = coordinator_of("g")->node_id;
    assert_error(commit_error(commit(5)), KAFKA_NONE);
    test_set_node_state(t, 3 - first, NODE_PAUSED);
    struct test_call *call = commit(6);
    cr_assert_not(call->is_complete);

    test_set_node_state(t, first, NODE_STOPPED);
    assert_error(commit_error(call), KAFKA_NOT_COORDINATOR);
    t->node_id = 3 - first;
    assert_number(committed(), 5);
}

Test(replica, in_kafka_an_offsets_topic_that_cannot_fit_is_explained_once)
{
    start("kafka", "offsets.topic.replication.factor=3");
    assert_error(coordinator_of("g")->error, KAFKA_COORDINATOR_NOT_AVAILABLE);
    cr_assert(simulation_logged(&t->simulation, "lower offsets.topic.replication.factor"));
    size_t logged_bytes = t->simulation.logged.size;
    assert_error(coordinator_of("g")->error, KAFKA_COORDINATOR_NOT_AVAILABLE);
    assert_number(t->simulation.logged.size, (long long)logged_bytes);
}
