/* protocol/security/client_login.c: SaslHandshake, and then SaslAuthenticate until it is done. */
#include "protocol/security/client_login.h"

#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"

enum { FRAMED_HANDSHAKE = 1 };

static int shake_hands(struct client *client, const char *mechanism, struct arena *arena,
                       struct error *error)
{
    struct sasl_handshake_resp resp;
    int rc = client_call(client, &sasl_handshake_api, FRAMED_HANDSHAKE,
                         &(struct sasl_handshake_req){str_from(mechanism)}, arena, &resp, error);
    if (rc < 0 || resp.error == KAFKA_NONE) {
        return rc;
    }
    if (resp.error != KAFKA_UNSUPPORTED_SASL_MECHANISM) {
        return error_set(error, -EACCES, "the listener expects no login (%s)",
                         kafka_error_name(resp.error));
    }
    struct buffer offered = {0};
    for (int32_t i = 0; i < resp.mechanisms.count; i++) {
        buffer_format(&offered, "%s%.*s", i > 0 ? ", " : "", STR_ARG(resp.mechanisms.items[i]));
    }
    error_format(error, "the listener lacks %s, and has %s", mechanism, buffer_text(&offered));
    buffer_fini(&offered);
    return -EACCES;
}

int client_log_in(struct client *client, const struct sasl_credentials *credentials,
                  int64_t *lifetime_ms, struct error *error)
{
    struct arena arena = {0};
    struct sasl_client sasl = {credentials};
    struct sasl_authenticate_resp resp = sasl_authenticate_resp_defaults;
    struct buffer message = {0};

    int version = client_version(client, &sasl_authenticate_api, error);
    int rc = version < 0
                 ? version
                 : shake_hands(client, sasl_mechanism_name(credentials->mechanism), &arena, error);
    while (rc == 0 &&
           (rc = sasl_client_step(&sasl, bytes_str(resp.auth_bytes), &message, error)) > 0) {
        rc = client_call(client, &sasl_authenticate_api, version,
                         &(struct sasl_authenticate_req){buffer_bytes(&message)}, &arena, &resp,
                         error);
        if (rc == 0 && resp.error != KAFKA_NONE) {
            rc = error_set(error, -EACCES, "%.*s (%s)", STR_ARG(resp.error_message),
                           kafka_error_name(resp.error));
        }
        message.size = 0;
    }
    *lifetime_ms = resp.session_lifetime_ms;
    buffer_fini(&message);
    sasl_client_fini(&sasl);
    arena_fini(&arena);
    return rc;
}
