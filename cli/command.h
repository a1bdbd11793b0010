/* cli/command.h: what a command is, and what it gets from the command line.
 *
 * One `struct command` serves parsing, --help, shell completion and the reference page. A command
 * defines it beside its code, and has a row in cli/commands.h. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

struct command_option {
    const char *name;  /* Without its dashes. */
    const char *value; /* What follows it, such as "DIR". NULL for a switch. */
    const char *help;
    char letter;                /* Its short form, or 0. */
    bool repeats;               /* Otherwise the last one that is given counts. */
    const char *const *choices; /* The only values that are accepted; NULL for any. */
};

struct command_example {
    const char *purpose;
    const char *line;
};

enum { COMMAND_MAX_OPTION_LISTS = 4, COMMAND_ANY_OPERANDS = INT32_MAX };

struct invocation;

struct command {
    const char *name;     /* One word, or "noun verb". */
    const char *operands; /* As the usage line shows them; may be NULL. */
    int min_operands;
    int max_operands;
    bool operands_end_options; /* The first operand starts another program's command line. */
    const char *summary;       /* One line. */
    const char *details;       /* A paragraph; may be NULL. */
    /* Several lists, so that commands can share one. Each ends in a row without a name. */
    const struct command_option *options[COMMAND_MAX_OPTION_LISTS];
    const struct command_example *examples; /* Ends in a row without a line. */

    /* Returns an exit status, or fills `error` and returns COMMAND_MISUSED, which exits with 2, or
     * a negative errno, which exits with 1. */
    int (*run)(const struct invocation *invocation, struct error *error);
};

#define COMMAND_OPTIONS(...) ((const struct command_option[]){__VA_ARGS__, {0}})
#define COMMAND_EXAMPLES(...) ((const struct command_example[]){__VA_ARGS__, {0}})
#define COMMAND_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { COMMAND_MISUSED = -4096 }; /* Below every errno. */

#define usage_error(error, ...) error_set(error, COMMAND_MISUSED, __VA_ARGS__)

/* The command's options, one after another; NULL past the last. */
const struct command_option *command_option_at(const struct command *command, size_t index);

struct argument {
    const struct command_option *option;
    const char *value; /* Empty for a switch. */
};

/* Its texts point into the command line. */
struct invocation {
    const struct command *command;
    VEC(struct argument) arguments; /* In the order given. */
    VEC(const char *) operands;
    bool wants_help;
};

/* Reads the words that follow the command's name, up to a NULL. Returns 0 or COMMAND_MISUSED.
 * Call invocation_fini in both cases. */
int invocation_parse(const struct command *command, const char *const *words,
                     struct invocation *invocation, struct error *error);
void invocation_fini(struct invocation *invocation);

/* In the functions below, `name` must be one of the command's options. */

/* The last value given, or NULL. */
const char *option_value(const struct invocation *invocation, const char *name);

static inline bool option_given(const struct invocation *invocation, const char *name)
{
    return option_value(invocation, name) != NULL;
}

/* Each value in turn, then NULL. Start with a zero cursor. */
const char *option_next(const struct invocation *invocation, const char *name, size_t *cursor);

/* The last value given, or null. "\t" stands for a tab, which is hard to type. */
struct str option_separator(const struct invocation *invocation, const char *name);

/* These leave `*value` alone if the option is absent, and return 0 or COMMAND_MISUSED. */
int option_integer(const struct invocation *invocation, const char *name, int64_t min, int64_t max,
                   int64_t *value, struct error *error);

/* A number and a unit (ms, s, m, h or d), or several, as in 1m30s. */
int option_duration_ms(const struct invocation *invocation, const char *name, int64_t *value,
                       struct error *error);

/* A date, milliseconds since 1970, or a duration for that long ago. */
int option_moment_ms(const struct invocation *invocation, const char *name, int64_t *value,
                     struct error *error);

/* Returns COMMAND_MISUSED if more than one of `names`, which ends in NULL, is given. */
int options_exclude(const struct invocation *invocation, const char *const *names,
                    struct error *error);

#endif
