/* storage/cleaner/policy.c: Kafka's rules for when a log is compacted, and how far. */
#include "storage/cleaner/policy.h"

#include "storage/internal.h"

int64_t policy_first_dirty_offset(const struct log *log)
{
    return MAX(log->state.cleaned_offset, log->state.start_offset);
}

/* The index of the active segment, the one with the last stable offset, or the first dirty one that
 * is within min.compaction.lag.ms, whichever comes first. */
static size_t find_limit(const struct log *log, size_t first_dirty, struct alarm *alarm)
{
    size_t limit = log_state_find_segment(&log->state, log_last_stable_offset(log));
    int64_t lag_ms = log->config->min_compaction_lag_ms;

    for (size_t i = first_dirty; lag_ms > 0 && i < limit; i++) {
        const struct summary *summary = &log->state.segments.items[i]->summary;
        if (!alarm_reached(alarm, summary_newest_ms(summary), lag_ms)) {
            return i;
        }
    }
    return limit;
}

static bool exceeds_ratio(const struct log *log, size_t first_dirty, size_t limit)
{
    int64_t dirty_offset = policy_first_dirty_offset(log);
    int64_t clean_bytes = 0;
    int64_t dirty_bytes = 0;

    /* As in Kafka, a segment that is partly clean counts on both sides. */
    for (size_t i = 0; i < limit; i++) {
        const struct summary *summary = &log->state.segments.items[i]->summary;
        clean_bytes += summary->base_offset < dirty_offset ? summary->size_bytes : 0;
        dirty_bytes += i >= first_dirty ? summary->size_bytes : 0;
    }
    return dirty_bytes > 0 && (double)dirty_bytes / (double)(clean_bytes + dirty_bytes) >
                                  log->config->min_cleanable_dirty_ratio;
}

static bool exceeds_max_lag(const struct log *log, size_t first_dirty, struct alarm *alarm)
{
    for (size_t i = first_dirty; i + 1 < log->state.segments.count; i++) {
        int64_t first_ms = log->state.segments.items[i]->summary.first_timestamp_ms;
        if (first_ms >= 0 && alarm_exceeded(alarm, first_ms, log->config->max_compaction_lag_ms)) {
            return true;
        }
    }
    return false;
}

/* An advance of the clock counts from when the horizon was set, not from the horizon itself. */
static bool is_past_horizon(const struct log *log, struct alarm *alarm)
{
    int64_t horizon_ms = log->state.delete_horizon_ms;
    int64_t retention_ms = log->config->delete_retention_ms;
    return horizon_ms != INT64_MAX &&
           alarm_reached(alarm, saturating_subtract(horizon_ms, retention_ms), retention_ms);
}

struct prospect policy_assess(const struct log *log, struct alarm *alarm)
{
    if (log->state.segments.count == 0) {
        return (struct prospect){0};
    }
    int64_t dirty_offset = policy_first_dirty_offset(log);
    size_t first_dirty = log_state_find_segment(&log->state, dirty_offset);
    size_t limit = find_limit(log, first_dirty, alarm);
    int64_t end_offset = log->state.segments.items[limit]->summary.base_offset;

    return (struct prospect){
        .end_offset = end_offset,
        .dirty_enough = dirty_offset < end_offset && (exceeds_ratio(log, first_dirty, limit) ||
                                                      exceeds_max_lag(log, first_dirty, alarm)),
        .horizon_passed = log->state.cleaned_offset <= end_offset && is_past_horizon(log, alarm),
    };
}
