/* cli/setup.h: what a broker is to be, gathered from its file, the environment and the flags. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "cli/command.h"
#include "config/broker_config.h"
#include "config/topic_spec.h"

/* The flags that stand for settings. */
extern const struct command_option setup_options[];

struct setup {
    struct settings given;
    struct topic_specs topics; /* Those of the environment. */
    struct broker_config *config;
    struct logger logger;
};

/* Reads `path`, which may be NULL, then the environment, then `forced`, which may be NULL, then
 * the flags. Logs what has no effect. Call setup_fini also after a failure. */
int setup_init(struct setup *setup, const struct invocation *invocation, const char *path,
               const struct settings *forced, struct error *error);
void setup_fini(struct setup *setup);

#endif
