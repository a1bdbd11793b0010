/* bench/main.c: runs each row on its contenders in turn, and prints one table. */
#include <getopt.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "bench/load/load.h"
#include "bench/report.h"

#define USAGE                                                                                   \
    "usage: bench [--rounds N] [--only klamm,Kafka,floor,kfake,mock] [--chart FILE] [ROW...]\n" \
    "       bench load [RUN...]\n"                                                              \
    "A row is chosen by any part of its name."

/* Kafka is warm once this many samples in a row have not beaten its best by that much. */
enum { SETTLED_SAMPLES = 3, MOST_WARM_UP_S = 90 };
#define NOTABLE_GAIN 1.05

enum { CLOSE_ROUNDS_FACTOR = 3 };

struct run {
    int rounds;
    const char *only; /* Names of contenders, or NULL for all. */
    const char *chart_path;
    char *const *patterns;
    const char *directory;

    struct contender contenders[2 * CONTENDER_COUNT]; /* Then with TLS. Started when needed. */
    struct results results;
    bool has_failed;
};

static bool is_chosen(char *const *patterns, const char *name)
{
    bool matches = *patterns == NULL;
    for (; *patterns != NULL; patterns++) {
        matches |= strstr(name, *patterns) != NULL;
    }
    return matches;
}

static bool takes_part(const struct run *run, const struct row *row, enum contender_kind kind)
{
    return (row->contenders & (1U << kind)) != 0 &&
           (run->only == NULL || strcasestr(run->only, contender_names[kind]) != NULL);
}

/* In a process of its own, so that every sample starts alike and a failure ends only that one. */
static bool take_sample(struct run *run, const struct row *row, enum contender_kind kind,
                        struct sample *sample)
{
    struct contender *contender = &run->contenders[row->uses_tls * CONTENDER_COUNT + kind];
    struct sample *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status;

    ASSERT(shared != MAP_FAILED);
    if (contender->pid == 0 && row->warm_up != WARM_UP_NONE) {
        *contender = contender_prepare(kind, row->uses_tls, run->directory);
        contender_start(contender);
    }
    pid_t child = fork();
    if (child == 0) {
        struct contender unstarted = {.kind = kind, .directory = (char *)run->directory};
        *shared = row->measure(row, row->warm_up == WARM_UP_NONE ? &unstarted : contender);
        _exit(0);
    }
    ASSERT(waitpid(child, &status, 0) == child);
    *sample = *shared;
    (void)munmap(shared, sizeof *shared);

    if (contender->pid != 0) {
        process_await_quiet(contender->pid);
    }
    if (status != 0) {
        (void)fprintf(stderr, "bench: %s failed on %s\n", row->name, contender_names[kind]);
        run->has_failed = true;
    }
    return status == 0;
}

/* Higher is better. */
static double score_of(const struct row *row, struct sample sample)
{
    size_t first = row->metrics[0].title != NULL ? 0 : 1;
    return unit_is_rate(row->metrics[first].unit) ? sample.values[first] : 1 / sample.values[first];
}

/* One sample is enough where there is no compiler at work. */
static bool warm_up(struct run *run, const struct row *row, enum contender_kind kind)
{
    double until_s = now_s() + MOST_WARM_UP_S;
    double best_score = 0;
    int settled = 0;

    if (row->warm_up == WARM_UP_NONE) {
        return true;
    }
    do {
        struct sample sample;
        if (!take_sample(run, row, kind, &sample)) {
            return false;
        }
        settled = score_of(row, sample) > NOTABLE_GAIN * best_score ? 0 : settled + 1;
        best_score = MAX(best_score, score_of(row, sample));
    } while (kind == KAFKA && row->warm_up == WARM_UP_FULLY && settled < SETTLED_SAMPLES &&
             now_s() < until_s);
    return true;
}

/* In a fixed order, what one contender's sample leaves behind would always hit the same other. */
static void shuffle(enum contender_kind order[static CONTENDER_COUNT], struct random *random)
{
    for (enum contender_kind kind = 0; kind < CONTENDER_COUNT; kind++) {
        size_t place = (size_t)random_below(random, (uint64_t)kind + 1);
        order[kind] = order[place];
        order[place] = kind;
    }
}

static void run_row(struct run *run, const struct row *row)
{
    struct result results[ROW_MAX_METRICS] = {{&row->metrics[0]}, {&row->metrics[1]}};
    int rounds = run->rounds * (row->is_close ? CLOSE_ROUNDS_FACTOR : 1);
    bool works[CONTENDER_COUNT];
    struct random random = {1};

    for (enum contender_kind kind = 0; kind < CONTENDER_COUNT; kind++) {
        works[kind] = takes_part(run, row, kind) && warm_up(run, row, kind);
    }
    for (int round = 0; round < rounds; round++) {
        enum contender_kind order[CONTENDER_COUNT] = {0};
        shuffle(order, &random);
        for (size_t place = 0; place < CONTENDER_COUNT; place++) {
            enum contender_kind kind = order[place];
            struct sample sample;
            works[kind] = works[kind] && take_sample(run, row, kind, &sample);
            for (size_t i = 0; works[kind] && i < ROW_MAX_METRICS; i++) {
                VEC_PUSH(&results[i].samples[kind], sample.values[i]);
            }
        }
    }
    for (size_t i = 0; i < ROW_MAX_METRICS; i++) {
        if (row->metrics[i].title != NULL) {
            report_result(stdout, &results[i]);
            VEC_PUSH(&run->results, results[i]);
        }
    }
}

static void run_rows(struct run *run)
{
    report_heading(stdout);
    (void)fflush(stdout);
    for (const struct row *row = rows; row->name != NULL; row++) {
        if (is_chosen(run->patterns, row->name)) {
            run_row(run, row);
        }
    }
    for (size_t i = 0; i < COUNT_OF(run->contenders); i++) {
        if (run->contenders[i].pid != 0) {
            contender_remove(&run->contenders[i]);
        }
    }
    if (run->chart_path != NULL) {
        FILE *chart = fopen(run->chart_path, "we");
        if (chart == NULL) {
            give_up("cannot write %s", run->chart_path);
        }
        report_chart(chart, &run->results);
        (void)fclose(chart);
    }
}

static void run_loads(struct run *run)
{
    for (const struct load *load = loads; load->name != NULL; load++) {
        if (is_chosen(run->patterns + 1, load->name)) {
            run->has_failed |= !load->run(load, run->directory);
        }
    }
}

static void read_options(struct run *run, int count, char **arguments)
{
    static const struct option options[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"only", required_argument, NULL, 'o'},
        {"chart", required_argument, NULL, 'c'},
        {0},
    };
    for (int letter; (letter = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        if (letter == 'o') {
            run->only = optarg;
        } else if (letter == 'c') {
            run->chart_path = optarg;
        } else if (letter != 'r' || (run->rounds = (int)strtol(optarg, NULL, 10)) < 1) {
            give_up(USAGE);
        }
    }
    run->patterns = arguments + optind;
}

int main(int count, char **arguments)
{
    static struct run run = {.rounds = 5};
    struct rlimit files;

    if (count == 4 && strcmp(arguments[1], "floor") == 0) {
        floor_serve((int)strtol(arguments[2], NULL, 10), arguments[3]);
    }
    if (count == 2 && strcmp(arguments[1], "mock") == 0) {
        mock_serve();
    }
    read_options(&run, count, arguments);
    (void)signal(SIGPIPE, SIG_IGN);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    }

    run.directory = require_variable("BENCH_DIR");
    if (*run.patterns != NULL && strcmp(*run.patterns, "load") == 0) {
        run_loads(&run);
    } else {
        run_rows(&run);
    }
    return run.has_failed;
}
