#include "protocol/generator/scanner.h"

#include <inttypes.h>
#include <stdio.h>

enum { SPACES_PER_LEVEL = 2, MAX_NAME_BYTES = 48 };

void scanner_init(struct scanner *scanner, const char *path, struct str text, struct error *error)
{
    *scanner = (struct scanner){.path = path, .error = error, .later_lines = text};
    scanner_next_line(scanner);
}

void scanner_fail_at(struct scanner *scanner, int line, const char *format, ...)
{
    if (!scanner->has_failed) {
        char cause[ERROR_MESSAGE_BYTES];
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(cause, sizeof cause, format, arguments);
        va_end(arguments);
        error_format(scanner->error, "%s:%d: %s", scanner->path, line, cause);
    }
    scanner->has_failed = true;
    scanner->later_lines = STR_NULL;
    scanner->words = STR_NULL;
    scanner->indent = SCANNER_END;
}

void scanner_next_line(struct scanner *scanner)
{
    if (scanner->words.size > 0) {
        scanner_fail(scanner, "unexpected '%.*s'", STR_ARG(scanner_peek(scanner)));
    }

    struct str line;
    while (str_split(&scanner->later_lines, '\n', &line)) {
        scanner->line++;
        struct str code;
        str_split(&line, '#', &code);
        scanner->words = str_trim(code);
        if (scanner->words.size == 0) {
            continue;
        }

        size_t spaces = (size_t)(scanner->words.data - code.data);
        scanner->indent = (int)(spaces / SPACES_PER_LEVEL);
        if (spaces % SPACES_PER_LEVEL != 0 || memchr(code.data, '\t', code.size) != NULL) {
            scanner_fail(scanner, "indent by two spaces a level, and use no tabs");
        }
        return;
    }
    scanner->indent = SCANNER_END;
}

struct str scanner_peek(const struct scanner *scanner)
{
    struct str rest = scanner->words;
    struct str word;
    return str_split(&rest, ' ', &word) ? word : STR("");
}

struct str scanner_take(struct scanner *scanner)
{
    struct str word = scanner_peek(scanner);
    scanner->words =
        str_trim(str_slice(scanner->words, word.size, scanner->words.size - word.size));
    return word;
}

bool scanner_accept(struct scanner *scanner, const char *keyword)
{
    bool matches = str_is(scanner_peek(scanner), keyword);
    if (matches) {
        scanner_take(scanner);
    }
    return matches;
}

void scanner_check_name(struct scanner *scanner, struct str word)
{
    bool is_name = word.size > 0 && word.size <= MAX_NAME_BYTES;
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        bool may_follow = c == '_' || (c >= '0' && c <= '9');
        is_name = is_name && ((c >= 'a' && c <= 'z') || (i > 0 && may_follow));
    }
    if (!is_name) {
        scanner_fail(scanner, "expected a snake_case name of up to %d bytes, not '%.*s'",
                     MAX_NAME_BYTES, STR_ARG(word));
    }
}

int64_t scanner_number(struct scanner *scanner, struct str word, int64_t min, int64_t max)
{
    int64_t value;
    if (!str_to_int64(word, &value) || value < min || value > max) {
        scanner_fail(scanner, "expected a number from %" PRId64 " to %" PRId64 ", not '%.*s'", min,
                     max, STR_ARG(word));
        return min;
    }
    return value;
}

struct version_range scanner_versions(struct scanner *scanner, struct str word)
{
    if (!str_has_prefix(word, STR("v"))) {
        scanner_fail(scanner, "expected versions such as v3, v0-12 or v3+, not '%.*s'",
                     STR_ARG(word));
        return (struct version_range){0};
    }

    bool is_open = str_has_suffix(word, STR("+"));
    struct str last = str_slice(word, 1, word.size - (is_open ? 2 : 1));
    struct str first = last;
    if (!is_open) {
        str_split(&last, '-', &first);
    }

    int min = (int)scanner_number(scanner, first, 0, VERSION_NEVER - 1);
    if (is_open) {
        return (struct version_range){min, VERSION_NEVER};
    }
    int max = last.data == NULL ? min : (int)scanner_number(scanner, last, min, VERSION_NEVER - 1);
    return (struct version_range){min, max};
}

int scanner_open_range(struct scanner *scanner, struct str word)
{
    struct version_range range = scanner_versions(scanner, word);
    if (range.max != VERSION_NEVER) {
        scanner_fail(scanner, "expected an open range such as v3+, not '%.*s'", STR_ARG(word));
    }
    return range.min;
}
