/* protocol/generator/scanner.h: reads a .msg file line by line and word by word.
 *
 * The first failure sticks, and ends the input. */
#ifndef PROTOCOL_GENERATOR_SCANNER_H
#define PROTOCOL_GENERATOR_SCANNER_H

#include "protocol/generator/description.h"

enum { SCANNER_END = -1 };

struct scanner {
    const char *path;
    struct error *error;
    bool has_failed;
    struct str later_lines;
    struct str words; /* What is left of the current line. */
    int line;
    int indent; /* Of the current line, in levels of two spaces; SCANNER_END after the last. */
};

/* Starts at the first line that has words. */
void scanner_init(struct scanner *scanner, const char *path, struct str text, struct error *error);

void scanner_fail_at(struct scanner *scanner, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define scanner_fail(scanner, ...) scanner_fail_at(scanner, (scanner)->line, __VA_ARGS__)

/* Moves to the next line that has words. Fails if the current one has any left. */
void scanner_next_line(struct scanner *scanner);

/* The next word, which is empty at the end of the line. */
struct str scanner_peek(const struct scanner *scanner);
struct str scanner_take(struct scanner *scanner);

/* Takes the next word if it is `keyword`. */
bool scanner_accept(struct scanner *scanner, const char *keyword);

/* These convert a word, or fail. A name is a lower-case C identifier; versions are `v3`, `v0-12`
 * or `v3+`, of which scanner_open_range accepts only the last and gives its start. */
void scanner_check_name(struct scanner *scanner, struct str word);
int64_t scanner_number(struct scanner *scanner, struct str word, int64_t min, int64_t max);
struct version_range scanner_versions(struct scanner *scanner, struct str word);
int scanner_open_range(struct scanner *scanner, struct str word);

#endif
