/* base/error.c: building error messages. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void PRINTF_LIKE(2, 0)
    format_with_cause(struct error *error, const char *format, va_list arguments, const char *cause)
{
    vsnprintf(error->message, sizeof error->message, format, arguments);
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    if (room > sizeof ": ") {
        snprintf(error->message + used, room, ": %.*s", (int)(room - sizeof ": "), cause);
    }
}

void error_format(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

int error_system(struct error *error, int code, const char *format, ...)
{
    ASSERT(code < 0);
    va_list arguments;
    va_start(arguments, format);
    format_with_cause(error, format, arguments, strerror(-code));
    va_end(arguments);
    return code;
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    format_with_cause(error, format, arguments, cause.message);
    va_end(arguments);
}
