/* bench/rows.c: the table of what is measured. docs/benchmarks.md describes each workload. */
#include "bench/row.h"

#define ON(kind) (1U << (kind))
#define BROKERS (ON(KLAMM) | ON(KAFKA) | ON(KFAKE))

#define PRODUCE(bytes, connection_count)                                                   \
    .measure = measure_produce, .batch_bytes = (bytes), .connections = (connection_count), \
    .partitions = 1

/* kfake does not decompress, so it does other work in these. */
#define COMPRESSED(word, codec_id, factor)                                                       \
    {                                                                                            \
        "produce-" word, PRODUCE(16 << 10, 1),                                                   \
            .in_flight = 5, .codec = (codec_id), .contenders = ON(KLAMM) | ON(KAFKA) | ON(MOCK), \
            .metrics = {{0},                                                                     \
                        {"Produce in " word ": broker CPU", SECONDS_PER_GB, {{KAFKA, factor}}}}, \
    }

#define REAL_CLIENT(title, function)                                 \
    .measure = (function), .warm_up = WARM_UP_ONCE,                  \
    .metrics = {{title, BYTES_PER_SECOND, {{KAFKA, 1}, {KFAKE, 1}}}, \
                {title ": broker CPU", SECONDS_PER_GB, {{KAFKA, 3}, {KFAKE, 1}}}}

/* clang-format off */
const struct row rows[] = {
    {"start", measure_start, BROKERS | ON(MOCK), .warm_up = WARM_UP_NONE,
     .metrics = {{"Start to first record produced and fetched", SECONDS, {{KAFKA, 500}, {KFAKE, 2}}},
                 {"Resident memory, idle", BYTES_HELD, {{KAFKA, 75}, {KFAKE, 1}}}}},

    {"produce-1k", PRODUCE(1 << 10, 1), .in_flight = 5, .contenders = BROKERS | ON(FLOOR) | ON(MOCK),
     .is_close = true,
     .metrics = {{"Produce, 1 KiB requests", BYTES_PER_SECOND, {{KAFKA, 5}, {FLOOR, 0.85}, {KFAKE, 1}}}}},
    {"produce-16k", PRODUCE(16 << 10, 1), .in_flight = 5, .contenders = BROKERS | ON(FLOOR) | ON(MOCK),
     .is_close = true,
     .metrics = {{"Produce, 16 KiB requests", BYTES_PER_SECOND, {{KAFKA, 5}, {FLOOR, 0.85}, {KFAKE, 1}}},
                 {"Produce, 16 KiB requests: broker CPU", SECONDS_PER_GB, {{KAFKA, 4}}}}},
    {"produce-varied", PRODUCE(16 << 10, 1), .in_flight = 5, .contenders = BROKERS | ON(FLOOR) | ON(MOCK),
     .has_varied_records = true,
     .metrics = {{"Produce, 16 KiB requests of varied records", BYTES_PER_SECOND, {{KAFKA, 5}, {KFAKE, 1}}}}},
    {"produce-1m", PRODUCE(1 << 20, 1), .in_flight = 5, .contenders = BROKERS | ON(FLOOR) | ON(MOCK),
     .is_close = true,
     .metrics = {{"Produce, 1 MiB requests", BYTES_PER_SECOND, {{KAFKA, 3}, {FLOOR, 0.8}, {KFAKE, 1}}}}},
    {"produce-connections", PRODUCE(16 << 10, 8), .in_flight = 5, .contenders = BROKERS | ON(FLOOR) | ON(MOCK),
     .is_close = true,
     .metrics = {{"Produce, 16 KiB requests, 8 connections", BYTES_PER_SECOND, {{KAFKA, 3}, {KFAKE, 1}}}}},
    COMPRESSED("lz4", CODEC_LZ4, 3),
    COMPRESSED("zstd", CODEC_ZSTD, 3),
    COMPRESSED("snappy", CODEC_SNAPPY, 1),
    COMPRESSED("gzip", CODEC_GZIP, 1),
    {"produce-flushed", PRODUCE(1 << 10, 16), .in_flight = 1, .topic_config = "flush.messages=1",
     .contenders = ON(KLAMM) | ON(KAFKA),
     .metrics = {{"Produce with flush.messages=1, 16 producers", BYTES_PER_SECOND, {{KAFKA, 5}}}}},
    {"produce-partitions", measure_produce, BROKERS,
     .batch_bytes = 1 << 10, .connections = 1, .in_flight = 5, .partitions = 1000,
     .metrics = {{"Produce across 1,000 partitions", BYTES_PER_SECOND, {{KAFKA, 5}, {KFAKE, 1}}},
                 {"Resident memory, 1,000 busy partitions", BYTES_HELD, {{KAFKA, 20}, {KFAKE, 1}}}}},

    {"fetch-1m", measure_fetch, BROKERS | ON(FLOOR), .batch_bytes = 16 << 10, .partitions = 1,
     .is_close = true,
     .metrics = {{"Fetch, 1 MiB slices", BYTES_PER_SECOND, {{KAFKA, 2}, {FLOOR, 0.9}, {KFAKE, 1}}}}},
    {"fetch-partitions", measure_fetch, BROKERS, .batch_bytes = 1 << 10, .partitions = 1000,
     .metrics = {{"Fetch across 1,000 partitions", BYTES_PER_SECOND, {{KAFKA, 5}, {KFAKE, 1}}}}},
    {"fetch-behind", measure_fetch, BROKERS, .batch_bytes = 1 << 10, .partitions = 1000, .later_batches = 256,
     .metrics = {{"Fetch across 1,000 partitions, far behind", BYTES_PER_SECOND, {{KAFKA, 5}, {KFAKE, 1}}}}},
    {"latency", measure_latency, BROKERS | ON(FLOOR), .is_close = true,
     .metrics = {{"Producer to consumer, median", SECONDS, {{KAFKA, 2}, {KFAKE, 1}}},
                 {"Producer to consumer, 99th percentile", SECONDS, {{KAFKA, 3}, {KFAKE, 1}}}}},

    {"commits", measure_commits, BROKERS | ON(FLOOR) | ON(MOCK), .connections = 16, .is_close = true,
     .metrics = {{"Offset commits, 16 connections", PER_SECOND, {{KAFKA, 3}, {KFAKE, 1}}}}},
    {"transactions", measure_transactions, BROKERS,
     .metrics = {{"Committed transactions, one producer", PER_SECOND, {{KAFKA, 5}, {KFAKE, 1}}}}},
    {"join-classic", measure_join, BROKERS,
     .metrics = {{"New member to first record, classic protocol", SECONDS, {{KAFKA, 10}, {KFAKE, 1}}}}},
    {"join-consumer", measure_join, BROKERS, .uses_consumer_protocol = true,
     .metrics = {{"New member to first record, consumer protocol", SECONDS, {{KAFKA, 10}, {KFAKE, 1}}}}},
    {"topic-life", measure_topic_life, BROKERS,
     .metrics = {{"Create, produce, consume in a group, delete", SECONDS, {{KAFKA, 20}, {KFAKE, 1}}}}},

    {"compaction", measure_compaction, ON(KLAMM) | ON(KAFKA), .warm_up = WARM_UP_ONCE,
     .metrics = {{"Compaction of 1 GB with a million keys", SECONDS, {{KAFKA, 2}}},
                 {"Produce p99 meanwhile, over the quiet one", FACTOR, {{KLAMM, 3, .is_upper_bound = true}}}}},

    {"tls-produce", PRODUCE(16 << 10, 1), .in_flight = 5, .contenders = ON(KLAMM) | ON(KAFKA), .uses_tls = true,
     .metrics = {{0}, {"Produce over TLS: broker CPU", SECONDS_PER_GB, {{KAFKA, 1}}}}},
    {"tls-fetch", measure_fetch, ON(KLAMM) | ON(KAFKA), .batch_bytes = 16 << 10, .partitions = 1, .uses_tls = true,
     .metrics = {{0}, {"Fetch over TLS: broker CPU", SECONDS_PER_GB, {{KAFKA, 1}}}}},

    {"java-producer", REAL_CLIENT("Kafka's producer-perf-test", measure_java_producer),
     .contenders = BROKERS},
    {"java-consumer", REAL_CLIENT("Kafka's consumer-perf-test", measure_java_consumer),
     .contenders = BROKERS, .is_close = true},
    {"rdkafka-producer", REAL_CLIENT("librdkafka producer", measure_rdkafka_producer),
     .contenders = BROKERS | ON(FLOOR) | ON(MOCK), .is_close = true},
    {"rdkafka-consumer", REAL_CLIENT("librdkafka consumer", measure_rdkafka_consumer),
     .contenders = BROKERS | ON(FLOOR), .is_close = true},

    {"schema-lookup", measure_schema_lookup, ON(KLAMM),
     .metrics = {{"Schema lookups over health checks, 10,000 schemas", FACTOR, {{KLAMM, 0.2}}}}},
    {0},
};
/* clang-format on */
