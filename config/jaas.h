/* config/jaas.h: reads Java's login configuration, as in sasl.jaas.config and JAAS files.
 *
 *     org.apache.kafka.common.security.plain.PlainLoginModule required user_alice="secret";
 *
 * Failures are -EINVAL. Their messages never quote a value, which may be a password. */
#ifndef CONFIG_JAAS_H
#define CONFIG_JAAS_H

#include "base/arena.h"
#include "config/settings.h"

enum { JAAS_MAX_BYTES = 1 << 20 };

/* Adds the options of the modules in `text` whose class name ends in `module`. */
int jaas_read_modules(struct str text, const char *module, struct settings *options,
                      struct error *error);

/* The same for one section, `NAME { modules };`, of a file. Returns 1 if it has the section. */
int jaas_read_section(struct str text, const char *section, const char *module,
                      struct settings *options, struct error *error);

#endif
