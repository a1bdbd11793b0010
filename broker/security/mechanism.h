/* broker/security/mechanism.h: the broker's side of one attempt to log in, by any mechanism.
 *
 * A mechanism takes the client's messages one at a time, and does no I/O. */
#ifndef BROKER_SECURITY_MECHANISM_H
#define BROKER_SECURITY_MECHANISM_H

#include "broker/security/security.h"

/* Start with the first three and the check's `wake`, and the rest zeroed. */
struct attempt {
    const struct broker *broker;
    const struct listener_security *listener;
    enum sasl_mechanism mechanism;
    struct password_check check; /* Of PLAIN. */

    int step;            /* How many messages came before this one. */
    struct buffer reply; /* To the last message. */
    struct buffer user;  /* Who the client says it is. */
    int64_t expires_ms;  /* The wall time at which its credential does; 0 for never. */

    const char *cause;   /* Of a failure, for the log. */
    const char *message; /* What the client is told of it; NULL for Kafka's general words. */

    /* For the mechanism. */
    struct buffer exchange;
    struct buffer expected;
};

enum attempt_result {
    ATTEMPT_CONTINUES,
    ATTEMPT_WAITS, /* Give it the same message again once its check is no longer pending. */
    ATTEMPT_SUCCEEDS,
    ATTEMPT_FAILS,
};

/* Call it until the attempt succeeds or fails. */
enum attempt_result attempt_step(struct attempt *attempt, struct str message);

void attempt_fini(struct attempt *attempt);

/* For the mechanisms */

/* How most of Kafka's messages to a client begin. */
#define LOGIN_FAILURE "Authentication failed: "

enum attempt_result plain_step(struct attempt *attempt, struct str message);
enum attempt_result scram_step(struct attempt *attempt, struct str message);
enum attempt_result oauthbearer_step(struct attempt *attempt, struct str message);

enum attempt_result attempt_fail(struct attempt *attempt, const char *cause, const char *message);

/* Takes the header "n,[a=NAME]," of RFC 5801 off `rest`. Channel binding is not served. `identity`
 * is whom the client wants to act as, still escaped, or null. */
bool take_gs2_header(struct str *rest, struct str *identity);

/* Nobody may act as another. Fails the attempt unless `identity` is empty or its own user. */
enum attempt_result attempt_check_identity(struct attempt *attempt, struct str identity,
                                           enum attempt_result result);

#endif
