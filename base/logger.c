/* base/logger.c: formatting and escaping of log lines. */
#include "base/logger.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void write_stderr(struct logger *logger, enum logger_level level, const char *line)
{
    static const char *const labels[] = {"debug: ", "", "warning: ", "error: "};
    (void)logger;

    struct timespec now;
    struct tm local;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    fprintf(stderr, "%02d:%02d:%02d.%03ld %s%s\n", local.tm_hour, local.tm_min, local.tm_sec,
            now.tv_nsec / 1000000, labels[level], line);
}

struct logger logger_stderr(enum logger_level level)
{
    return (struct logger){.level = level, .write = write_stderr};
}

/* U+0080 to U+009F are control characters too, and some terminals obey them. */
static bool is_control(const uint8_t *text, size_t i)
{
    bool starts_c1 = text[i] == 0xc2 && text[i + 1] >= 0x80 && text[i + 1] <= 0x9f;
    bool ends_c1 = i > 0 && text[i - 1] == 0xc2 && text[i] >= 0x80 && text[i] <= 0x9f;
    return text[i] < ' ' || text[i] == 0x7f || starts_c1 || ends_c1;
}

static void escape(const uint8_t *text, char line[static LOGGER_LINE_BYTES])
{
    size_t size = 0;
    for (size_t i = 0; text[i] != '\0' && size + sizeof "\\xff" <= LOGGER_LINE_BYTES; i++) {
        if (is_control(text, i)) {
            size += (size_t)snprintf(line + size, sizeof "\\xff", "\\x%02x", text[i]);
        } else {
            line[size++] = (char)text[i];
        }
    }
    line[size] = '\0';
}

void logger_write(struct logger *logger, enum logger_level level, const char *format, ...)
{
    if (level < logger->level) {
        return;
    }
    char text[LOGGER_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char line[LOGGER_LINE_BYTES];
    escape((const uint8_t *)text, line);
    logger->write(logger, level, line);
}
