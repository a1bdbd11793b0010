/* config/environment.h: reads the variables that configure the common Kafka container images. */
#ifndef CONFIG_ENVIRONMENT_H
#define CONFIG_ENVIRONMENT_H

#include "config/settings.h"
#include "config/topic_spec.h"

/* Adds the settings and the topics in `variables`, which are "NAME=VALUE" up to a NULL.
 * Returns 0, or -EINVAL with the variable's name and the cause. */
int environment_read(const char *const *variables, struct settings *settings,
                     struct topic_specs *topics, struct error *error);

#endif
