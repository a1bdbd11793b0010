/* cli/records/batcher.h: gathers the records for one topic, and sends them as Produce requests.
 *
 * It does no I/O of its own, so that one serves a connection and a broker in this process alike. */
#ifndef CLI_RECORDS_BATCHER_H
#define CLI_RECORDS_BATCHER_H

#include "protocol/messages/produce.h"
#include "protocol/records/builder.h"

enum { BATCHER_ANY_PARTITION = -1 };

struct batcher_queue {
    VEC(struct record) records;
    int32_t next_sequence;
};

/* Fill in the first group of members, and zero the rest. */
struct batcher {
    struct str topic;
    int32_t partition_count;
    int16_t acks;
    int32_t timeout_ms;
    struct batch_options options; /* With a producer id, batches get sequence numbers. */
    /* Sends a request with one batch. Returns 0, -EMSGSIZE if a smaller batch might be taken, or
     * another negative errno. */
    int (*send)(struct batcher *batcher, const struct produce_req *req, struct error *error);

    int64_t sent_records;
    int64_t sent_bytes; /* Of their keys, values and headers. */
    struct arena arena; /* For what the queued records point to. A flush empties it. */
    uint32_t turn;      /* Picks the partition of records without a key. A flush moves it on. */
    struct batcher_queue *queues;
    size_t queued_bytes;
    size_t shrinkings; /* How often a batch was too large. */
    struct buffer batch;
    struct codecs codecs;
};

void batcher_fini(struct batcher *batcher);

/* Queues a record, whose bytes must last until the next flush. Returns 0, or -ERANGE if the topic
 * lacks the partition. */
int batcher_add(struct batcher *batcher, int32_t partition, const struct record *record,
                struct error *error);

bool batcher_is_full(const struct batcher *batcher);

/* Sends all that is queued. After a failure only batcher_fini is of use. */
int batcher_flush(struct batcher *batcher, struct error *error);

/* For `send`: the outcome that a response stands for. Failures are those of session_check. */
int batcher_judge(const struct produce_resp *resp, struct error *error);

#endif
