/* base/alloc.h: heap allocation that aborts when memory runs out, and so never returns NULL.
 *
 * Check every size that a client can influence against a limit first. Release with free(). */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <stdlib.h>

#include "base/macros.h"

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

ALLOCATES void *xmalloc(size_t size);
ALLOCATES void *xcalloc(size_t count, size_t size);
ALLOCATES void *xrealloc(void *memory, size_t count, size_t size);
ALLOCATES void *xmemdup(const void *memory, size_t size);
ALLOCATES char *xstrdup(const char *text);
ALLOCATES char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);
ALLOCATES char *xvformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* One zeroed object. */
#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

#endif
