/* config/jaas.c: the tokens and the grammar of JAAS. */
#include "config/jaas.h"

#include <ctype.h>

#include "base/buffer.h"

/* Any other token is one of "{}=;". */
enum { TOKEN_END = 0, TOKEN_WORD = 'w', TOKEN_UNCLOSED = '!' };

struct reader {
    struct str rest;
    int line;
    int token;
    struct buffer word;
};

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static void skip(struct reader *reader, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        reader->line += reader->rest.data[i] == '\n';
    }
    reader->rest = str_slice(reader->rest, size, reader->rest.size - size);
}

static void skip_past(struct reader *reader, struct str end)
{
    const char *found = memmem(reader->rest.data, reader->rest.size, end.data, end.size);
    skip(reader,
         found != NULL ? (size_t)(found - reader->rest.data) + end.size : reader->rest.size);
}

static void skip_blanks(struct reader *reader)
{
    while (reader->rest.size > 0) {
        if (str_has_prefix(reader->rest, STR("//"))) {
            while (reader->rest.size > 0 && !is_line_end(reader->rest.data[0])) {
                skip(reader, 1);
            }
        } else if (str_has_prefix(reader->rest, STR("/*"))) {
            skip(reader, 2);
            skip_past(reader, STR("*/"));
        } else if (str_has_prefix(reader->rest, STR("\xEF\xBB\xBF"))) {
            skip(reader, 3);
        } else if ((unsigned char)reader->rest.data[0] <= ' ') {
            skip(reader, 1);
        } else {
            return;
        }
    }
}

static char take(struct reader *reader)
{
    char c = reader->rest.data[0];
    skip(reader, 1);
    return c;
}

/* A quote that ran on past its line would take the next user for a part of this password. */
static int read_quoted(struct reader *reader)
{
    static const char escapes[] = "a\ab\bf\fn\nr\rt\tv\v";

    for (char quote = take(reader); reader->rest.size > 0 && !is_line_end(reader->rest.data[0]);) {
        char c = take(reader);
        if (c == quote) {
            return TOKEN_WORD;
        }
        if (c == '\\' && reader->rest.size > 0) {
            c = take(reader);
            const char *escape = islower((unsigned char)c) ? strchr(escapes, c) : NULL;
            c = *(escape != NULL ? escape + 1 : &c);
        }
        buffer_append(&reader->word, &c, 1);
    }
    return TOKEN_UNCLOSED;
}

static bool is_punctuation(char c)
{
    return c == '{' || c == '}' || c == '=' || c == ';';
}

static void advance(struct reader *reader)
{
    skip_blanks(reader);
    reader->word.size = 0;
    if (reader->rest.size == 0) {
        reader->token = TOKEN_END;
    } else if (is_punctuation(reader->rest.data[0])) {
        reader->token = (unsigned char)take(reader);
    } else if (reader->rest.data[0] == '"' || reader->rest.data[0] == '\'') {
        reader->token = read_quoted(reader);
    } else {
        reader->token = TOKEN_WORD;
        while (reader->rest.size > 0 && (unsigned char)reader->rest.data[0] > ' ' &&
               !is_punctuation(reader->rest.data[0])) {
            char c = take(reader);
            buffer_append(&reader->word, &c, 1);
        }
    }
}

static int complain(const struct reader *reader, const char *expected, struct error *error)
{
    return reader->token == TOKEN_UNCLOSED
               ? error_set(error, -EINVAL, "a quote is never closed in line %d", reader->line)
               : error_set(error, -EINVAL, "expected %s in line %d", expected, reader->line);
}

static bool accept(struct reader *reader, int token)
{
    bool is_next = reader->token == token;
    if (is_next) {
        advance(reader);
    }
    return is_next;
}

/* With NULL for `options`, it is only checked. */
static int read_option(struct reader *reader, struct settings *options, struct error *error)
{
    struct str name = str_clone(buffer_str(&reader->word));
    int rc = 0;

    advance(reader);
    if (!accept(reader, '=') || reader->token != TOKEN_WORD) {
        rc = complain(reader, "an option such as name=\"value\", or a semicolon,", error);
    } else if (options != NULL) {
        rc = settings_add_checked(
            options, (struct setting){.key = name, .value = buffer_str(&reader->word)}, error);
    }
    advance(reader);
    str_free(&name);
    return rc;
}

static bool is_control_flag(struct str word)
{
    return str_is_folded(word, "required") || str_is_folded(word, "requisite") ||
           str_is_folded(word, "sufficient") || str_is_folded(word, "optional");
}

static int read_modules(struct reader *reader, const char *module, struct settings *options,
                        struct error *error)
{
    int rc = 0;
    while (rc == 0 && reader->token == TOKEN_WORD) {
        bool is_wanted = str_has_suffix(buffer_str(&reader->word), str_from(module));
        advance(reader);
        if (reader->token != TOKEN_WORD || !is_control_flag(buffer_str(&reader->word))) {
            return complain(reader, "\"required\" after the login module", error);
        }
        advance(reader);
        while (rc == 0 && reader->token == TOKEN_WORD) {
            rc = read_option(reader, is_wanted ? options : NULL, error);
        }
        if (rc == 0 && !accept(reader, ';')) {
            rc = complain(reader, "a semicolon after the last option", error);
        }
    }
    return rc;
}

int jaas_read_modules(struct str text, const char *module, struct settings *options,
                      struct error *error)
{
    struct reader reader = {.rest = text, .line = 1};
    advance(&reader);
    int rc = read_modules(&reader, module, options, error);
    if (rc == 0 && reader.token != TOKEN_END) {
        rc = complain(&reader, "the class of a login module", error);
    }
    buffer_fini(&reader.word);
    return rc;
}

int jaas_read_section(struct str text, const char *section, const char *module,
                      struct settings *options, struct error *error)
{
    struct reader reader = {.rest = text, .line = 1};
    bool was_found = false;
    int rc = 0;

    for (advance(&reader); rc == 0 && reader.token != TOKEN_END;) {
        bool is_wanted = str_is_folded(buffer_str(&reader.word), section);
        was_found |= is_wanted;
        rc = accept(&reader, TOKEN_WORD) && accept(&reader, '{')
                 ? read_modules(&reader, module, is_wanted ? options : NULL, error)
                 : complain(&reader, "a section such as KafkaServer {", error);
        if (rc == 0 && !(accept(&reader, '}') && accept(&reader, ';'))) {
            rc = complain(&reader, "}; after the section", error);
        }
    }
    buffer_fini(&reader.word);
    return rc < 0 ? rc : was_found;
}
