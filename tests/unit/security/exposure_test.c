/* The warning about open ports. The broker here has no sockets. */
#include "broker/net/exposure.h"

#include "tests/support/test_broker.h"
#include "tests/unit/security/fixture.h"

Test(exposure, names_what_is_beyond_loopback_and_asks_for_nothing)
{
    static const char *const cases[][4] = {
        {"listeners=PLAINTEXT://localhost:0", "klamm.http=127.0.0.1:0", "num.partitions=1", NULL},
        {"listeners=PLAINTEXT://:0", "klamm.http=[::1]:0", "num.partitions=1",
         ": listener PLAINTEXT;"},
        {"listeners=PLAINTEXT://localhost:0", "klamm.http=0.0.0.0:0", "num.partitions=1",
         ": HTTP;"},
        {"listeners=PLAINTEXT://:0", "klamm.http=:0", "klamm.users=a:b", NULL},
        {"listeners=SASL_PLAINTEXT://:0", "klamm.http=:0", "sasl.enabled.mechanisms=OAUTHBEARER",
         ": listener SASL_PLAINTEXT (with an unsigned token);"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test_broker *t = test_broker_new("dev", cases[i][0], cases[i][1], cases[i][2]);
        warn_of_exposure(t->broker, true);
        cr_expect_eq(
            simulation_logged(&t->simulation, cases[i][3] != NULL ? cases[i][3] : "other machines"),
            cases[i][3] != NULL, "case %zu: %s", i, buffer_text(&t->simulation.logged));
        test_broker_free(t);
    }
}
