/* tests/torture/workload.h: the clients of one round, each on a thread of its own.
 *
 * They retry through any outage. An error that no outage explains ends the process. */
#ifndef TESTS_TORTURE_WORKLOAD_H
#define TESTS_TORTURE_WORKLOAD_H

#include <librdkafka/rdkafka.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/random.h"
#include "tests/torture/history.h"

extern const char *const topic_names[TOPIC_KIND_COUNT];

/* What shows that a round has put the broker to work. */
enum progress {
    PROGRESS_ACKNOWLEDGED,
    PROGRESS_COMMITTED,
    PROGRESS_ABORTED,
    PROGRESS_READ,
    PROGRESS_GROUP_COMMITS,
    PROGRESS_CHANGES,
    PROGRESS_COUNT,
};

struct workload;

struct actor {
    struct workload *workload;
    int index; /* Among those of its kind. */
    struct random random;
    struct probes probes;
    pthread_t thread;
};

struct workload {
    const char *bootstrap;
    int port;
    struct history history;
    atomic_bool is_ending;
    atomic_llong progress[PROGRESS_COUNT];
    atomic_llong group_offsets[LANES]; /* The highest commits that the group was granted. */
    struct actor actors[WRITERS + GROUP_READERS + 1];
};

/* Takes a workload that is zeroed but for its addresses. The topics must exist. */
void workload_start(struct workload *workload, uint64_t seed);
/* Lets every client finish what it has begun, for which the broker must be running. */
void workload_stop(struct workload *workload);
/* Completes the history with what the broker holds now. */
void workload_read_all(struct workload *workload);

/* The threads, each given its actor. */
void *run_writer(void *context);
void *run_reader(void *context);
void *run_steward(void *context); /* Changes topics, a setting and an offset. */

/* Settings are "key=value" and end in NULL. Takes over `conf`. */
rd_kafka_t *client_new(const struct workload *workload, rd_kafka_type_t type, rd_kafka_conf_t *conf,
                       const char *const *settings);

/* Replaces the contents of `value` with that of a write, which gives the write away. */
void value_format(struct buffer *value, int writer, int64_t number);
/* "transactions-WRITER": its offset in the first lane counts that writer's transactions. */
void group_name_format(struct buffer *name, int writer);

void pause_ms(int64_t duration_ms);
_Noreturn void give_up(const char *what, const char *why);

#endif
