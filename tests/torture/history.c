/* tests/torture/history.c: the checker. */
#include "tests/torture/history.h"

enum { REPORTED_PER_KIND = 5 };

/* What is known of one write from everybody's reports. */
struct trace {
    int64_t offset; /* -1 if nobody has seen it. */
    bool is_final;  /* The final reader has. */
};

struct checker {
    const struct history *history;
    struct verdict verdict;
    struct trace *traces[WRITERS];
    struct sightings claims;           /* Every acknowledgement and sighting. */
    int64_t last_offsets[LANES][KEYS]; /* In the final reading, plus one. */
};

#define CLONE(vec)                                                                           \
    ((vec)->items =                                                                          \
         (vec)->count > 0 ? xmemdup((vec)->items, (vec)->count * VEC_ITEM_SIZE(vec)) : NULL, \
     (vec)->capacity = (vec)->count)

struct history history_clone(const struct history *history)
{
    struct history clone = *history;
    for (int i = 0; i < WRITERS; i++) {
        CLONE(&clone.writers[i].writes);
        CLONE(&clone.writers[i].outcomes);
    }
    for (int i = 0; i < READERS; i++) {
        CLONE(&clone.sightings[i]);
    }
    CLONE(&clone.probes);
    return clone;
}

void history_fini(struct history *history)
{
    for (int i = 0; i < WRITERS; i++) {
        VEC_FINI(&history->writers[i].writes);
        VEC_FINI(&history->writers[i].outcomes);
    }
    for (int i = 0; i < READERS; i++) {
        VEC_FINI(&history->sightings[i]);
    }
    VEC_FINI(&history->probes);
}

static bool count(struct checker *checker, enum finding_kind kind)
{
    checker->verdict.total++;
    return ++checker->verdict.counts[kind] <= REPORTED_PER_KIND;
}

static void report(struct checker *checker, enum finding_kind kind, struct sighting about)
{
    static const char *const words[FINDING_KIND_COUNT] = {
        [FOUND_LOST] = "is lost",
        [FOUND_DUPLICATED] = "is at another offset too",
        [FOUND_REORDERED] = "has overtaken an earlier write",
        [FOUND_ABORTED_READ] = "was aborted, but read",
        [FOUND_TWO_VALUES] = "shares its offset with another",
        [FOUND_TORN] = "is missing from a transaction that was read in part",
        [FOUND_FOREIGN] = "was never written there",
    };
    if (count(checker, kind)) {
        buffer_format(&checker->verdict.report,
                      "write %lld of writer %d (lane %d, offset %lld) %s\n",
                      (long long)about.number, about.writer, about.lane, (long long)about.offset,
                      words[kind]);
    }
}

static enum outcome_kind outcome_of(const struct writer_history *writer, const struct write *write)
{
    if (write->transaction >= 0) {
        return writer->outcomes.items[write->transaction];
    }
    return write->offset >= 0 ? OUTCOME_COMMITTED : OUTCOME_UNKNOWN;
}

static void take_claim(struct checker *checker, struct sighting claim)
{
    struct trace *trace = &checker->traces[claim.writer][claim.number];
    if (trace->offset >= 0 && trace->offset != claim.offset) {
        report(checker, FOUND_DUPLICATED, claim);
    } else {
        trace->offset = claim.offset;
    }
    VEC_PUSH(&checker->claims, claim);
}

static void take_sighting(struct checker *checker, struct sighting sighting, bool is_final)
{
    const struct writer_history *writer = &checker->history->writers[MAX(sighting.writer, 0)];

    if (sighting.writer < 0 || sighting.number >= (int64_t)writer->writes.count ||
        writer->writes.items[sighting.number].lane != sighting.lane) {
        report(checker, FOUND_FOREIGN, sighting);
        return;
    }
    const struct write *write = &writer->writes.items[sighting.number];
    if (outcome_of(writer, write) == OUTCOME_ABORTED) {
        report(checker, FOUND_ABORTED_READ, sighting);
    }
    take_claim(checker, sighting);
    if (is_final) {
        int64_t *last = &checker->last_offsets[write->lane][write->key];
        *last = MAX(*last, sighting.offset + 1);
        checker->traces[sighting.writer][sighting.number].is_final = true;
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    return a->lane != b->lane ? a->lane - b->lane
                              : (a->offset > b->offset) - (a->offset < b->offset);
}

static void check_offsets(struct checker *checker)
{
    VEC_SORT(&checker->claims, compare_places);
    for (size_t i = 1; i < checker->claims.count; i++) {
        const struct sighting *claim = &checker->claims.items[i];
        if (compare_places(claim - 1, claim) == 0 &&
            (claim[-1].writer != claim->writer || claim[-1].number != claim->number)) {
            report(checker, FOUND_TWO_VALUES, *claim);
        }
    }
}

/* Whether retention or compaction accounts for a write that the final reader did not see. */
static bool is_excused(const struct checker *checker, const struct write *write, int64_t offset)
{
    switch (lane_kind(write->lane)) {
    case TOPIC_EXPIRING:
        return offset < checker->history->start_offsets[write->lane];
    case TOPIC_COMPACTED:
        return offset + 1 < checker->last_offsets[write->lane][write->key];
    default:
        return false;
    }
}

static void check_writer(struct checker *checker, int index)
{
    const struct writer_history *writer = &checker->history->writers[index];
    const struct trace *traces = checker->traces[index];
    bool *was_read = xcalloc(writer->outcomes.count + 1, sizeof *was_read); /* By transaction. */
    int64_t next_offsets[LANES] = {0};

    for (size_t n = 0; n < writer->writes.count; n++) {
        int64_t transaction = writer->writes.items[n].transaction;
        if (transaction >= 0) {
            was_read[transaction] |= traces[n].is_final;
        }
    }
    for (size_t n = 0; n < writer->writes.count; n++) {
        const struct write *write = &writer->writes.items[n];
        struct sighting about = {write->lane, traces[n].offset, index, (int64_t)n};
        bool is_missing = !traces[n].is_final && !is_excused(checker, write, about.offset);

        if (is_missing && outcome_of(writer, write) == OUTCOME_COMMITTED) {
            report(checker, FOUND_LOST, about);
        }
        if (is_missing && write->transaction >= 0 && was_read[write->transaction]) {
            report(checker, FOUND_TORN, about);
        }
        if (about.offset >= 0 && about.offset < next_offsets[write->lane]) {
            report(checker, FOUND_REORDERED, about);
        }
        next_offsets[write->lane] = MAX(next_offsets[write->lane], about.offset + 1);
    }
    free(was_read);
}

static void check_probes(struct checker *checker)
{
    for (size_t i = 0; i < checker->history->probes.count; i++) {
        const struct probe *probe = &checker->history->probes.items[i];
        if (probe->found < probe->least && count(checker, FOUND_LOST)) {
            buffer_format(&checker->verdict.report, "%s went back from %lld to %lld\n", probe->what,
                          (long long)probe->least, (long long)probe->found);
        }
    }
}

struct verdict history_check(const struct history *history)
{
    struct checker checker = {.history = history};

    for (int w = 0; w < WRITERS; w++) {
        const struct writer_history *writer = &history->writers[w];
        checker.traces[w] = xcalloc(writer->writes.count + 1, sizeof(struct trace));
        for (size_t n = 0; n < writer->writes.count; n++) {
            struct write write = writer->writes.items[n];
            checker.traces[w][n].offset = -1;
            if (write.offset >= 0) {
                take_claim(&checker, (struct sighting){write.lane, write.offset, w, (int64_t)n});
            }
        }
    }
    for (int r = 0; r < READERS; r++) {
        for (size_t i = 0; i < history->sightings[r].count; i++) {
            take_sighting(&checker, history->sightings[r].items[i], r == FINAL_READER);
        }
    }
    check_offsets(&checker);
    check_probes(&checker);
    for (int w = 0; w < WRITERS; w++) {
        check_writer(&checker, w);
        free(checker.traces[w]);
    }
    VEC_FINI(&checker.claims);
    return checker.verdict;
}
