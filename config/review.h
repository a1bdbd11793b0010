/* config/review.h: tells the user which of their settings have no effect. */
#ifndef CONFIG_REVIEW_H
#define CONFIG_REVIEW_H

#include "config/broker_config.h"

/* Logs a warning for each unknown key, and one line for all that are ignored. `given` is what
 * `config` was made from. */
void config_review(const struct broker_config *config, const struct settings *given,
                   struct logger *logger);

#endif
