/* tests/torture/planted.c: what a faulty broker would have made of a real history. */
#include "tests/torture/planted.h"

#include <criterion/criterion.h>

/* The next sighting of the final reader in the first lane that is this writer's. */
static struct sighting *find(struct history *history, int writer, const struct sighting *after)
{
    struct sightings *all = &history->sightings[FINAL_READER];
    for (size_t i = after != NULL ? (size_t)(after - all->items) + 1 : 0; i < all->count; i++) {
        if (all->items[i].lane == 0 && all->items[i].writer == writer) {
            return &all->items[i];
        }
    }
    cr_assert_fail("writer %d has written too little", writer);
    return NULL;
}

static void drop(struct history *history, const struct sighting *sighting)
{
    struct sightings *all = &history->sightings[FINAL_READER];
    VEC_REMOVE(all, (size_t)(sighting - all->items), 1);
}

static void lose_a_record(struct history *history)
{
    drop(history, find(history, 0, NULL));
}

static void lose_the_last_value_of_a_key(struct history *history)
{
    const struct sighting *last = &VEC_LAST(&history->sightings[FINAL_READER]);
    while (lane_kind(last->lane) != TOPIC_COMPACTED) {
        last--;
    }
    drop(history, last);
}

static void lose_a_change(struct history *history)
{
    history->probes.items[0].found = history->probes.items[0].least - 1;
}

static void store_a_retry_again(struct history *history)
{
    struct sighting again = *find(history, 0, NULL);
    again.offset = INT64_MAX - 1;
    VEC_PUSH(&history->sightings[FINAL_READER], again);
}

/* For everybody, so that the order is all that is wrong. */
static void swap_two_records(struct history *history)
{
    struct sighting *first = find(history, 0, NULL);
    struct sighting *second = find(history, 0, first);
    struct write *writes = history->writers[0].writes.items;
    int64_t offset = first->offset;

    writes[first->number].offset = first->offset = second->offset;
    writes[second->number].offset = second->offset = offset;
    for (int reader = 0; reader < GROUP_READERS; reader++) {
        history->sightings[reader].count = 0;
    }
}

static void serve_an_aborted_transaction(struct history *history)
{
    struct writer_history *writer = &history->writers[PLAIN_WRITERS];
    int64_t number = find(history, PLAIN_WRITERS, NULL)->number;
    writer->outcomes.items[writer->writes.items[number].transaction] = OUTCOME_ABORTED;
}

static void give_an_offset_out_twice(struct history *history)
{
    VEC_PUSH(&history->writers[1].writes, (struct write){0, 0, -1, find(history, 0, NULL)->offset});
}

/* Its producer never learned the outcome, so nothing counts as lost. */
static void commit_in_part(struct history *history)
{
    struct writer_history *writer = &history->writers[PLAIN_WRITERS];
    int64_t transaction =
        writer->writes.items[find(history, PLAIN_WRITERS, NULL)->number].transaction;

    writer->outcomes.items[transaction] = OUTCOME_UNKNOWN;
    VEC_PUSH(&writer->writes, (struct write){1, 0, transaction, -1});
}

static void garble_a_record(struct history *history)
{
    find(history, 0, NULL)->writer = -1;
}

void expect_planted_faults_are_found(const struct history *history)
{
    static const struct {
        void (*plant)(struct history *history);
        enum finding_kind kind;
    } faults[] = {
        {lose_a_record, FOUND_LOST},
        {lose_the_last_value_of_a_key, FOUND_LOST},
        {lose_a_change, FOUND_LOST},
        {store_a_retry_again, FOUND_DUPLICATED},
        {swap_two_records, FOUND_REORDERED},
        {serve_an_aborted_transaction, FOUND_ABORTED_READ},
        {give_an_offset_out_twice, FOUND_TWO_VALUES},
        {commit_in_part, FOUND_TORN},
        {garble_a_record, FOUND_FOREIGN},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct history faulty = history_clone(history);
        faults[i].plant(&faulty);
        struct verdict verdict = history_check(&faulty);
        cr_assert_gt(verdict.counts[faults[i].kind], 0, "planted fault %zu was missed", i);
        buffer_fini(&verdict.report);
        history_fini(&faulty);
    }
}
