/* tests/integration/rdkafka.c: see rdkafka.h. */
#include "tests/integration/rdkafka.h"

#include <stdio.h>

enum { TEXT_BYTES = 128 };

struct numbered {
    char key[TEXT_BYTES];
    char value[TEXT_BYTES];
};

static struct numbered numbered(int number)
{
    struct numbered record;
    snprintf(record.key, sizeof record.key, "key-%d", number);
    snprintf(record.value, sizeof record.value, "value-%090d", number);
    return record;
}

void expect_code(rd_kafka_resp_err_t got, rd_kafka_resp_err_t wanted, const char *what)
{
    cr_assert_eq(got, wanted, "%s: %s, not %s", what, rd_kafka_err2name(got),
                 rd_kafka_err2name(wanted));
}

void expect_success(rd_kafka_error_t *error, const char *what)
{
    cr_assert_null(error, "%s: %s", what, rd_kafka_error_string(error));
}

static void configure(rd_kafka_conf_t *conf, const char *const *settings)
{
    for (; *settings != NULL; settings++) {
        const char *equals = strchr(*settings, '=');
        const char *key = scratch_format("%.*s", (int)(equals - *settings), *settings);
        char problem[TEXT_BYTES];
        cr_assert_eq(rd_kafka_conf_set(conf, key, equals + 1, problem, sizeof problem),
                     RD_KAFKA_CONF_OK, "%s", problem);
    }
}

static rd_kafka_t *handle_new(rd_kafka_type_t type, rd_kafka_conf_t *conf,
                              const struct live_broker *broker, const char *const *settings)
{
    /* A broker that is killed on purpose is no news, and it is back at once. */
    configure(conf, WORDS(scratch_format("bootstrap.servers=%s", broker->bootstrap), "log_level=0",
                          "reconnect.backoff.ms=10", "reconnect.backoff.max.ms=50",
                          "topic.metadata.refresh.fast.interval.ms=20"));
    configure(conf, settings);
    char problem[TEXT_BYTES];
    rd_kafka_t *handle = rd_kafka_new(type, conf, problem, sizeof problem);
    cr_assert_not_null(handle, "%s", problem);
    return handle;
}

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *context)
{
    (void)handle;
    struct producer *producer = context;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        producer->delivered++;
    } else if (producer->failure == RD_KAFKA_RESP_ERR_NO_ERROR) {
        producer->failure = message->err;
    }
}

struct producer *producer_open(const struct live_broker *broker, const char *const *settings)
{
    struct producer *producer = NEW(struct producer);
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, producer);
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    configure(conf, WORDS("retry.backoff.ms=10"));
    producer->handle = handle_new(RD_KAFKA_PRODUCER, conf, broker, settings);
    return producer;
}

void producer_free(struct producer *producer)
{
    rd_kafka_destroy(producer->handle);
    free(producer);
}

void producer_queue(struct producer *producer, const char *topic, int32_t partition, int from,
                    int to)
{
    for (int number = from; number < to; number++) {
        struct numbered record = numbered(number);
        rd_kafka_resp_err_t code = rd_kafka_producev(
            producer->handle, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_PARTITION(partition),
            RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
            RD_KAFKA_V_KEY(record.key, strlen(record.key)),
            RD_KAFKA_V_VALUE(record.value, strlen(record.value)), RD_KAFKA_V_END);
        EXPECT_NO_ERROR(code);
    }
}

rd_kafka_resp_err_t producer_flush(struct producer *producer)
{
    EXPECT_NO_ERROR(rd_kafka_flush(producer->handle, PATIENCE_MS));
    rd_kafka_resp_err_t failure = producer->failure;
    producer->failure = RD_KAFKA_RESP_ERR_NO_ERROR;
    return failure;
}

void producer_send(struct producer *producer, const char *topic, int32_t partition, int from,
                   int to)
{
    producer_queue(producer, topic, partition, from, to);
    EXPECT_NO_ERROR(producer_flush(producer));
}

static void on_rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                         rd_kafka_topic_partition_list_t *partitions, void *context)
{
    struct consumer *consumer = context;
    uint32_t mask = 0;
    for (int i = 0; i < partitions->cnt; i++) {
        mask |= 1U << partitions->elems[i].partition;
    }
    bool is_gain = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    if (is_gain) {
        consumer->owned_mask |= mask;
        consumer->assignments++;
    } else {
        consumer->owned_mask &= ~mask;
        consumer->revoked_mask |= mask;
    }

    if (strcmp(rd_kafka_rebalance_protocol(handle), "COOPERATIVE") != 0) {
        EXPECT_NO_ERROR(rd_kafka_assign(handle, is_gain ? partitions : NULL));
    } else if (is_gain) {
        EXPECT_SUCCESS(rd_kafka_incremental_assign(handle, partitions));
    } else {
        EXPECT_SUCCESS(rd_kafka_incremental_unassign(handle, partitions));
    }
}

struct consumer *consumer_open(const struct live_broker *broker, const char *const *settings)
{
    struct consumer *consumer = NEW(struct consumer);
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, consumer);
    rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
    configure(conf, WORDS("group.id=readers", "auto.offset.reset=earliest", "check.crcs=true",
                          "enable.auto.commit=false", "heartbeat.interval.ms=50",
                          "fetch.wait.max.ms=20", "fetch.error.backoff.ms=20"));
    consumer->handle = handle_new(RD_KAFKA_CONSUMER, conf, broker, settings);
    return consumer;
}

void consumer_free(struct consumer *consumer)
{
    rd_kafka_consumer_close(consumer->handle);
    rd_kafka_destroy(consumer->handle);
    free(consumer);
}

void consumer_assign(struct consumer *consumer, const char *topic, int32_t partition)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, topic, partition)->offset = 0;
    EXPECT_NO_ERROR(rd_kafka_assign(consumer->handle, list));
    rd_kafka_topic_partition_list_destroy(list);
}

void consumer_subscribe(struct consumer *consumer, const char *topic)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, topic, RD_KAFKA_PARTITION_UA);
    EXPECT_NO_ERROR(rd_kafka_subscribe(consumer->handle, list));
    rd_kafka_topic_partition_list_destroy(list);
}

rd_kafka_message_t *consumer_poll(struct consumer *consumer)
{
    return rd_kafka_consumer_poll(consumer->handle, 0);
}

rd_kafka_message_t *consumer_next(struct consumer *consumer)
{
    rd_kafka_message_t *message;
    AWAIT((message = consumer_poll(consumer)) != NULL, "no record has arrived");
    cr_assert_eq(message->err, RD_KAFKA_RESP_ERR_NO_ERROR, "%s", rd_kafka_message_errstr(message));
    return message;
}

void consumer_expect(struct consumer *consumer, int from, int to)
{
    for (int number = from; number < to; number++) {
        rd_kafka_message_t *message = consumer_next(consumer);
        struct numbered record = numbered(number);
        struct str key = {message->key, message->key_len};
        struct str value = {message->payload, message->len};
        cr_assert(str_is(key, record.key) && str_is(value, record.value),
                  "offset %lld holds %.*s, %.*s where %s was due", (long long)message->offset,
                  STR_ARG(key), STR_ARG(value), record.key);
        rd_kafka_message_destroy(message);
    }
}

void expect_partition(const struct live_broker *broker, const char *topic, int32_t partition,
                      int count)
{
    struct consumer *consumer = consumer_new(broker, NULL);
    consumer_assign(consumer, topic, partition);
    consumer_expect(consumer, 0, count);
    int64_t start;
    int64_t end;
    EXPECT_NO_ERROR(rd_kafka_query_watermark_offsets(consumer->handle, topic, partition, &start,
                                                     &end, PATIENCE_MS));
    cr_assert(start == 0 && end == count, "%s holds [%lld, %lld), not [0, %d)", topic,
              (long long)start, (long long)end, count);
    consumer_free(consumer);
}
