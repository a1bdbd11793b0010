/* protocol/security/sasl.c: what a client says to log in. */
#include "protocol/security/sasl.h"

#include <time.h>

#include "base/base64.h"
#include "base/json.h"
#include "protocol/security/openssl.h"

enum { NONCE_LENGTH = 32, TOKEN_LIFE_SECONDS = 24 * 60 * 60 };

const char *sasl_mechanism_name(enum sasl_mechanism mechanism)
{
    return mechanism == SASL_PLAIN         ? "PLAIN"
           : mechanism == SASL_OAUTHBEARER ? "OAUTHBEARER"
                                           : scram_name((enum scram_hash)mechanism);
}

bool sasl_mechanism_find(struct str name, enum sasl_mechanism *mechanism)
{
    for (enum sasl_mechanism each = 0; each < SASL_MECHANISM_COUNT; each++) {
        if (str_is(name, sasl_mechanism_name(each))) {
            *mechanism = each;
            return true;
        }
    }
    return false;
}

void sasl_client_fini(struct sasl_client *client)
{
    buffer_fini(&client->exchange);
}

static void append_token_part(struct str json, struct buffer *out)
{
    size_t start = out->size;
    base64_encode(str_bytes(json), out);
    while (out->size > start && out->data[out->size - 1] == '=') {
        out->size--;
    }
    for (uint8_t *c = out->data + start; c < out->data + out->size; c++) {
        *c = *c == '+' ? '-' : *c == '/' ? '_' : *c;
    }
    buffer_append(out, ".", 1);
}

void sasl_unsigned_token(struct str claims_json, struct buffer *out)
{
    append_token_part(STR("{\"alg\":\"none\"}"), out);
    append_token_part(claims_json, out);
}

static void send_token(const char *subject, struct buffer *out)
{
    struct buffer claims = {0};
    struct json json = {.out = &claims};
    json_begin_object(&json, NULL);
    json_put_text(&json, "sub", subject);
    json_put_int(&json, "exp", time(NULL) + TOKEN_LIFE_SECONDS);
    json_end_object(&json);

    buffer_format(out, "n,,\1auth=Bearer ");
    sasl_unsigned_token(buffer_str(&claims), out);
    buffer_format(out, "\1\1");
    buffer_fini(&claims);
}

static int send_scram_name(struct sasl_client *client, struct buffer *out, struct error *error)
{
    int rc = openssl_load(error);
    if (rc < 0) {
        return rc;
    }
    buffer_format(&client->exchange, "n=");
    scram_escape_name(str_from(client->credentials->user), &client->exchange);
    buffer_format(&client->exchange, ",r=");
    secret_append_text(&client->exchange, NONCE_LENGTH);
    buffer_format(out, "n,,%s", buffer_text(&client->exchange));
    return 1;
}

static int send_scram_proof(struct sasl_client *client, struct str challenge, struct buffer *out,
                            struct error *error)
{
    enum scram_hash hash = (enum scram_hash)client->credentials->mechanism;
    struct buffer *exchange = &client->exchange;
    struct str own_nonce =
        str_slice(buffer_str(exchange), exchange->size - NONCE_LENGTH, NONCE_LENGTH);
    struct str rest = challenge;
    struct str nonce;
    struct str salt_text;
    struct str count;
    struct buffer salt = {0};
    int64_t iterations;

    if (!scram_take_attribute(&rest, 'r', &nonce) || !str_has_prefix(nonce, own_nonce) ||
        !scram_take_attribute(&rest, 's', &salt_text) ||
        !scram_take_attribute(&rest, 'i', &count) || !str_to_int64(count, &iterations) ||
        iterations < SCRAM_MIN_ITERATIONS || iterations > SCRAM_MAX_ITERATIONS ||
        !base64_decode(salt_text, &salt)) {
        buffer_fini(&salt);
        return error_set(error, -EBADMSG, "the broker's SCRAM challenge is not valid");
    }
    struct digest salted = scram_salt_password(hash, str_from(client->credentials->password),
                                               buffer_bytes(&salt), (int32_t)iterations);
    struct scram_keys keys = scram_derive_keys(hash, digest_bytes(&salted));
    buffer_fini(&salt);

    buffer_format(exchange, ",%.*s,c=biws,r=%.*s", STR_ARG(challenge), STR_ARG(nonce));
    struct digest proof = scram_mask(hash, digest_bytes(&keys.client), digest_bytes(&keys.stored),
                                     buffer_bytes(exchange));
    client->server_signature = scram_hmac(hash, digest_bytes(&keys.server), buffer_bytes(exchange));
    buffer_format(out, "c=biws,r=%.*s,p=", STR_ARG(nonce));
    base64_encode(digest_bytes(&proof), out);
    return 1;
}

static int check_scram_server(struct sasl_client *client, struct str challenge, struct error *error)
{
    struct buffer signature = {0};
    struct str text;
    bool is_genuine =
        scram_take_attribute(&challenge, 'v', &text) && base64_decode(text, &signature) &&
        secrets_equal(buffer_bytes(&signature), digest_bytes(&client->server_signature));
    buffer_fini(&signature);
    return is_genuine ? 0
                      : error_set(error, -EACCES, "the broker cannot prove that it knows the user");
}

int sasl_client_step(struct sasl_client *client, struct str challenge, struct buffer *out,
                     struct error *error)
{
    const struct sasl_credentials *credentials = client->credentials;
    int step = client->step++;

    if (scram_hash_is_known(credentials->mechanism)) {
        return step == 0   ? send_scram_name(client, out, error)
               : step == 1 ? send_scram_proof(client, challenge, out, error)
                           : check_scram_server(client, challenge, error);
    }
    if (step > 0) {
        return challenge.size == 0 ? 0
                                   : error_set(error, -EACCES, "the broker refuses the login: %.*s",
                                               STR_ARG(challenge));
    }
    if (credentials->mechanism == SASL_PLAIN) {
        buffer_format(out, "%c%s%c%s", 0, credentials->user, 0, credentials->password);
    } else {
        send_token(credentials->user, out);
    }
    return 1;
}
