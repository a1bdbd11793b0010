/* The registry's state is the schemas topic, and its ids never come back. */
#include "tests/support/scratch.h"
#include "tests/unit/registry/fixture.h"

TestSuite(state, .init = start_registry, .fini = stop_registry);

static const char *run(const char *const *words)
{
    struct outcome outcome = klamm_steer_with(registry, words);
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    return outcome.output;
}

Test(state, survives_a_crash)
{
    register_schema_as("s", "'int'", "");
    register_schema_as("s", "'long'", "");
    ask("DELETE", "/subjects/s/versions/1", NULL);
    ask("PUT", "/config/s", "{'compatibility':'FULL'}");
    live_broker_kill(registry);
    live_broker_start(registry);

    assert_get("/subjects/s/versions", "[2]");
    assert_get("/config/s", "{'compatibilityLevel':'FULL'}");
    cr_assert_eq(register_schema_as("s", "{'type':'long'}", ""), 2);
    cr_assert_eq(register_schema_as("t", "'null'", ""), 3);
}

Test(state, ids_go_on_after_the_topic_is_deleted)
{
    register_schema_as("s", "'int'", "");
    run(WORDS("topic", "delete", "_schemas"));
    assert_get("/subjects", "[]");
    live_broker_kill(registry);
    live_broker_start(registry);
    cr_assert_eq(register_schema_as("s", "'string'", ""), 2);
}

Test(state, records_have_the_form_of_confluents)
{
    register_schema_as("s", "'int'", "");
    ask("PUT", "/config", "{'compatibility':'NONE'}");
    const char *records = run(WORDS("consume", "_schemas", "-e", "--key-separator", " "));
    cr_assert(strstr(records,
                     "{\"keytype\":\"SCHEMA\",\"subject\":\"s\",\"version\":1,\"magic\":1} "
                     "{\"subject\":\"s\",\"version\":1,\"id\":1,") != NULL,
              "%s", records);
    cr_assert(strstr(records, "{\"keytype\":\"CONFIG\",\"subject\":null,\"magic\":0} "
                              "{\"compatibilityLevel\":\"NONE\"}") != NULL,
              "%s", records);
}

Test(state, follows_what_a_mirror_writes)
{
    register_schema_as("s", "'int'", "");
    const char *file = scratch_path("mirrored");
    scratch_write(file,
                  BYTES("{\"keytype\":\"NOOP\",\"magic\":0}|{}\n"
                        "junk|junk\n"
                        "{\"keytype\":\"SCHEMA\",\"subject\":\"m\",\"version\":3,\"magic\":1}|"
                        "{\"id\":40,\"schema\":\"{ \\\"type\\\": \\\"string\\\" }\"}\n"));
    run(WORDS("produce", "_schemas", "--key-separator", "|", file));

    cr_assert_eq(register_schema_as("m", "'string'", ""), 40);
    cr_assert_eq(register_schema_as("m", "'bytes'", ""), 41);
    assert_get("/subjects/m/versions", "[3,4]");
}

Test(state, a_topic_of_many_fetches_is_read_and_listed_whole)
{
    enum { COUNT = 5000 };
    struct buffer records = {0};
    for (int id = 1; id <= COUNT; id++) {
        buffer_format(&records,
                      "{\"keytype\":\"SCHEMA\",\"subject\":\"s\",\"version\":%d,\"magic\":1}|"
                      "{\"id\":%d,\"schemaType\":\"JSON\",\"schema\":\"[%0500d]\"}\n",
                      id, id, id);
    }
    const char *file = scratch_path("mirrored");
    scratch_write(file, buffer_bytes(&records));
    buffer_fini(&records);
    ask("PUT", "/config", "{'compatibility':'NONE'}");
    run(WORDS("produce", "_schemas", "--key-separator", "|", file));

    struct reply reply = http_ok(registry, "GET", "/schemas", NULL);
    cr_assert(strstr(reply.headers, "chunked") != NULL);
    cr_assert_str_eq(reply_at(reply, "#"), "5000");
    cr_assert_str_eq(reply_at(reply, "4999.id"), "5000");
    cr_assert(strstr(run(WORDS("schema", "list", "s")), " 5000 ") != NULL);
    cr_assert_str_eq(
        reply_at(http_ok(registry, "GET", "/schemas/ids/1?fetchMaxId=true", NULL), "maxId"),
        "5000");
}

Test(state, the_first_records_that_are_read_after_a_start_are_decoded)
{
    register_schema_as("t-value", "'int'", "");
    ask("POST", "/topics/t", "{'records':[{'value':'AAAAAAFU'}]}");
    live_broker_stop(registry);
    live_broker_start(registry);
    struct reply reply =
        http_ok(registry, "GET", "/api/v1/topics/t/partitions/0/records?decode=true", NULL);
    cr_assert_str_eq(reply_at(reply, "records.0.value_decoded"), "42");
}

Test(state, follows_a_restore_and_a_reset_without_reusing_ids)
{
    register_schema_as("kept", "'int'", "");
    ask("PUT", "/api/v1/snapshots/one", NULL);
    register_schema_as("lost", "'long'", "");
    ask("POST", "/api/v1/snapshots/one/restore", NULL);
    assert_get("/subjects", "['kept']");
    cr_assert_eq(register_schema_as("new", "'null'", ""), 3);

    /* The registry is not used between this start and the next. */
    live_broker_stop(registry);
    live_broker_start(registry);
    ask("POST", "/api/v1/snapshots/one/restore", NULL);
    live_broker_kill(registry);
    live_broker_start(registry);
    cr_assert_eq(register_schema_as("newer", "'bytes'", ""), 4);

    ask("POST", "/api/v1/reset", NULL);
    assert_get("/subjects", "['kept']");
    cr_assert_eq(register_schema_as("newer", "'bytes'", ""), 5);
}
