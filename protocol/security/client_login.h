/* protocol/security/client_login.h: the requests by which a client logs in. */
#ifndef PROTOCOL_SECURITY_CLIENT_LOGIN_H
#define PROTOCOL_SECURITY_CLIENT_LOGIN_H

#include "protocol/client.h"
#include "protocol/security/sasl.h"

/* `*lifetime_ms` is 0 if the login does not expire. A refusal is -EACCES, with the broker's words.
 */
int client_log_in(struct client *client, const struct sasl_credentials *credentials,
                  int64_t *lifetime_ms, struct error *error);

#endif
