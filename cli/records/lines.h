/* cli/records/lines.h: reads a file or a pipe line by line, without waiting for more than a line.
 *
 * A line ends in LF or CRLF, or with the input. A leading byte-order mark is dropped. */
#ifndef CLI_RECORDS_LINES_H
#define CLI_RECORDS_LINES_H

#include "base/buffer.h"
#include "base/error.h"

enum { LINE_MAX_BYTES = 256 << 20 };

/* Start with `{file}`. */
struct lines {
    int file;
    int64_t number; /* Of the line that was taken last. */
    bool has_ended; /* Nothing is left to read, though lines may be left to take. */
    struct buffer buffer;
    size_t taken_bytes;
    size_t searched_bytes;
};

/* Leaves the file open. */
void lines_fini(struct lines *lines);

/* Takes a line that has been read. It is valid until the next lines_read. */
bool lines_next(struct lines *lines, struct str *line);

/* Waits for more input. Returns 0, -EFBIG, -EILSEQ for UTF-16, or the system's error. */
int lines_read(struct lines *lines, struct error *error);

/* Whether lines_read would have to wait. */
bool lines_would_wait(const struct lines *lines);

#endif
