/* cli/output.h: what commands print: tables for people, JSON for scripts, and notes. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/arena.h"
#include "base/json.h"
#include "cli/command.h"

/* --output table|json. */
extern const struct command_option output_options[];

bool output_is_json(const struct invocation *invocation);

/* The reader of standard output has gone, as `head` does. Not worth a message. */
enum { OUTPUT_UNWANTED = COMMAND_MISUSED - 1 };

/* Writes the buffer to standard output and empties it. Returns 0, OUTPUT_UNWANTED or a negative
 * errno. */
int output_flush(struct buffer *out, struct error *error);

/* output_flush, then buffer_fini. */
int output_finish(struct buffer *out, struct error *error);

/* Appends text that somebody else wrote, with control characters and stray bytes as \xNN. */
void output_escape(struct buffer *out, struct str text);

/* One escaped line on standard error, after "klamm: ". */
void output_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* One escaped line on standard output. */
int output_line(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reports, in the format that --output asks for, that something is deleted or was not there. */
int output_deletion(const struct invocation *invocation, const char *kind, struct str name,
                    bool existed, struct error *error);

/* A negative count stands for "not known", and is written as null. */
void output_put_count(struct json *json, const char *key, int64_t count);

/* Rows of text in aligned columns:
 *
 *     struct table table = table_with(COLUMNS("TOPIC", "PARTITIONS"));
 *     table_add(&table, "%.*s", STR_ARG(name));
 *     table_add(&table, "%d", count);
 *     table_finish(&table, &out); */
struct table {
    size_t column_count;
    VEC(char *) cells; /* Row by row, the headings first. */
};

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct table table_with(const char *const *headings);

/* Fills the next cell. Its text is escaped, and an empty one shows as "-". */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for a number. A negative one stands for "not known", and shows as "-". */
void table_add_count(struct table *table, int64_t count);

/* Appends the table to `out`, and frees it. */
void table_finish(struct table *table, struct buffer *out);

#endif
