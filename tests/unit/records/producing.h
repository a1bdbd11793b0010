/* tests/unit/records/producing.h: one partition of a Produce request, for tests of validation. */
#ifndef TESTS_UNIT_RECORDS_PRODUCING_H
#define TESTS_UNIT_RECORDS_PRODUCING_H

#include "protocol/records/validate.h"
#include "tests/unit/records/samples.h"

struct producing {
    struct buffer sent;
    struct produce_rules rules;
    struct validation result;
    struct codecs codecs;
    struct arena arena;
};

/* Kafka's default settings, at the time of the samples. */
static inline struct producing producing_new(int16_t request_version)
{
    struct produce_rules rules = {
        .request_version = request_version,
        .now_ms = SAMPLE_TIME_MS,
        .before_max_ms = INT64_MAX,
        .after_max_ms = 3600000,
        .max_batch_bytes = 1048588,
        .max_decompressed_bytes = INT32_MAX,
    };
    return (struct producing){.rules = rules};
}

static inline void producing_fini(struct producing *p)
{
    buffer_fini(&p->sent);
    codecs_fini(&p->codecs);
    arena_fini(&p->arena);
}

/* Takes over `records`. */
static inline void producing_load(struct producing *p, struct buffer records)
{
    buffer_fini(&p->sent);
    p->sent = records;
}

static inline enum kafka_error produce(struct producing *p)
{
    return validate_records(p->sent.data, p->sent.size, &p->rules, &p->codecs, &p->arena,
                            &p->result);
}

static inline struct bytes stored(const struct producing *p)
{
    return (struct bytes){p->result.batch, (size_t)p->result.header.size_bytes};
}

static inline bool refusal_says(const struct producing *p, const char *words)
{
    return strstr(p->result.message.data, words) != NULL;
}

#endif
