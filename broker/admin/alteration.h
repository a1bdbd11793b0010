/* broker/admin/alteration.h: changes to configs, as both of the requests for that make them. */
#ifndef BROKER_ADMIN_ALTERATION_H
#define BROKER_ADMIN_ALTERATION_H

#include "broker/request.h"

/* The numbers are those of IncrementalAlterConfigs. */
enum config_operation { CONFIG_SET, CONFIG_DELETE, CONFIG_APPEND, CONFIG_SUBTRACT };

struct config_change {
    struct str key;
    int8_t operation;
    struct str value; /* May be null. */
};

/* All the changes to one resource, which are made together or not at all. */
struct alteration {
    int8_t type;
    struct str name;
    struct config_change *changes;
    int32_t change_count;

    enum kafka_error *error; /* Where the outcome goes, in the response. */
    struct str *error_message;
};

enum alteration_kind {
    ALTERATION_REPLACES, /* What is not named is unset. */
    ALTERATION_AMENDS,
};

/* Holds the request for as long as the flush settings demand. */
void alterations_apply(struct request *request, struct alteration *alterations, int32_t count,
                       enum alteration_kind kind, bool validate_only);

#endif
