/* What ACLs decide, and that they, users and quotas last. */
#include "broker/cluster/topic.h"
#include "broker/security/access.h"
#include "broker/security/authorizer.h"
#include "broker/security/password.h"
#include "protocol/messages/all.h"
#include "tests/support/test_broker.h"
#include "tests/unit/security/fixture.h"

static struct acl_key acl(enum acl_permission permission, enum acl_operation operation,
                          const char *name, const char *principal, const char *host)
{
    struct str text = str_from(name);
    bool is_prefix = text.size > 1 && str_has_suffix(text, STR("*"));
    return (struct acl_key){ACL_TOPIC,
                            is_prefix ? ACL_PREFIXED : ACL_LITERAL,
                            str_slice(text, 0, text.size - is_prefix),
                            str_from(principal),
                            str_from(host),
                            (int8_t)operation,
                            (int8_t)permission};
}

#define ADD(t, ...) \
    cr_assert_eq(acls_store((t)->broker, (struct acl_key[]){acl(__VA_ARGS__)}, true), KAFKA_NONE)

static bool may(struct test_broker *t, const char *principal, const char *host,
                enum acl_operation operation, const char *topic)
{
    struct origin origin = {.principal = str_from(principal), .client_host = str_from(host)};
    return origin_may(t->broker, &origin, operation, ACL_TOPIC, str_from(topic));
}

Test(acls, the_default_holds_only_where_no_acl_is_about_the_resource)
{
    struct test_broker *t =
        test_broker_new("dev", WITH_AUTHORIZER, "allow.everyone.if.no.acl.found=true",
                        "super.users=User:a; User:root ");
    ADD(t, ACL_ALLOW, ACL_READ, "pay*", "User:ann", "*");
    ADD(t, ACL_DENY, ACL_ALL, "secret", "User:*", "*");
    cr_expect(may(t, "User:bob", "/::1", ACL_WRITE, "pa"));
    cr_expect(!may(t, "User:bob", "/::1", ACL_READ, "payments"));
    cr_expect(!may(t, "User:ann", "/::1", ACL_WRITE, "pay"));
    cr_expect(may(t, "User:root", "/::1", ACL_READ, "secret"));
    ADD(t, ACL_ALLOW, ACL_READ, "*", "User:ann", "*");
    cr_expect(!may(t, "User:bob", "/::1", ACL_WRITE, "pa"));
    cr_expect(!may(t, "User:ann", "/::1", ACL_READ, "secret"));
    test_broker_free(t);
}

Test(acls, prefixes_match_alike_however_many_there_are)
{
    struct test_broker *t = test_broker_new("dev", WITH_AUTHORIZER);
    ADD(t, ACL_ALLOW, ACL_READ, "a*", "User:ann", "*");
    ADD(t, ACL_DENY, ACL_READ, "abc*", "User:ann", "*");
    for (int i = 0; i < 8; i++) {
        cr_expect(may(t, "User:ann", "/::1", ACL_READ, "a") &&
                  may(t, "User:ann", "/::1", ACL_READ, "ab"));
        cr_expect(!may(t, "User:ann", "/::1", ACL_READ, "abc") &&
                  !may(t, "User:ann", "/::1", ACL_READ, "abcd"));
        cr_expect(!may(t, "User:ann", "/::1", ACL_READ, "ba"));
        ADD(t, ACL_ALLOW, ACL_READ, scratch_format("other%d*", i), "User:ann", "*");
    }
    test_broker_free(t);
}

Test(acls, ranges_of_hosts_match_by_bits)
{
    struct test_broker *t = test_broker_new("dev", WITH_AUTHORIZER);
    ADD(t, ACL_ALLOW, ACL_READ, "t", "User:*", "10.1.2.128/25");
    ADD(t, ACL_ALLOW, ACL_READ, "t", "User:*", "2001:db8::/32");
    cr_expect(may(t, "User:a", "/10.1.2.255", ACL_READ, "t"));
    cr_expect(!may(t, "User:a", "/10.1.2.127", ACL_READ, "t"));
    cr_expect(may(t, "User:a", "/2001:db8:0:0:0:0:0:1", ACL_READ, "t"));
    cr_expect(!may(t, "User:a", "/32.1.13.184", ACL_READ, "t"), "the same bits in another family");
    test_broker_free(t);
}

Test(acls, an_idempotent_producer_needs_a_topic_that_it_may_write)
{
    struct test_broker *t = test_broker_new("dev", WITH_AUTHORIZER);
    const struct init_producer_id_req *req = &(struct init_producer_id_req){STR_NULL, 0, -1, -1};
#define VERDICT \
    ((const struct init_producer_id_resp *)test_call(t, API_INIT_PRODUCER_ID, 4, req))->error
    cr_expect_eq(VERDICT, KAFKA_CLUSTER_AUTHORIZATION_FAILED);
    ADD(t, ACL_ALLOW, ACL_WRITE, "logs", "User:ANONYMOUS", "*");
    cr_expect_eq(VERDICT, KAFKA_NONE);
    ADD(t, ACL_DENY, ACL_WRITE, "lo*", "User:*", "*");
    cr_expect_eq(VERDICT, KAFKA_CLUSTER_AUTHORIZATION_FAILED);
    test_broker_free(t);
}

Test(acls, a_pattern_assigns_only_topics_that_the_member_may_describe)
{
    struct test_broker *t =
        test_broker_new("dev", WITH_AUTHORIZER, "allow.everyone.if.no.acl.found=true");
    struct uuid open_id = test_create_topic(t, "t-open", 1)->id;
    test_create_topic(t, "t-hidden", 1);
    ADD(t, ACL_DENY, ACL_DESCRIBE, "t-hidden", "User:*", "*");
    test_call(t, API_FIND_COORDINATOR, 3, &(struct find_coordinator_req){.key = STR("g")});

    struct consumer_group_heartbeat_req req = consumer_group_heartbeat_req_defaults;
    req.group_id = req.member_id = STR("g");
    req.rebalance_timeout_ms = 1000;
    req.topic_regex = STR("t-.*");
    req.owned = consumer_group_heartbeat_req_topic_array(&t->arena, 0);
    const struct consumer_group_heartbeat_resp *resp =
        test_call(t, API_CONSUMER_GROUP_HEARTBEAT, 1, &req);
    cr_assert(resp->error == KAFKA_NONE && resp->assignment->topics.count == 1);
    cr_expect(uuid_equal(resp->assignment->topics.items[0].id, open_id));

    ADD(t, ACL_DENY, ACL_DESCRIBE, "t-open", "User:*", "*");
    const struct consumer_group_describe_resp *described =
        test_call(t, API_CONSUMER_GROUP_DESCRIBE, 1,
                  &(struct consumer_group_describe_req){{&req.group_id, 1}});
    cr_expect_eq(described->groups.items[0].error, KAFKA_TOPIC_AUTHORIZATION_FAILED, "%s",
                 kafka_error_name(described->groups.items[0].error));
    test_broker_free(t);
}

static void limit(struct test_broker *t, struct quota_entity entity, double bytes_per_second)
{
    set_quota(t->broker, entity, QUOTA_PRODUCER_BYTE_RATE, bytes_per_second);
}

Test(access, survives_a_crash_and_so_do_deletions)
{
    struct test_broker *t = test_broker_new("dev", WITH_AUTHORIZER, "klamm.users=seed:x");
    struct credential_value credential =
        credential_from_password(SCRAM_SHA_512, STR("pw"), &t->arena);
    struct acl_key gone = acl(ACL_ALLOW, ACL_WRITE, "t", "User:ann", "*");

    ADD(t, ACL_ALLOW, ACL_READ, "t", "User:ann", "*");
    limit(t, (struct quota_entity){{QUOTA_DEFAULT}}, 5);
    limit(t, (struct quota_entity){{QUOTA_NAMED}, {STR("ann")}}, 7);
    for (int exists = 1; exists >= 0; exists--) {
        cr_assert_eq(acls_store(t->broker, &gone, exists), KAFKA_NONE);
        cr_assert_eq(users_store(t->broker, &(struct credential_key){STR("bob"), SCRAM_SHA_512},
                                 exists ? &credential : NULL),
                     KAFKA_NONE);
    }
    cr_assert_eq(
        users_store(t->broker, &(struct credential_key){STR("ann"), SCRAM_SHA_512}, &credential),
        KAFKA_NONE);
    limit(t, (struct quota_entity){{QUOTA_NAMED}, {STR("ann")}}, 0);
    test_broker_crash(t);

    cr_expect(may(t, "User:ann", "/::1", ACL_READ, "t") &&
              !may(t, "User:ann", "/::1", ACL_WRITE, "t"));
    struct password_check check = {0};
    password_check_start(&check, t->broker, NULL, STR("ann"), STR("pw"));
    test_broker_pass(t, 0);
    cr_expect_eq(check.verdict, PASSWORD_RIGHT);
    cr_expect_null(users_find(t->broker, STR("bob")));
    cr_expect_eq(quotas_match(&t->broker->store->access->quotas, QUOTA_PRODUCER_BYTE_RATE,
                              STR("ann"), STR(""))
                     ->limits[0],
                 5);
    test_broker_free(t);
}
