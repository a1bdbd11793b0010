/* broker/security/mechanism.c: what the mechanisms share. */
#include "broker/security/mechanism.h"

enum attempt_result attempt_step(struct attempt *attempt, struct str message)
{
    attempt->reply.size = 0;
    enum attempt_result result = attempt->mechanism == SASL_PLAIN ? plain_step(attempt, message)
                                 : attempt->mechanism == SASL_OAUTHBEARER
                                     ? oauthbearer_step(attempt, message)
                                     : scram_step(attempt, message);
    attempt->step += result != ATTEMPT_WAITS;
    return result;
}

void attempt_fini(struct attempt *attempt)
{
    password_check_fini(&attempt->check);
    buffer_fini(&attempt->reply);
    buffer_fini(&attempt->user);
    buffer_fini(&attempt->exchange);
    buffer_fini(&attempt->expected);
}

enum attempt_result attempt_fail(struct attempt *attempt, const char *cause, const char *message)
{
    attempt->cause = cause;
    attempt->message = message;
    attempt->reply.size = 0;
    return ATTEMPT_FAILS;
}

bool take_gs2_header(struct str *rest, struct str *identity)
{
    struct str piece;

    *identity = STR_NULL;
    if (!str_split(rest, ',', &piece) || !str_is(piece, "n")) {
        return false;
    }
    return (scram_take_attribute(rest, 'a', identity) ||
            (str_split(rest, ',', &piece) && piece.size == 0)) &&
           rest->data != NULL;
}

enum attempt_result attempt_check_identity(struct attempt *attempt, struct str identity,
                                           enum attempt_result result)
{
    struct buffer name = {0};
    bool is_own = identity.size == 0 || str_equal(identity, buffer_str(&attempt->user)) ||
                  (attempt->mechanism != SASL_PLAIN && scram_unescape_name(identity, &name) &&
                   str_equal(buffer_str(&name), buffer_str(&attempt->user)));
    buffer_fini(&name);
    return is_own ? result
                  : attempt_fail(attempt, "it wants to act as another user",
                                 LOGIN_FAILURE
                                 "Client requested an authorization id that is different "
                                 "from username");
}
