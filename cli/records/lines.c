/* cli/records/lines.c: splits input into lines. */
#include "cli/records/lines.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10 };

void lines_fini(struct lines *lines)
{
    buffer_fini(&lines->buffer);
}

bool lines_next(struct lines *lines, struct str *line)
{
    struct str all = buffer_str(&lines->buffer);
    const char *newline =
        memchr(all.data + lines->searched_bytes, '\n', all.size - lines->searched_bytes);
    size_t end = newline != NULL ? (size_t)(newline - all.data) : all.size;
    lines->searched_bytes = end + (newline != NULL);
    if (newline == NULL && !(lines->has_ended && lines->taken_bytes < all.size)) {
        return false;
    }
    *line = str_slice(all, lines->taken_bytes, end - lines->taken_bytes);
    lines->taken_bytes = lines->searched_bytes;
    line->size -= str_has_suffix(*line, STR("\r"));
    if (lines->number++ == 0 && str_has_prefix(*line, STR("\xEF\xBB\xBF"))) {
        *line = str_slice(*line, 3, line->size - 3);
    }
    return true;
}

static bool await_input(const struct lines *lines, int timeout_ms)
{
    return poll(&(struct pollfd){lines->file, POLLIN}, 1, timeout_ms) > 0;
}

int lines_read(struct lines *lines, struct error *error)
{
    struct buffer *buffer = &lines->buffer;
    if (lines->taken_bytes > 0) {
        buffer_consume(buffer, lines->taken_bytes);
        lines->searched_bytes -= lines->taken_bytes;
        lines->taken_bytes = 0;
    }
    if (buffer->size > LINE_MAX_BYTES) {
        return error_set(error, -EFBIG, "line %" PRId64 " is longer than %d MiB", lines->number + 1,
                         LINE_MAX_BYTES >> 20);
    }
    ssize_t size;
    while ((size = read(lines->file, buffer_reserve(buffer, READ_BYTES), READ_BYTES)) < 0) {
        if (errno != EAGAIN && errno != EINTR) {
            return error_system(error, -errno, "reading line %" PRId64, lines->number + 1);
        }
        await_input(lines, -1);
    }
    buffer->size += (size_t)size;
    lines->has_ended = size == 0;

    struct str text = buffer_str(buffer);
    if (lines->number == 0 &&
        (str_has_prefix(text, STR("\xFF\xFE")) || str_has_prefix(text, STR("\xFE\xFF")))) {
        return error_set(error, -EILSEQ, "the input is UTF-16: save it as UTF-8");
    }
    return 0;
}

bool lines_would_wait(const struct lines *lines)
{
    return !await_input(lines, 0);
}
