/* tests/support/scratch.h: files and ports that belong to one test and go when it ends.
 *
 * Criterion runs each test in a process of its own, and everything here lasts until that exits. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include "base/bytes.h"

/* Text that needs no freeing. */
const char *scratch_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* The path of `name` in the test's temporary directory. */
const char *scratch_path(const char *name);

/* A path there that has not been handed out before, and starts with `stem`. */
const char *scratch_unique_path(const char *stem);

/* Creates or replaces a file. */
void scratch_write(const char *path, struct bytes contents);

/* The contents of a file that must exist, with a terminator after them. */
struct str scratch_read(const char *path);

/* The first of `count` consecutive free ports. No outgoing connection and no other test takes one
 * of them, even while nothing listens on it. */
int scratch_ports(int count);

#endif
