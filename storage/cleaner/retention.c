/* storage/cleaner/retention.c: decides which segments have had their time. */
#include "storage/cleaner/retention.h"

#include "storage/internal.h"

static bool is_overdue(const struct log *log, const struct summary *active, struct alarm *alarm)
{
    const struct topic_config *config = log->config;

    /* The segment must be that old itself. Records that come with old timestamps would otherwise
     * get a segment each, where Kafka keeps them together. */
    int64_t begun_ms = MAX(active->first_timestamp_ms, active->created_ms);
    if (alarm_exceeded(alarm, begun_ms, log_roll_age_ms(log, active))) {
        return true;
    }
    int64_t oldest_ms = active->first_timestamp_ms >= 0 ? active->first_timestamp_ms : begun_ms;
    return config->cleanup_compact &&
           alarm_exceeded(alarm, oldest_ms, config->max_compaction_lag_ms);
}

int retention_roll_overdue(struct log *log, struct alarm *alarm, struct error *error)
{
    const struct segment *active = log_active_segment(log);
    if (active == NULL || active->summary.size_bytes == 0 ||
        !is_overdue(log, &active->summary, alarm)) {
        return 0;
    }
    return log_roll(log, error);
}

static const struct summary *summary_at(const struct log *log, size_t index)
{
    return &log->state.segments.items[index]->summary;
}

/* Only what every replica has may go, and an empty active segment would just be made again. */
static bool may_delete(const struct log *log, size_t index)
{
    size_t count = log->state.segments.count;
    if (index + 1 < count) {
        return summary_at(log, index + 1)->base_offset <= log->high_watermark;
    }
    return index < count && summary_at(log, index)->size_bytes > 0 &&
           log->state.end_offset <= log->high_watermark;
}

/* Each of these takes the number of segments that are going already, and returns a new one. */

static size_t add_those_below_the_start(const struct log *log, size_t count)
{
    while (count + 1 < log->state.segments.count && may_delete(log, count) &&
           summary_at(log, count + 1)->base_offset <= log->state.start_offset) {
        count++;
    }
    return count;
}

static size_t add_those_past_the_size(const struct log *log, size_t count)
{
    if (log->config->retention_bytes < 0) {
        return count;
    }
    int64_t excess_bytes = -log->config->retention_bytes;
    for (size_t i = count; i < log->state.segments.count; i++) {
        excess_bytes += summary_at(log, i)->size_bytes;
    }
    while (may_delete(log, count) && summary_at(log, count)->size_bytes <= excess_bytes) {
        excess_bytes -= summary_at(log, count++)->size_bytes;
    }
    return count;
}

static void report_if_early(const struct log *log, const struct summary *summary)
{
    enum { USUAL_DELAY_MS = 60000 }; /* From a producer to the log. */
    const struct storage *storage = log->storage;
    const struct early_expiry expiry = {
        log->name, summary->modified_ms - summary_newest_ms(summary), log->config->retention_ms};
    if (storage->report_early_expiry != NULL &&
        expiry.age_at_append_ms > MAX(expiry.retention_ms / 2, USUAL_DELAY_MS)) {
        storage->report_early_expiry(storage->report_context, &expiry);
    }
}

static size_t add_those_past_the_age(const struct log *log, size_t count, struct alarm *alarm)
{
    int64_t limit_ms = log->config->retention_ms;
    while (limit_ms >= 0 && may_delete(log, count) &&
           alarm_exceeded(alarm, summary_newest_ms(summary_at(log, count)), limit_ms)) {
        report_if_early(log, summary_at(log, count++));
    }
    return count;
}

int retention_apply(struct log *log, struct alarm *alarm, struct error *error)
{
    size_t count = add_those_below_the_start(log, 0);
    if (log->config->cleanup_delete) {
        count = add_those_past_the_size(log, count);
        count = add_those_past_the_age(log, count, alarm);
    }

    int rc = 0;
    if (count > 0 && count == log->state.segments.count) {
        rc = log_roll(log, error);
        count -= rc < 0;
    }
    if (count > 0 && log->usable) {
        log_drop_segments(log, count);
        logger_debug(log->storage->runtime->logger,
                     "retention deleted %zu segments of %s, which now starts at offset %lld", count,
                     log->name, (long long)log->state.start_offset);
    }
    return rc;
}
