/* protocol/header.h: frames, and the headers of requests and responses.
 *
 * A frame is a four-byte size and that many bytes: a header, then a message. */
#ifndef PROTOCOL_HEADER_H
#define PROTOCOL_HEADER_H

#include "protocol/codec.h"

enum { FRAME_SIZE_BYTES = 4 };

struct request_header {
    int16_t key;
    int16_t version;
    int32_t correlation_id;
    struct str client_id; /* May be null. */
};

/* The decoders take `frame` without its size, and move it past what they read. Each returns 0, or
 * -EBADMSG. */

/* Reads the part of a request's header that every API has. `client_id` points into the frame. */
int request_header_decode(struct bytes *frame, struct request_header *header, struct error *error);

/* Reads the rest, once the key has been looked up. The request's message follows. */
int request_header_finish(struct bytes *frame, const struct api *api, int16_t version,
                          struct error *error);

int response_header_decode(struct bytes *frame, const struct api *api, int16_t version,
                           int32_t *correlation_id, struct error *error);

/* The encoders append a whole frame: size, header and message. See message_encode for `ranges`,
 * whose bytes the size includes, and for the result. */

bool request_frame_encode(const struct api *api, int16_t version, int32_t correlation_id,
                          struct str client_id, const void *request, struct buffer *output);

bool response_frame_encode(const struct api *api, int16_t version, int32_t correlation_id,
                           const void *response, struct buffer *output, struct file_ranges *ranges);

#endif
