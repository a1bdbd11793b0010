/* broker/net/output.h: the replies that a connection has yet to send: bytes, and ranges of logs. */
#ifndef BROKER_NET_OUTPUT_H
#define BROKER_NET_OUTPUT_H

#include "broker/net/transport.h"
#include "broker/request.h"
#include "protocol/codec.h"
#include "storage/log.h"

/* What all the outputs of a loop share. A zeroed one is ready for use. */
struct output_pool {
    struct buffer spare;   /* The bytes of the output that is in use, most of the time. */
    struct buffer scratch; /* Small ranges are copied through it. */
    struct file_ranges encoded;
};

/* It belongs before byte `at`. */
struct queued_range {
    size_t at;
    struct log_range range;
};

/* A zeroed output is empty. */
struct output {
    struct buffer bytes;
    size_t sent_bytes;
    VEC(struct queued_range) ranges;
    size_t next_range;
    size_t sent_of_range;
    size_t size; /* All that is left to send. */
};

void output_pool_fini(struct output_pool *pool);

/* Drops what is queued, and leaves an empty output. */
void output_fini(struct output *output, struct output_pool *pool);

/* Queues the reply of a complete request, and takes over its ranges. */
void output_add(struct output *output, struct output_pool *pool, struct request *request);

/* Queues a frame that holds only these bytes. */
void output_add_bare(struct output *output, struct bytes contents);

/* Sends until the output is empty or the socket is full. Fails with -EPIPE if the peer has gone,
 * and otherwise with a message. */
int output_send(struct output *output, struct output_pool *pool, struct transport *transport,
                struct error *error);

#endif
