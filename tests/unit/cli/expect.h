/* What the tests of commands expect of a run of the real binary. */
#ifndef TESTS_UNIT_CLI_EXPECT_H
#define TESTS_UNIT_CLI_EXPECT_H

#include "tests/support/live_broker.h"

/* The output of a run that must have succeeded. */
static inline const char *output_of(struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "status %d: %s", outcome.status, outcome.errors);
    return outcome.output;
}

/* With each run of spaces as one, so that a test need not know a table's widths. */
static inline const char *squeezed(const char *text)
{
    char *copy = (char *)scratch_format("%s", text);
    char *end = copy;
    for (; *text != '\0'; text++) {
        if (text[0] != ' ' || text[1] != ' ') {
            *end++ = *text;
        }
    }
    *end = '\0';
    return copy;
}

static inline void expect_text(const char *text, const char *part)
{
    cr_expect(strstr(squeezed(text), part) != NULL, "\"%s\" is missing from:\n%s", part, text);
}

static inline void expect_failure(struct outcome outcome, int status, const char *words)
{
    cr_expect_eq(outcome.status, status, "status %d, expecting \"%s\": %s", outcome.status, words,
                 outcome.errors);
    expect_text(outcome.errors, words);
}

/* Writes a file in the directory that commands run in, and returns its name. */
static inline const char *file_with(const char *name, const char *contents)
{
    scratch_write(scratch_path(name), str_bytes(str_from(contents)));
    return name;
}

#endif
