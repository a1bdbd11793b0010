/* protocol/records/validate.c: checks a producer's records.
 *
 * A batch can break several rules at once, so the checks come in Kafka's order: the framing, the
 * size and checksum, the header, and then each record. */
#include "protocol/records/validate.h"

#include <inttypes.h>

#include "protocol/records/builder.h"
#include "protocol/records/encoding.h"
#include "protocol/records/legacy.h"
#include "protocol/records/skim.h"

enum { FIRST_VERSION_OF_BATCHES = 3, FIRST_VERSION_OF_ZSTD = 7 };

struct validator {
    const struct produce_rules *rules;
    struct codecs *codecs;
    struct arena *arena;
    struct validation *result;
    struct error *error;

    /* The producer's batch. */
    struct batch_header header;
    struct bytes plain;
    enum codec codec;
    bool claims_append_time;

    /* What the walk finds. */
    int64_t max_timestamp_ms;
    bool has_wrong_offsets;
    int32_t refused_count;
    enum kafka_error refusal;
};

static size_t max_plain_bytes(const struct produce_rules *rules)
{
    return MAX((size_t)rules->max_batch_bytes * VALIDATE_PLAIN_FACTOR, VALIDATE_PLAIN_BYTES);
}

static enum codec target_codec(const struct validator *validator)
{
    return validator->rules->recompress ? validator->rules->target.codec : validator->codec;
}

static enum kafka_error check_size(const struct validator *validator, size_t size, const char *what)
{
    if (size > (size_t)validator->rules->max_batch_bytes) {
        return error_set(validator->error, KAFKA_MESSAGE_TOO_LARGE,
                         "%s has %zu bytes, and max.message.bytes is %" PRId32, what, size,
                         validator->rules->max_batch_bytes);
    }
    return KAFKA_NONE;
}

static enum kafka_error check_allowance(const struct validator *validator, enum codec codec)
{
    if (codec != CODEC_NONE && UNLIKELY(codecs_are_spent(validator->codecs))) {
        return error_set(validator->error, KAFKA_MESSAGE_TOO_LARGE,
                         "the batches before this one in the request decompress to more than %d "
                         "bytes; lower the producer's max.request.size",
                         CODEC_REQUEST_PLAIN_BYTES);
    }
    return KAFKA_NONE;
}

/* The records */

/* Leaves the first reason in the error, so that the partition's message can quote it. */
COLD static void refuse_record(struct validator *validator, int32_t index, enum kafka_error refusal,
                               const char *reason)
{
    struct validation *result = validator->result;
    if (validator->refused_count++ == 0) {
        error_format(validator->error, "record %" PRId32 " %s", index, reason);
        if (validator->arena->used_bytes < VALIDATE_MAX_ARENA_BYTES) {
            int32_t most = MIN(validator->header.record_count - index, VALIDATE_MAX_RECORD_ERRORS);
            result->record_errors = ARENA_ARRAY(validator->arena, struct record_error, most);
        }
    }
    if (result->record_errors != NULL && result->record_error_count < VALIDATE_MAX_RECORD_ERRORS) {
        result->record_errors[result->record_error_count++] =
            (struct record_error){index, arena_format(validator->arena, "The record %s.", reason)};
    }
    if (validator->refusal != KAFKA_INVALID_TIMESTAMP) {
        validator->refusal = refusal;
    }
}

COLD static void judge_record(struct validator *validator, int32_t index, bool lacks_key,
                              int64_t timestamp_ms)
{
    const struct produce_rules *rules = validator->rules;
    if (lacks_key) {
        refuse_record(validator, index, KAFKA_INVALID_RECORD, "needs a key in a compacted topic");
    } else if (!rules->append_time && timestamp_ms != BATCH_NO_TIMESTAMP) {
        refuse_record(validator, index, KAFKA_INVALID_TIMESTAMP,
                      timestamp_ms < rules->now_ms
                          ? "is older than message.timestamp.before.max.ms allows"
                          : "is further ahead than message.timestamp.after.max.ms allows");
    } else if (validator->claims_append_time) {
        refuse_record(validator, index, KAFKA_INVALID_TIMESTAMP,
                      "has the timestamp type LogAppendTime, which only a broker may set");
    }
}

static struct skim plan_skim(const struct validator *validator, size_t max_record_bytes)
{
    const struct produce_rules *rules = validator->rules;
    struct skim skim = {
        .base_timestamp_ms = validator->header.base_timestamp_ms,
        .earliest_ms = saturating_subtract(rules->now_ms, rules->before_max_ms),
        .latest_ms = saturating_add(rules->now_ms, rules->after_max_ms),
        .max_record_bytes = MIN(max_record_bytes, RECORD_UNIT_BYTES),
        .needs_key = rules->compacted,
        .count = validator->header.record_count,
        .rest = validator->plain,
        .max_timestamp_ms = BATCH_NO_TIMESTAMP,
    };
    if (rules->append_time) { /* Then all timestamps need a second look, or none does. */
        skim.earliest_ms = validator->claims_append_time ? INT64_MAX : INT64_MIN;
        skim.latest_ms = validator->claims_append_time ? INT64_MIN : INT64_MAX;
    }
    return skim;
}

/* Takes the record at which the skim has stopped. False if it is malformed or too large. */
static bool examine_record(struct validator *validator, size_t max_record_bytes, struct skim *skim)
{
    const uint8_t *at = skim->rest.data;
    const uint8_t *end = at + skim->rest.size;
    struct bytes body;
    struct record record;

    if (!take_field(&at, end, &body) || body.size > max_record_bytes ||
        !parse_record_body(body, &record)) {
        return false;
    }
    size_t size = record.key.size + record.value.size + record.headers.encoded.size;
    validator->result->extra_units += (int64_t)((MAX(size, 1) - 1) / RECORD_UNIT_BYTES);
    validator->has_wrong_offsets |= record.offset != skim->index;

    int64_t timestamp_ms = wrapping_add(skim->base_timestamp_ms, record.timestamp_ms);
    bool lacks_key = skim->needs_key && record.key.data == NULL;
    if (lacks_key || timestamp_ms < skim->earliest_ms || timestamp_ms > skim->latest_ms) {
        judge_record(validator, skim->index, lacks_key, timestamp_ms);
    }
    skim->max_timestamp_ms = MAX(skim->max_timestamp_ms, timestamp_ms);
    skim->rest = (struct bytes){at, (size_t)(end - at)};
    skim->index++;
    return true;
}

/* Says why the walk stopped at `rest`, after `index` records. */
static enum kafka_error refuse_structure(struct validator *validator, int32_t index,
                                         size_t max_record_bytes, struct bytes rest)
{
    validator->result->record_error_count = 0;
    struct record_reader reader;
    record_reader_init_plain(&reader, &validator->header, rest);
    reader.index = index;

    const uint8_t *at = rest.data;
    struct bytes body;
    if (index < validator->header.record_count && take_field(&at, reader.end, &body) &&
        body.size > max_record_bytes) {
        return error_set(validator->error, KAFKA_INVALID_RECORD,
                         "record %" PRId32
                         " has %zu bytes, and max.decompressed.message.bytes is %zu",
                         index, body.size, max_record_bytes);
    }
    record_reader_finish(&reader, validator->error);
    return KAFKA_INVALID_RECORD;
}

static enum kafka_error check_records(struct validator *validator)
{
    size_t max_record_bytes = validator->codec != CODEC_NONE
                                  ? (size_t)validator->rules->max_decompressed_bytes
                                  : SIZE_MAX;
    struct skim skim = plan_skim(validator, max_record_bytes);
    do {
        skim_records(&skim);
    } while (skim.index < skim.count && examine_record(validator, max_record_bytes, &skim));

    validator->result->plain_bytes = BATCH_HEADER_BYTES + (int64_t)validator->plain.size;
    validator->max_timestamp_ms = skim.max_timestamp_ms;
    if (skim.index < skim.count || skim.rest.size > 0) {
        return refuse_structure(validator, skim.index, max_record_bytes, skim.rest);
    }
    if (validator->refused_count > 0) {
        error_prefix(validator->error, "refused %" PRId32 " of %" PRId32 " records",
                     validator->refused_count, skim.count);
    }
    return validator->refusal;
}

/* The batch to store */

/* Seals the batch again only if it has changed, which is rare without LogAppendTime. */
static enum kafka_error keep(struct validator *validator, uint8_t *batch)
{
    if (validator->has_wrong_offsets) {
        return error_set(validator->error, KAFKA_INVALID_RECORD,
                         "the offsets of the records do not count up from 0");
    }
    const struct produce_rules *rules = validator->rules;
    struct batch_header *header = &validator->result->header;
    *header = validator->header;
    header->attributes |= rules->append_time ? BATCH_APPEND_TIME : 0;
    header->max_timestamp_ms = rules->append_time ? rules->now_ms : validator->max_timestamp_ms;
    if (rules->append_time || validator->claims_append_time ||
        header->max_timestamp_ms != validator->header.max_timestamp_ms) {
        batch_seal(batch, header);
    }
    validator->result->batch = batch;
    return KAFKA_NONE;
}

static enum kafka_error rebuild_into(struct validator *validator, struct buffer *out)
{
    const struct produce_rules *rules = validator->rules;
    struct batch_options options = {
        .leader_epoch = validator->header.leader_epoch,
        .compression = rules->recompress ? rules->target : (struct compression){validator->codec},
        .producer = validator->header.producer,
        .flags = (validator->header.attributes & BATCH_TRANSACTIONAL) |
                 (rules->append_time ? BATCH_APPEND_TIME : 0),
        .append_time_ms = rules->now_ms,
    };
    struct batch_builder builder;
    struct record_reader reader;
    batch_builder_init(&builder, out, options);
    record_reader_init_plain(&reader, &validator->header, validator->plain);
    for (struct record record; record_next(&reader, &record);) {
        record.offset = reader.index - 1;
        batch_builder_add_record(&builder, &record);
        if (out->size > CODEC_MAX_PLAIN_BYTES) {
            return error_set(validator->error, KAFKA_MESSAGE_TOO_LARGE, "the records exceed 1 GiB");
        }
    }
    validator->result->header = batch_builder_finish(&builder, validator->codecs).header;
    return check_size(validator, out->size, "converted for this topic, the batch");
}

static enum kafka_error rebuild(struct validator *validator)
{
    if (validator->arena->used_bytes >= VALIDATE_MAX_ARENA_BYTES) {
        return error_set(validator->error, KAFKA_MESSAGE_TOO_LARGE,
                         "the converted batches of this request exceed %d bytes",
                         VALIDATE_MAX_ARENA_BYTES);
    }
    struct buffer out = {0};
    buffer_reserve(&out, BATCH_HEADER_BYTES + validator->plain.size);
    enum kafka_error refusal = rebuild_into(validator, &out);
    if (refusal == KAFKA_NONE) {
        validator->result->batch =
            memcpy(arena_take(validator->arena, out.size), out.data, out.size);
    }
    buffer_fini(&out);
    return refusal;
}

/* The two kinds of input */

/* NULL if a producer may send this header. */
static const char *header_fault(const struct batch_header *header)
{
    if (header->record_count <= 0) {
        return "the batch has no records";
    }
    if (header->last_offset_delta != header->record_count - 1) {
        return "the batch's last offset does not agree with its record count";
    }
    if (batch_is_control(header)) {
        return "only a broker may write a control batch";
    }
    if (batch_has_producer(header) && header->producer.base_sequence < 0) {
        return "the batch has a producer id but no sequence number";
    }
    if (batch_is_transactional(header) && !batch_has_producer(header)) {
        return "the batch is transactional but has no producer id";
    }
    return NULL;
}

static enum kafka_error check_batch(const struct validator *validator, const struct batch *batch)
{
    if (batch->header.base_offset != 0) {
        return error_set(validator->error, KAFKA_INVALID_RECORD,
                         "the batch's base offset is %" PRId64 " and must be 0",
                         batch->header.base_offset);
    }
    enum kafka_error refusal = check_size(validator, batch->bytes.size, "the batch");
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (!batch_crc_is_valid(batch)) {
        return error_set(validator->error, KAFKA_CORRUPT_MESSAGE,
                         "the batch does not match its checksum");
    }
    const char *fault = header_fault(&batch->header);
    return fault == NULL ? KAFKA_NONE
                         : error_set(validator->error, KAFKA_INVALID_RECORD, "%s", fault);
}

static enum kafka_error decompress(struct validator *validator, const struct batch *batch)
{
    enum { LONGEST_LENGTH_BYTES = 5 };
    const struct produce_rules *rules = validator->rules;
    /* With a limit on each record, the count gives one for all, which stops a bomb sooner. */
    uint64_t for_each = (uint64_t)MIN(rules->max_decompressed_bytes, INT32_MAX);
    uint64_t for_all = (for_each + LONGEST_LENGTH_BYTES) * (uint64_t)batch->header.record_count;
    bool limited_by_records = for_all < max_plain_bytes(rules);

    int rc = codecs_decompress(validator->codecs, validator->codec, batch_payload(batch),
                               limited_by_records ? (size_t)for_all : max_plain_bytes(rules),
                               &validator->plain, validator->error);
    if (rc == -EMSGSIZE && !limited_by_records) {
        return KAFKA_MESSAGE_TOO_LARGE;
    }
    if (rc == -EMSGSIZE) {
        error_prefix(validator->error, "a record exceeds max.decompressed.message.bytes");
    }
    return rc < 0 ? KAFKA_INVALID_RECORD : KAFKA_NONE;
}

/* From here on the records' own timestamps count, whatever the producer has claimed. */
static void adopt_header(struct validator *validator, const struct batch_header *header)
{
    validator->header = *header;
    validator->header.attributes &= (uint16_t)~BATCH_APPEND_TIME;
}

static enum kafka_error validate_batch(struct validator *validator, uint8_t *records, size_t size)
{
    struct bytes entry = {records, size};
    struct batch batch;
    if (batch_next(&entry, &batch) != BATCH_OK) {
        return error_set(validator->error, KAFKA_CORRUPT_MESSAGE,
                         "the batch is shorter than its header");
    }
    adopt_header(validator, &batch.header);
    validator->codec = batch_codec(&batch.header);
    validator->claims_append_time = batch_has_append_time(&batch.header);

    enum kafka_error refusal = check_batch(validator, &batch);
    if (refusal == KAFKA_NONE) {
        refusal = check_allowance(validator, validator->codec);
    }
    if (refusal == KAFKA_NONE) {
        refusal = decompress(validator, &batch);
    }
    if (refusal == KAFKA_NONE) {
        refusal = check_records(validator);
    }
    if (refusal == KAFKA_NONE) {
        refusal = target_codec(validator) == validator->codec ? keep(validator, records)
                                                              : rebuild(validator);
    }
    validator->result->reports_log_start =
        refusal == KAFKA_INVALID_RECORD || refusal == KAFKA_INVALID_TIMESTAMP;
    return refusal;
}

static enum kafka_error validate_message_set(struct validator *validator, uint8_t *set, size_t size)
{
    struct legacy_upgrade upgrade = {
        .max_message_bytes = (size_t)validator->rules->max_batch_bytes,
        .max_plain_bytes = max_plain_bytes(validator->rules),
    };
    enum kafka_error refusal = check_allowance(validator, legacy_first_codec(set));
    if (refusal == KAFKA_NONE) {
        refusal = legacy_convert_up(set, size, validator->codecs, &upgrade, validator->error);
    }
    if (refusal == KAFKA_NONE) {
        adopt_header(validator, &upgrade.batch.header);
        validator->plain = batch_payload(&upgrade.batch);
        validator->codec = upgrade.codec;
        validator->claims_append_time = upgrade.claims_append_time;
        refusal = check_records(validator);
    }
    if (refusal == KAFKA_NONE) {
        refusal = rebuild(validator);
    }
    buffer_fini(&upgrade.converted);
    return refusal;
}

/* Like Kafka, this ignores whatever is cut off after the last whole batch or message. */
static enum kafka_error validate_entries(struct validator *validator, uint8_t *records, size_t size)
{
    struct error *error = validator->error;
    int16_t version = validator->rules->request_version;
    bool is_old = version < FIRST_VERSION_OF_BATCHES;
    struct bytes rest = {records, size};
    struct bytes entry;

    enum batch_status status = legacy_next_entry(&rest, &entry);
    if (status == BATCH_END || status == BATCH_CUT_OFF) {
        return is_old ? KAFKA_NONE
                      : error_set(error, KAFKA_INVALID_RECORD, "%s", batch_status_text(status));
    }
    if (status != BATCH_OK) {
        return error_set(error, KAFKA_CORRUPT_MESSAGE, "%s", batch_status_text(status));
    }
    if (records[BATCH_AT_MAGIC] != BATCH_MAGIC) {
        return is_old
                   ? validate_message_set(validator, records, size)
                   : error_set(error, KAFKA_INVALID_RECORD, "Produce v%d needs format 2", version);
    }
    if (!is_old && version < FIRST_VERSION_OF_ZSTD &&
        (load_be16(records + BATCH_AT_ATTRIBUTES) & BATCH_CODEC_MASK) == CODEC_ZSTD) {
        return error_set(error, KAFKA_UNSUPPORTED_COMPRESSION_TYPE, "zstd needs Produce v%d",
                         FIRST_VERSION_OF_ZSTD);
    }
    status = legacy_next_entry(&rest, &entry);
    if (status == BATCH_OK) {
        return error_set(error, KAFKA_INVALID_RECORD, "a request takes one batch for a partition");
    }
    if (status != BATCH_END && status != BATCH_CUT_OFF) {
        return error_set(error, KAFKA_CORRUPT_MESSAGE, "stray bytes follow the batch");
    }
    return validate_batch(validator, records, size);
}

enum kafka_error validate_records(uint8_t *records, size_t size, const struct produce_rules *rules,
                                  struct codecs *codecs, struct arena *arena,
                                  struct validation *result)
{
    struct error error;
    struct validator validator = {rules, codecs, arena, result, &error};
    *result = (struct validation){.append_time_ms = -1};

    enum kafka_error refusal = validate_entries(&validator, records, size);
    if (refusal != KAFKA_NONE) {
        result->message = arena_copy_str(arena, str_from(error.message));
    } else if (rules->append_time && result->batch != NULL) {
        result->append_time_ms = rules->now_ms;
    }
    codecs_trim(codecs);
    return refusal;
}
