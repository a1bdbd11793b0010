/* cli/client_config.h: how a command connects: --command-config, --command-property and --user.
 *
 * The keys are those of the Java client or of librdkafka. Others than those for addresses and
 * security are passed over, so that an application's own file will do. */
#ifndef CLI_CLIENT_CONFIG_H
#define CLI_CLIENT_CONFIG_H

#include "cli/command.h"
#include "config/settings.h"
#include "protocol/security/sasl.h"
#include "protocol/security/tls.h"

/* Rows for a list of options. */
/* clang-format off */
#define CLIENT_CONFIG_OPTIONS                                                                      \
    {"command-config", "FILE",                                                                     \
     "A client's properties, Java's or librdkafka's. Default: KLAMM_CLIENT_CONFIG."},              \
    {"command-property", "KEY=VALUE", "One such property, over the file's.", .repeats = true},     \
    {"user", "NAME:PASSWORD", "Log in as this user; with SASL, by default by SCRAM-SHA-256."}
/* clang-format on */

/* Texts are NULL where nothing is set. It must not move once it has been read. */
struct client_config {
    const char *bootstrap_servers;
    const char *client_id;
    bool has_tls;
    struct tls_options tls;
    bool has_sasl;
    struct sasl_credentials sasl;

    struct settings properties;
    struct settings login; /* The options of sasl.jaas.config, or their like. */
};

/* Call client_config_fini after a failure too. */
int client_config_read(const struct invocation *invocation, struct client_config *config,
                       struct error *error);
void client_config_fini(struct client_config *config);

#endif
