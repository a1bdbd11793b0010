/* tests/unit/schema/fixture.h: schemas from short texts, in which each ' stands for ".
 *
 * Results last as long as the test. */
#ifndef TESTS_UNIT_SCHEMA_FIXTURE_H
#define TESTS_UNIT_SCHEMA_FIXTURE_H

#include <criterion/criterion.h>

#include "schema/schema.h"

const char *quoted(const char *text);

/* The arguments after the text are imports: a name and a text for each. */
#define source_of(type, ...) source_with(type, (const char *[]){__VA_ARGS__, NULL})
const struct schema_source *source_with(enum schema_type type, const char *const *texts);

const struct schema *parsed(const struct schema_source *source);

/* Why the schema is refused, which it must be. */
const char *refusal(const struct schema_source *source);

/* "" if the reader can read the writer's data, else the first reason, or "exhausted". */
const char *verdict(const struct schema_source *reader, const struct schema_source *writer);

/* The JSON, or the error after a "!". */
const char *decoded(const struct schema_source *source, struct bytes payload);

#define assert_has(text, part) cr_assert(strstr(text, part) != NULL, "no '%s' in: %s", part, text)

/* A row of a table of comparisons. `rule` is what the verdict starts with; NULL if there is none.
 */
struct evolution {
    const char *writer;
    const char *reader;
    const char *rule;
};

/* Each text is put between `before` and `after`. Every schema must also read its own data. */
void check_evolutions(enum schema_type type, const char *before, const char *after,
                      const struct evolution *rows, size_t count);

#endif
