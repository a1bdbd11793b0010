/* The mechanisms and the session, on a stepped clock. */
#include "broker/security/mechanism.h"

#include "base/base64.h"
#include "broker/security/login.h"
#include "protocol/messages/all.h"
#include "tests/support/test_broker.h"
#include "tests/unit/security/fixture.h"

#define SASL_BROKER(...)                                                                     \
    test_broker_new("dev", "listeners=SASL_PLAINTEXT://localhost:0",                         \
                    "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER", \
                    __VA_ARGS__)

static const char *base64_of(struct digest digest)
{
    struct buffer text = {0};
    base64_encode(digest_bytes(&digest), &text);
    const char *kept = scratch_format("%s", buffer_text(&text));
    buffer_fini(&text);
    return kept;
}

Test(scram, gives_the_values_of_rfc_7677)
{
    const struct bytes exchange =
        BYTES("n=user,r=rOprNGfwEbeRWgbNEkqO,r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0,"
              "s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,c=biws,"
              "r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0");
    struct buffer salt = {0};
    struct error error;

    cr_assert(openssl_load(&error) == 0 && base64_decode(STR("W22ZaJ0SNY7soEsUEjb6gQ=="), &salt));
    struct digest salted =
        scram_salt_password(SCRAM_SHA_256, STR("pencil"), buffer_bytes(&salt), 4096);
    struct scram_keys keys = scram_derive_keys(SCRAM_SHA_256, digest_bytes(&salted));
    cr_expect_str_eq(base64_of(scram_mask(SCRAM_SHA_256, digest_bytes(&keys.client),
                                          digest_bytes(&keys.stored), exchange)),
                     "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
    cr_expect_str_eq(base64_of(scram_hmac(SCRAM_SHA_256, digest_bytes(&keys.server), exchange)),
                     "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    buffer_fini(&salt);
}

/* Plays a client against the broker. `damage` is the byte of all that the client sends which is
 * changed on the way, or -1. Returns how many it has sent, negated after a failure. */
static int converse(struct test_broker *t, struct sasl_credentials credentials, int damage)
{
    struct attempt attempt = {t->broker, &t->broker->security->listeners[0], credentials.mechanism};
    struct sasl_client client = {&credentials};
    struct buffer message = {0};
    struct error error;
    enum attempt_result result = ATTEMPT_CONTINUES;
    int sent = 0;
    int rc;

    while ((rc = sasl_client_step(&client, buffer_str(&attempt.reply), &message, &error)) > 0) {
        if (damage >= sent && damage < sent + (int)message.size) {
            message.data[damage - sent] ^= 0x10;
        }
        sent += (int)message.size;
        while ((result = attempt_step(&attempt, buffer_str(&message))) == ATTEMPT_WAITS) {
            test_broker_pass(t, 0);
        }
        message.size = 0;
        if (result == ATTEMPT_FAILS) {
            break;
        }
    }
    cr_assert(result != ATTEMPT_SUCCEEDS ||
              (rc == 0 && str_is(buffer_str(&attempt.user), credentials.user)));
    buffer_fini(&message);
    sasl_client_fini(&client);
    attempt_fini(&attempt);
    return result == ATTEMPT_SUCCEEDS ? sent : -sent;
}

Test(mechanisms, take_only_the_right_password)
{
    struct test_broker *t = SASL_BROKER("klamm.users=a\\,b=c:p:ä\\, \\\\, other:x");
    for (enum sasl_mechanism m = SASL_PLAIN; m <= SASL_SCRAM_SHA_512; m++) {
        cr_expect_gt(converse(t, (struct sasl_credentials){m, "a,b=c", "p:ä, \\"}, -1), 0);
        cr_expect_gt(converse(t, (struct sasl_credentials){m, "other", "x"}, -1), 0);
        cr_expect_lt(converse(t, (struct sasl_credentials){m, "a,b=c", "x"}, -1), 0);
        cr_expect_lt(converse(t, (struct sasl_credentials){m, "Other", "x"}, -1), 0);
        cr_expect_lt(converse(t, (struct sasl_credentials){m, "other", ""}, -1), 0);
    }
    test_broker_free(t);
}

Test(mechanisms, no_byte_of_a_login_can_be_changed)
{
    struct test_broker *t = SASL_BROKER("klamm.users=ann:pencil");
    for (enum sasl_mechanism m = SASL_PLAIN; m <= SASL_SCRAM_SHA_256; m++) {
        struct sasl_credentials ann = {m, "ann", "pencil"};
        int size = converse(t, ann, -1);
        cr_assert_gt(size, 0);
        for (int at = 0; at < size; at += m == SASL_PLAIN ? 1 : 3) {
            cr_expect_lt(converse(t, ann, at), 0, "%s, byte %d", sasl_mechanism_name(m), at);
        }
    }
    test_broker_free(t);
}

Test(mechanisms, a_listeners_jaas_users_override_the_brokers)
{
    const char *jaas =
        "listener.name.sasl_plaintext.plain.sasl.jaas.config=a.PlainLoginModule required "
        "username=\"broker\" password=\"x\" user_own=\"x\";";
    struct test_broker *t =
        SASL_BROKER("sasl.jaas.config=a.PlainLoginModule required user_all=\"x\";", jaas);
    cr_expect_gt(converse(t, (struct sasl_credentials){SASL_PLAIN, "own", "x"}, -1), 0);
    cr_expect_lt(converse(t, (struct sasl_credentials){SASL_PLAIN, "all", "x"}, -1), 0);
    cr_expect_lt(converse(t, (struct sasl_credentials){SASL_PLAIN, "broker", "x"}, -1), 0);
    cr_expect_lt(converse(t, (struct sasl_credentials){SASL_SCRAM_SHA_256, "own", "x"}, -1), 0);
    test_broker_free(t);
}

static struct str token_message(const char *claims)
{
    struct buffer token = {0};
    sasl_unsigned_token(str_from(claims), &token);
    const char *message = scratch_format("n,,\1host=h\1auth=bearer %s\1\1", buffer_text(&token));
    buffer_fini(&token);
    return str_from(message);
}

Test(mechanisms, tokens_follow_the_validators_options)
{
    const char *jaas =
        "sasl.jaas.config=a.OAuthBearerLoginModule required "
        "unsecuredValidatorPrincipalClaimName=who "
        "unsecuredValidatorRequiredScope='a b' unsecuredValidatorAllowableClockSkewMs='3000';";
    struct test_broker *t = SASL_BROKER(jaas);
    static const char *const cases[][2] = {
        {"{\"who\":\"ann\",\"exp\":1700000001,\"scope\":[\"b\",\"a\"]}", ""},
        {"{\"who\":\"ann\",\"exp\":1699999997.5,\"scope\":\"c a b\"}", ""},
        {"{\"who\":\"ann\",\"exp\":1699999997,\"scope\":\"a b\"}", "invalid_token"},
        {"{\"who\":\"ann\",\"exp\":1e300,\"iat\":1700000004,\"scope\":\"a b\"}", "invalid_token"},
        {"{\"sub\":\"ann\",\"exp\":1700000001,\"scope\":\"a b\"}", "invalid_token"},
        {"{\"who\":\"ann\",\"exp\":1700000001,\"scope\":\"a bc\"}", "insufficient_scope"},
        {"[]", "invalid_token"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct attempt attempt = {t->broker, &t->broker->security->listeners[0], SASL_OAUTHBEARER};
        bool is_good = cases[i][1][0] == '\0';
        cr_expect_eq(attempt_step(&attempt, token_message(cases[i][0])),
                     is_good ? ATTEMPT_SUCCEEDS : ATTEMPT_CONTINUES, "%s", cases[i][0]);
        EXPECT_IN(buffer_text(&attempt.reply), cases[i][1]);
        cr_expect(is_good || attempt_step(&attempt, token_message(cases[0][0])) == ATTEMPT_FAILS);
        attempt_fini(&attempt);
    }
    test_broker_free(t);
}

static enum login_result show(struct test_broker *t, struct login *login, int16_t key,
                              const void *req, int64_t *lifetime_ms)
{
    struct request *request = request_new(t->broker, &(struct origin){0});
    struct error error;
    request->api = api_find(key);
    request->version = 1;
    request->req = req;
    enum login_result result;
    while ((result = login_screen(login, request, &error)) == LOGIN_WAITS) {
        test_broker_pass(t, 0);
    }
    if (lifetime_ms != NULL) {
        *lifetime_ms = ((struct sasl_authenticate_resp *)request->resp)->session_lifetime_ms;
    }
    request_free(request);
    return result;
}

/* Returns the session's lifetime. */
static int64_t log_in(struct test_broker *t, struct login *login, const char *mechanism,
                      struct str message)
{
    int64_t lifetime_ms;
    cr_assert_eq(
        show(t, login, API_SASL_HANDSHAKE, &(struct sasl_handshake_req){str_from(mechanism)}, NULL),
        LOGIN_REPLIES);
    cr_assert_eq(login_max_frame_bytes(login), 524288);
    cr_assert_eq(show(t, login, API_SASL_AUTHENTICATE,
                      &(struct sasl_authenticate_req){str_bytes(message)}, &lifetime_ms),
                 LOGIN_REPLIES);
    cr_assert_eq(login_max_frame_bytes(login), t->config->socket_request_max_bytes);
    return lifetime_ms;
}

Test(session, ends_unless_it_is_renewed)
{
    struct test_broker *t = SASL_BROKER("klamm.users=ann:x", "connections.max.reauth.ms=5000");
    struct login *login = login_new(t->broker, 0, NULL);

    cr_expect_eq(log_in(t, login, "PLAIN", STR("\0ann\0x")), 5000);
    cr_expect(str_is(login_principal(login), "User:ann"));
    test_broker_pass(t, 6000); /* An idle client may renew late. */
    cr_expect_eq(log_in(t, login, "PLAIN", STR("\0ann\0x")), 5000);
    cr_expect_eq(
        show(t, login, API_SASL_HANDSHAKE, &(struct sasl_handshake_req){STR("PLAIN")}, NULL),
        LOGIN_PASSES, "only one renewal a second");
    test_broker_pass(t, 5000);
    cr_expect_eq(show(t, login, API_METADATA, &metadata_req_defaults, NULL), LOGIN_PASSES);
    test_broker_pass(t, 1);
    cr_expect_eq(show(t, login, API_METADATA, &metadata_req_defaults, NULL), LOGIN_CLOSES);
    login_free(login);

    login = login_new(t->broker, 0, NULL);
    cr_expect_eq(
        log_in(t, login, "OAUTHBEARER", token_message("{\"sub\":\"a\",\"exp\":1700000013}")), 1999);
    login_free(login);
    test_broker_free(t);
}
