/* protocol/security/sasl.h: the SASL mechanisms, and a client's side of each. */
#ifndef PROTOCOL_SECURITY_SASL_H
#define PROTOCOL_SECURITY_SASL_H

#include "base/error.h"
#include "protocol/security/scram.h"

enum sasl_mechanism {
    SASL_PLAIN,
    SASL_SCRAM_SHA_256 = SCRAM_SHA_256,
    SASL_SCRAM_SHA_512 = SCRAM_SHA_512,
    SASL_OAUTHBEARER,
    SASL_MECHANISM_COUNT,
};

const char *sasl_mechanism_name(enum sasl_mechanism mechanism);

/* False for any other name. Case matters, as on the wire. */
bool sasl_mechanism_find(struct str name, enum sasl_mechanism *mechanism);

struct sasl_credentials {
    enum sasl_mechanism mechanism;
    const char *user; /* For OAUTHBEARER, the subject of an unsigned token. */
    const char *password;
};

/* Start with `{credentials}`. */
struct sasl_client {
    const struct sasl_credentials *credentials;
    int step;
    struct buffer exchange; /* SCRAM signs all that was said. */
    struct digest server_signature;
};

void sasl_client_fini(struct sasl_client *client);

/* Takes the server's last message, which is empty at first. Returns 1 with the next message
 * appended to `out`, 0 once logged in, or a negative errno. */
int sasl_client_step(struct sasl_client *client, struct str challenge, struct buffer *out,
                     struct error *error);

/* Appends a token with no signature, as Kafka's development login makes them. */
void sasl_unsigned_token(struct str claims_json, struct buffer *out);

#endif
