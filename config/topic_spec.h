/* config/topic_spec.h: the topics that must exist at the start, as people write them down.
 *
 * Only the form is checked here. Names and configs are judged when the topics are created. */
#ifndef CONFIG_TOPIC_SPEC_H
#define CONFIG_TOPIC_SPEC_H

#include "config/settings.h"

enum { TOPIC_SPEC_DEFAULT = -1 };

struct topic_spec {
    struct str name;
    int32_t partition_count;    /* Or TOPIC_SPEC_DEFAULT. */
    int32_t replication_factor; /* Likewise. */
    struct settings settings;
};

/* A zeroed list is empty. A topic replaces an earlier one of its name. */
struct topic_specs VEC_OF(struct topic_spec);

void topic_specs_fini(struct topic_specs *specs);

/* Adds NAME[:PARTITIONS[:KEY=VALUE...]]. Returns 0 or -EINVAL. */
int topic_specs_add(struct topic_specs *specs, struct str text, struct error *error);

/* Adds a list of NAME:PARTITIONS:REPLICAS[:POLICY]. Returns 0 or -EINVAL. */
int topic_specs_add_list(struct topic_specs *specs, struct str list, char separator,
                         struct error *error);

#endif
