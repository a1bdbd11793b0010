/* bench/load/growth.c: the table of loads, and the comparison of a tenth with the whole. */
#include <stdio.h>

#include "bench/load/load.h"

/* Costs may grow this much faster than the work: caches alone account for some. */
#define ALLOWANCE 1.5
/* Less than this is the allocator's noise, and no base for a ratio. */
#define LEAST_RESIDENT_BYTES 250e3

struct cost {
    double cpu_s;
    double resident_bytes; /* Above those of the idle broker. */
};

static struct cost cost_of(const struct load *load, enum contender_kind kind, int size,
                           const char *directory)
{
    struct contender broker = contender_prepare(kind, /* uses_tls */ false, directory);
    broker.open_files = load->open_files;
    contender_start(&broker);
    warm_page_cache(directory, load->tenth_written_bytes);

    struct cost idle = {process_cpu_s(broker.pid), process_resident_bytes(broker.pid)};
    load->apply(&broker, size);
    struct cost cost = {
        process_cpu_s(broker.pid) - idle.cpu_s,
        MAX(process_resident_bytes(broker.pid) - idle.resident_bytes, LEAST_RESIDENT_BYTES)};
    contender_remove(&broker);
    return cost;
}

/* The kernel takes several times longer for each page of a large file, as it runs out of those that
 * were used lately. So where much is written, the floor shows how the work itself grows. */
static double growth_of_work(const struct load *load, const char *directory)
{
    if (load->tenth_written_bytes == 0) {
        return 10;
    }
    struct cost tenth = cost_of(load, FLOOR, load->size / 10, directory);
    struct cost whole = cost_of(load, FLOOR, load->size, directory);
    (void)printf("%d %s on the floor: %.2f s of CPU, which is %.1f times what a tenth takes\n",
                 load->size, load->noun, whole.cpu_s, whole.cpu_s / tenth.cpu_s);
    return whole.cpu_s / tenth.cpu_s;
}

static bool run_growth(const struct load *load, const char *directory)
{
    double work_growth = growth_of_work(load, directory);
    struct cost tenth = cost_of(load, KLAMM, load->size / 10, directory);
    struct cost whole = cost_of(load, KLAMM, load->size, directory);
    double cpu_growth = whole.cpu_s / tenth.cpu_s;
    double memory_growth = whole.resident_bytes / tenth.resident_bytes;
    bool holds = cpu_growth <= ALLOWANCE * work_growth && memory_growth <= ALLOWANCE * 10;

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
    {"log", run_growth, "GB of log", 20, load_log, .tenth_written_bytes = 2000000000},
    {"restart", run_restart, .size = 20},
    {"snapshots", run_snapshots, .size = 2},
    {"bounded", run_bounded, .size = 75}, /* Past a checkpoint. */
    {"soak", run_soak, .size = 20},
    {0},
};
