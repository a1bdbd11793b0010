/* cli/instance.h: a broker in this process, from its settings to its open ports and back. */
#ifndef CLI_INSTANCE_H
#define CLI_INSTANCE_H

#include <uv.h>

#include "cli/setup.h"

/* The flags for what happens at the start. A command that has them also has setup_options. */
extern const struct command_option instance_options[];

struct instance {
    struct server *server;
    struct web *web;
    char *bootstrap_servers;
    const char *http_url;   /* NULL while HTTP is not served. */
    const char *ready_file; /* To be removed at the end, or NULL. */
};

/* Opens the data directory, prepares it, opens the ports and writes the ready file. Borrows all
 * its arguments. Call instance_close also after a failure. */
int instance_open(struct instance *instance, uv_loop_t *loop, struct setup *setup,
                  const struct invocation *invocation, struct error *error);

/* Run the loop once more afterwards, to release what is left. */
int instance_close(struct instance *instance, struct error *error);

#endif
