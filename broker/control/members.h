/* broker/control/members.h: when each member of a group was told its partitions.
 *
 * A fetch names no group, so this is what tells a member's fetches from earlier ones. */
#ifndef BROKER_CONTROL_MEMBERS_H
#define BROKER_CONTROL_MEMBERS_H

#include "base/map.h"
#include "broker/request.h"

enum { MEMBERS_MAX = 10000 }; /* Past this, the one that was told longest ago is forgotten. */

struct told_member {
    struct str id;
    struct str group_id;
    uint64_t client_hash;
    int64_t first_ns;
    int64_t latest_ns;
};

/* A zeroed one is empty. */
struct members {
    struct map by_id;
};

void members_note_reply(struct members *members, const struct request *request, int64_t now_ns);

/* NULL if it has not been told anything since the store was opened. */
static inline const struct told_member *members_find(const struct members *members, struct str id)
{
    return map_get(&members->by_id, str_bytes(id));
}

void members_clear(struct members *members);

#endif
