/* cli/help.h: what --help prints, all of it from the command table. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/buffer.h"
#include "cli/command.h"

/* Appends "klamm topic create [options] NAME". */
void help_write_usage(const struct command *command, struct buffer *out);

/* Appends "-o, --output table|json". */
void help_write_term(const struct command_option *option, struct buffer *out);

/* Prints the usage line, the description, the options and the examples. */
int help_print_command(const struct command *command, struct error *error);

/* Lists the commands of one noun, or with NULL all of them. */
int help_print_overview(const char *noun, struct error *error);

#endif
