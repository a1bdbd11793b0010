/* broker/security/login.h: who a connection's client is, and the SASL requests that settle it.
 *
 * It does no I/O. A connection on a listener with TLS or SASL shows it every request first. Until
 * the client has logged in, only ApiVersions gets past it. */
#ifndef BROKER_SECURITY_LOGIN_H
#define BROKER_SECURITY_LOGIN_H

#include "broker/request.h"
#include "protocol/security/tls.h"

struct login;

/* NULL for a listener that asks for neither a login nor a certificate. `wake`, which may be NULL,
 * is started when login_is_waiting ceases to hold. */
struct login *login_new(struct broker *broker, size_t listener, struct timer *wake);

/* Accepts NULL. */
void login_free(struct login *login);

/* Valid until the next call below. */
struct str login_principal(const struct login *login);

/* Whether the client has logged in, or needs no login, and is not renewing it. */
bool login_is_complete(const struct login *login);

/* Whether its password is being checked. */
bool login_is_waiting(const struct login *login);

/* The largest frame that the client may send now. */
int32_t login_max_frame_bytes(const struct login *login);

/* Call it before each frame is looked at. False, with the cause, if the client's certificate
 * gives no user. */
bool login_take_certificate(struct login *login, const struct tls *tls, struct error *error);

enum login_result {
    LOGIN_PASSES,  /* Dispatch the request. */
    LOGIN_REPLIES, /* The request has its response. */
    LOGIN_WAITS,   /* Show it the same frame again once it is no longer waiting. */
    LOGIN_FAILS,   /* Send the response, if there is one, and close. `error` has the cause. */
    LOGIN_CLOSES,  /* Close without a reply. Likewise. */
};

enum login_result login_screen(struct login *login, struct request *request, struct error *error);

/* After version 0 of SaslHandshake, frames hold bare SASL messages, and go here instead. With
 * LOGIN_REPLIES, `reply` is to be sent in a bare frame too. */
bool login_expects_bare_message(const struct login *login);
enum login_result login_take_bare_message(struct login *login, struct bytes message,
                                          struct bytes *reply, struct error *error);

#endif
