/* web/outlet.h: the bytes that wait to leave on one connection. */
#ifndef WEB_OUTLET_H
#define WEB_OUTLET_H

#include "base/buffer.h"
#include "base/scheduler.h"

/* Past this, streams and pipelined requests wait for the client to read. */
enum { OUTLET_FULL_BYTES = 256 << 10 };

struct outlet {
    struct buffer buffer;
    size_t sent_bytes;    /* At the front of the buffer. */
    struct timer changed; /* Its owner acts outside the call that wrote. */
};

static inline struct bytes outlet_pending(const struct outlet *outlet)
{
    return bytes_slice(buffer_bytes(&outlet->buffer), outlet->sent_bytes,
                       outlet->buffer.size - outlet->sent_bytes);
}

static inline bool outlet_has_room(const struct outlet *outlet)
{
    return outlet_pending(outlet).size < OUTLET_FULL_BYTES;
}

static inline void outlet_touch(struct outlet *outlet)
{
    if (!timer_is_running(&outlet->changed)) {
        timer_start(&outlet->changed, 0);
    }
}

#endif
