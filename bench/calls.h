/* bench/calls.h: the requests that workloads are made of. Each checks its answer. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "bench/contender.h"
#include "protocol/client.h"
#include "protocol/messages/all.h"
#include "protocol/records/batch.h"

/* The latest that every contender serves. */
enum { PRODUCE_VERSION = 7, FETCH_VERSION = 11 };

enum { RECORD_VALUE_BYTES = 230 }; /* With its framing, a record has about 240. */

/* A connection. What a call returns lives in `arena`, until link_clear. */
struct link {
    struct client *client;
    struct arena arena;
    _Alignas(max_align_t) uint8_t memory[4096];
};

struct link *link_open(const struct contender *contender);
void link_close(struct link *link);
void link_clear(struct link *link);

void link_send(struct link *link, const struct api *api, int version, const void *req);
void link_send_frame(struct link *link, const struct api *api, struct bytes frame);

/* Strings and records in the response are valid until the next receive. */
void *link_receive(struct link *link, const struct api *api);

void *link_call(struct link *link, const struct api *api, int version, const void *req);

void expect_success(enum kafka_error error, const char *what);

/* True, after a short pause, for an error that goes away by itself, as while Kafka creates a topic
 * or loads a coordinator. Gives up on any other, and when `*attempts`, which starts at 0, is many.
 */
bool must_retry(enum kafka_error error, int *attempts, const char *what);

/* A name that this run has not used. It lasts as long as the process. */
struct str fresh_name(void);

/* Returns once every partition serves. `configs` is "key=value" words, or NULL. */
struct str topic_make(struct link *link, int32_t partition_count, const char *const *configs);
void topic_set(struct link *link, struct str topic, const char *const *configs);
void topic_remove(struct link *link, struct str topic);

/* The sum of the partitions' end offsets. */
int64_t topic_record_count(struct link *link, struct str topic, int32_t partition_count);

/* Creates the coordinator's topic, if need be. */
void await_coordinator(struct link *link, int8_t key_type, struct str key);

/* As many records of JSON text as fit in `plain_bytes` before compression. On the heap. */
struct batch batch_make(size_t plain_bytes, enum codec codec);

/* The same, but the records have keys and a header, and differ in size and timestamp. */
struct batch batch_make_varied(size_t plain_bytes, enum codec codec);

/* Writes the batch to each of the first partitions, with acks=all. */
struct produce_req produce_request(struct arena *arena, struct str topic, int32_t partition_count,
                                   struct bytes batch);
struct bytes produce_frame(struct str topic, int32_t partition_count, struct bytes batch);
void produce_receive(struct link *link);
void produce_repeatedly(struct link *link, struct bytes frame, int64_t count);

/* Reads each of the first partitions from `offset`, and waits for records. */
struct fetch_req fetch_request(struct arena *arena, struct str topic, int32_t partition_count,
                               int64_t offset, int32_t partition_bytes);

struct fetched {
    int64_t size_bytes;  /* Of whole batches, in all partitions. */
    int64_t next_offset; /* The least among the partitions. */
};

/* Every partition must have records. */
struct fetched fetch_receive(struct link *link);
struct fetched fetch_first_partition(struct link *link, struct str topic, int64_t offset,
                                     int32_t size_bytes);

#endif
