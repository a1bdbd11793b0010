/* base/macros.h: small helpers that every file may need. */
#ifndef BASE_MACROS_H
#define BASE_MACROS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX, which evaluate their arguments twice. */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* The code that leads to a call of such a function is moved out of the way of the rest. A request
 * runs between system calls that empty the instruction cache, so its length in memory counts. */
#define COLD __attribute__((cold))

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Catches our own bugs, in release builds too. Client input never reaches one. */
#define ASSERT(condition) \
    (LIKELY(condition) ? (void)0 : assertion_failed(#condition, __FILE__, __LINE__))
#define UNREACHABLE() assertion_failed("unreachable", __FILE__, __LINE__)

COLD _Noreturn void assertion_failed(const char *condition, const char *file, int line);

/* Settings use INT64_MAX for "never", so sums of times must stop there and not wrap. */
static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum)) {
        return b > 0 ? INT64_MAX : INT64_MIN;
    }
    return sum;
}

static inline int64_t saturating_subtract(int64_t a, int64_t b)
{
    int64_t difference;
    if (__builtin_sub_overflow(a, b, &difference)) {
        return b < 0 ? INT64_MAX : INT64_MIN;
    }
    return difference;
}

#endif
