/* cli/commands.c: picks the command that a command line asks for, and runs it. */
#include "cli/commands.h"

#include "base/spelling.h"
#include "cli/help.h"
#include "cli/output.h"

enum { STATUS_FAILED = 1, STATUS_MISUSED = 2 };

#define POINT_TO_COMMAND(name) &name##_command,
const struct command *const commands[] = {COMMAND_TABLE(POINT_TO_COMMAND) NULL};

struct str command_noun(const struct command *command)
{
    return (struct str){command->name, strcspn(command->name, " ")};
}

const struct command *commands_find(const char *const **words)
{
    for (size_t i = 0; commands[i] != NULL; i++) {
        const char *const *word = *words;
        struct str rest = str_from(commands[i]->name);
        struct str part;
        while (*word != NULL && str_split(&rest, ' ', &part) && str_is(part, *word)) {
            word++;
            if (rest.data == NULL) {
                *words = word;
                return commands[i];
            }
        }
    }
    return NULL;
}

static bool is_help(const char *word)
{
    return word != NULL && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

static int refuse_unknown(const char *word, struct error *error)
{
    struct arena arena = {0};
    struct spelling spelling = {str_from(word)};
    for (size_t i = 0; commands[i] != NULL; i++) {
        spelling_offer(&spelling, arena_copy_str(&arena, command_noun(commands[i])).data);
    }
    if (spelling.nearest != NULL) {
        error_format(error, "unknown command \"%s\"; did you mean %s?", word, spelling.nearest);
    } else {
        error_format(error, "unknown command \"%s\"", word);
    }
    arena_fini(&arena);
    return COMMAND_MISUSED;
}

/* For a command line that starts with no command's whole name. */
static int explain(const char *const *words, struct error *error)
{
    struct buffer verbs = {0};
    for (size_t i = 0; commands[i] != NULL; i++) {
        struct str noun = command_noun(commands[i]);
        if (str_is(noun, words[0])) {
            buffer_format(&verbs, "%s%s", verbs.size > 0 ? "," : "", noun.data + noun.size);
        }
    }
    int rc;
    if (verbs.size == 0) {
        rc = refuse_unknown(words[0], error);
    } else if (is_help(words[1])) {
        rc = help_print_overview(words[0], error);
    } else {
        rc = usage_error(error, "%s must be followed by%s%s", words[0],
                         strchr(buffer_text(&verbs), ',') != NULL ? " one of" : "",
                         buffer_text(&verbs));
    }
    buffer_fini(&verbs);
    return rc;
}

/* Options or a settings file without a command mean `serve`. */
static bool implies_serve(const char *first)
{
    return first == NULL || first[0] == '-' || strpbrk(first, "./") != NULL;
}

static const struct command *pick(const char *const **words)
{
    const char *first = **words;
    if (is_help(first) || str_is(str_from(first), "--version")) {
        (*words)++;
        return is_help(first) ? &help_command : &version_command;
    }
    if (implies_serve(first)) {
        return &serve_command;
    }
    if (strcmp(first, "kafka") == 0 && (*words)[1] != NULL) {
        (*words)++; /* Users of rhoas type `kafka topic`. */
    }
    return commands_find(words);
}

static int invoke(const struct command *command, const char *const *words, struct error *error)
{
    struct invocation invocation;
    int rc = invocation_parse(command, words, &invocation, error);
    if (rc == 0) {
        rc = invocation.wants_help ? help_print_command(command, error)
                                   : command->run(&invocation, error);
    }
    invocation_fini(&invocation);
    return rc;
}

int commands_run(const char *const *words)
{
    struct error error = {0};
    const struct command *command = pick(&words);
    int rc = command != NULL ? invoke(command, words, &error) : explain(words, &error);
    if (rc >= 0) {
        return rc;
    }
    if (rc == COMMAND_MISUSED) {
        output_note("%s (see klamm %s%s--help)", error.message,
                    command != NULL ? command->name : "", command != NULL ? " " : "");
        return STATUS_MISUSED;
    }
    if (rc != OUTPUT_UNWANTED) {
        output_note("%s", error.message);
    }
    return STATUS_FAILED;
}
