/* tests/arm64/criterion/criterion.h: enough of Criterion to run the tests of records and the codec
 * under qemu-user. Criterion itself starts each test with exec, which there would need binfmt_misc.
 *
 * Every failed check ends its test, and its message is left out. */
#ifndef TESTS_ARM64_CRITERION_H
#define TESTS_ARM64_CRITERION_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct suite {
    const char *name;
    void (*init)(void);
    void (*fini)(void);
    double timeout;
};

void runner_add_suite(struct suite suite);
void runner_add_test(const char *suite, const char *name, void (*body)(void));
_Noreturn void runner_fail(const char *file, int line);

#define TestSuite(name, ...)                                        \
    __attribute__((constructor)) static void add_suite_##name(void) \
    {                                                               \
        runner_add_suite((struct suite){#name, __VA_ARGS__});       \
    }                                                               \
    struct suite

#define Test(suite, name)                                               \
    static void test_##suite##_##name(void);                            \
    __attribute__((constructor)) static void add_##suite##_##name(void) \
    {                                                                   \
        runner_add_test(#suite, #name, test_##suite##_##name);          \
    }                                                                   \
    static void test_##suite##_##name(void)

#define cr_assert(condition, ...) ((condition) ? (void)0 : runner_fail(__FILE__, __LINE__))
#define cr_assert_fail(...) cr_assert(false)
#define cr_assert_not(condition, ...) cr_assert(!(condition))
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b))
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b))
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b))
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b))
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b))
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b))
#define cr_assert_null(a, ...) cr_assert((a) == NULL)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0)

#define cr_expect cr_assert
#define cr_expect_not cr_assert_not
#define cr_expect_eq cr_assert_eq
#define cr_expect_lt cr_assert_lt
#define cr_expect_leq cr_assert_leq
#define cr_expect_null cr_assert_null
#define cr_expect_not_null cr_assert_not_null
#define cr_expect_str_eq cr_assert_str_eq

#endif
