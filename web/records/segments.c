/* web/records/segments.c: lists a partition's segments, and what retention will do to each. */
#include "storage/log.h"
#include "web/records/records.h"

/* `excess_bytes` is how far the log is over retention.bytes once the earlier segments have gone. */
static void write_segment(struct exchange *exchange, const struct topic_config *config,
                          const struct log_segment *segment, int64_t excess_bytes)
{
    struct json *json = &exchange->json;
    int64_t age_ms = clock_age_ms(exchange->site->runtime->clock, segment->newest_ms);

    json_begin_object(json, NULL);
    json_put_int(json, "base_offset", segment->base_offset);
    json_put_int(json, "end_offset", segment->end_offset);
    json_put_int(json, "size_bytes", segment->size_bytes);
    json_put_int(json, "age_ms", MAX(age_ms, 0));
    json_put_bool(json, "active", segment->is_active);
    json_put_int(json, "compacted_offsets", segment->compacted_offsets);
    if (config->cleanup_delete && config->retention_ms >= 0 && segment->size_bytes > 0) {
        json_put_int(json, "expires_in_ms",
                     MAX(saturating_subtract(config->retention_ms, age_ms), 0));
    } else {
        json_put_null(json, "expires_in_ms");
    }
    json_put_bool(json, "exceeds_size",
                  config->cleanup_delete && config->retention_bytes >= 0 &&
                      segment->size_bytes > 0 && segment->size_bytes <= excess_bytes);
    json_end_object(json);
}

void segments_get(struct exchange *exchange)
{
    struct partition *partition = records_find_partition(exchange, ACL_DESCRIBE);
    if (partition == NULL) {
        return;
    }
    if (partition_load_log(partition) != KAFKA_NONE) {
        exchange_fail(exchange, 409, "the log cannot be read; the broker's log has the cause");
        return;
    }
    const struct topic_config *config = &partition->topic->config;
    int64_t excess_bytes = log_size_bytes(partition->log) - MAX(config->retention_bytes, 0);

    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "segments");
    struct log_segment segment;
    for (size_t i = 0; log_describe_segment(partition->log, i, &segment); i++) {
        write_segment(exchange, config, &segment, excess_bytes);
        excess_bytes -= segment.size_bytes;
    }
    json_end_array(&exchange->json);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}
