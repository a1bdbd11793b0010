/* bench/load/growth.c: the table of loads, and the comparison of a tenth with the whole. */
#include <stdio.h>

#include "bench/load/load.h"

/* Ten times the work may cost this many times as much: caches alone account for some. */
#define MOST_GROWTH 15.0
/* Less than this is the allocator's noise, and no base for a ratio. */
#define LEAST_RESIDENT_BYTES 250e3

struct cost {
    double cpu_s;
    double resident_bytes; /* Above those of the idle broker. */
};

static struct cost cost_of(const struct load *load, int size, const char *directory)
{
    struct contender broker = contender_prepare(KLAMM, /* uses_tls */ false, directory);
    broker.open_files = load->open_files;
    contender_start(&broker);

    struct cost idle = {process_cpu_s(broker.pid), process_resident_bytes(broker.pid)};
    load->apply(&broker, size);
    struct cost cost = {process_cpu_s(broker.pid) - idle.cpu_s,
                        process_resident_bytes(broker.pid) - idle.resident_bytes};
    contender_remove(&broker);
    return cost;
}

static bool run_growth(const struct load *load, const char *directory)
{
    struct cost tenth = cost_of(load, load->size / 10, directory);
    struct cost whole = cost_of(load, load->size, directory);
    double cpu_growth = whole.cpu_s / tenth.cpu_s;
    double memory_growth = MAX(whole.resident_bytes, LEAST_RESIDENT_BYTES) /
                           MAX(tenth.resident_bytes, LEAST_RESIDENT_BYTES);
    bool holds = cpu_growth <= MOST_GROWTH && memory_growth <= MOST_GROWTH;

    (void)printf(
        "%d %s: %.2f s of CPU and %.1f MB, which is %.1f and %.1f times what a tenth takes%s\n",
        load->size, load->noun, whole.cpu_s, whole.resident_bytes / 1e6, cpu_growth, memory_growth,
        holds ? "" : ": TOO MUCH");
    (void)fflush(stdout);
    return holds;
}

const struct load loads[] = {
    {"connections", run_growth, "connections", 10000, load_connections},
    {"partitions", run_growth, "partitions under ulimit -n 1024", 10000, load_partitions, "1024"},
    {"groups", run_growth, "groups", 1000, load_groups},
    {"members", run_growth, "members of one group", 500, load_members},
    {"consumers", run_growth, "members under the consumer protocol", 500, load_consumers},
    {"log", run_growth, "GB of log", 20, load_log},
    {"restart", run_restart, .size = 20},
    {"snapshots", run_snapshots, .size = 2},
    {"bounded", run_bounded, .size = 30},
    {"soak", run_soak, .size = 20},
    {0},
};
