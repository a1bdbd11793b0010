/* tests/arm64/runner.c: runs each test in a forked process; see criterion/criterion.h beside it. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"
#include "protocol/records/crc32c.h"
#include "tests/arm64/criterion/criterion.h"

struct test {
    const char *suite;
    const char *name;
    void (*body)(void);
};

static VEC(struct suite) suites;
static VEC(struct test) tests;

void runner_add_suite(struct suite suite)
{
    VEC_PUSH(&suites, suite);
}

void runner_add_test(const char *suite, const char *name, void (*body)(void))
{
    VEC_PUSH(&tests, (struct test){suite, name, body});
}

void runner_fail(const char *file, int line)
{
    fprintf(stderr, "%s:%d: check failed\n", file, line);
    _exit(1);
}

static void run(const struct test *test)
{
    struct suite suite = {0};
    for (size_t i = 0; i < suites.count; i++) {
        suite = strcmp(suites.items[i].name, test->suite) == 0 ? suites.items[i] : suite;
    }
    void (*const steps[])(void) = {suite.init, test->body, suite.fini};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i] != NULL) {
            steps[i]();
        }
    }
}

int main(void)
{
    /* Otherwise the tests would pass on the table alone. */
    cr_assert(crc32c_has_engine(CRC32C_INSTRUCTION));
    size_t passed = 0;
    for (size_t i = 0; i < tests.count; i++) {
        pid_t child = fork();
        if (child == 0) {
            run(&tests.items[i]);
            _exit(0);
        }
        int status;
        if (child > 0 && waitpid(child, &status, 0) == child && status == 0) {
            passed++;
        } else {
            fprintf(stderr, "FAIL: %s/%s\n", tests.items[i].suite, tests.items[i].name);
        }
    }
    printf("%zu of %zu tests passed\n", passed, tests.count);
    return passed > 0 && passed == tests.count ? 0 : 1;
}
