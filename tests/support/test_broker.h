/* tests/support/test_broker.h: a whole broker in process, on a disk in memory and a stepped clock.
 *
 *     struct test_broker *t = test_broker_new("dev", "num.partitions=3");
 *     const struct metadata_resp *resp = test_call(t, API_METADATA, 12, &req);
 *     test_broker_free(t);
 *
 * Requests and responses pass through the codec, so a field that a version lacks takes its
 * default, and records in a response are in memory. Responses live until test_broker_free. */
#ifndef TESTS_SUPPORT_TEST_BROKER_H
#define TESTS_SUPPORT_TEST_BROKER_H

#include "broker/dispatch.h"
#include "broker/store.h"
#include "tests/support/simulation.h"

#define TEST_BROKER_DIRECTORY "/data"

struct test_broker {
    struct simulation simulation;
    struct memfs *disk;
    struct broker_config *config;
    struct broker *broker;
    struct arena arena;   /* For building requests, too. */
    int32_t node_id;      /* Where requests go; the first node at the start. */
    struct str client_id; /* "test" at the start. */
    struct list calls;
};

/* A request in progress. */
struct test_call {
    bool is_complete;
    enum request_outcome outcome;
    const void *resp; /* NULL until there is a reply. */

    struct request *request;
    struct list link;
};

/* A profile's name, then any number of "key=value". */
#define test_broker_new(...) test_broker_open((const char *[]){__VA_ARGS__, NULL})
struct test_broker *test_broker_open(const char *const *profile_and_settings);
void test_broker_free(struct test_broker *t);

/* A clean stop and a new start. */
void test_broker_restart(struct test_broker *t);

/* Like kill -9: nothing more reaches the disk, but all that was written stays. Then a new start. */
void test_broker_crash(struct test_broker *t);

/* The same, but what was not synced may be lost. */
void test_broker_power_cut(struct test_broker *t);

/* Lets time pass, or with 0 only finishes what is due, and completes the calls that are done. */
void test_broker_pass(struct test_broker *t, int64_t duration_ms);

/* Sends a request and settles. It may stay parked. */
struct test_call *test_send(struct test_broker *t, int16_t key, int16_t version, const void *req);

/* Sends a request that must be answered without time passing, and returns its response. */
const void *test_call(struct test_broker *t, int16_t key, int16_t version, const void *req);

/* Creates a topic with any number of "key=value" and the default replication factor. */
#define test_create_topic(t, name, ...) test_create_topic_with(t, name, __VA_ARGS__, NULL)
struct topic *test_create_topic_with(struct test_broker *t, const char *name,
                                     int32_t partition_count, ...);

/* Stops, starts, pauses or resumes a node, and settles. */
void test_set_node_state(struct test_broker *t, int32_t node_id, enum node_state state);

#endif
