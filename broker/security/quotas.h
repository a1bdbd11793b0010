/* broker/security/quotas.h: the limits that are set for users, client ids and addresses. */
#ifndef BROKER_SECURITY_QUOTAS_H
#define BROKER_SECURITY_QUOTAS_H

#include "base/map.h"
#include "broker/broker.h"
#include "broker/security/ip_range.h"
#include "broker/security/meter.h"
#include "protocol/messages/security_records.h"

enum { QUOTAS_MAX = 100000 };

/* How an entity has one of its three parts. The numbers are stored. */
enum quota_kind { QUOTA_ABSENT, QUOTA_DEFAULT, QUOTA_NAMED };

enum quota_limit {
    QUOTA_PRODUCER_BYTE_RATE,
    QUOTA_CONSUMER_BYTE_RATE,
    QUOTA_REQUEST_PERCENTAGE,
    QUOTA_CONTROLLER_MUTATION_RATE,
    QUOTA_CONNECTION_CREATION_RATE, /* The only one for addresses. */
    QUOTA_LIMIT_COUNT,
};

const char *quota_limit_name(enum quota_limit limit);

/* QUOTA_LIMIT_COUNT for an unknown name. */
enum quota_limit quota_limit_find(struct str name);

enum quota_part { QUOTA_USER, QUOTA_CLIENT, QUOTA_IP, QUOTA_PART_COUNT };

const char *quota_part_name(enum quota_part part);

/* QUOTA_PART_COUNT for an unknown name. */
enum quota_part quota_part_find(struct str name);

/* Whom limits are for. Only a named part has a name. */
struct quota_entity {
    enum quota_kind kinds[QUOTA_PART_COUNT];
    struct str names[QUOTA_PART_COUNT];
};

/* Replaces the contents of `id` with bytes that only this entity has. */
void quota_entity_id(const struct quota_entity *entity, struct buffer *id);

/* Reads the name of an `ip` entity: one address, or "localhost". */
bool quota_address_parse(struct str name, struct ip_range *address);

struct quota {
    struct quota_entity entity;
    double limits[QUOTA_LIMIT_COUNT]; /* 0 where there is none. */
    struct bytes id;
    struct ip_range address; /* If it names one. */
};

/* A zeroed set is empty. */
struct quotas {
    struct map by_id;
    struct map by_address; /* An address has many spellings. The one that was set last counts. */
    struct meters meters;
    struct buffer scratch;
};

void quotas_fini(struct quotas *quotas);

/* Copies what it keeps. A NULL value removes the entity. */
void quotas_apply(struct quotas *quotas, const struct quota_key *key,
                  const struct quota_value *value);

/* Stores and applies all of an entity's limits. Fails only with KAFKA_STORAGE_ERROR. */
enum kafka_error quotas_store(struct broker *broker, const struct quota_entity *entity,
                              const double limits[static QUOTA_LIMIT_COUNT]);

/* NULL if it has no limits. */
const struct quota *quotas_find(struct quotas *quotas, const struct quota_entity *entity);

/* The most specific quota that sets `limit` for a client, or NULL. */
const struct quota *quotas_match(struct quotas *quotas, enum quota_limit limit, struct str user,
                                 struct str client_id);

/* The quota of a client's address, or the default one, or NULL. */
const struct quota *quotas_match_address(struct quotas *quotas, struct str host);

#endif
