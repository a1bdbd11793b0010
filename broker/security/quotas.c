/* broker/security/quotas.c: keeps quotas, and finds the one that holds for a client. */
#include "broker/security/quotas.h"

#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/store.h"

const char *quota_limit_name(enum quota_limit limit)
{
    static const char *const names[QUOTA_LIMIT_COUNT] = {
        "producer_byte_rate",       "consumer_byte_rate",       "request_percentage",
        "controller_mutation_rate", "connection_creation_rate",
    };
    return names[limit];
}

enum quota_limit quota_limit_find(struct str name)
{
    enum quota_limit limit = 0;
    while (limit < QUOTA_LIMIT_COUNT && !str_is(name, quota_limit_name(limit))) {
        limit++;
    }
    return limit;
}

const char *quota_part_name(enum quota_part part)
{
    return part == QUOTA_USER ? "user" : part == QUOTA_CLIENT ? "client-id" : "ip";
}

enum quota_part quota_part_find(struct str name)
{
    enum quota_part part = 0;
    while (part < QUOTA_PART_COUNT && !str_is(name, quota_part_name(part))) {
        part++;
    }
    return part;
}

void quota_entity_id(const struct quota_entity *entity, struct buffer *id)
{
    id->size = 0;
    for (enum quota_part part = 0; part < QUOTA_PART_COUNT; part++) {
        size_t size = entity->kinds[part] == QUOTA_NAMED ? entity->names[part].size : 0;
        uint32_t mark = (uint32_t)size << 2 | entity->kinds[part];
        buffer_append(id, &mark, sizeof mark);
        buffer_append(id, entity->names[part].data, size);
    }
}

bool quota_address_parse(struct str name, struct ip_range *address)
{
    return ip_range_parse(str_is_folded(name, "localhost") ? STR("127.0.0.1") : name, address) &&
           address->prefix_bits == address->address_bits;
}

static void quota_free(struct quota *quota)
{
    if (quota != NULL) {
        for (enum quota_part part = 0; part < QUOTA_PART_COUNT; part++) {
            str_free(&quota->entity.names[part]);
        }
        bytes_free(&quota->id);
        free(quota);
    }
}

void quotas_fini(struct quotas *quotas)
{
    MAP_FOR_EACH (&quotas->by_id, struct quota, quota) {
        quota_free(quota);
    }
    map_fini(&quotas->by_id);
    map_fini(&quotas->by_address);
    meters_fini(&quotas->meters);
    buffer_fini(&quotas->scratch);
}

void quotas_apply(struct quotas *quotas, const struct quota_key *key,
                  const struct quota_value *value)
{
    struct quota_entity entity = {
        .kinds = {(uint8_t)key->user_kind, (uint8_t)key->client_kind, (uint8_t)key->ip_kind},
        .names = {key->user, key->client, key->ip},
    };
    quota_entity_id(&entity, &quotas->scratch);
    struct quota *old = map_remove(&quotas->by_id, buffer_bytes(&quotas->scratch));
    if (old != NULL && map_get(&quotas->by_address, BYTES_OF(old->address)) == old) {
        map_remove(&quotas->by_address, BYTES_OF(old->address));
    }
    quota_free(old);
    if (value == NULL) {
        return;
    }

    struct quota *quota = NEW(struct quota);
    quota->id = bytes_clone(buffer_bytes(&quotas->scratch));
    for (enum quota_part part = 0; part < QUOTA_PART_COUNT; part++) {
        quota->entity.kinds[part] = entity.kinds[part];
        quota->entity.names[part] =
            entity.kinds[part] == QUOTA_NAMED ? str_clone(entity.names[part]) : STR_NULL;
    }
    for (int32_t i = 0; i < value->limits.count; i++) {
        enum quota_limit limit = quota_limit_find(value->limits.items[i].key);
        if (limit < QUOTA_LIMIT_COUNT) {
            quota->limits[limit] = value->limits.items[i].value;
        }
    }
    map_put(&quotas->by_id, quota->id, quota);
    if (entity.kinds[QUOTA_IP] == QUOTA_NAMED && quota_address_parse(key->ip, &quota->address)) {
        map_remove(&quotas->by_address, BYTES_OF(quota->address));
        map_put(&quotas->by_address, BYTES_OF(quota->address), quota);
    }
}

enum kafka_error quotas_store(struct broker *broker, const struct quota_entity *entity,
                              const double limits[static QUOTA_LIMIT_COUNT])
{
    const struct quota_key key = {
        (int8_t)entity->kinds[QUOTA_USER],   entity->names[QUOTA_USER],
        (int8_t)entity->kinds[QUOTA_CLIENT], entity->names[QUOTA_CLIENT],
        (int8_t)entity->kinds[QUOTA_IP],     entity->names[QUOTA_IP],
    };
    struct quota_value_limit items[QUOTA_LIMIT_COUNT];
    struct quota_value stored = {.limits = {items, 0}};

    for (enum quota_limit limit = 0; limit < QUOTA_LIMIT_COUNT; limit++) {
        if (limits[limit] > 0) {
            items[stored.limits.count++] =
                (struct quota_value_limit){str_from(quota_limit_name(limit)), limits[limit]};
        }
    }
    const struct quota_value *value = stored.limits.count > 0 ? &stored : NULL;
    enum kafka_error refusal = metadata_log_store(
        broker->store->cluster->metadata,
        (struct metadata_record){&quota_key_layout, &key, &quota_value_layout, value});
    if (refusal == KAFKA_NONE) {
        quotas_apply(&broker->store->access->quotas, &key, value);
    }
    return refusal;
}

const struct quota *quotas_find(struct quotas *quotas, const struct quota_entity *entity)
{
    quota_entity_id(entity, &quotas->scratch);
    return map_get(&quotas->by_id, buffer_bytes(&quotas->scratch));
}

const struct quota *quotas_match(struct quotas *quotas, enum quota_limit limit, struct str user,
                                 struct str client_id)
{
    static const enum quota_kind precedence[] = {QUOTA_NAMED, QUOTA_DEFAULT, QUOTA_ABSENT};

    for (size_t u = 0; u < COUNT_OF(precedence); u++) {
        for (size_t c = 0; c < COUNT_OF(precedence); c++) {
            const struct quota *quota = quotas_find(
                quotas, &(struct quota_entity){{precedence[u], precedence[c]}, {user, client_id}});
            if (quota != NULL && quota->limits[limit] > 0) {
                return quota;
            }
        }
    }
    return NULL;
}

const struct quota *quotas_match_address(struct quotas *quotas, struct str host)
{
    struct ip_range address;
    const struct quota *own =
        ip_range_parse(host, &address) ? map_get(&quotas->by_address, BYTES_OF(address)) : NULL;
    return own != NULL
               ? own
               : quotas_find(quotas, &(struct quota_entity){.kinds[QUOTA_IP] = QUOTA_DEFAULT});
}
