/* cli/completion.c: `klamm completion`.
 *
 * The shells' scripts only ask klamm for suggestions, so they never fall behind the command table.
 */
#include "cli/commands.h"
#include "cli/output.h"
#include "config/catalog.h"
#include "config/profile.h"

static const struct {
    const char *shell;
    const char *script;
} scripts[] = {
    {"bash", "_klamm() {\n"
             "    local words\n"
             "    read -ra words <<<\"${COMP_LINE:0:COMP_POINT}_\"\n"
             "    words[-1]=${words[-1]%_}\n"
             "    mapfile -t COMPREPLY < <(\"$1\" completion --suggest -- \"${words[@]:1}\")\n"
             "    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null; fi\n"
             "}\n"
             "complete -o default -F _klamm klamm\n"},
    {"zsh", "#compdef klamm\n"
            "_klamm() {\n"
            "    local -a found\n"
            "    found=(${(f)\"$(klamm completion --suggest -- \"${(@)words[2,CURRENT]}\")\"})\n"
            "    (( $#found )) || { _files; return }\n"
            "    compadd -- ${found:#*=}\n"
            "    compadd -S '' -- ${(M)found:#*=}\n"
            "}\n"
            "if [[ $funcstack[1] == _klamm ]]; then _klamm; else compdef _klamm klamm; fi\n"},
    {"fish",
     "function __klamm_suggest\n"
     "    set -l current (commandline -ct)\n"
     "    set -l found (klamm completion --suggest -- (commandline -opc)[2..-1] \"$current\")\n"
     "    if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path $current; end\n"
     "end\n"
     "complete -c klamm -f -a '(__klamm_suggest)'\n"},
};

struct suggestions {
    struct str typed;
    struct buffer out;
};

static void offer(struct suggestions *suggestions, const char *prefix, struct str word,
                  const char *suffix)
{
    char *whole = xformat("%s%.*s%s", prefix, STR_ARG(word), suffix);
    if (str_has_prefix(str_from(whole), suggestions->typed)) {
        buffer_format(&suggestions->out, "%s\n", whole);
    }
    free(whole);
}

/* With NULL the nouns, and otherwise that noun's verbs. */
static void offer_commands(struct suggestions *suggestions, const char *noun)
{
    for (size_t i = 0; commands[i] != NULL; i++) {
        struct str own = command_noun(commands[i]);
        size_t first = 0;
        while (first < i && !str_equal(own, command_noun(commands[first]))) {
            first++;
        }
        if (noun == NULL && first == i) {
            offer(suggestions, "", own, "");
        } else if (noun != NULL && str_is(own, noun) && own.data[own.size] != '\0') {
            offer(suggestions, "", str_from(own.data + own.size + 1), "");
        }
    }
}

static void offer_values(struct suggestions *suggestions, const struct command_option *option)
{
    for (size_t i = 0; option->choices != NULL && option->choices[i] != NULL; i++) {
        offer(suggestions, "", str_from(option->choices[i]), "");
    }
    for (size_t i = 0; strcmp(option->name, "profile") == 0 && profiles[i] != NULL; i++) {
        offer(suggestions, "", str_from(profiles[i]->name), "");
    }
    bool is_set = strcmp(option->name, "set") == 0;
    if (is_set || strcmp(option->name, "config") == 0) {
        struct key key;
        for (struct catalog_cursor cursor = {0};
             catalog_next(NULL, is_set ? SCOPE_BROKER : SCOPE_TOPIC, &cursor, &key);) {
            if (!(key.flags & KEY_INERT)) {
                offer(suggestions, "", str_from(key.name), "=");
            }
        }
    }
}

static bool names_option(const char *word, const struct command_option *option)
{
    return word[0] == '-' &&
           (word[1] == '-' ? strcmp(word + 2, option->name) == 0
                           : word[1] != '\0' && word[1] == option->letter && word[2] == '\0');
}

/* `words` stand between the command's name and the word that is being typed. */
static void offer_arguments(struct suggestions *suggestions, const struct command *command,
                            const char *const *words)
{
    const char *previous = "";
    for (; *words != NULL; words++) {
        previous = *words;
        if (strcmp(previous, "--") == 0) {
            return;
        }
    }
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)) != NULL; i++) {
        if (option->value != NULL && names_option(previous, option)) {
            offer_values(suggestions, option);
            return;
        }
    }
    if (str_has_prefix(suggestions->typed, STR("-"))) {
        for (size_t i = 0; (option = command_option_at(command, i)) != NULL; i++) {
            offer(suggestions, "--", str_from(option->name), "");
        }
        offer(suggestions, "--", STR("help"), "");
    } else if (command == &help_command) {
        offer_commands(suggestions, previous[0] != '\0' ? previous : NULL);
    } else if (command == &completion_command) {
        for (size_t i = 0; i < COUNT_OF(scripts); i++) {
            offer(suggestions, "", str_from(scripts[i].shell), "");
        }
    }
}

static int suggest(const struct invocation *invocation, struct error *error)
{
    size_t before = invocation->operands.count - 1;
    struct suggestions suggestions = {str_from(invocation->operands.items[before])};
    const char **copy = xcalloc(before + 1, sizeof *copy);
    memcpy(copy, invocation->operands.items, before * sizeof *copy);

    const char *const *words = copy;
    const char *first = before > 0 ? words[0] : suggestions.typed.data;
    const struct command *command = first[0] == '-' ? &serve_command : commands_find(&words);
    if (command != NULL) {
        offer_arguments(&suggestions, command, words);
    } else if (before <= 1) {
        offer_commands(&suggestions, words[0]);
    }
    free(copy);
    return output_finish(&suggestions.out, error);
}

static int run(const struct invocation *invocation, struct error *error)
{
    if (option_given(invocation, "suggest")) {
        return suggest(invocation, error);
    }
    for (size_t i = 0; invocation->operands.count == 1 && i < COUNT_OF(scripts); i++) {
        if (strcmp(invocation->operands.items[0], scripts[i].shell) == 0) {
            struct buffer out = {0};
            buffer_format(&out, "%s", scripts[i].script);
            return output_finish(&out, error);
        }
    }
    return usage_error(error, "the shell must be bash, zsh or fish");
}

const struct command completion_command = {
    .name = "completion",
    .operands = "bash|zsh|fish",
    .min_operands = 1,
    .max_operands = COMMAND_ANY_OPERANDS,
    .summary = "Print the script that completes commands, options and keys in a shell.",
    .options = {COMMAND_OPTIONS(
        {"suggest", NULL,
         "For those scripts: list the ways to finish the last of the words after --."})},
    .examples = COMMAND_EXAMPLES({"In ~/.bashrc", "source <(klamm completion bash)"}),
    .run = run,
};
