/* broker/net/output.c: gathers memory and small ranges into one write; sendfile takes the rest. */
#include "broker/net/output.h"

#include "base/endian.h"
#include "base/platform.h"
#include "broker/wire.h"

enum {
    SENDFILE_BYTES = 32 << 10, /* A smaller range is cheaper to copy. */
    SCRATCH_BYTES = 256 << 10,
    MAX_PIECES = 256,
    MAX_SPARE_BYTES = 1 << 20,
};

void output_pool_fini(struct output_pool *pool)
{
    buffer_fini(&pool->spare);
    buffer_fini(&pool->scratch);
    VEC_FINI(&pool->encoded);
}

void output_fini(struct output *output, struct output_pool *pool)
{
    for (size_t i = output->next_range; i < output->ranges.count; i++) {
        log_range_release(&output->ranges.items[i].range);
    }
    VEC_FINI(&output->ranges);
    if (pool->spare.data == NULL && output->bytes.capacity <= MAX_SPARE_BYTES) {
        pool->spare = output->bytes;
        pool->spare.size = 0;
    } else {
        buffer_fini(&output->bytes);
    }
    *output = (struct output){0};
}

/* A reader that never quite catches up must not keep what it has been sent. */
static void drop_sent(struct output *output)
{
    VEC_REMOVE(&output->ranges, 0, output->next_range);
    for (size_t i = 0; i < output->ranges.count; i++) {
        output->ranges.items[i].at -= output->sent_bytes;
    }
    buffer_consume(&output->bytes, output->sent_bytes);
    output->next_range = 0;
    output->sent_bytes = 0;
}

void output_add(struct output *output, struct output_pool *pool, struct request *request)
{
    if (output->bytes.data == NULL) {
        output->bytes = pool->spare;
        pool->spare = (struct buffer){0};
    } else if (output->sent_bytes > 0) {
        drop_sent(output);
    }
    size_t start = output->bytes.size;
    pool->encoded.count = 0;
    wire_encode(request, &output->bytes, &pool->encoded);
    output->size += output->bytes.size - start;

    for (size_t i = 0; i < pool->encoded.count; i++) {
        struct log_range *range = pool->encoded.items[i].file;
        VEC_PUSH(&output->ranges, (struct queued_range){pool->encoded.items[i].at, *range});
        output->size += range->size_bytes;
        *range = (struct log_range){0};
    }
}

void output_add_bare(struct output *output, struct bytes contents)
{
    store_be32(buffer_extend(&output->bytes, FRAME_SIZE_BYTES), (int32_t)contents.size);
    buffer_append(&output->bytes, contents.data, contents.size);
    output->size += FRAME_SIZE_BYTES + contents.size;
}

/* Where the bytes before a range end, or all of them past the last range. */
static size_t bytes_before(const struct output *output, size_t range)
{
    return range < output->ranges.count ? output->ranges.items[range].at : output->bytes.size;
}

static void advance(struct output *output, size_t sent)
{
    output->size -= sent;
    for (;;) {
        size_t step = MIN(sent, bytes_before(output, output->next_range) - output->sent_bytes);
        output->sent_bytes += step;
        sent -= step;
        if (sent == 0) {
            return;
        }
        struct log_range *range = &output->ranges.items[output->next_range].range;
        step = MIN(sent, range->size_bytes - output->sent_of_range);
        output->sent_of_range += step;
        sent -= step;
        if (output->sent_of_range == range->size_bytes) {
            log_range_release(range);
            output->next_range++;
            output->sent_of_range = 0;
        }
    }
}

struct gathering {
    struct iovec pieces[MAX_PIECES];
    int count;
    size_t size;
};

static void gather_piece(struct gathering *gathering, const uint8_t *data, size_t size)
{
    if (size > 0) {
        gathering->pieces[gathering->count++] = (struct iovec){(void *)data, size};
        gathering->size += size;
    }
}

/* Takes all up to the next large range, as far as there is room. */
static int gather(const struct output *output, struct output_pool *pool,
                  struct gathering *gathering, struct error *error)
{
    size_t from = output->sent_bytes;
    size_t skip = output->sent_of_range;
    size_t copied = 0;

    gathering->count = 0;
    gathering->size = 0;
    for (size_t i = output->next_range;; i++, skip = 0) {
        size_t to = bytes_before(output, i);
        gather_piece(gathering, output->bytes.data + from, to - from);
        from = to;
        if (i == output->ranges.count) {
            return 0;
        }

        const struct log_range *range = &output->ranges.items[i].range;
        size_t size = range->size_bytes - skip;
        if (range->size_bytes >= SENDFILE_BYTES || copied + size > SCRATCH_BYTES ||
            gathering->count + 2 > MAX_PIECES) {
            return 0;
        }
        if (range->copy != NULL) {
            gather_piece(gathering, range->copy + skip, size);
            continue;
        }
        uint8_t *copy = buffer_reserve(&pool->scratch, SCRATCH_BYTES) + copied;
        int rc = log_range_read(range, skip, copy, size, error);
        if (rc < 0) {
            return rc;
        }
        gather_piece(gathering, copy, size);
        copied += size;
    }
}

static int send_plain(struct output *output, struct output_pool *pool, int socket,
                      struct error *error)
{
    while (output->size > 0) {
        struct gathering gathering;
        int rc = gather(output, pool, &gathering, error);
        if (rc < 0) {
            return rc;
        }
        ssize_t sent = gathering.count > 0
                           ? platform_send(socket, gathering.pieces, gathering.count,
                                           gathering.size < output->size)
                           : log_range_send(&output->ranges.items[output->next_range].range,
                                            output->sent_of_range, socket, error);
        if (sent == -EAGAIN) {
            return 0;
        }
        if (sent < 0) {
            return gathering.count > 0 || sent == -ECONNRESET || sent == -ETIMEDOUT ? -EPIPE
                                                                                    : (int)sent;
        }
        advance(output, (size_t)sent);
        if ((size_t)sent < gathering.size) {
            return 0;
        }
    }
    output_fini(output, pool);
    return 0;
}

/* Moves the next `size` bytes out of the output. */
static int take(struct output *output, uint8_t *into, size_t size, struct error *error)
{
    for (size_t done = 0, step; done < size; done += step) {
        step = MIN(size - done, bytes_before(output, output->next_range) - output->sent_bytes);
        if (step > 0) {
            memcpy(into + done, output->bytes.data + output->sent_bytes, step);
        } else {
            const struct log_range *range = &output->ranges.items[output->next_range].range;
            step = MIN(size - done, range->size_bytes - output->sent_of_range);
            int rc = log_range_read(range, output->sent_of_range, into + done, step, error);
            if (rc < 0) {
                return rc;
            }
        }
        advance(output, step);
    }
    return 0;
}

/* A piece at a time, so that it is still in the processor's cache when it is encrypted and sent. */
static int send_encrypted(struct output *output, struct output_pool *pool, struct tls *tls,
                          struct error *error)
{
    int rc;
    while ((rc = tls_flush(tls)) == 0 && output->size > 0) {
        size_t size = MIN(output->size, SCRATCH_BYTES);
        uint8_t *piece = buffer_reserve(&pool->scratch, SCRATCH_BYTES);
        rc = take(output, piece, size, error);
        if (rc < 0) {
            return rc;
        }
        tls_write(tls, (struct bytes){piece, size});
    }
    if (output->size == 0) {
        output_fini(output, pool);
    }
    return rc == -EAGAIN ? 0 : rc;
}

int output_send(struct output *output, struct output_pool *pool, struct transport *transport,
                struct error *error)
{
    return transport->tls != NULL ? send_encrypted(output, pool, transport->tls, error)
                                  : send_plain(output, pool, transport->socket, error);
}
