/* bench/workloads/clients.c: Kafka's own performance tools and librdkafka, with default settings.
 */
#include <librdkafka/rdkafka.h>

#include "bench/row.h"

#define RECORD_COUNT 1000000
#define TEXT_OF(number) #number
#define DIGITS(number) TEXT_OF(number)

struct trial {
    const struct contender *contender;
    struct link *link;
    struct str topic;
    double cpu_s;
};

static struct trial begin(const struct contender *contender, bool is_filled)
{
    struct trial trial = {contender, link_open(contender)};
    trial.topic = topic_make(trial.link, 1, NULL);
    warm_page_cache(contender->directory, (int64_t)2 * RECORD_COUNT * RECORD_VALUE_BYTES);
    if (is_filled) {
        struct batch batch = batch_make(16 << 10, CODEC_NONE);
        produce_repeatedly(trial.link, produce_frame(trial.topic, 1, batch.bytes),
                           RECORD_COUNT / batch.header.record_count + 1);
    }
    process_await_quiet(contender->pid);
    trial.cpu_s = process_cpu_s(contender->pid);
    return trial;
}

static struct sample end(const struct trial *trial, double records_per_s)
{
    double cpu_s = process_cpu_s(trial->contender->pid) - trial->cpu_s;
    if (topic_record_count(trial->link, trial->topic, 1) < RECORD_COUNT || !(records_per_s > 0)) {
        give_up("the client did not do its work");
    }
    topic_remove(trial->link, trial->topic);
    return (struct sample){
        {records_per_s * RECORD_VALUE_BYTES, cpu_s / (1e-9 * RECORD_COUNT * RECORD_VALUE_BYTES)}};
}

/* The number in a comma-separated field of the output's last line. */
static double field_of(const char *output, int field)
{
    struct str text = str_trim(str_from(output));
    const char *newline = memrchr(text.data, '\n', text.size);
    const char *at = newline != NULL ? newline + 1 : text.data;

    for (; field > 0 && strchr(at, ',') != NULL; field--) {
        at = strchr(at, ',') + 1;
    }
    return strtod(at, NULL);
}

#define JAVA_TOOL(trial, class, ...)                                                              \
    process_output(WORDS("java", "-Xmx512m", "-cp", kafka_class_path(), class,                    \
                         "--bootstrap-server", contender_address((trial).contender), "--topic",   \
                         (trial).topic.data, "--num-records", DIGITS(RECORD_COUNT), __VA_ARGS__), \
                   xformat("%s/tool-output", (trial).contender->directory))

struct sample measure_java_producer(const struct row *row, const struct contender *contender)
{
    (void)row;
    struct trial trial = begin(contender, false);
    const char *output =
        JAVA_TOOL(trial, "org.apache.kafka.tools.ProducerPerformance", "--record-size",
                  xformat("%d", RECORD_VALUE_BYTES), "--throughput", "-1");
    return end(&trial, field_of(output, 1));
}

struct sample measure_java_consumer(const struct row *row, const struct contender *contender)
{
    enum { COLUMN_RECORDS = 4, COLUMN_RECORDS_PER_S = 5 };
    (void)row;
    struct trial trial = begin(contender, true);
    const char *output = JAVA_TOOL(trial, "org.apache.kafka.tools.ConsumerPerformance", "--group",
                                   fresh_name().data);
    return end(&trial, field_of(output, COLUMN_RECORDS) >= RECORD_COUNT
                           ? field_of(output, COLUMN_RECORDS_PER_S)
                           : 0);
}

/* Returns its handle of the topic, once the client is connected. */
static rd_kafka_topic_t *open_client(const struct trial *trial, rd_kafka_type_t type,
                                     rd_kafka_t **client)
{
    char problem[256];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    const struct rd_kafka_metadata *metadata;

    /* With its queue full, a consumer would sleep for a second, and measure only that. */
    if (rd_kafka_conf_set(conf, "bootstrap.servers", contender_address(trial->contender), problem,
                          sizeof problem) != RD_KAFKA_CONF_OK ||
        (type == RD_KAFKA_CONSUMER &&
         (rd_kafka_conf_set(conf, "queued.min.messages", "10000000", problem, sizeof problem) !=
              RD_KAFKA_CONF_OK ||
          rd_kafka_conf_set(conf, "queued.max.messages.kbytes", "1048576", problem,
                            sizeof problem) != RD_KAFKA_CONF_OK)) ||
        (*client = rd_kafka_new(type, conf, problem, sizeof problem)) == NULL) {
        give_up("librdkafka: %s", problem);
    }
    rd_kafka_topic_t *topic = rd_kafka_topic_new(*client, trial->topic.data, NULL);
    if (rd_kafka_metadata(*client, 0, topic, &metadata, 30000) != RD_KAFKA_RESP_ERR_NO_ERROR) {
        give_up("librdkafka got no metadata");
    }
    rd_kafka_metadata_destroy(metadata);
    return topic;
}

struct sample measure_rdkafka_producer(const struct row *row, const struct contender *contender)
{
    static char value[RECORD_VALUE_BYTES];
    (void)row;
    struct trial trial = begin(contender, false);
    rd_kafka_t *client;
    rd_kafka_topic_t *topic = open_client(&trial, RD_KAFKA_PRODUCER, &client);

    double started_s = now_s();
    for (int sent = 0; sent < RECORD_COUNT;) {
        if (rd_kafka_produce(topic, 0, 0, value, sizeof value, NULL, 0, NULL) == 0) {
            sent++;
        } else {
            rd_kafka_poll(client, 1); /* Its queue is full. */
        }
    }
    while (rd_kafka_outq_len(client) > 0) {
        rd_kafka_poll(client, 1);
    }
    return end(&trial, RECORD_COUNT / (now_s() - started_s));
}

struct sample measure_rdkafka_consumer(const struct row *row, const struct contender *contender)
{
    (void)row;
    struct trial trial = begin(contender, true);
    rd_kafka_t *client;
    rd_kafka_topic_t *topic = open_client(&trial, RD_KAFKA_CONSUMER, &client);

    double started_s = now_s();
    (void)rd_kafka_consume_start(topic, 0, 0);
    for (int64_t offset = 0; offset < RECORD_COUNT; offset++) {
        rd_kafka_message_t *message = rd_kafka_consume(topic, 0, 30000);
        if (message == NULL || message->err != RD_KAFKA_RESP_ERR_NO_ERROR ||
            message->offset != offset) {
            give_up("librdkafka did not get offset %lld", (long long)offset);
        }
        rd_kafka_message_destroy(message);
    }
    double elapsed_s = now_s() - started_s;
    (void)rd_kafka_consume_stop(topic, 0);
    return end(&trial, RECORD_COUNT / elapsed_s);
}
