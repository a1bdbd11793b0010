/* web/message_input.h: a Kafka request from JSON, in the form that protocol/print.h writes. */
#ifndef WEB_MESSAGE_INPUT_H
#define WEB_MESSAGE_INPUT_H

#include "protocol/message.h"
#include "web/input.h"

/* Fills `message`, which has its defaults, with what `object` names. The result lives in the
 * exchange. False once it has answered with what is wrong. */
bool input_message(struct exchange *exchange, json_t *object, const struct message_layout *layout,
                   int16_t version, void *message);

#endif
