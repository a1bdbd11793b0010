/* The registry reaches its topic as a client does: faults, metrics and stopped brokers apply. */
#include "tests/support/scratch.h"
#include "tests/unit/registry/fixture.h"

TestSuite(steering, .init = start_registry, .fini = stop_registry);

static void steer(const char *action, const char *node)
{
    struct outcome outcome = klamm_steer(registry, "broker", action, node);
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
}

Test(steering, a_failed_write_names_its_cause_and_may_be_repeated)
{
    ask("POST", "/api/v1/faults", "{'api':'create-topics','error':'NOT_CONTROLLER','count':1}");
    ask("POST", "/api/v1/faults", "{'api':'produce','error':'NOT_ENOUGH_REPLICAS','count':1}");
    assert_refused(post_schema("/subjects/s/versions", "'int'", ""), 50001, "NOT_CONTROLLER");
    assert_refused(post_schema("/subjects/s/versions", "'int'", ""), 50001, "NOT_ENOUGH_REPLICAS");
    assert_get("/subjects", "[]");

    ask("POST", "/api/v1/faults",
        "{'client_id':'klamm-registry','api':'produce','action':'disconnect','when':'after','count'"
        ":1}");
    assert_refused(post_schema("/subjects/s/versions", "'int'", ""), 50001, "fault 3");
    register_schema_as("s", "'int'", "");
    assert_get("/subjects/s/versions", "[1]");
    cr_assert(strstr(ask("GET", "/metrics", NULL), "klamm_requests_total{api='Produce'} 2\n"));
}

Test(steering, the_topic_is_read_with_fetch_and_only_for_what_is_new)
{
    register_schema_as("s", "'int'", "");
    ask("POST", "/api/v1/faults", "{'api':'fetch','error':'NOT_LEADER_OR_FOLLOWER'}");
    assert_get("/schemas/ids/1/schema", "'int'");
    cr_assert_eq(register_schema_as("t", "'long'", ""), 2);
    assert_refused(http_ask(registry, "GET", "/subjects", NULL), 50001,
                   "_schemas cannot be read: NOT_LEADER_OR_FOLLOWER");
    ask("DELETE", "/api/v1/faults", NULL);
    assert_get("/subjects", "['s','t']");
}

Test(steering, without_a_broker_it_answers_lookups_and_refuses_changes)
{
    register_schema_as("s", "'int'", "");
    steer("stop", "1");
    assert_get("/schemas/ids/1/schema", "'int'");
    cr_assert_eq(register_schema_as("s", "'int'", ""), 1);
    assert_refused(post_schema("/subjects/s/versions", "'long'", ""), 50001,
                   "every broker is stopped");
    steer("start", "1");
    register_schema_as("s", "'long'", "");
    assert_get("/subjects/s/versions", "[1,2]");
}

Test(steering_cluster, it_follows_the_leader_and_forgets_what_an_unclean_election_loses)
{
    registry = live_broker_open((struct live_broker_options){
        .brokers = 2,
        .http = true,
        .arguments = WORDS("--set", "default.replication.factor=2", "--set",
                           "unclean.leader.election.enable=true")});
    register_schema_as("kept", "'int'", "");
    steer("stop", "1");
    register_schema_as("lost", "'long'", "");
    steer("stop", "2");
    assert_get("/subjects", "['kept','lost']");
    steer("start", "1");
    assert_get("/subjects", "['kept']");
    cr_assert_eq(register_schema_as("new", "'null'", ""), 3);
    stop_registry();
}
