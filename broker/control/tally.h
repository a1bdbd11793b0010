/* broker/control/tally.h: what the controls keep in each request and in each partition. */
#ifndef BROKER_CONTROL_TALLY_H
#define BROKER_CONTROL_TALLY_H

#include "base/uuid.h"
#include "base/vec.h"

/* Records that went in or out. */
struct flow {
    int64_t records;
    int64_t bytes; /* Of whole batches, as they are stored. */
};

static inline void flow_add(struct flow *sum, struct flow flow)
{
    sum->records += flow.records;
    sum->bytes += flow.bytes;
}

struct request_tally {
    int64_t started_ns; /* 0 unless the request is a client's. */
    /* These are 0 in a request that did not come over a connection. */
    int64_t connection_id;
    uint64_t client_hash;
    int64_t service_ns; /* Set early for a request that waits for others. */

    struct flow flow;
    int64_t batches;     /* Produced. */
    int64_t plain_bytes; /* What those would take without compression. */

    /* A partition where an open transaction has held up this fetch for long. */
    struct uuid blocked_topic_id;
    int32_t blocked_index;
};

/* A connection that has fetched a partition. */
struct reader {
    int64_t connection_id;
    uint64_t client_hash;
    int64_t first_ns;
    int64_t latest_ns;
};

struct partition_tally {
    struct flow in;
    struct flow out;
    VEC(struct reader) readers; /* The latest few. */
    /* Since when, in monotonic time, read_committed fetches have stopped at this offset. */
    int64_t blocked_offset;
    int64_t blocked_ms;
    bool is_blocked;
};

static inline void partition_tally_fini(struct partition_tally *tally)
{
    VEC_FINI(&tally->readers);
}

#endif
