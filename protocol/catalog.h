/* protocol/catalog.h: every message that is described. The generator writes the lists. */
#ifndef PROTOCOL_CATALOG_H
#define PROTOCOL_CATALOG_H

#include "protocol/message.h"

/* Each ends with NULL. */
extern const struct api *const catalog_apis[];
extern const struct message_layout *const catalog_records[];

#endif
