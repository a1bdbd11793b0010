/* broker/net/intake.c: grants claims, and watches their senders while others wait. */
#include "broker/net/intake.h"

static bool try_to_grant(struct intake *intake, struct claim *claim)
{
    if (claim->size_bytes <= intake->limit_bytes - intake->granted_bytes) {
        intake->granted_bytes += claim->size_bytes;
    } else if (intake->overdraft == NULL) {
        intake->overdraft = claim;
    } else {
        return false;
    }
    claim->state = CLAIM_GRANTED;
    list_remove(&claim->link);
    list_append(&intake->granted, &claim->link);
    return true;
}

/* Rounds are counted and time is not, so that a busy loop does not make a sender look slow. */
static void on_round_over(struct timer *timer)
{
    struct intake *intake = CONTAINER_OF(timer, struct intake, round);
    struct list stalled;

    list_init(&stalled);
    LIST_FOR_EACH_SAFE (&intake->granted, struct claim, link, claim) {
        claim->slow_rounds = claim->arrived_bytes < INTAKE_ROUND_BYTES ? claim->slow_rounds + 1 : 0;
        claim->arrived_bytes = 0;
        if (claim->slow_rounds >= INTAKE_SLOW_ROUNDS) {
            list_remove(&claim->link);
            list_append(&stalled, &claim->link);
        }
    }
    for (struct claim *claim; (claim = LIST_POP(&stalled, struct claim, link)) != NULL;) {
        intake->on_stalled(claim);
    }
    if (intake_is_short(intake)) {
        timer_start(timer, INTAKE_ROUND_MS);
    }
}

void intake_init(struct intake *intake, struct scheduler *scheduler, int64_t limit_bytes,
                 void (*on_granted)(struct claim *), void (*on_stalled)(struct claim *))
{
    *intake = (struct intake){
        .limit_bytes = limit_bytes > 0 ? (size_t)limit_bytes : INTAKE_DEFAULT_BYTES,
        .on_granted = on_granted,
        .on_stalled = on_stalled,
    };
    list_init(&intake->granted);
    list_init(&intake->waiting);
    timer_init(&intake->round, scheduler, on_round_over);
}

void intake_claim(struct intake *intake, struct claim *claim, size_t size_bytes)
{
    ASSERT(claim->state == CLAIM_NONE);
    *claim = (struct claim){.state = CLAIM_WAITING, .size_bytes = size_bytes};
    if (!try_to_grant(intake, claim)) {
        list_append(&intake->waiting, &claim->link);
        if (!timer_is_running(&intake->round)) {
            timer_start(&intake->round, INTAKE_ROUND_MS);
        }
    }
}

void intake_release(struct intake *intake, struct claim *claim)
{
    if (claim->state == CLAIM_NONE) {
        return;
    }
    bool was_granted = claim->state == CLAIM_GRANTED;
    if (claim == intake->overdraft) {
        intake->overdraft = NULL;
    } else if (was_granted) {
        intake->granted_bytes -= claim->size_bytes;
    }
    list_remove(&claim->link);
    claim->state = CLAIM_NONE;

    if (was_granted) {
        LIST_FOR_EACH_SAFE (&intake->waiting, struct claim, link, waiter) {
            if (try_to_grant(intake, waiter)) {
                intake->on_granted(waiter);
            }
        }
    }
    if (!intake_is_short(intake)) {
        timer_stop(&intake->round);
    }
}
