/* broker/net/exposure.c: finds the ports that are neither on loopback nor guarded. */
#include "broker/net/exposure.h"

#include "broker/net/address.h"
#include "broker/security/security.h"
#include "config/security.h"

static bool is_beyond_loopback(struct str host)
{
    union address addresses[ADDRESS_MAX_RESOLVED];
    struct error ignored; /* It has been bound, so it resolves. */

    for (int count = address_resolve(host.data, addresses, &ignored); count > 0; count--) {
        if (!address_is_loopback(&addresses[count - 1])) {
            return true;
        }
    }
    return false;
}

/* Anyone can make an unsigned token. */
static bool takes_tokens(const struct listener_security *listener)
{
    for (int32_t i = 0; i < listener->mechanism_count; i++) {
        if (listener->mechanisms[i] == SASL_OAUTHBEARER) {
            return true;
        }
    }
    return false;
}

void warn_of_exposure(const struct broker *broker, bool serves_http)
{
    const struct broker_config *config = broker->config;
    struct buffer names = {0};

    for (int32_t i = 0; i < config->listener_count; i++) {
        const struct listener_config *listener = &config->listeners[i];
        bool has_tokens = takes_tokens(&broker->security->listeners[i]);
        bool is_guarded = listener->needs_certificate || (listener->has_sasl && !has_tokens);
        if (!is_guarded && is_beyond_loopback(listener->host)) {
            buffer_format(&names, "%slistener %s%s", names.size > 0 ? ", " : "",
                          listener->name.data, has_tokens ? " (with an unsigned token)" : "");
        }
    }
    if (serves_http && !config_needs_credentials(config) && is_beyond_loopback(config->http.host)) {
        buffer_format(&names, "%sHTTP", names.size > 0 ? ", " : "");
    }
    if (names.size > 0) {
        logger_warn(broker->runtime->logger,
                    "other machines can use these without authentication: %s; listen on localhost, "
                    "or see --secure",
                    buffer_text(&names));
    }
    buffer_fini(&names);
}
