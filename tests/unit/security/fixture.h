/* tests/unit/security/fixture.h: logging in to a live broker, and certificates to do it with. */
#ifndef TESTS_UNIT_SECURITY_FIXTURE_H
#define TESTS_UNIT_SECURITY_FIXTURE_H

#include "broker/security/quotas.h"
#include "protocol/security/certificate.h"
#include "protocol/security/sasl.h"
#include "protocol/security/tls.h"
#include "tests/support/live_broker.h"

#define WITH_AUTHORIZER \
    "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"

#define EXPECT_IN(text, part) cr_expect(strstr(text, part), "no \"%s\" in: %s", part, text)

/* NULL, with `error` filled, if the connection or the login fails. `sasl` must outlive it. */
struct client *try_connect(const struct live_broker *broker, struct tls_context *tls,
                           const struct sasl_credentials *sasl, struct error *error);

/* Runs a command against the broker. */
#define klamm_at(broker, ...) klamm_run(__VA_ARGS__, "-b", (broker)->bootstrap)

/* Writes a certificate, with its key if `has_key`, and returns the file's path. */
const char *write_pem(const struct keystore *store, bool has_key);

/* Makes this the entity's only limit. 0 removes it. */
void set_quota(struct broker *broker, struct quota_entity entity, enum quota_limit limit,
               double value);

#endif
