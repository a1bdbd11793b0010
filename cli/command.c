/* cli/command.c: reads a command's options and operands. */
#include "cli/command.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "base/spelling.h"
#include "base/times.h"

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    for (size_t list = 0; list < COMMAND_MAX_OPTION_LISTS; list++) {
        const struct command_option *option = command->options[list];
        for (; option != NULL && option->name != NULL; option++) {
            if (index-- == 0) {
                return option;
            }
        }
    }
    return NULL;
}

/* `flag` is "--name" or "-n". */
static int find_option(const struct command *command, struct str flag,
                       const struct command_option **found, struct error *error)
{
    bool is_long = flag.data[1] == '-';
    size_t dashes = is_long ? 2 : 1;
    struct spelling spelling = {str_slice(flag, dashes, flag.size - dashes)};

    for (size_t i = 0; (*found = command_option_at(command, i)) != NULL; i++) {
        if (is_long ? str_is(spelling.typed, (*found)->name)
                    : flag.size == 2 && flag.data[1] == (*found)->letter) {
            return 0;
        }
        spelling_offer(&spelling, (*found)->name);
    }
    if (spelling.nearest != NULL) {
        return usage_error(error, "unknown option %.*s; did you mean --%s?", STR_ARG(flag),
                           spelling.nearest);
    }
    return usage_error(error, "unknown option %.*s", STR_ARG(flag));
}

static int check_choice(const struct command_option *option, const char *value, struct error *error)
{
    struct buffer choices = {0};
    for (size_t i = 0; option->choices[i] != NULL; i++) {
        if (strcmp(value, option->choices[i]) == 0) {
            buffer_fini(&choices);
            return 0;
        }
        buffer_format(&choices, "%s%s", i > 0 ? ", " : "", option->choices[i]);
    }
    error_format(error, "--%s cannot be \"%s\": it must be one of %s", option->name, value,
                 buffer_text(&choices));
    buffer_fini(&choices);
    return COMMAND_MISUSED;
}

/* Returns how many words the option took. */
static int read_option(struct invocation *invocation, const char *const *words, struct error *error)
{
    struct str attached = str_from(words[0]);
    struct str flag;
    if (words[0][1] != '-' && isdigit((unsigned char)words[0][2])) {
        flag = str_slice(attached, 0, 2); /* As in -n5. */
        attached = str_from(words[0] + 2);
    } else {
        str_split(&attached, '=', &flag);
    }

    const struct command_option *option;
    if (find_option(invocation->command, flag, &option, error) < 0) {
        return COMMAND_MISUSED;
    }
    if (option->value == NULL && attached.data != NULL) {
        return usage_error(error, "--%s takes no value", option->name);
    }
    bool takes_next = option->value != NULL && attached.data == NULL;
    const char *value = takes_next ? words[1] : option->value != NULL ? attached.data : "";
    if (value == NULL) {
        return usage_error(error, "--%s must be followed by %s", option->name, option->value);
    }
    if (option->choices != NULL && check_choice(option, value, error) < 0) {
        return COMMAND_MISUSED;
    }
    VEC_PUSH(&invocation->arguments, (struct argument){option, value});
    return takes_next ? 2 : 1;
}

static int check_operands(const struct invocation *invocation, struct error *error)
{
    const struct command *command = invocation->command;
    if (invocation->operands.count < (size_t)command->min_operands) {
        return usage_error(error, "%s must be followed by %s", command->name, command->operands);
    }
    if (invocation->operands.count > (size_t)command->max_operands) {
        return usage_error(error, "unexpected argument \"%s\"",
                           invocation->operands.items[command->max_operands]);
    }
    return 0;
}

static bool looks_like_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

int invocation_parse(const struct command *command, const char *const *words,
                     struct invocation *invocation, struct error *error)
{
    *invocation = (struct invocation){.command = command};
    bool options_ended = false;

    while (*words != NULL) {
        int taken = 1;
        if (options_ended || !looks_like_option(*words)) {
            VEC_PUSH(&invocation->operands, *words);
            options_ended |= command->operands_end_options;
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            invocation->wants_help = true;
            return 0;
        } else {
            taken = read_option(invocation, words, error);
        }
        if (taken < 0) {
            return taken;
        }
        words += taken;
    }
    return check_operands(invocation, error);
}

void invocation_fini(struct invocation *invocation)
{
    VEC_FINI(&invocation->arguments);
    VEC_FINI(&invocation->operands);
}

static const struct command_option *option_named(const struct command *command, const char *name)
{
    for (size_t i = 0;; i++) {
        const struct command_option *option = command_option_at(command, i);
        ASSERT(option != NULL);
        if (strcmp(option->name, name) == 0) {
            return option;
        }
    }
}

const char *option_next(const struct invocation *invocation, const char *name, size_t *cursor)
{
    const struct command_option *option = option_named(invocation->command, name);
    while (*cursor < invocation->arguments.count) {
        const struct argument *argument = &invocation->arguments.items[(*cursor)++];
        if (argument->option == option) {
            return argument->value;
        }
    }
    return NULL;
}

const char *option_value(const struct invocation *invocation, const char *name)
{
    const char *last = NULL;
    size_t cursor = 0;
    for (const char *value; (value = option_next(invocation, name, &cursor)) != NULL;) {
        last = value;
    }
    return last;
}

struct str option_separator(const struct invocation *invocation, const char *name)
{
    struct str text = str_from(option_value(invocation, name));
    return str_is(text, "\\t") ? STR("\t") : text;
}

int option_integer(const struct invocation *invocation, const char *name, int64_t min, int64_t max,
                   int64_t *value, struct error *error)
{
    const char *text = option_value(invocation, name);
    if (text == NULL) {
        return 0;
    }
    int64_t number;
    if (!str_to_int64(str_from(text), &number) || number < min || number > max) {
        return usage_error(
            error, "--%s cannot be \"%s\": it must be a whole number from %" PRId64 " to %" PRId64,
            name, text, min, max);
    }
    *value = number;
    return 0;
}

int option_duration_ms(const struct invocation *invocation, const char *name, int64_t *value,
                       struct error *error)
{
    const char *text = option_value(invocation, name);
    if (text != NULL && !duration_parse(str_from(text), value)) {
        return usage_error(error,
                           "--%s cannot be \"%s\": it must have a unit, as in 500ms, 10s, 5m, 2h "
                           "or 1d",
                           name, text);
    }
    return 0;
}

int option_moment_ms(const struct invocation *invocation, const char *name, int64_t *value,
                     struct error *error)
{
    const char *text = option_value(invocation, name);
    if (text != NULL && !moment_parse(str_from(text), time_wall_ms(), value)) {
        return usage_error(error,
                           "--%s cannot be \"%s\": it must be a time such as 2024-05-01T12:00:00Z, "
                           "milliseconds since 1970, or an age such as 15m",
                           name, text);
    }
    return 0;
}

int options_exclude(const struct invocation *invocation, const char *const *names,
                    struct error *error)
{
    const char *first = NULL;
    for (; *names != NULL; names++) {
        if (!option_given(invocation, *names)) {
            continue;
        }
        if (first != NULL) {
            return usage_error(error, "--%s and --%s cannot be given together", first, *names);
        }
        first = *names;
    }
    return 0;
}
