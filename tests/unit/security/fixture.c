#include "tests/unit/security/fixture.h"

struct client *try_connect(const struct live_broker *broker, struct tls_context *tls,
                           const struct sasl_credentials *sasl, struct error *error)
{
    struct client_options options = {"127.0.0.1", broker->port, .timeout_ms = PATIENCE_MS,
                                     .tls = tls, .sasl = sasl};
    struct client *client;
    (void)client_open(&options, &client, error);
    return client;
}

const char *write_pem(const struct keystore *store, bool has_key)
{
    const char *path = scratch_unique_path("pem");
    struct buffer pem = {0};
    keystore_write_pem(has_key ? store->key : NULL, store->certificates.items[0], &pem);
    scratch_write(path, buffer_bytes(&pem));
    buffer_fini(&pem);
    return path;
}

void set_quota(struct broker *broker, struct quota_entity entity, enum quota_limit limit,
               double value)
{
    double limits[QUOTA_LIMIT_COUNT] = {0};
    limits[limit] = value;
    cr_assert_eq(quotas_store(broker, &entity, limits), KAFKA_NONE);
}
