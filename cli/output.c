/* cli/output.c: writes to standard output and standard error. */
#include "cli/output.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/utf8.h"

enum { COLUMN_GAP = 2 };

const struct command_option output_options[] = {
    {"output", "FORMAT", "Print a table (the default), or JSON.", .letter = 'o',
     .choices = COMMAND_CHOICES("table", "json")},
    {0},
};

bool output_is_json(const struct invocation *invocation)
{
    return str_is(str_from(option_value(invocation, "output")), "json");
}

static int write_all(int file, struct bytes bytes)
{
    while (bytes.size > 0) {
        ssize_t written = write(file, bytes.data, bytes.size);
        if (written >= 0) {
            bytes = bytes_slice(bytes, (size_t)written, bytes.size - (size_t)written);
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){file, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return -errno;
        }
    }
    return 0;
}

int output_flush(struct buffer *out, struct error *error)
{
    int rc = write_all(STDOUT_FILENO, buffer_bytes(out));
    out->size = 0;
    if (rc < 0) {
        error_system(error, rc, "writing to standard output");
    }
    return rc == -EPIPE ? OUTPUT_UNWANTED : rc;
}

int output_finish(struct buffer *out, struct error *error)
{
    int rc = output_flush(out, error);
    buffer_fini(out);
    return rc;
}

void output_escape(struct buffer *out, struct str text)
{
    while (text.size > 0) {
        const char *start = text.data;
        int32_t code_point = utf8_next(&text);
        if (code_point >= 0 && !utf8_is_control(code_point)) {
            buffer_append(out, start, (size_t)(text.data - start));
            continue;
        }
        for (; start < text.data; start++) {
            buffer_format(out, "\\x%02x", (unsigned char)*start);
        }
    }
}

void output_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);

    struct buffer line = {0};
    buffer_format(&line, "klamm: ");
    output_escape(&line, str_from(text));
    buffer_format(&line, "\n");
    (void)write_all(STDERR_FILENO, buffer_bytes(&line));
    buffer_fini(&line);
    free(text);
}

int output_line(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);

    struct buffer line = {0};
    output_escape(&line, str_from(text));
    buffer_format(&line, "\n");
    free(text);
    return output_finish(&line, error);
}

int output_deletion(const struct invocation *invocation, const char *kind, struct str name,
                    bool existed, struct error *error)
{
    if (!output_is_json(invocation)) {
        return output_line(error, "%s %.*s %s.", kind, STR_ARG(name),
                           existed ? "is deleted" : "does not exist");
    }
    struct buffer out = {0};
    struct json json = {.out = &out, .is_indented = true};
    json_begin_object(&json, NULL);
    json_put_str(&json, "name", name);
    json_put_bool(&json, "deleted", existed);
    json_end_object(&json);
    json_end_line(&json);
    return output_finish(&out, error);
}

void output_put_count(struct json *json, const char *key, int64_t count)
{
    if (count < 0) {
        json_put_null(json, key);
    } else {
        json_put_int(json, key, count);
    }
}

struct table table_with(const char *const *headings)
{
    struct table table = {0};
    for (; headings[table.column_count] != NULL; table.column_count++) {
        table_add(&table, "%s", headings[table.column_count]);
    }
    return table;
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);

    struct buffer cell = {0};
    output_escape(&cell, text[0] != '\0' ? str_from(text) : STR("-"));
    VEC_PUSH(&table->cells, xstrdup(buffer_text(&cell)));
    buffer_fini(&cell);
    free(text);
}

void table_add_count(struct table *table, int64_t count)
{
    if (count < 0) {
        table_add(table, "-");
    } else {
        table_add(table, "%" PRId64, count);
    }
}

static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (struct str rest = str_from(cell); rest.size > 0; utf8_next(&rest)) {
        width++;
    }
    return width;
}

void table_finish(struct table *table, struct buffer *out)
{
    size_t columns = table->column_count;
    ASSERT(columns > 0 && table->cells.count % columns == 0);

    size_t *widths = xcalloc(columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = width_of(table->cells.items[i]);
        widths[i % columns] = MAX(widths[i % columns], width);
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        char *cell = table->cells.items[i];
        if (i % columns == columns - 1) {
            buffer_format(out, "%s\n", cell);
        } else {
            size_t padding = widths[i % columns] - width_of(cell) + COLUMN_GAP;
            buffer_format(out, "%s%*s", cell, (int)padding, "");
        }
        free(cell);
    }
    free(widths);
    VEC_FINI(&table->cells);
}
