/* Metrics, stats and usage. */
#include <criterion/criterion.h>
#include <sched.h>

#include "broker/control/control.h"
#include "protocol/records/validate.h"
#include "tests/integration/rdkafka.h"
#include "tests/integration/wire.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"
#include "tests/support/test_broker.h"

static void fetch_from(struct client *client, int64_t offset)
{
    wire_call(client, &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("orders", offset, 10 << 20));
}

Test(metrics, requests_errors_records_and_sizes_are_counted)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct client *client = live_broker_connect(broker);
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 4, 100, 1);
    wire_produce(client, "orders", batch);
    wire_produce(client, "absent", batch);
    fetch_from(client, 1);
    klamm_steer(broker, "group", "reset-offsets", "a\"b\\\nc", "--topic", "orders", "--to-offset",
                "1");

    struct reply reply = http_ok(broker, "GET", "/metrics", NULL);
    const char *const lines[] = {
        "# TYPE klamm_request_duration_seconds histogram",
        "klamm_requests_total{api=\"Produce\"} 2",
        "klamm_request_errors_total{api=\"Produce\",error=\"UNKNOWN_TOPIC_OR_PARTITION\"} 1",
        "klamm_request_duration_seconds_bucket{api=\"Produce\",le=\"67.108864\"} 2",
        "klamm_request_duration_seconds_count{api=\"Fetch\"} 1",
        "klamm_records_in_total{topic=\"orders\",partition=\"0\"} 4",
        "klamm_records_out_total{topic=\"orders\",partition=\"0\"} 3",
        scratch_format("klamm_bytes_out_total{topic=\"orders\",partition=\"0\"} %zu", batch.size),
        scratch_format("klamm_partition_size_bytes{topic=\"orders\",partition=\"0\"} %zu",
                       batch.size),
        "klamm_group_lag{group=\"a\\\"b\\\\\\nc\",topic=\"orders\",partition=\"0\"} 3",
        "# TYPE klamm_loop_busy_seconds_total counter",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        cr_assert(strstr(reply.body, scratch_format("\n%s\n", lines[i])), "%s in\n%s", lines[i],
                  reply.body);
    }
    client_close(client);
    live_broker_free(broker);
}

Test(metrics, a_histogram_is_off_by_a_quarter_at_most)
{
    for (int64_t value = 1; value < 1 << 28; value += value / 7 + 1) {
        struct histogram histogram = {0};
        histogram_add(&histogram, value);
        int64_t top = histogram_percentile(&histogram, 50);
        cr_assert(top >= value && top <= value + value / 4, "%ld gives %ld", (long)value,
                  (long)top);
        for (int64_t limit = 1; limit < 1 << 28; limit *= 2) {
            cr_assert_eq(histogram_count_up_to(&histogram, limit), value <= limit);
        }
    }
}

static double number_at(const char *json, const char *path)
{
    return strtod(json_text_at(json, path), NULL);
}

Test(stats, each_client_id_has_its_figures)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer = producer_new(broker, "client.id=writer", "compression.type=gzip",
                                             "batch.num.messages=100", "linger.ms=60000");
    producer_send(producer, "orders", 0, 0, 1000);
    struct client *client = live_broker_connect(broker);
    fetch_from(client, 0);
    wire_produce(client, "orders", wire_batch(BATCH_OPTIONS_PLAIN, 2, 10, 1));
    wire_produce(client, "orders", wire_batch(BATCH_OPTIONS_PLAIN, 5, 10, 1));

    const char *stats = klamm_steer(broker, "stats", "--output", "json").output;
    cr_assert_str_eq(json_text_at(stats, "clients.0.client_id"), "writer");
    cr_assert_str_eq(json_text_at(stats, "clients.0.software_name"), "librdkafka");
    cr_assert_str_eq(json_text_at(stats, "clients.0.produced.records"), "1000");
    cr_assert_gt(number_at(stats, "clients.0.produced.compression_ratio"), 1.5);
    cr_assert_gt(number_at(stats, "clients.0.service_us.max"), 0);
    cr_assert_float_eq(number_at(stats, "clients.1.produced.records_per_batch"), 3.5, 0);
    cr_assert_float_eq(number_at(stats, "clients.1.produced.compression_ratio"), 1, 0);
    cr_assert_str_eq(json_text_at(stats, "clients.1.in_flight.max"), "1");
    cr_assert_str_eq(json_text_at(stats, "clients.1.fetched.records"), "1000");
    cr_assert_str_eq(json_text_at(stats, "clients.1.fetched.bytes"),
                     json_text_at(stats, "clients.0.produced.bytes"));
    cr_assert(strstr(klamm_steer(broker, "stats").output, "The broker's loop was busy for"));

    /* A window has only what happens in it. */
    producer_free(producer);
    const char *live =
        klamm_steer(broker, "stats", "--interval", "1ms", "--count", "1", "--output", "json")
            .output;
    cr_assert_str_eq(json_text_at(live, "clients.#"), "0");
    client_close(client);
    live_broker_free(broker);
}

/* The broker and this test share one processor, which the test keeps using. */
Test(stats, waiting_for_a_processor_counts_as_busy)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    struct live_broker *broker = live_http_broker("--topic", "wide:5000");
    struct client *client = live_broker_connect(broker);
    const char *stats = NULL;
    struct error error;

    for (int round = 0; stats == NULL || number_at(stats, "loop_queued_ms") < 100; round++) {
        cr_assert_lt(round, 100, "%s", stats);
        for (int i = 0; i < 10; i++) {
            cr_assert_eq(client_send(client, &metadata_api, WIRE_METADATA_VERSION,
                                     &wire_all_topics_req, &error),
                         0);
        }
        for (int64_t until_ns = stopwatch_ns(CLOCK_MONOTONIC) + 10000000;
             stopwatch_ns(CLOCK_MONOTONIC) < until_ns;) {
        }
        while (client_outstanding(client) > 0) {
            struct arena arena = {0};
            cr_assert_eq(client_receive(client, &arena, &(struct metadata_resp){0}, &error), 0);
            arena_fini(&arena);
        }
        stats = http_ok(broker, "GET", "/api/v1/stats", NULL).body;
    }
    double elapsed_ms = number_at(stats, "elapsed_ms");
    double busy_ms = number_at(stats, "loop_cpu_ms") + number_at(stats, "loop_queued_ms");
    cr_assert_float_eq(number_at(stats, "busy"), MIN(busy_ms / elapsed_ms, 1),
                       0.002 + 3 / elapsed_ms, "%s", stats);
    client_close(client);
    live_broker_free(broker);
}

static const char *usage_of(const struct live_broker *broker, const char *member)
{
    struct reply reply = http_ok(broker, "GET", "/api/v1/usage", NULL);
    long long sum = 0; /* Midnight may pass. */
    for (int day = 0; day < strtol(reply_at(reply, "days.#"), NULL, 10); day++) {
        sum += strtoll(reply_at(reply, scratch_format("days.%d.%s", day, member)), NULL, 10);
    }
    return scratch_format("%lld", sum);
}

Test(usage, units_are_counted_in_and_out_across_a_restart)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct client *client = live_broker_connect(broker);
    const size_t key_bytes = strlen("key-0");
    wire_produce(client, "orders",
                 wire_batch(BATCH_OPTIONS_PLAIN, 2, RECORD_UNIT_BYTES - key_bytes + 1, 1));
    wire_produce(client, "orders",
                 wire_batch(BATCH_OPTIONS_PLAIN, 3, RECORD_UNIT_BYTES - key_bytes, 1));
    wire_produce(client, "orders",
                 wire_batch(BATCH_OPTIONS_PLAIN, 1, (size_t)3 * RECORD_UNIT_BYTES, 1));
    fetch_from(client, 2);
    client_close(client);

    live_broker_stop(broker);
    live_broker_start(broker);
    client = live_broker_connect(broker);
    fetch_from(client, 0);
    cr_assert_str_eq(usage_of(broker, "messages_in"), "6");
    cr_assert_str_eq(usage_of(broker, "units_in"), "11");
    cr_assert_str_eq(usage_of(broker, "messages_out"), "10");
    cr_assert_str_eq(usage_of(broker, "units_out"), "18");
    cr_assert(strstr(klamm_steer(broker, "usage").output, "UNITS-OUT"));
    client_close(client);
    live_broker_free(broker);
}

/* The limit that `klamm usage --help` states: a fetch is not read to be counted. */
Test(usage, messages_out_are_offsets_with_markers_and_gaps)
{
    struct live_broker *broker = live_http_broker("--topic", "orders:1:cleanup.policy=compact");
    struct client *client = live_broker_connect(broker);
    for (int i = 0; i < 3; i++) {
        wire_produce(client, "orders", wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1));
    }
    cr_assert_eq(klamm_steer(broker, "topic", "compact", "orders").status, 0);
    fetch_from(client, 0);
    cr_assert_str_eq(usage_of(broker, "messages_out"), "3");

    struct producer *producer = producer_new(broker, "transactional.id=t");
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    producer_send(producer, "orders", 0, 0, 1);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    producer_free(producer);
    cr_assert_eq(klamm_steer(broker, "wait", "records", "orders", "2").status, 0);
    fetch_from(client, 3);
    cr_assert_str_eq(usage_of(broker, "messages_in"), "4");
    cr_assert_str_eq(usage_of(broker, "messages_out"), "5");
    client_close(client);
    live_broker_free(broker);
}

Test(usage, each_day_has_its_peaks_and_is_stored_without_a_clean_stop)
{
    struct test_broker *t = test_broker_new("dev");
    struct usage *usage = &t->broker->control->usage;
    usage_open_file(usage);
    test_create_topic(t, "kept", 2);
    struct topic *brief = test_create_topic(t, "brief", 5);
    test_broker_pass(t, MS_PER_DAY);
    cr_assert_eq(topic_delete(brief), KAFKA_NONE);
    test_broker_pass(t, MS_PER_DAY);
    test_create_topic(t, "new", 1);
    test_broker_pass(t, USAGE_STORE_DELAY_MS);

    struct usage stored;
    usage_init(&stored, t->broker);
    usage_open_file(&stored);
    static const int64_t peaks[][2] = {{2, 7}, {2, 7}, {2, 3}};
    cr_assert_eq(stored.days.count, COUNT_OF(peaks));
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        cr_assert_eq(stored.days.items[i].peak_topics, peaks[i][0]);
        cr_assert_eq(stored.days.items[i].peak_partitions, peaks[i][1]);
    }
    usage_close_file(&stored);
    usage_fini(&stored);
    usage_close_file(usage);
    test_broker_free(t);
}

Test(usage, a_whole_read_is_billed_exactly_however_it_is_split)
{
    struct random random = {1};
    struct surcharges surcharges = {0};
    int64_t end_offset = 0;
    int64_t units = 0;
    for (int i = 0; i < 10 * SURCHARGES_MAX; i++) {
        struct surcharge batch = {end_offset, end_offset + 1 + (int64_t)random_below(&random, 9),
                                  (int64_t)random_below(&random, 20)};
        surcharges_append(&surcharges, batch);
        end_offset = batch.end_offset;
        units += batch.units;
    }
    cr_assert_leq(surcharges.count, SURCHARGES_MAX);
    for (int64_t offset = 0, next; offset < end_offset; offset = next) {
        next = offset + 1 + (int64_t)random_below(&random, 50);
        units -= surcharges_between(&surcharges, offset, next);
    }
    cr_assert_eq(units, 0);

    surcharges_append(&surcharges, (struct surcharge){0, 1, 0}); /* As after a reset. */
    cr_assert_eq(surcharges_between(&surcharges, 0, end_offset), 0);
    VEC_FINI(&surcharges);
}
