/* broker/coordinator/coordinator.h: runs a state machine over an internal topic.
 *
 * Each partition of the topic is a shard with its own state, served by that partition's leader. A
 * state machine does no I/O and changes its stored state in one way: it puts records and writes
 * them, and once the append has succeeded they come back through `apply`, as they do when a shard
 * is loaded. Replies then wait until those records are committed.
 *
 * The topic is created on first use. Shards load soon after the start or a change of leader, or
 * at once when a request needs them, so clients never see a load in progress. */
#ifndef BROKER_COORDINATOR_COORDINATOR_H
#define BROKER_COORDINATOR_COORDINATOR_H

#include "base/buffer.h"
#include "broker/cluster/ack.h"
#include "broker/cluster/cluster.h"

struct coordinator;
struct shard;

/* Borrowed for the call. */
struct shard_record {
    struct bytes key;
    struct bytes value; /* Null in a tombstone. */
    int64_t offset;
    int64_t timestamp_ms;
    int64_t producer_id; /* Of the transaction that it belongs to, or -1. */
};

struct internal_topic {
    int32_t partition_count;
    int16_t replication_factor;
    int32_t segment_bytes;
    int32_t min_insync_replicas; /* 0 to follow the broker's setting. */
};

struct state_machine {
    const char *topic;
    const char *replication_key; /* The setting that gives its replication factor. */
    /* The configured shape of the topic; the profile's rules are applied afterwards. */
    struct internal_topic (*describe_topic)(const struct broker_config *config);

    /* Returns empty state for a shard that is about to load. */
    void *(*create)(struct shard *shard);
    /* Must not write. False means that the record cannot be read: it is logged and skipped. */
    bool (*apply)(void *state, const struct shard_record *record);
    /* The end of a transaction that wrote to the topic. Must not write. May be NULL. */
    void (*apply_marker)(void *state, int64_t producer_id, bool commits);
    /* The whole log has been applied: start timers and resume unfinished work. May write. */
    void (*loaded)(void *state);
    /* Answers parked requests with KAFKA_NOT_COORDINATOR, stops timers and waits, and frees the
     * state. Called from the scheduler, from coordinator_shard or on closing, so never while the
     * same shard's machine is running. Must not write. */
    void (*destroy)(void *state);
};

struct shard {
    struct broker *broker;
    struct partition *partition;
    void *state;     /* NULL unless loaded. */
    int32_t epoch;   /* The leader epoch that it was loaded under: Kafka's coordinator epoch. */
    bool is_loading; /* True while stored records are applied, false for live ones. */

    struct shard_internals *internals;
};

struct coordinator *coordinator_new(struct broker *broker, const struct state_machine *machine);
void coordinator_free(struct coordinator *coordinator);

/* The index of the partition that holds `key`, whether or not the topic exists yet. */
int32_t coordinator_partition_index(const struct coordinator *coordinator, struct str key);

/* The broker that serves `key`, or KAFKA_COORDINATOR_NOT_AVAILABLE. Creates the topic. */
enum kafka_error coordinator_find(struct coordinator *coordinator, struct str key,
                                  struct node **node);

/* The loaded shard that holds `key`. Gives KAFKA_NOT_COORDINATOR unless `node` serves it (NULL
 * stands for any node), or KAFKA_COORDINATOR_NOT_AVAILABLE. */
enum kafka_error coordinator_shard(struct coordinator *coordinator, const struct node *node,
                                   struct str key, struct shard **shard);

/* Walks the shards that `node` serves (NULL: all that have a leader), loading them: start with
 * NULL, end at NULL. */
struct shard *coordinator_next_shard(struct coordinator *coordinator, const struct node *node,
                                     const struct shard *previous);

/* Adds a record to the next write, copying it. A null value makes a tombstone. */
void shard_put(struct shard *shard, struct bytes key, struct bytes value);

/* Forgets what was put. */
void shard_discard(struct shard *shard);

/* Appends what was put as one batch, all or nothing, and applies it. Succeeds if nothing was put.
 * On failure nothing is applied, and the result is fit for the client: KAFKA_NOT_COORDINATOR,
 * KAFKA_COORDINATOR_NOT_AVAILABLE, or KAFKA_MESSAGE_TOO_LARGE, which each API words its own way. */
enum kafka_error shard_write(struct shard *shard);

/* The same, as part of a transaction; may also give KAFKA_INVALID_PRODUCER_EPOCH. */
enum kafka_error shard_write_in_transaction(struct shard *shard, int64_t producer_id,
                                            int16_t producer_epoch);

/* Holds the request until all that the shard has written so far is committed, which is usually so
 * already. If that fails, the error overwrites `*error`, or with NULL fails the whole request. */
void request_await_shard(struct request *request, struct shard *shard, enum kafka_error *error);

/* The same wait for a machine's own next step. Cancel it with ack_cancel in `destroy`. It has no
 * time limit, and `done` gets the errors of ack_start. */
void shard_await(struct shard *shard, struct ack *ack,
                 void (*done)(struct ack *, enum kafka_error));

/* Whether shard_await would have nothing to wait for. */
bool shard_is_committed(const struct shard *shard);

#endif
