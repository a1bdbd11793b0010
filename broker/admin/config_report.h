/* broker/admin/config_report.h: effective configs, with their sources, as Kafka reports them. */
#ifndef BROKER_ADMIN_CONFIG_REPORT_H
#define BROKER_ADMIN_CONFIG_REPORT_H

#include "config/catalog.h"
#include "protocol/messages/describe_configs.h"

/* Where a value comes from. */
enum config_source {
    SOURCE_TOPIC = 1,
    SOURCE_BROKER = 2,
    SOURCE_CLUSTER = 3,
    SOURCE_START = 4,
    SOURCE_DEFAULT = 5,
    SOURCE_LOGGER = 6,
    SOURCE_GROUP = 8,
};

struct config_report {
    const struct broker_config *broker;
    enum key_scope scope;
    const struct settings *overrides; /* The topic's or group's; may be NULL. */
    struct str_array keys;            /* Empty: all. */
    bool only_cluster_wide;           /* Just what is set for all brokers. */
    bool is_of_new_topic;             /* CreateTopics has ways of its own. */
    bool wants_synonyms;
    bool wants_documentation;
};

/* All of the result is in `arena`, or static. */
struct describe_configs_resp_config_array config_report(const struct config_report *report,
                                                        struct arena *arena);

#endif
