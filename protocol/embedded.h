/* protocol/embedded.h: a message inside another's field of bytes, as a subscription in a join. */
#ifndef PROTOCOL_EMBEDDED_H
#define PROTOCOL_EMBEDDED_H

#include "protocol/codec.h"

/* With its version in front. A string that is too long for the wire is cut. */
static inline struct bytes message_embed(const struct message_layout *layout, int16_t version,
                                         const void *message, struct arena *arena)
{
    struct buffer encoded = {0};
    message_encode_prefixed(layout, version, message, &encoded);
    struct bytes bytes = arena_copy_bytes(arena, buffer_bytes(&encoded));
    buffer_fini(&encoded);
    return bytes;
}

#endif
