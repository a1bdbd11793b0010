/* cli/commands.h: every command, in the order in which --help lists them.
 *
 * The row NAME stands for a `const struct command NAME_command`. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

/* clang-format off */
#define COMMAND_TABLE(ROW) \
    ROW(serve) \
    ROW(run) \
    ROW(topic_list) \
    ROW(topic_describe) \
    ROW(topic_create) \
    ROW(topic_update) \
    ROW(topic_delete) \
    ROW(topic_truncate) \
    ROW(topic_compact) \
    ROW(produce) \
    ROW(consume) \
    ROW(group_list) \
    ROW(group_describe) \
    ROW(group_delete) \
    ROW(group_reset_offsets) \
    ROW(user_list) \
    ROW(user_set) \
    ROW(user_delete) \
    ROW(acl_list) \
    ROW(acl_create) \
    ROW(acl_delete) \
    ROW(schema_list) \
    ROW(schema_get) \
    ROW(schema_register) \
    ROW(schema_check) \
    ROW(schema_delete) \
    ROW(broker_list) \
    ROW(broker_stop) \
    ROW(broker_start) \
    ROW(broker_pause) \
    ROW(broker_resume) \
    ROW(broker_restart) \
    ROW(log_verify) \
    ROW(log_dump) \
    ROW(config) \
    ROW(fault_add) \
    ROW(fault_list) \
    ROW(fault_remove) \
    ROW(fault_clear) \
    ROW(advertise) \
    ROW(trace) \
    ROW(hints) \
    ROW(clients) \
    ROW(stats) \
    ROW(usage) \
    ROW(wait_ready) \
    ROW(wait_records) \
    ROW(wait_assigned) \
    ROW(wait_caught_up) \
    ROW(reset) \
    ROW(snapshot_save) \
    ROW(snapshot_restore) \
    ROW(snapshot_list) \
    ROW(snapshot_delete) \
    ROW(snapshot_export) \
    ROW(clock_advance) \
    ROW(doctor) \
    ROW(completion) \
    ROW(help) \
    ROW(version)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMAND_TABLE(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* Ends in NULL. */
extern const struct command *const commands[];

/* The command whose name `words` start with, or NULL. Moves `*words` past the name. */
const struct command *commands_find(const char *const **words);

/* The first word of the command's name. */
struct str command_noun(const struct command *command);

/* Runs a command line, less the program's name and ending in NULL. Reports a failure on standard
 * error, and returns the exit status. */
int commands_run(const char *const *words);

#endif
