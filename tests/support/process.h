/* tests/support/process.h: runs the real binary, which the variable KLAMM names.
 *
 *     struct outcome outcome = klamm_run("config", "--set", "num.partitions=3");
 *     cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
 *
 * A child gets none of the KAFKA_ and KLAMM_ variables that the tests were started with, starts in
 * the test's temporary directory, and dies with the test. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <criterion/criterion.h>
#include <sys/types.h>

#include "tests/support/scratch.h"

/* Bounds every wait. It only has to be longer than a busy machine needs. */
enum { PATIENCE_MS = 120000 };

/* A list that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Tries `condition` until it holds. When patience runs out, fails the test with the message. */
#define AWAIT(condition, ...)                                          \
    for (struct patience patience = patience_start(); !(condition);) { \
        if (!patience_pause(&patience)) {                              \
            cr_assert_fail(__VA_ARGS__);                               \
        }                                                              \
    }

struct patience {
    int64_t deadline_ms;
    int pause_ms;
};

struct patience patience_start(void);

/* Sleeps briefly. False once PATIENCE_MS have passed. */
bool patience_pause(struct patience *patience);

struct command {
    const char *const *arguments;   /* After the program's name. */
    const char *const *environment; /* More variables as "NAME=value"; may be NULL. */
    const char *input;              /* Standard input; NULL for none. */
};

struct process {
    pid_t pid;
    bool has_ended;
    int status; /* Once ended: the exit status, or minus the signal that ended it. */
    const char *output_path;
    const char *errors_path;
};

struct outcome {
    int status;         /* As in struct process. */
    const char *output; /* Both last as long as the test. */
    const char *errors;
};

struct process process_start(struct command command);

/* Does not wait. */
bool process_has_ended(struct process *process);

struct outcome process_wait(struct process *process);

/* Sends a signal, and waits. */
struct outcome process_end(struct process *process, int signal);

struct outcome process_run(struct command command);

#define klamm_run(...) process_run((struct command){.arguments = WORDS(__VA_ARGS__)})

#endif
