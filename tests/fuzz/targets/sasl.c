/* tests/fuzz/targets/sasl.c: all that a stranger can make a SASL listener parse.
 *
 * The first byte picks a mechanism, or whole frames for a connection's login. Each message follows
 * after a byte with its size. Nobody here knows the password, so only a token may succeed. */
#include "broker/security/login.h"
#include "broker/security/mechanism.h"
#include "broker/wire.h"
#include "protocol/messages/all.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memfs.h"
#include "tests/support/simulation.h"

enum { WHOLE_FRAMES = SASL_MECHANISM_COUNT, CLAIMS, MODE_COUNT };

static struct simulation simulation;

/* Logging in changes nothing in it, so one serves every input. */
static struct broker *shared_broker(void)
{
    static struct broker *broker;
    static struct memfs *disk;
    struct settings settings = {0};
    struct broker_config *config;
    struct error error;

    if (broker == NULL) {
        simulation_init(&simulation, 1);
        disk = memfs_new(1);
        settings_put(&settings, STR("log.dirs"), STR("/data"));
        settings_put(&settings, STR("klamm.users"), STR("ann:a password that no mutation finds"));
        settings_put(&settings, STR("sasl.enabled.mechanisms"),
                     STR("PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER"));
        settings_put(&settings, STR("sasl.jaas.config"),
                     STR("OAuthBearerLoginModule required unsecuredValidatorRequiredScope=a;"));
        ASSERT(broker_config_new(&settings, &config, &error) == 0);
        ASSERT(broker_open(&simulation.runtime, &disk->fs, config, &broker, &error) == 0);
        settings_fini(&settings);
    }
    return broker;
}

static void feed_mechanism(enum sasl_mechanism mechanism, struct bytes input)
{
    struct broker *broker = shared_broker();
    struct attempt attempt = {broker, &broker->security->listeners[0], mechanism};
    enum attempt_result result;

    do {
        /* A copy of its own, so that reading past its end shows. */
        struct bytes message = bytes_clone(take_bytes(&input, take_byte(&input)));
        while ((result = attempt_step(&attempt, bytes_str(message))) == ATTEMPT_WAITS) {
            simulation_settle(&simulation);
        }
        bytes_free(&message);
    } while (result == ATTEMPT_CONTINUES);
    ASSERT(attempt.step <= 2);
    ASSERT(result == ATTEMPT_FAILS ? attempt.cause != NULL
                                   : mechanism == SASL_OAUTHBEARER && attempt.user.size > 0);
    attempt_fini(&attempt);
}

static void put_message(struct buffer *out, struct bytes message)
{
    put_byte(out, (unsigned)message.size);
    buffer_append(out, message.data, message.size);
}

/* Mutations would seldom get through base64 to the claims. */
static void put_token(struct buffer *out, struct bytes claims)
{
    struct buffer message = {0};
    buffer_format(&message, "n,,\1auth=Bearer ");
    sasl_unsigned_token(bytes_str(claims), &message);
    buffer_format(&message, "\1\1");
    put_message(out, buffer_bytes(&message));
    buffer_fini(&message);
}

static void feed_frames(struct bytes input)
{
    struct login *login = login_new(shared_broker(), 0, NULL);
    enum login_result result = LOGIN_PASSES;
    struct error error;

    while (input.size > 0 && (result == LOGIN_PASSES || result == LOGIN_REPLIES)) {
        struct bytes frame = take_bytes(&input, take_byte(&input));
        if (login_expects_bare_message(login)) {
            struct bytes reply;
            while ((result = login_take_bare_message(login, frame, &reply, &error)) ==
                   LOGIN_WAITS) {
                simulation_settle(&simulation);
            }
            continue;
        }
        struct request *request = wire_decode(shared_broker(), &(struct origin){0}, frame, &error);
        if (request == NULL) {
            break;
        }
        while ((result = login_screen(login, request, &error)) == LOGIN_WAITS) {
            simulation_settle(&simulation);
        }
        ASSERT(result != LOGIN_PASSES || request->api->schema->key == API_API_VERSIONS ||
               login_is_complete(login));
        request_free(request);
    }
    login_free(login);
}

void fuzz_one(struct bytes input)
{
    unsigned mode = take_byte(&input) % MODE_COUNT;
    struct buffer token = {0};

    if (mode == WHOLE_FRAMES) {
        feed_frames(input);
    } else if (mode == CLAIMS) {
        put_token(&token, input);
        feed_mechanism(SASL_OAUTHBEARER, buffer_bytes(&token));
    } else {
        feed_mechanism((enum sasl_mechanism)mode, input);
    }
    buffer_fini(&token);
}

static void put_request(struct buffer *out, const struct api *api, int16_t version, const void *req)
{
    struct buffer frame = {0};
    ASSERT(request_frame_encode(api, version, 1, STR(""), req, &frame));
    put_message(out,
                bytes_slice(buffer_bytes(&frame), FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES));
    buffer_fini(&frame);
}

void fuzz_write_seeds(void)
{
    const struct bytes claims = BYTES("{\"sub\":\"ann\",\"iat\":1,\"exp\":2e9,\"scope\":[\"a\"]}");
    const struct bytes first = BYTES("n,a=ann,n=ann,r=nonce,x=y");
    struct buffer seed = {0};

    put_byte(&seed, SASL_PLAIN);
    put_message(&seed, BYTES("ann\0ann\0guess"));
    fuzz_seed(&seed);
    put_byte(&seed, SASL_SCRAM_SHA_256);
    put_message(&seed, first);
    put_message(&seed,
                BYTES("c=bixhPWFubiw=,r=nonce,p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="));
    fuzz_seed(&seed);
    put_byte(&seed, SASL_OAUTHBEARER);
    put_token(&seed, claims);
    fuzz_seed(&seed);
    put_byte(&seed, CLAIMS);
    buffer_append(&seed, claims.data, claims.size);
    fuzz_seed(&seed);

    for (int16_t version = 0; version <= 1; version++) {
        put_byte(&seed, WHOLE_FRAMES);
        put_request(&seed, &api_versions_api, 0, &api_versions_req_defaults);
        put_request(
            &seed, &sasl_handshake_api, version,
            &(struct sasl_handshake_req){version == 0 ? STR("OAUTHBEARER") : STR("SCRAM-SHA-512")});
        if (version == 0) {
            put_token(&seed, claims);
        } else {
            put_request(&seed, &sasl_authenticate_api, 2, &(struct sasl_authenticate_req){first});
        }
        put_request(&seed, &metadata_api, 0, &metadata_req_defaults);
        fuzz_seed(&seed);
    }
    buffer_fini(&seed);
}
