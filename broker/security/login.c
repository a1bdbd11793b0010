/* broker/security/login.c: the states of Kafka's SASL handshake, and the life of a session. */
#include "broker/security/login.h"

#include "broker/dispatch.h"
#include "broker/security/mechanism.h"
#include "broker/security/subject_rules.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"

enum { MIN_RENEWAL_INTERVAL_MS = 1000, MAX_QUOTED_BYTES = 100 };

enum login_state {
    EXPECTS_VERSIONS, /* Or the handshake. */
    EXPECTS_HANDSHAKE,
    EXPECTS_MESSAGE,
    EXPECTS_BARE_MESSAGE,
    IS_KNOWN,
    HAS_FAILED,
};

struct login {
    struct broker *broker;
    const struct listener_security *listener;
    enum login_state state;
    bool awaits_certificate;
    struct attempt attempt;
    struct timer *wake;

    struct str principal;          /* Owned; null until the first success. */
    enum sasl_mechanism mechanism; /* Of that success. */
    int64_t expires_ms;            /* Monotonic; INT64_MAX if the session never does. */
    int64_t next_renewal_ms;
};

struct login *login_new(struct broker *broker, size_t listener, struct timer *wake)
{
    const struct listener_config *config = &broker->config->listeners[listener];
    if (!config->has_sasl && !config->asks_certificate) {
        return NULL;
    }
    struct login *login = NEW(struct login);
    login->broker = broker;
    login->wake = wake;
    login->listener = &broker->security->listeners[listener];
    login->state = config->has_sasl ? EXPECTS_VERSIONS : IS_KNOWN;
    login->awaits_certificate = !config->has_sasl;
    login->expires_ms = INT64_MAX;
    login->next_renewal_ms = INT64_MIN;
    return login;
}

void login_free(struct login *login)
{
    if (login != NULL) {
        attempt_fini(&login->attempt);
        str_free(&login->principal);
        free(login);
    }
}

struct str login_principal(const struct login *login)
{
    return login->principal.data != NULL ? login->principal : STR(ANONYMOUS_PRINCIPAL);
}

bool login_is_complete(const struct login *login)
{
    return login->state == IS_KNOWN;
}

bool login_is_waiting(const struct login *login)
{
    return login->attempt.check.verdict == PASSWORD_PENDING;
}

int32_t login_max_frame_bytes(const struct login *login)
{
    const struct broker_config *config = login->broker->config;
    return login->state == IS_KNOWN ? config->socket_request_max_bytes
                                    : config->sasl_server_max_receive_size;
}

bool login_take_certificate(struct login *login, const struct tls *tls, struct error *error)
{
    if (LIKELY(!login->awaits_certificate)) {
        return true;
    }
    struct buffer subject = {0};
    struct buffer principal = {0};

    login->awaits_certificate = false;
    buffer_format(&principal, "User:");
    if (tls_peer_subject(tls, &subject)) {
        if (subject_rules_apply(login->listener->subject_rules, buffer_str(&subject), &principal)) {
            login->principal = str_clone(buffer_str(&principal));
        } else {
            error_format(error, "none of ssl.principal.mapping.rules fits its certificate, %s",
                         buffer_text(&subject));
            login->state = HAS_FAILED;
        }
    }
    buffer_fini(&subject);
    buffer_fini(&principal);
    return login->state == IS_KNOWN;
}

static int64_t now_ms(const struct login *login)
{
    return clock_monotonic_ms(login->broker->runtime->clock);
}

static void *start_response(struct request *request)
{
    request->resp = message_new(&request->api->schema->response, request->arena);
    return request->resp;
}

static enum login_result shake_hands(struct login *login, struct request *request,
                                     struct error *error)
{
    const struct listener_security *listener = login->listener;
    struct str wanted = ((const struct sasl_handshake_req *)request->req)->mechanism;
    struct sasl_handshake_resp *resp = start_response(request);

    resp->error = KAFKA_UNSUPPORTED_SASL_MECHANISM;
    resp->mechanisms = str_array(request->arena, listener->mechanism_count);
    for (int32_t i = 0; i < listener->mechanism_count; i++) {
        resp->mechanisms.items[i] = str_from(sasl_mechanism_name(listener->mechanisms[i]));
        if (str_equal(resp->mechanisms.items[i], wanted)) {
            resp->error = KAFKA_NONE;
            attempt_fini(&login->attempt);
            login->attempt =
                (struct attempt){login->broker, listener, listener->mechanisms[i], {login->wake}};
        }
    }
    if (resp->error != KAFKA_NONE) {
        return error_set(error, LOGIN_FAILS,
                         "it asks for the mechanism %.*s, which sasl.enabled.mechanisms lacks",
                         (int)MIN(wanted.size, MAX_QUOTED_BYTES), wanted.data);
    }
    login->state = request->version == 0 ? EXPECTS_BARE_MESSAGE : EXPECTS_MESSAGE;
    return LOGIN_REPLIES;
}

/* Returns the session's lifetime, or 0 if it has no end. */
static int64_t begin_session(struct login *login)
{
    const struct attempt *attempt = &login->attempt;
    int64_t limit_ms = login->listener->max_session_ms[attempt->mechanism];
    int64_t lifetime_ms = limit_ms > 0 ? limit_ms : INT64_MAX;

    if (attempt->expires_ms != 0) {
        int64_t left_ms = attempt->expires_ms - clock_wall_ms(login->broker->runtime->clock);
        lifetime_ms = MIN(lifetime_ms, MAX(left_ms, 0));
    }
    login->state = IS_KNOWN;
    login->mechanism = attempt->mechanism;
    login->expires_ms = saturating_add(now_ms(login), lifetime_ms);
    return lifetime_ms < INT64_MAX ? lifetime_ms : 0;
}

/* A renewal may change neither the mechanism nor the user. */
static enum attempt_result advance(struct login *login, struct bytes message)
{
    struct attempt *attempt = &login->attempt;
    if (login->principal.data != NULL && attempt->mechanism != login->mechanism) {
        return attempt_fail(attempt, "a renewal cannot change the mechanism",
                            "Cannot change the SASL mechanism during re-authentication");
    }
    enum attempt_result result = attempt_step(attempt, bytes_str(message));
    if (result != ATTEMPT_SUCCEEDS) {
        return result;
    }

    struct buffer principal = {0};
    buffer_format(&principal, "User:");
    buffer_append(&principal, attempt->user.data, attempt->user.size);
    if (login->principal.data == NULL) {
        login->principal = str_clone(buffer_str(&principal));
    } else if (!str_equal(login->principal, buffer_str(&principal))) {
        result = attempt_fail(attempt, "a renewal cannot change the user",
                              "Cannot change principals during re-authentication");
    }
    buffer_fini(&principal);
    return result;
}

static enum login_result report_failure(const struct attempt *attempt, struct error *error)
{
    struct str user = buffer_str(&attempt->user);
    return error_set(error, LOGIN_FAILS, "its login as \"%.*s\" by %s has failed: %s",
                     (int)MIN(user.size, MAX_QUOTED_BYTES), user.data,
                     sasl_mechanism_name(attempt->mechanism), attempt->cause);
}

static enum login_result authenticate(struct login *login, struct request *request,
                                      struct error *error)
{
    const struct attempt *attempt = &login->attempt;
    struct sasl_authenticate_resp *resp = start_response(request);
    enum attempt_result result =
        advance(login, ((const struct sasl_authenticate_req *)request->req)->auth_bytes);

    if (result == ATTEMPT_WAITS) {
        return LOGIN_WAITS;
    }
    if (result == ATTEMPT_FAILS) {
        resp->error = KAFKA_SASL_AUTHENTICATION_FAILED;
        resp->error_message =
            attempt->message != NULL
                ? arena_copy_str(request->arena, str_from(attempt->message))
                : arena_format(request->arena,
                               "Authentication failed during %sauthentication due to invalid "
                               "credentials with SASL mechanism %s",
                               login->principal.data != NULL ? "re-" : "",
                               sasl_mechanism_name(attempt->mechanism));
        return report_failure(attempt, error);
    }
    resp->auth_bytes = arena_copy_bytes(request->arena, buffer_bytes(&attempt->reply));
    resp->session_lifetime_ms = result == ATTEMPT_SUCCEEDS ? begin_session(login) : 0;
    return LOGIN_REPLIES;
}

/* A handshake that cannot begin a renewal is left to its handler, which refuses it. */
static enum login_result screen_known(struct login *login, struct request *request,
                                      struct error *error)
{
    if (LIKELY(login->expires_ms == INT64_MAX)) {
        return LOGIN_PASSES;
    }
    if (request->api->schema->key == API_SASL_HANDSHAKE &&
        now_ms(login) >= login->next_renewal_ms) {
        login->next_renewal_ms = now_ms(login) + MIN_RENEWAL_INTERVAL_MS;
        return shake_hands(login, request, error);
    }
    return now_ms(login) <= login->expires_ms
               ? LOGIN_PASSES
               : error_set(error, LOGIN_CLOSES, "the login of %s has expired without a renewal",
                           login->principal.data);
}

static enum login_result screen(struct login *login, struct request *request, struct error *error)
{
    const struct api *api = request->api->schema;

    if (login->state == IS_KNOWN) {
        return screen_known(login, request, error);
    }
    if (login->state == EXPECTS_MESSAGE) {
        if (api->key == API_SASL_AUTHENTICATE) {
            return authenticate(login, request, error);
        }
        request_fail(request, KAFKA_ILLEGAL_SASL_STATE);
        return error_set(error, LOGIN_FAILS, "it sent %s in the middle of its login", api->name);
    }
    if (login->state == EXPECTS_VERSIONS && api->key == API_API_VERSIONS) {
        login->state = request->refusal == KAFKA_NONE ? EXPECTS_HANDSHAKE : EXPECTS_VERSIONS;
        return LOGIN_PASSES;
    }
    if (login->state != HAS_FAILED && api->key == API_SASL_HANDSHAKE) {
        return shake_hands(login, request, error);
    }
    return error_set(error, LOGIN_CLOSES,
                     "it sent %s without logging in, and this listener needs SASL", api->name);
}

enum login_result login_screen(struct login *login, struct request *request, struct error *error)
{
    enum login_result result = screen(login, request, error);
    if (result == LOGIN_FAILS || result == LOGIN_CLOSES) {
        login->state = HAS_FAILED;
    }
    return result;
}

bool login_expects_bare_message(const struct login *login)
{
    return login->state == EXPECTS_BARE_MESSAGE;
}

enum login_result login_take_bare_message(struct login *login, struct bytes message,
                                          struct bytes *reply, struct error *error)
{
    enum attempt_result result = advance(login, message);
    if (result == ATTEMPT_WAITS) {
        return LOGIN_WAITS;
    }
    if (result == ATTEMPT_FAILS) {
        login->state = HAS_FAILED;
        return report_failure(&login->attempt, error);
    }
    if (result == ATTEMPT_SUCCEEDS) {
        (void)begin_session(login);
    }
    *reply = buffer_bytes(&login->attempt.reply);
    return LOGIN_REPLIES;
}
