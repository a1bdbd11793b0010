/* broker/security/password.h: checks a password that a client has sent, by PLAIN or over HTTP.
 *
 * A stored user's password must be salted to be compared, which is slow on purpose. A worker does
 * that, for one client at a time. A password that was right is then remembered as a quick, keyed
 * hash, because HTTP sends it with every request. All of it needs openssl_load first. */
#ifndef BROKER_SECURITY_PASSWORD_H
#define BROKER_SECURITY_PASSWORD_H

#include "broker/broker.h"
#include "protocol/security/scram.h"

struct listener_security;
struct passwords;

struct passwords *passwords_new(struct broker *broker);

/* No check may be pending. Waits for the worker. Accepts NULL. */
void passwords_free(struct passwords *passwords);

/* The quick hash, under a key that lasts for this run. */
struct digest password_fingerprint(const struct passwords *passwords, struct str password);

enum password_verdict { PASSWORD_UNCHECKED, PASSWORD_PENDING, PASSWORD_RIGHT, PASSWORD_WRONG };

/* Embed it, zeroed but for `wake`. It must not move while it is pending. */
struct password_check {
    struct timer *wake; /* Started when a pending check gets its verdict. May be NULL. */
    enum password_verdict verdict;

    struct passwords *passwords;
    struct str name;
    struct str password;
    struct list link;
};

/* Tries the JAAS users of `listener`, or with NULL of all, and then the stored users. The verdict
 * is PASSWORD_RIGHT or PASSWORD_PENDING on return. A refusal takes as long for an unknown user as
 * for a wrong password. Both texts are copied. */
void password_check_start(struct password_check *check, const struct broker *broker,
                          const struct listener_security *listener, struct str name,
                          struct str password);

/* Gives up the check if it is pending. Accepts one that was never started. */
void password_check_fini(struct password_check *check);

#endif
