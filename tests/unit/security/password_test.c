/* Passwords are salted off the loop, and what may happen meanwhile. */
#include "broker/security/password.h"

#include "broker/security/users.h"
#include "tests/support/http.h"
#include "tests/support/test_broker.h"
#include "tests/unit/security/fixture.h"

static void start(struct test_broker *t, struct password_check *check, const char *name,
                  const char *password)
{
    *check = (struct password_check){0};
    password_check_start(check, t->broker, NULL, str_from(name), str_from(password));
    scheduler_run_due(&t->simulation.scheduler);
}

/* Returns how many jobs it took, and fails if two were ever out at once. */
static int salt_all(struct test_broker *t)
{
    int count = 0;
    for (; simulation_work(&t->simulation); count++) {
        cr_assert(!simulation_work(&t->simulation));
        cr_assert(simulation_finish(&t->simulation));
        scheduler_run_due(&t->simulation.scheduler);
    }
    return count;
}

static struct test_broker *broker_with_ann(void)
{
    struct test_broker *t = test_broker_new("dev", "klamm.users=ann:pencil");
    test_broker_pass(t, 0);
    return t;
}

Test(passwords, a_worker_salts_each_wrong_one_and_a_right_one_once)
{
    struct test_broker *t = broker_with_ann();
    static const struct {
        const char *name;
        const char *password;
        enum password_verdict verdict;
    } cases[] = {
        {"ann", "pencil", PASSWORD_RIGHT}, {"ann", "pen", PASSWORD_WRONG},
        {"ann", "pencil", PASSWORD_RIGHT}, {"bob", "pencil", PASSWORD_WRONG},
        {"ann", "pencil", PASSWORD_RIGHT},
    };
    struct password_check checks[COUNT_OF(cases)];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start(t, &checks[i], cases[i].name, cases[i].password);
        cr_expect_eq(checks[i].verdict, PASSWORD_PENDING);
    }
    cr_expect_eq(salt_all(t), 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(checks[i].verdict, cases[i].verdict, "case %zu", i);
    }
    start(t, checks, "ann", "pencil");
    cr_expect_eq(checks->verdict, PASSWORD_RIGHT);
    test_broker_free(t);
}

Test(passwords, one_that_is_changed_while_it_is_salted_is_wrong)
{
    struct test_broker *t = broker_with_ann();
    struct password_check check;

    start(t, &check, "ann", "pencil");
    for (enum scram_hash hash = SCRAM_SHA_256; hash <= SCRAM_SHA_512; hash++) {
        struct credential_value new = credential_from_password(hash, STR("new"), &t->arena);
        cr_assert_eq(
            users_store(t->broker, &(struct credential_key){STR("ann"), (int8_t)hash}, &new),
            KAFKA_NONE);
    }
    test_broker_pass(t, 0);
    cr_expect_eq(check.verdict, PASSWORD_WRONG);
    test_broker_free(t);
}

Test(passwords, a_client_that_leaves_gives_up_its_place_and_passes_on_no_verdict)
{
    struct test_broker *t = broker_with_ann();
    struct password_check checks[3];

    start(t, &checks[0], "ann", "pencil");
    start(t, &checks[1], "ann", "pen");
    start(t, &checks[2], "ann", "ink");
    password_check_fini(&checks[0]);
    password_check_fini(&checks[1]);
    cr_expect_eq(salt_all(t), 2);
    cr_expect_eq(checks[2].verdict, PASSWORD_WRONG);

    /* The broker may also close while its worker is busy. */
    start(t, checks, "ann", "pen");
    password_check_fini(checks);
    test_broker_free(t);
}

Test(passwords, http_clients_may_leave_and_the_broker_be_reset_or_stopped_meanwhile)
{
    struct live_broker *broker =
        live_http_broker("--user", "ann:pencil", "--set", "super.users=User:ann");
    struct http_link links[30];

    cr_assert_eq(klamm_steer(broker, "broker", "list", "--user", "ann:pencil").status, 0);
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        links[i] = http_link_open(broker->http_port);
        for (int requests = 0; requests < 10; requests++) { /* As ann:pen. */
            http_link_write(&links[i], STR("GET /topics HTTP/1.1\r\nHost: localhost\r\n"
                                           "Authorization: Basic YW5uOnBlbg==\r\n\r\n"));
        }
    }
    for (size_t i = 0; i < COUNT_OF(links); i += 2) {
        http_link_close(&links[i]);
    }
    cr_expect_eq(klamm_steer(broker, "reset", "--user", "ann:pencil").status, 0);
    cr_expect_eq(http_link_receive(&links[1]).status, 401);
    live_broker_free(broker);
    for (size_t i = 1; i < COUNT_OF(links); i += 2) {
        http_link_close(&links[i]);
    }
}
