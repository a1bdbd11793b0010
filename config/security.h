/* config/security.h: the security settings that differ by listener, and the list of users.
 *
 * `listener.name.NAME.KEY` overrides `KEY` for one listener, and `listener.name.NAME.MECHANISM.KEY`
 * for one SASL mechanism on it. */
#ifndef CONFIG_SECURITY_H
#define CONFIG_SECURITY_H

#include "base/buffer.h"
#include "config/broker_config.h"

/* The terminated value of a key in config/security_keys.c, or NULL if it is unset or empty.
 * `mechanism` may be NULL. */
const char *listener_setting(const struct broker_config *config,
                             const struct listener_config *listener, const char *mechanism,
                             const char *key);

/* The JAAS file that KAFKA_OPTS names with -Djava.security.auth.login.config; null if none. */
struct str config_jaas_path(const struct broker_config *config);

/* Whether a setting that has no row of its own is read by one of those two. */
bool security_reads(const struct broker_config *config, struct str key);

/* Whether any listener turns away clients that show no password or certificate. */
bool config_needs_credentials(const struct broker_config *config);

/* Completes the listeners, whose protocols have been read. Returns 0, or -EINVAL with the cause. */
int security_resolve(struct broker_config *config, struct error *error);

/* Appends "NAME:PASSWORD" to a value for klamm.users. */
void user_list_append(struct buffer *list, struct str user);

/* Takes the next user off such a value. Returns 1, 0 at the end, or -EINVAL. */
int user_list_next(struct str *rest, struct buffer *name, struct buffer *password,
                   struct error *error);

#endif
