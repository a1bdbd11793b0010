/* web/records/records.h: the routes that read and write records, and show their segments. */
#ifndef WEB_RECORDS_RECORDS_H
#define WEB_RECORDS_RECORDS_H

#include "broker/cluster/topic.h"
#include "broker/security/acl.h"
#include "web/exchange.h"

/* What the route's {topic} and {partition} name, if the user may do that to it. NULL once it has
 * replied otherwise. */
struct topic *records_find_topic(struct exchange *exchange, enum acl_operation operation);
struct partition *records_find_partition(struct exchange *exchange, enum acl_operation operation);

/* The id of its leader, or ANY_NODE, who then says that there is none. */
int32_t records_leader(const struct partition *partition);

/* The handlers. */
void records_get(struct exchange *exchange);
void records_post(struct exchange *exchange);
void segments_get(struct exchange *exchange);

#endif
