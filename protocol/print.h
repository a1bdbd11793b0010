/* protocol/print.h: any message as JSON, for people who want to see what a client says.
 *
 * Members have the names of the description, and those that the version lacks are left out. Errors
 * and ids are written as Kafka shows them, bytes in base64, and records as their size and the
 * headers of their batches. What is marked `secret` reads "(hidden)". */
#ifndef PROTOCOL_PRINT_H
#define PROTOCOL_PRINT_H

#include "base/json.h"
#include "protocol/message.h"

enum {
    /* In all the arrays of one message. An array that is cut ends with "(N more)". */
    PRINT_MAX_ITEMS = 10000,
    PRINT_MAX_BYTES = 1024, /* More than this read "(N bytes)". */
};

void message_print(struct json *json, const char *key, const struct message_layout *layout,
                   int16_t version, const void *message);

/* Cuts and hides nothing, for the client that the message is meant for. */
void message_print_whole(struct json *json, const struct message_layout *layout, int16_t version,
                         const void *message);

#endif
