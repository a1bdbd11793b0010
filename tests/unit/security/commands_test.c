/* `klamm user` and `klamm acl`. */
#include "protocol/messages/metadata.h"
#include "tests/support/http.h"
#include "tests/unit/security/fixture.h"

#define as_root(broker, ...) klamm_at(broker, __VA_ARGS__, "--user", "root:secret")

static struct live_broker *start(void)
{
    return live_broker_new("--user", "root:secret", "--set", "super.users=User:root", "--set",
                           WITH_AUTHORIZER, "--topic", "logs.a");
}

Test(user_commands, set_list_and_delete)
{
    struct live_broker *broker = start();
    struct command set = {WORDS("user", "set", "ann", "--iterations", "5000", "-b",
                                broker->bootstrap, "--user", "root:secret"),
                          .input = "pass word\r\n"};
    cr_assert_eq(process_run(set).status, 0);
    cr_expect_str_eq(as_root(broker, "user", "list").output, "USER  MECHANISM      ITERATIONS\n"
                                                             "ann   SCRAM-SHA-256  5000\n"
                                                             "ann   SCRAM-SHA-512  5000\n"
                                                             "root  SCRAM-SHA-256  4096\n"
                                                             "root  SCRAM-SHA-512  4096\n");
    EXPECT_IN(klamm_at(broker, "user", "list", "--user", "ann:pass word").errors,
              "CLUSTER_AUTHORIZATION_FAILED");

    cr_expect_eq(as_root(broker, "user", "delete", "ann", "--mechanism", "SCRAM-SHA-256").status,
                 0);
    cr_expect_str_eq(json_text_at(as_root(broker, "user", "list", "--output", "json").output,
                                  "0.credentials.0.mechanism"),
                     "SCRAM-SHA-512");
    cr_expect_eq(as_root(broker, "user", "delete", "ann").status, 0);
    EXPECT_IN(as_root(broker, "user", "delete", "ann").errors, "has no credential");
    cr_expect_eq(as_root(broker, "user", "set", "ann").status, 2, "no password");
    EXPECT_IN(klamm_at(broker, "user", "list").errors, "it may need a login");
    live_broker_free(broker);
}

Test(acl_commands, create_list_and_delete)
{
    struct live_broker *broker = start();
    struct command produce = {
        WORDS("produce", "logs.a", "-b", broker->bootstrap, "--user", "ann:x"), .input = "a\n"};
    cr_assert_eq(as_root(broker, "user", "set", "ann", "--password", "x").status, 0);
    EXPECT_IN(process_run(produce).errors, "TOPIC_AUTHORIZATION_FAILED");

    cr_expect_eq(as_root(broker, "acl", "create", "--principal", "ann", "--operation",
                         "Write,describe-configs", "--topic", "logs.", "--prefix")
                     .status,
                 0);
    cr_expect_eq(as_root(broker, "acl", "create", "--principal", "*", "--operation", "all",
                         "--deny", "--host", "10.0.0.0/8", "--topic", "*", "--cluster")
                     .status,
                 0);
    cr_expect_eq(process_run(produce).status, 0);
    cr_expect_str_eq(
        as_root(broker, "acl", "list", "--topic", "logs.a").output,
        "PRINCIPAL  PERMISSION  OPERATION         RESOURCE  NAME   PATTERN   HOST\n"
        "User:*     DENY        ALL               TOPIC     *      LITERAL   10.0.0.0/8\n"
        "User:ann   ALLOW       WRITE             TOPIC     logs.  PREFIXED  *\n"
        "User:ann   ALLOW       DESCRIBE_CONFIGS  TOPIC     logs.  PREFIXED  *\n");

    cr_expect_str_eq(
        json_text_at(
            as_root(broker, "acl", "delete", "--topic", "logs.a", "--output", "json").output, "#"),
        "0");
    cr_expect_str_eq(
        json_text_at(
            as_root(broker, "acl", "delete", "--principal", "User:ann", "--output", "json").output,
            "#"),
        "2");
    cr_expect_eq(process_run(produce).status, 1);
    cr_expect_eq(as_root(broker, "acl", "delete").status, 2);
    cr_expect_eq(as_root(broker, "acl", "create", "--principal", "ann", "--topic", "t").status, 2);
    cr_expect_eq(as_root(broker, "acl", "list", "--operation", "raed").status, 2);
    cr_expect_str_eq(
        json_text_at(as_root(broker, "acl", "delete", "--all", "--output", "json").output, "#"),
        "2");
    live_broker_free(broker);
}

Test(client, renews_a_login_that_has_expired)
{
    struct live_broker *broker =
        live_broker_new("--user", "ann:x", "--set", "connections.max.reauth.ms=2200");
    struct sasl_credentials ann = {SASL_SCRAM_SHA_512, "ann", "x"};
    struct arena arena = {0};
    struct metadata_resp resp;
    struct error error;

    struct client *client = try_connect(broker, NULL, &ann, &error);
    cr_assert_not_null(client, "%s", error.message);
    ann.password = "wrong"; /* So that the renewal shows. */
    AWAIT(client_call(client, &metadata_api, 12, &metadata_req_defaults, &arena, &resp, &error) < 0,
          "no renewal");
    EXPECT_IN(error.message, "during re-authentication");
    client_close(client);
    arena_fini(&arena);
    live_broker_free(broker);
}

Test(commands, name_a_denial_once)
{
    struct live_broker *broker = live_broker_new("--set", WITH_AUTHORIZER);
    struct outcome outcome = klamm_at(broker, "acl", "create", "--principal", "ann", "--operation",
                                      "read", "--topic", "t");
    EXPECT_IN(outcome.errors, "on t: CLUSTER_AUTHORIZATION_FAILED\n");
    live_broker_free(broker);
}
