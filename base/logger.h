/* base/logger.h: lines for the person who runs the broker.
 *
 * Control characters are escaped, so a client's text cannot forge a line or drive a terminal. */
#ifndef BASE_LOGGER_H
#define BASE_LOGGER_H

#include "base/macros.h"

enum logger_level { LOGGER_DEBUG, LOGGER_INFO, LOGGER_WARN, LOGGER_ERROR };

enum { LOGGER_LINE_BYTES = 2048 }; /* A longer line is cut. */

struct logger {
    enum logger_level level; /* The lowest that is written. */
    /* Gets one line without its newline. Workers log too, so it must be thread-safe. */
    void (*write)(struct logger *logger, enum logger_level level, const char *line);
};

/* A logger that writes to standard error, with the time of day. */
struct logger logger_stderr(enum logger_level level);

void logger_write(struct logger *logger, enum logger_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define logger_debug(logger, ...) logger_write(logger, LOGGER_DEBUG, __VA_ARGS__)
#define logger_info(logger, ...) logger_write(logger, LOGGER_INFO, __VA_ARGS__)
#define logger_warn(logger, ...) logger_write(logger, LOGGER_WARN, __VA_ARGS__)
#define logger_error(logger, ...) logger_write(logger, LOGGER_ERROR, __VA_ARGS__)

#endif
