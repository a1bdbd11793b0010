/* broker/wire.h: turns frames into requests, and their responses into frames. */
#ifndef BROKER_WIRE_H
#define BROKER_WIRE_H

#include "broker/dispatch.h"
#include "protocol/header.h"

/* Whether the frame, given without its size, holds a Produce. */
bool wire_is_produce(struct bytes frame);

/* Returns a request that is ready for dispatch, or NULL with the reason to close the connection.
 *
 * The records of a Produce stay in the frame and are changed there, so the frame must last until
 * the next cluster_commit. Nothing else refers to it. */
struct request *wire_decode(struct broker *broker, const struct origin *origin, struct bytes frame,
                            struct error *error);

/* Appends the frame of a complete request's reply; see message_encode. */
void wire_encode(const struct request *request, struct buffer *output, struct file_ranges *ranges);

#endif
