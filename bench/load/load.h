/* bench/load/load.h: runs of klamm alone at large sizes, which show how its costs grow. */
#ifndef BENCH_LOAD_LOAD_H
#define BENCH_LOAD_LOAD_H

#include "bench/calls.h"

struct load {
    const char *name;
    /* Prints its figures, and returns whether they are what is promised. */
    bool (*run)(const struct load *load, const char *directory);

    /* For the runs that compare a tenth of a size with all of it. */
    const char *noun;
    int size;
    void (*apply)(const struct contender *broker, int size);
    const char *open_files;
    int64_t tenth_written_bytes; /* Only if that is much, and the floor can run it too. */
};

/* Ends with one without a name. */
extern const struct load loads[];

/* Each leaves its load in place, until the broker is gone. */
void load_connections(const struct contender *broker, int count);
void load_partitions(const struct contender *broker, int count);
void load_groups(const struct contender *broker, int count);
void load_members(const struct contender *broker, int count);
void load_consumers(const struct contender *broker, int count);
void load_log(const struct contender *broker, int gigabytes);

bool run_restart(const struct load *load, const char *directory);
bool run_snapshots(const struct load *load, const char *directory);
bool run_bounded(const struct load *load, const char *directory);
bool run_soak(const struct load *load, const char *directory);

#endif
