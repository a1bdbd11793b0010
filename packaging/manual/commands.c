/* packaging/manual/commands.c: the reference in docs/commands.md, and the man page. */
#include "cli/commands.h"
#include "base/version.h"
#include "cli/help.h"
#include "packaging/manual/manual.h"

/* The first command that has this list of options. Later ones refer to it. */
static const struct command *first_with(const struct command_option *list)
{
    for (size_t i = 0;; i++) {
        for (size_t j = 0; j < COMMAND_MAX_OPTION_LISTS; j++) {
            if (commands[i]->options[j] == list) {
                return commands[i];
            }
        }
    }
}

static void write_markdown_options(struct buffer *out, const struct command *command,
                                   const struct command_option *list)
{
    const struct command *first = first_with(list);
    if (first != command && list[1].name != NULL) {
        for (const struct command_option *option = list; option->name != NULL; option++) {
            buffer_format(out, "%s`--%s`", option == list ? "- " : ", ", option->name);
        }
        buffer_format(out, ": as for `klamm %s`.\n", first->name);
        return;
    }
    for (const struct command_option *option = list; option->name != NULL; option++) {
        buffer_format(out, "- `");
        help_write_term(option, out);
        buffer_format(out, "`: ");
        manual_write_markdown_text(out, option->help);
        buffer_format(out, "%s\n", option->repeats ? " Repeatable." : "");
    }
}

static void write_markdown(struct buffer *out, const struct command *command)
{
    buffer_format(out, "\n### klamm %s\n\n`", command->name);
    help_write_usage(command, out);
    buffer_format(out, "`\n\n");
    manual_write_markdown_text(out, command->summary);
    if (command->details != NULL) {
        buffer_format(out, " ");
        manual_write_markdown_text(out, command->details);
    }
    buffer_format(out, "\n%s", command->options[0] != NULL ? "\n" : "");
    for (size_t i = 0; i < COMMAND_MAX_OPTION_LISTS && command->options[i] != NULL; i++) {
        write_markdown_options(out, command, command->options[i]);
    }
    buffer_format(out, "\n```sh\n");
    for (const struct command_example *example = command->examples; example->line; example++) {
        buffer_format(out, "# %s\n%s\n", example->purpose, example->line);
    }
    buffer_format(out, "```\n");
}

void manual_write_commands(struct buffer *out)
{
    buffer_format(out, "\n## Reference\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        write_markdown(out, commands[i]);
    }
}

/* One line of text that roff takes as it is. */
static void write_roff(struct buffer *out, const char *text)
{
    buffer_format(out, "\\&");
    for (; *text != '\0'; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                                             : NULL;
        buffer_append(out, escape != NULL ? escape : text, escape != NULL ? strlen(escape) : 1);
    }
    buffer_format(out, "\n");
}

static void write_man_section(struct buffer *out, const struct command *command)
{
    struct buffer text = {0};
    help_write_usage(command, &text);
    buffer_format(out, ".SS\n");
    write_roff(out, buffer_text(&text));
    write_roff(out, command->summary);
    if (command->details != NULL) {
        write_roff(out, command->details);
    }

    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)) != NULL; i++) {
        text.size = 0;
        help_write_term(option, &text);
        buffer_format(out, ".TP\n.B ");
        write_roff(out, buffer_text(&text));
        write_roff(out, option->help);
        buffer_format(out, "%s", option->repeats ? "Repeatable.\n" : "");
    }
    buffer_format(out, ".PP\n.EX\n");
    for (const struct command_example *example = command->examples; example->line; example++) {
        buffer_format(out, "# ");
        write_roff(out, example->purpose);
        write_roff(out, example->line);
    }
    buffer_format(out, ".EE\n");
    buffer_fini(&text);
}

void manual_write_man_page(struct buffer *out)
{
    buffer_format(out,
                  ".TH KLAMM 1 \"\" \"klamm " KLAMM_VERSION "\"\n"
                  ".SH NAME\nklamm \\- a Kafka broker for development and tests\n"
                  ".SH SYNOPSIS\n.B klamm\n.I command\n.RI [ options ]\n"
                  ".SH DESCRIPTION\n"
                  "klamm is a single-node, file-backed broker that speaks the Kafka protocol.\n"
                  "Without a command, it serves.\n"
                  ".SH COMMANDS\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        write_man_section(out, commands[i]);
    }
    buffer_format(out, ".SH ENVIRONMENT\n"
                       ".TP\n.B KAFKA_BOOTSTRAP_SERVERS\nThe default of \\-\\-bootstrap\\-server.\n"
                       ".TP\n.B KLAMM_URL\nThe default of \\-\\-url.\n"
                       ".TP\n.B KAFKA_*, KAFKA_CFG_*, KLAMM_*\n"
                       "Broker settings: KAFKA_NUM_PARTITIONS sets num.partitions.\n"
                       ".SH EXIT STATUS\n"
                       "0 on success, 2 after a usage error, and 1 after any other failure.\n");
}
