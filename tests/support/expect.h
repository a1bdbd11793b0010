/* tests/support/expect.h: shorthand for the requests and replies of tests. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include <criterion/criterion.h>

#include "protocol/errors.h"

#define EXPECT_ERROR(call, wanted) expect_kafka_error(call, wanted, #call, __FILE__, __LINE__)
#define EXPECT_OK(call) expect_kafka_error(call, KAFKA_NONE, #call, __FILE__, __LINE__)

static inline void expect_kafka_error(enum kafka_error got, enum kafka_error wanted,
                                      const char *call, const char *file, int line)
{
    cr_assert_eq(got, wanted, "%s:%d: %s gave %s, not %s", file, line, call, kafka_error_name(got),
                 kafka_error_name(wanted));
}

/* An array field of a request, with one item or with several. */
/* clang-format off */
#define ONE(type, ...) {(struct type[]){{__VA_ARGS__}}, 1}
#define MANY(type, ...) {(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)}
/* clang-format on */

#endif
