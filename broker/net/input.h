/* broker/net/input.h: the bytes that a connection has received, cut into frames.
 *
 * Reading needs a large buffer, but most connections are idle most of the time. So a connection
 * borrows one from a pool for each read, and keeps it only while much of a frame is in it. Memory
 * follows the bytes that have arrived, never the size that a frame announces. */
#ifndef BROKER_NET_INPUT_H
#define BROKER_NET_INPUT_H

#include <sys/types.h>

#include "broker/net/transport.h"
#include "protocol/header.h"

enum { INPUT_POOL_BUFFERS = 8 };

/* A zeroed pool is empty. */
struct input_pool {
    struct buffer buffers[INPUT_POOL_BUFFERS];
    size_t count;
};

/* A zeroed input is empty. */
struct input {
    struct buffer buffer;
    size_t taken;   /* Bytes at the front that belong to frames already handed out. */
    bool is_greedy; /* Reads take megabytes if they have arrived, though those outgrow the cache. */
};

struct frame {
    uint8_t *data; /* After the size prefix. */
    int32_t size;  /* As announced, so perhaps negative. */
};

void input_pool_fini(struct input_pool *pool);
void input_fini(struct input *input, struct input_pool *pool);

/* One read. Returns the number of bytes, 0 at the end of the stream, or a negative errno. Like
 * input_rest, it ends the life of the frames that were taken. The input must hold less than
 * `limit_bytes`, and holds no more afterwards. */
ssize_t input_read(struct input *input, struct input_pool *pool, struct transport *transport,
                   size_t limit_bytes);

/* Like input_read, but the frames that were taken stay alive: it only fills the room that is left,
 * and gives -EAGAIN if there is none. */
ssize_t input_read_more(struct input *input, struct transport *transport);

/* The memory that it takes to read the next frame, whose size has arrived and is not negative. */
size_t input_needed_bytes(const struct input *input);

/* False until the size prefix of the next frame has arrived. */
bool input_peek(const struct input *input, struct frame *frame);

static inline size_t input_size(const struct input *input)
{
    return input->buffer.size - input->taken;
}

static inline bool input_holds(const struct input *input, struct frame frame)
{
    return frame.size >= 0 && input_size(input) - FRAME_SIZE_BYTES >= (size_t)frame.size;
}

/* Passes over the frame that was peeked, which must have arrived whole. */
static inline void input_take(struct input *input, struct frame frame)
{
    input->taken += FRAME_SIZE_BYTES + (size_t)frame.size;
}

/* Call before going back to the loop: gives a large buffer back unless it is well used. */
void input_rest(struct input *input, struct input_pool *pool);

#endif
