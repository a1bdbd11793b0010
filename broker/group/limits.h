/* broker/group/limits.h: the bounds on groups that no setting moves. docs/reliability.md lists
 * them. */
#ifndef BROKER_GROUP_LIMITS_H
#define BROKER_GROUP_LIMITS_H

enum {
    SHARD_MAX_GROUPS = 1000000,
    GROUP_MAX_MEMBERS = 100000, /* Counting those that have only been given their id. */
    MEMBER_MAX_PROTOCOLS = 64,
    MEMBER_MAX_METADATA_BYTES = 16 << 20, /* Of all its protocols together. */
    /* A short request can name a large group any number of times. */
    GROUP_MAX_REPLY_BYTES = 256 << 20,
};

#endif
