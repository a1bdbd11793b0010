/* broker/security/security.h: the part of security that comes from the settings: what each
 * listener demands, the users that exist from the start, and the super users.
 *
 * A broker that uses none of it never loads OpenSSL. */
#ifndef BROKER_SECURITY_SECURITY_H
#define BROKER_SECURITY_SECURITY_H

#include "base/map.h"
#include "broker/security/password.h"
#include "protocol/messages/security_records.h"
#include "protocol/security/sasl.h"
#include "protocol/security/tls.h"

#define ANONYMOUS_PRINCIPAL "User:ANONYMOUS"

/* What is asked of an unsigned OAUTHBEARER token. */
struct token_rules {
    struct str principal_claim;
    struct str scope_claim;
    struct str required_scope; /* Words with spaces between them. */
    int64_t clock_skew_ms;
};

struct listener_security {
    struct tls_context *tls; /* NULL without TLS. */
    struct subject_rules *subject_rules;

    enum sasl_mechanism mechanisms[SASL_MECHANISM_COUNT];
    int32_t mechanism_count;                      /* 0 without SASL. */
    int64_t max_session_ms[SASL_MECHANISM_COUNT]; /* 0 for no limit. */
    struct map plain_users; /* From JAAS: a name's `struct digest`, by password_fingerprint. */
    struct token_rules token_rules;
};

/* A credential of a user who exists from the start. */
struct seed {
    struct credential_key key;
    struct credential_value value;
};

struct security {
    struct listener_security listeners[CONFIG_MAX_LISTENERS];
    struct secure_files *secure; /* NULL without --secure. */
    struct tls_context *https;   /* Likewise. */
    struct passwords *passwords; /* NULL unless a listener asks for credentials. */
    VEC(struct seed) seeds;
    VEC(struct str) super_users;
    struct arena arena;
};

/* Reads the settings and the files that they name, once the store is open, and sets
 * `broker->security`, also on failure. Then calls security_seed. */
int security_open(struct broker *broker, struct error *error);

/* Accepts NULL. */
void security_free(struct security *security);

/* Stores the users of klamm.users and --secure, whose passwords replace any that they had. */
int security_seed(struct broker *broker, struct error *error);

/* Under --secure, writes the clients' settings and says where they are. */
int security_publish(const struct broker *broker, const char *bootstrap_servers,
                     struct error *error);

bool security_is_super_user(const struct security *security, struct str principal);

#endif
