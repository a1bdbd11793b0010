/* tests/torture/torture_test.c: kills the real broker again and again under real clients.
 *
 * TORTURE_KILLS and TORTURE_SEED say how often and when. The seed fixes the moments of the kills
 * and what is written, but not how the two interleave. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/fs.h"
#include "tests/support/live_broker.h"
#include "tests/torture/planted.h"
#include "tests/torture/workload.h"

#define SEGMENT "segment.bytes=16384:file.delete.delay.ms=100"

enum {
    USUAL_KILLS = 24,
    KILLS_PER_ROUND = 100, /* Each round has a new data directory. */
    RETENTION_BYTES = 40000,
    SHORT_LIFE_MS = 400,
    LONG_LIFE_MS = 1500, /* Now and then, as some of the clients' timers cannot be shortened. */
};

struct run {
    struct random random;
    struct clock clock;
    int64_t kills;
    int64_t kills_in_recovery;
    int64_t startup_ms; /* Of the last start that ran to its end. */
    long long progress[PROGRESS_COUNT];
};

static int64_t number_from(const char *variable, int64_t usual)
{
    const char *text = getenv(variable);
    int64_t number = usual;
    cr_assert(text == NULL || (str_to_int64(str_from(text), &number) && number > 0),
              "%s must be a positive number", variable);
    return number;
}

static struct live_broker *open_broker(void)
{
    const char *kept = "kept:2:" SEGMENT;
    const char *expiring =
        scratch_format("expiring:2:" SEGMENT ":retention.bytes=%d", RETENTION_BYTES);
    const char *compacted =
        "compacted:2:" SEGMENT ":cleanup.policy=compact:min.cleanable.dirty.ratio=0.1";

    return live_broker_new("--topic", kept, "--topic", expiring, "--topic", compacted, "--topic",
                           "settings:1:retention.ms=0", "--set",
                           "offsets.topic.segment.bytes=16384", "--set",
                           "transaction.state.log.segment.bytes=16384", "--set",
                           "log.flush.offset.checkpoint.interval.ms=500");
}

static void kill_broker(struct run *run, struct live_broker *broker)
{
    live_broker_kill(broker);
    run->kills++;
    run->kills_in_recovery += access(broker->ready_path, F_OK) != 0;
    /* A kill can cut a write short, and that is all it may do. */
    const char *log = live_broker_log(broker);
    cr_assert(strstr(log, "may be missing") == NULL && strstr(log, "is offline") == NULL, "%s",
              log);
}

static void start_broker(struct run *run, struct live_broker *broker)
{
    int64_t started_ms = clock_monotonic_ms(&run->clock);
    live_broker_start(broker);
    run->startup_ms = clock_monotonic_ms(&run->clock) - started_ms;
}

/* Leaves the broker dead. */
static void live_one_life(struct run *run, struct live_broker *broker)
{
    uint64_t lot = random_below(&run->random, 16);
    uint64_t share = random_below(&run->random, 1000);

    if (lot < 4) {
        live_broker_launch(broker);
        usleep((useconds_t)(share * (uint64_t)MIN(run->startup_ms, SHORT_LIFE_MS)));
    } else {
        start_broker(run, broker);
        usleep((useconds_t)(share * (lot < 14 ? SHORT_LIFE_MS : LONG_LIFE_MS)));
    }
    kill_broker(run, broker);
}

static bool has_done_everything(const struct workload *workload)
{
    enum { ENOUGH = 10, ENOUGH_RECORDS = 10000 };
    bool has = workload->progress[PROGRESS_ACKNOWLEDGED] >= ENOUGH_RECORDS;
    for (enum progress kind = 0; kind < PROGRESS_COUNT; kind++) {
        has &= workload->progress[kind] >= ENOUGH;
    }
    return has;
}

static int64_t folder_bytes(const char *folder)
{
    struct fs fs = fs_system();
    struct fs_names names;
    struct error error;
    int64_t size_bytes = 0;

    cr_assert_eq(fs_list(&fs, folder, &names, &error), 0, "%s", error.message);
    for (size_t i = 0; i < names.count; i++) {
        struct fs_status status;
        if (str_has_suffix(str_from(names.items[i]), STR(".log"))) {
            ASSERT(fs_stat(&fs, scratch_format("%s/%s", folder, names.items[i]), &status, &error) ==
                   0);
            size_bytes += status.size_bytes;
        }
    }
    fs_names_fini(&names);
    return size_bytes;
}

/* The checker excuses what lies below the start, so the start must be one that retention allows. */
static void check_retention(const struct live_broker *broker, const struct history *history)
{
    for (int partition = 0; partition < PARTITIONS; partition++) {
        const char *folder = live_broker_path(broker, scratch_format("expiring-%d", partition));
        cr_assert(history->start_offsets[TOPIC_EXPIRING * PARTITIONS + partition] == 0 ||
                      folder_bytes(folder) >= RETENTION_BYTES,
                  "retention has left too little in %s", folder);
    }
}

static void run_round(struct run *run, int64_t last_kill)
{
    struct live_broker *broker = open_broker();
    struct workload *workload = NEW(struct workload);

    workload->bootstrap = broker->bootstrap;
    workload->port = broker->port;
    workload_start(workload, random_next(&run->random));
    pause_ms(SHORT_LIFE_MS);
    kill_broker(run, broker);
    while (run->kills < last_kill - 1) {
        live_one_life(run, broker);
    }
    start_broker(run, broker);
    AWAIT(has_done_everything(workload), "the clients are stuck");
    workload_stop(workload);
    kill_broker(run, broker);
    start_broker(run, broker);
    workload_read_all(workload);
    live_broker_stop(broker);

    struct verdict verdict = history_check(&workload->history);
    cr_assert_eq(verdict.total, 0, "%zu findings:\n%s", verdict.total,
                 buffer_text(&verdict.report));
    check_retention(broker, &workload->history);
    expect_planted_faults_are_found(&workload->history);

    for (enum progress kind = 0; kind < PROGRESS_COUNT; kind++) {
        run->progress[kind] += workload->progress[kind];
    }
    buffer_fini(&verdict.report);
    history_fini(&workload->history);
    free(workload);
    live_broker_free(broker);
}

Test(torture, nothing_acknowledged_is_lost_to_a_kill)
{
    int64_t kills = number_from("TORTURE_KILLS", USUAL_KILLS);
    int64_t seed = number_from("TORTURE_SEED", 1);
    struct run run = {.random = {(uint64_t)seed}};

    clock_init_system(&run.clock);
    while (run.kills < kills) {
        run_round(&run, MIN(run.kills + KILLS_PER_ROUND, kills));
        fprintf(stderr,
                "seed %lld: no finding in %lld kills (%lld before the broker served): %lld records "
                "acknowledged, %lld read in the group, %lld transactions committed, %lld aborted, "
                "%lld offsets committed, %lld other changes\n",
                (long long)seed, (long long)run.kills, (long long)run.kills_in_recovery,
                run.progress[PROGRESS_ACKNOWLEDGED], run.progress[PROGRESS_READ],
                run.progress[PROGRESS_COMMITTED], run.progress[PROGRESS_ABORTED],
                run.progress[PROGRESS_GROUP_COMMITS], run.progress[PROGRESS_CHANGES]);
    }
    clock_fini(&run.clock);
}
