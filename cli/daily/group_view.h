/* cli/daily/group_view.h: a consumer group of either protocol, with its members and its lag. */
#ifndef CLI_DAILY_GROUP_VIEW_H
#define CLI_DAILY_GROUP_VIEW_H

#include "cli/daily/places.h"

struct member_view {
    struct str id;
    struct str instance_id; /* May be null. */
    struct str client_id;
    struct str host;
    struct places assigned;
};

/* Its texts last as long as the session. */
struct group_view {
    struct str id;
    bool exists;
    const char *protocol; /* "classic" or "consumer". */
    struct str state;
    struct str assignor;
    VEC(struct member_view) members;

    /* The same partitions in the same order: those that have an offset or are assigned. */
    struct places committed;
    struct places ends;
};

/* A group that does not exist is no failure. Call group_view_fini in either case. */
int group_view_read(struct session *session, struct str id, struct group_view *view,
                    struct error *error);
void group_view_fini(struct group_view *view);

/* Of the partition at `index`. PLACE_UNKNOWN without an offset or an end. */
int64_t group_view_lag(const struct group_view *view, size_t index);

/* The sum of the lags that are known; PLACE_UNKNOWN if none is. */
int64_t group_view_total_lag(const struct group_view *view);

/* The member that has the partition at `index`, or NULL. */
const struct member_view *group_view_owner(const struct group_view *view, size_t index);

#endif
