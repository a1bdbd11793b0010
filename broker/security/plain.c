/* broker/security/plain.c: PLAIN (RFC 4616). */
#include "broker/security/mechanism.h"

enum attempt_result plain_step(struct attempt *attempt, struct str message)
{
    struct str identity;
    struct str name;
    struct str password;

    if (!str_split(&message, '\0', &identity) || !str_split(&message, '\0', &name) ||
        !str_split(&message, '\0', &password) || message.data != NULL) {
        return attempt_fail(attempt, "its message does not have three parts",
                            "Invalid SASL/PLAIN response: expected 3 tokens");
    }
    attempt->user.size = 0;
    buffer_append(&attempt->user, name.data, name.size);
    if (name.size == 0 || password.size == 0) {
        return attempt_fail(attempt, "the name or the password is empty",
                            name.size == 0 ? LOGIN_FAILURE "username not specified"
                                           : LOGIN_FAILURE "password not specified");
    }
    if (attempt->check.verdict == PASSWORD_UNCHECKED) {
        password_check_start(&attempt->check, attempt->broker, attempt->listener, name, password);
    }
    if (attempt->check.verdict == PASSWORD_PENDING) {
        return ATTEMPT_WAITS;
    }
    if (attempt->check.verdict != PASSWORD_RIGHT) {
        return attempt_fail(attempt, "the user is unknown or the password is wrong",
                            LOGIN_FAILURE "Invalid username or password");
    }
    return attempt_check_identity(attempt, identity, ATTEMPT_SUCCEEDS);
}
