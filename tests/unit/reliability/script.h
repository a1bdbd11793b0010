/* tests/unit/reliability/script.h: a fixed run of requests that changes every kind of state.
 *
 * No two steps leave the same state, so a state tells how far the script has got. */
#ifndef TESTS_UNIT_RELIABILITY_SCRIPT_H
#define TESTS_UNIT_RELIABILITY_SCRIPT_H

#include "tests/support/test_broker.h"

enum { SCRIPT_TRANSACTION_TIMEOUT_MS = 3000 };

extern const size_t script_step_count;

/* Returns whether the step was acknowledged. One that was not and has had no effect may be
 * repeated. */
bool script_run_step(struct test_broker *t, size_t step);

/* All that clients can see, in the broker's arena. */
const char *script_state(struct test_broker *t);

/* The parts of those. A record is "key=value"; partition 0 is meant throughout. */
enum kafka_error script_create(struct test_broker *t, const char *topic);
enum kafka_error script_produce(struct test_broker *t, const char *topic, const char *record);
enum kafka_error script_commit_offset(struct test_broker *t, const char *topic, int64_t offset);
enum kafka_error script_transact(struct test_broker *t, const char *record);
const char *script_records(struct test_broker *t, const char *topic);

#endif
