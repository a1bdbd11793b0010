/* base/error.h: the words that go with a negative errno.
 *
 * A function that fails fills the caller's `struct error` and returns the code. Callers add what
 * they were doing, and whoever decides what happens next logs it once. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <errno.h>

#include "base/macros.h"

enum { ERROR_MESSAGE_BYTES = 512 };

struct error {
    char message[ERROR_MESSAGE_BYTES]; /* A longer one is cut. */
};

COLD void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message and yields `code`: `return error_set(error, -EINVAL, "bad %s", what);` */
#define error_set(error, code, ...) (error_format(error, __VA_ARGS__), (code))

/* Like error_set, followed by the system's words for `code`, which is read first, so -errno is
 * safe: "opening x: No such file or directory". */
COLD int error_system(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts what the caller was doing, and ": ", before the message. */
COLD void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
