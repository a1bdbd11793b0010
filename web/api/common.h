/* web/api/common.h: what several routes of the control API need. */
#ifndef WEB_API_COMMON_H
#define WEB_API_COMMON_H

#include "web/exchange.h"

/* "host:port", in the exchange's arena. */
struct str joined_address(struct exchange *exchange, struct str host, int port);

/* Where Metadata would send a Kafka client that came from where this exchange did. */
struct str advertised_address(struct exchange *exchange, const struct node *node, size_t listener);

/* Holds the exchange, and releases it after calling `proceed`, once `delay_ms` have passed or the
 * client has gone. Takes the exchange's `state` and `on_gone`. */
void exchange_pause(struct exchange *exchange, int64_t delay_ms,
                    void (*proceed)(struct exchange *exchange, void *context), void *context);

#endif
