/* broker/net/input.c: read buffers and their pool. */
#include "broker/net/input.h"

#include "base/endian.h"
#include "broker/net/intake.h"

enum {
    /* Many small frames in one read, and still well inside the processor's cache. */
    READ_BYTES = 256 * 1024,
    /* Up to this much is cheaper to copy than to keep a large buffer for. */
    SMALL_BYTES = INTAKE_FREE_BYTES,
    /* Reading only a little past a large frame leaves little to move afterwards. */
    LOOKAHEAD_BYTES = 4 * 1024,
    /* Holds five requests of a megabyte, which is what clients have in flight by default. */
    MAX_POOLED_BYTES = 6 * 1024 * 1024,
};

static void give_back(struct input_pool *pool, struct buffer *buffer)
{
    if (buffer->capacity >= READ_BYTES && buffer->capacity <= MAX_POOLED_BYTES &&
        pool->count < INPUT_POOL_BUFFERS) {
        buffer->size = 0;
        pool->buffers[pool->count++] = *buffer;
        *buffer = (struct buffer){0};
    } else {
        buffer_fini(buffer);
    }
}

/* Moves what has not been taken into `other`, which becomes the input's buffer. */
static void move_to(struct input *input, struct input_pool *pool, struct buffer other)
{
    if (input_size(input) > 0) {
        buffer_append(&other, input->buffer.data + input->taken, input_size(input));
    }
    give_back(pool, &input->buffer);
    input->buffer = other;
    input->taken = 0;
}

void input_pool_fini(struct input_pool *pool)
{
    while (pool->count > 0) {
        buffer_fini(&pool->buffers[--pool->count]);
    }
}

void input_fini(struct input *input, struct input_pool *pool)
{
    give_back(pool, &input->buffer);
    input->taken = 0;
}

bool input_peek(const struct input *input, struct frame *frame)
{
    if (input_size(input) < FRAME_SIZE_BYTES) {
        return false;
    }
    uint8_t *prefix = input->buffer.data + input->taken;
    *frame = (struct frame){prefix + FRAME_SIZE_BYTES, load_be32(prefix)};
    return true;
}

size_t input_needed_bytes(const struct input *input)
{
    struct frame frame;
    ASSERT(input_peek(input, &frame));
    return MAX(FRAME_SIZE_BYTES + (size_t)frame.size, READ_BYTES);
}

/* How much to ask for. The buffer doubles as a large frame arrives. */
static size_t plan_read(const struct input *input)
{
    const struct buffer *buffer = &input->buffer;
    struct frame frame;

    if (input->is_greedy && buffer->size < MAX_POOLED_BYTES) {
        return MAX_POOLED_BYTES - buffer->size;
    }
    if (input_peek(input, &frame) && frame.size > READ_BYTES - SMALL_BYTES &&
        !input_holds(input, frame)) {
        size_t missing = FRAME_SIZE_BYTES + (size_t)frame.size - buffer->size;
        size_t room = buffer->capacity - buffer->size;
        return MIN(missing + LOOKAHEAD_BYTES, room > 0 ? room : buffer->size);
    }
    return buffer->size < READ_BYTES ? READ_BYTES - buffer->size : SMALL_BYTES;
}

ssize_t input_read(struct input *input, struct input_pool *pool, struct transport *transport,
                   size_t limit_bytes)
{
    if (input->buffer.capacity < READ_BYTES) {
        struct buffer large = pool->count > 0 ? pool->buffers[--pool->count] : (struct buffer){0};
        buffer_reserve(&large, READ_BYTES);
        move_to(input, pool, large);
    }
    buffer_consume(&input->buffer, input->taken);
    input->taken = 0;

    ASSERT(input->buffer.size < limit_bytes);
    size_t planned = plan_read(input);
    size_t wanted = MIN(planned, limit_bytes - input->buffer.size);
    ssize_t got = transport_read(transport, buffer_reserve(&input->buffer, wanted), wanted);
    if (got > 0) {
        input->buffer.size += (size_t)got;
    }
    return got;
}

ssize_t input_read_more(struct input *input, struct transport *transport)
{
    struct buffer *buffer = &input->buffer;
    size_t limit = MIN(buffer->capacity, MAX_POOLED_BYTES);
    size_t room = buffer->size < limit ? limit - buffer->size : 0;
    ssize_t got = room > 0 ? transport_read(transport, buffer->data + buffer->size, room) : -EAGAIN;
    buffer->size += (size_t)MAX(got, 0);
    return got;
}

void input_rest(struct input *input, struct input_pool *pool)
{
    size_t left = input_size(input);
    bool is_large = input->buffer.capacity >= READ_BYTES;

    if (left == 0 || (is_large && left <= SMALL_BYTES)) {
        move_to(input, pool, (struct buffer){0});
    }
}
