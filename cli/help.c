/* cli/help.c: lays out the help pages; `klamm help` and `klamm version`. */
#include "cli/help.h"

#include "base/version.h"
#include "cli/commands.h"
#include "cli/output.h"

enum { PAGE_WIDTH = 80, INDENT = 2, OPTION_HELP_COLUMN = 28, SUMMARY_COLUMN = 24 };

/* The line that is being written has already reached column `indent`. */
static void write_wrapped(struct buffer *out, size_t indent, const char *text)
{
    size_t column = indent;
    struct str word;
    for (struct str rest = str_from(text); str_split(&rest, ' ', &word);) {
        if (column > indent && column + 1 + word.size > PAGE_WIDTH) {
            buffer_format(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        buffer_format(out, "%s%.*s", column > indent ? " " : "", STR_ARG(word));
        column += (column > indent) + word.size;
    }
    buffer_format(out, "\n");
}

static void write_entry(struct buffer *out, const char *term, size_t column, const char *text)
{
    buffer_format(out, "%*s%s", INDENT, "", term);
    size_t reached = INDENT + strlen(term);
    if (reached + INDENT > column) {
        buffer_format(out, "\n");
        reached = 0;
    }
    buffer_format(out, "%*s", (int)(column - reached), "");
    write_wrapped(out, column, text);
}

void help_write_term(const struct command_option *option, struct buffer *out)
{
    if (option->letter != 0) {
        buffer_format(out, "-%c, ", option->letter);
    }
    buffer_format(out, "--%s", option->name);
    for (size_t i = 0; option->choices != NULL && option->choices[i] != NULL; i++) {
        buffer_format(out, "%c%s", i > 0 ? '|' : ' ', option->choices[i]);
    }
    if (option->choices == NULL && option->value != NULL) {
        buffer_format(out, " %s", option->value);
    }
}

static void write_option(struct buffer *out, const struct command_option *option)
{
    struct buffer term = {0};
    help_write_term(option, &term);
    char *help = xformat("%s%s", option->help, option->repeats ? " Repeatable." : "");
    write_entry(out, buffer_text(&term), OPTION_HELP_COLUMN, help);
    free(help);
    buffer_fini(&term);
}

void help_write_usage(const struct command *command, struct buffer *out)
{
    bool has_options = command_option_at(command, 0) != NULL;
    buffer_format(out, "klamm %s%s%s%s", command->name, has_options ? " [options]" : "",
                  command->operands != NULL ? " " : "",
                  command->operands != NULL ? command->operands : "");
}

static void write_command(const struct command *command, struct buffer *out)
{
    buffer_format(out, "Usage: ");
    help_write_usage(command, out);
    buffer_format(out, "\n\n");
    write_wrapped(out, 0, command->summary);
    if (command->details != NULL) {
        buffer_format(out, "\n");
        write_wrapped(out, 0, command->details);
    }

    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)) != NULL; i++) {
        buffer_format(out, "%s", i == 0 ? "\nOptions:\n" : "");
        write_option(out, option);
    }
    for (size_t i = 0; command->examples[i].line != NULL; i++) {
        buffer_format(out, "%s  # %s\n  %s\n", i == 0 ? "\nExamples:\n" : "",
                      command->examples[i].purpose, command->examples[i].line);
    }
}

int help_print_command(const struct command *command, struct error *error)
{
    struct buffer out = {0};
    write_command(command, &out);
    return output_finish(&out, error);
}

static bool is_of(const struct command *command, const char *noun)
{
    return noun == NULL || str_is(command_noun(command), noun);
}

int help_print_overview(const char *noun, struct error *error)
{
    struct buffer out = {0};
    if (noun == NULL) {
        buffer_format(&out, "klamm is a Kafka broker for development and tests.\n\n");
    }
    buffer_format(&out, "Usage: klamm COMMAND [options]\n\nCommands:\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (is_of(commands[i], noun)) {
            write_entry(&out, commands[i]->name, SUMMARY_COLUMN, commands[i]->summary);
        }
    }
    if (noun == NULL) {
        buffer_format(&out, "\nWithout a command, klamm serves. Its options:\n");
        const struct command_option *option;
        for (size_t i = 0; (option = command_option_at(&serve_command, i)) != NULL; i++) {
            write_option(&out, option);
        }
    }
    buffer_format(&out, "\nEach command shows its options and examples with --help.\n");
    return output_finish(&out, error);
}

static int run_help(const struct invocation *invocation, struct error *error)
{
    const char *name[3] = {0};
    for (size_t i = 0; i < invocation->operands.count; i++) {
        name[i] = invocation->operands.items[i];
    }
    const char *const *words = name;
    const struct command *command = commands_find(&words);
    if (command != NULL) {
        return help_print_command(command, error);
    }
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (is_of(commands[i], name[0])) {
            return help_print_overview(name[0], error);
        }
    }
    return usage_error(error, "unknown command \"%s\"", name[0]);
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 2,
    .summary = "List the commands, or explain one.",
    .examples = COMMAND_EXAMPLES({"The same as klamm serve --help", "klamm help serve"}),
    .run = run_help,
};

static int run_version(const struct invocation *invocation, struct error *error)
{
    (void)invocation;
    struct buffer out = {0};
    buffer_format(&out, "klamm %s\n", KLAMM_VERSION);
    return output_finish(&out, error);
}

const struct command version_command = {
    .name = "version",
    .summary = "Print the version.",
    .examples = COMMAND_EXAMPLES({"The same as klamm --version", "klamm version"}),
    .run = run_version,
};
