/* bench/machine.h: clocks, processes and their costs.
 *
 * Nothing in bench/ returns a failure: a measurement that goes wrong ends its process through
 * give_up, and each runs in a process of its own. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct numbers VEC_OF(double);

_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);

/* Gives up if `rc` is negative. */
void require(int rc, const struct error *error);

/* The variable's value. */
const char *require_variable(const char *name);

double now_s(void);
void pause_s(double seconds);

/* Sorts the numbers, of which there is at least one. */
double percentile(struct numbers *numbers, double share);

/* Starts a program with its output in a file. It dies with this process. */
pid_t process_spawn(const char *const *arguments, const char *output_path);

/* Runs it to its end, which must be a success, and returns its output on the heap. */
char *process_output(const char *const *arguments, const char *output_path);

void process_stop(pid_t pid, int signal);
double process_cpu_s(pid_t pid);
double process_resident_bytes(pid_t pid);

/* Waits until the process has all but stopped using the processor, or for some seconds. */
void process_await_quiet(pid_t pid);

int free_port(void);

/* Makes the next `size_bytes` of page cache come from memory that was in use a moment ago. In a
 * virtual machine, other memory is ten times slower to touch. */
void warm_page_cache(const char *directory, int64_t size_bytes);

#endif
