#include "broker/group/consumer/reconcile.h"

#include "broker/group/consumer/records.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/subscription.h"

static bool may_hold_any(const struct share *owned, const struct share *partitions)
{
    for (size_t i = 0; i < partitions->count; i++) {
        if (owned == NULL || share_find(owned, partitions->items[i].id) != NULL) {
            return true;
        }
    }
    return false;
}

static bool is_held_by_another(const struct consumer_member *member, struct partition_id id)
{
    const struct consumer_member *owner = roster_find_owner(member->consumer, id);
    return owner != NULL && owner != member;
}

bool reconcile_is_blocked(const struct consumer_member *member)
{
    for (size_t i = 0; i < member->target.count; i++) {
        if (is_held_by_another(member, member->target.items[i].id)) {
            return true;
        }
    }
    return false;
}

/* Divides what the member is assigned into what it keeps and what it must revoke. A target can lag
 * behind the subscription, which therefore counts too. */
static void divide(const struct consumer_member *member, const struct share *allowed,
                   struct standing *next)
{
    for (struct share_run run = {0}; share_next_run(&member->standing.assigned, &run);) {
        bool is_subscribed = subscription_includes(member, run.topic);
        for (int32_t i = 0; i < run.count; i++) {
            bool keeps = is_subscribed && share_find(allowed, run.items[i].id) != NULL;
            struct share *side = keeps ? &next->assigned : &next->revoking;
            VEC_PUSH(side, run.items[i]);
        }
    }
}

/* Takes the target's epoch, and all of the target that is free. */
static void acquire(const struct consumer_member *member, struct standing *next)
{
    struct share kept = next->assigned;
    next->assigned = (struct share){0};
    next->epoch = member->consumer->target_epoch;
    next->state = MEMBER_STABLE;

    for (struct share_run run = {0}; share_next_run(&member->target, &run);) {
        bool is_subscribed = subscription_includes(member, run.topic);
        for (int32_t i = 0; is_subscribed && i < run.count; i++) {
            struct partition_id id = run.items[i].id;
            const struct holding *held = share_find(&kept, id);
            if (held != NULL) {
                VEC_PUSH(&next->assigned, *held);
            } else if (is_held_by_another(member, id)) {
                next->state = MEMBER_WAITING;
            } else {
                share_add(&next->assigned, id.topic, id.index, next->epoch);
            }
        }
    }
    VEC_FINI(&kept);
}

static struct standing next_standing(const struct consumer_member *member,
                                     const struct share *owned)
{
    const struct standing *now = &member->standing;
    struct standing next = {
        .epoch = now->epoch,
        .previous_epoch = now->previous_epoch,
        .state = MEMBER_REVOKING,
    };
    if (may_hold_any(owned, &now->revoking)) {
        /* The member is busy, and is asked for more only if it has unsubscribed. */
        divide(member, &now->assigned, &next);
        struct share added = next.revoking;
        next.revoking = share_union(&now->revoking, &added);
        VEC_FINI(&added);
        return next;
    }

    divide(member, &member->target, &next);
    if (!may_hold_any(owned, &next.revoking)) {
        VEC_FINI(&next.revoking);
        acquire(member, &next);
    }
    if (next.epoch != now->epoch) {
        next.previous_epoch = now->epoch;
    }
    return next;
}

enum kafka_error reconcile(struct consumer_member *member, const struct share *owned,
                           bool *is_reassigned)
{
    const struct standing *now = &member->standing;
    struct group *group = member->consumer->group;
    *is_reassigned = false;
    if (now->state == MEMBER_STABLE && now->epoch == member->consumer->epoch) {
        return KAFKA_NONE;
    }

    struct standing next = next_standing(member, owned);
    *is_reassigned = !share_equal(&next.assigned, &now->assigned);
    if (*is_reassigned || next.epoch != now->epoch || next.state != now->state ||
        !share_equal(&next.revoking, &now->revoking)) {
        records_put_standing(group, member->id, &next);
    }
    VEC_FINI(&next.assigned);
    VEC_FINI(&next.revoking);
    return records_write(group->home, group->id);
}
