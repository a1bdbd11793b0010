/* tests/integration/rdkafka.h: librdkafka's producer and consumer, for tests.
 *
 * Settings are "key=value"; pass NULL for none. Numbered records have the key "key-N" and a value
 * to match, so that a reader can tell one that is lost, repeated or out of order. Every function
 * fails the test if it cannot do its job. */
#ifndef TESTS_INTEGRATION_RDKAFKA_H
#define TESTS_INTEGRATION_RDKAFKA_H

#include <librdkafka/rdkafka.h>

#include "tests/support/live_broker.h"

/* For the calls that return a code, and for those that return an object. */
#define EXPECT_NO_ERROR(call) expect_code(call, RD_KAFKA_RESP_ERR_NO_ERROR, #call)
#define EXPECT_SUCCESS(call) expect_success(call, #call)
void expect_code(rd_kafka_resp_err_t got, rd_kafka_resp_err_t wanted, const char *what);
void expect_success(rd_kafka_error_t *error, const char *what);

struct producer {
    rd_kafka_t *handle;
    int delivered;
    rd_kafka_resp_err_t failure; /* The first since the last flush. */
};

#define producer_new(broker, ...) producer_open(broker, WORDS(__VA_ARGS__))
struct producer *producer_open(const struct live_broker *broker, const char *const *settings);
void producer_free(struct producer *producer);

/* Queues the numbered records in [from, to). */
void producer_queue(struct producer *producer, const char *topic, int32_t partition, int from,
                    int to);

/* Waits for the fate of all that is queued, and returns the first failure. */
rd_kafka_resp_err_t producer_flush(struct producer *producer);

/* Queues, and waits until all are acknowledged. */
void producer_send(struct producer *producer, const char *topic, int32_t partition, int from,
                   int to);

struct consumer {
    rd_kafka_t *handle;
    /* Of partitions, by index, as the group has dealt them. */
    uint32_t owned_mask;
    uint32_t revoked_mask; /* All that were ever taken away. */
    int assignments;       /* How often it has been given partitions, even none. */
};

/* Starts at the earliest offset, and commits only when told to. */
#define consumer_new(broker, ...) consumer_open(broker, WORDS(__VA_ARGS__))
struct consumer *consumer_open(const struct live_broker *broker, const char *const *settings);

/* Leaves the group, unless the member is static. */
void consumer_free(struct consumer *consumer);

void consumer_assign(struct consumer *consumer, const char *topic, int32_t partition);
void consumer_subscribe(struct consumer *consumer, const char *topic);

/* The next record or error, for the caller to destroy; NULL if there is none at the moment. */
rd_kafka_message_t *consumer_poll(struct consumer *consumer);

/* Waits for the next record, which the caller destroys. */
rd_kafka_message_t *consumer_next(struct consumer *consumer);

/* The next records must be the numbered ones in [from, to). */
void consumer_expect(struct consumer *consumer, int from, int to);

/* A partition must hold exactly the numbered records in [0, count), at offsets to match. */
void expect_partition(const struct live_broker *broker, const char *topic, int32_t partition,
                      int count);

#endif
