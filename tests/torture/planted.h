/* tests/torture/planted.h: shows that the checker is not blind. */
#ifndef TESTS_TORTURE_PLANTED_H
#define TESTS_TORTURE_PLANTED_H

#include "tests/torture/history.h"

/* Plants a fault of each kind in a copy of a faultless history, and fails the test unless the
 * checker names it. */
void expect_planted_faults_are_found(const struct history *history);

#endif
