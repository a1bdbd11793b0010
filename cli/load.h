/* cli/load.h: --load TOPIC=FILE, which puts exported records in place before the ports open. */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include "broker/broker.h"
#include "cli/command.h"

/* Checks only the form of the flags. Returns 0 or COMMAND_MISUSED. */
int load_check(const struct invocation *invocation, struct error *error);

/* Creates the topics that are missing, and writes the files' records to those that have never had
 * any, so that a restart adds nothing. Every file is read before a record is written. */
int load_records(struct broker *broker, const struct invocation *invocation, struct error *error);

#endif
