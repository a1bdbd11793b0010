/* cli/daily/topic.h: what the `klamm topic` commands share. */
#ifndef CLI_DAILY_TOPIC_H
#define CLI_DAILY_TOPIC_H

#include "cli/session.h"

enum { RESOURCE_TOPIC = 2 };

#define TOPIC_NAME_OPTION                                           \
    {                                                               \
        "name", "NAME", "The topic, in place of the argument NAME." \
    }

/* From the operand or from --name. Returns 0 or COMMAND_MISUSED. */
int topic_name_of(const struct invocation *invocation, struct str *name, struct error *error);

/* Prints what `klamm topic describe` does. */
int topic_print(struct session *session, struct str name, bool with_defaults, struct error *error);

#endif
