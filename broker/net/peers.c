/* broker/net/peers.c: finds the limit of an address, and keeps its count. */
#include "broker/net/peers.h"

#include "config/host_limits.h"

struct peer {
    struct address_text host;
    int32_t connection_count;
};

static struct bytes key_of(const struct address_text *host)
{
    return str_bytes(str_from(host->text));
}

/* Start with `rest` from key_list. */
static bool next_override(struct str *rest, struct host_limit *limit)
{
    for (struct str item; key_list_next(rest, &item);) {
        if (host_limit_parse(item, limit)) {
            return true;
        }
    }
    return false;
}

static void learn_name(struct peers *peers, const char *name)
{
    union address found[ADDRESS_MAX_RESOLVED];
    struct error error;

    int count = address_resolve(name, found, &error);
    if (count < 0) {
        logger_warn(peers->broker->runtime->logger,
                    "max.connections.per.ip.overrides has no effect on %s: %s", name,
                    error.message);
    }
    for (int i = 0; i < count; i++) {
        VEC_PUSH(&peers->names, (struct named_address){
                                    arena_copy_str(&peers->arena, str_from(name)),
                                    address_host(&found[i]),
                                });
    }
}

void peers_init(struct peers *peers, const struct broker *broker)
{
    struct str rest = key_list(broker->config->max_connections_per_ip_overrides);
    union address literal;

    *peers = (struct peers){.broker = broker};
    learn_name(peers, "localhost"); /* It needs no lookup, so it may also be added later. */
    for (struct host_limit limit; next_override(&rest, &limit);) {
        if (!address_from_literal(limit.host, &literal)) {
            learn_name(peers, limit.host);
        }
    }
}

void peers_fini(struct peers *peers)
{
    map_fini(&peers->by_host);
    VEC_FINI(&peers->names);
    arena_fini(&peers->arena);
}

static bool stands_for(struct peers *peers, const char *name, struct address_text host)
{
    union address literal;
    if (address_from_literal(name, &literal)) {
        return strcmp(address_host(&literal).text, host.text) == 0;
    }
    bool is_known = false;
    for (size_t i = 0; i < peers->names.count; i++) {
        const struct named_address *known = &peers->names.items[i];
        if (str_is_folded(known->name, name)) {
            is_known = true;
            if (strcmp(known->host.text, host.text) == 0) {
                return true;
            }
        }
    }
    if (!is_known && !peers->has_missed_name) {
        peers->has_missed_name = true;
        logger_warn(peers->broker->runtime->logger,
                    "max.connections.per.ip.overrides has no effect on %s, as names are looked up "
                    "at the start; give its address",
                    name);
    }
    return false;
}

/* Returns the setting that gives the limit. Of several overrides, the last counts. */
static const char *find_limit(struct peers *peers, struct address_text host, int32_t *limit)
{
    const struct broker_config *config = peers->broker->config;
    struct str rest = key_list(config->max_connections_per_ip_overrides);
    const char *setting = "max.connections.per.ip";

    *limit = config->max_connections_per_ip;
    for (struct host_limit override; next_override(&rest, &override);) {
        if (stands_for(peers, override.host, host)) {
            *limit = override.connection_count;
            setting = "max.connections.per.ip.overrides";
        }
    }
    return setting;
}

const char *peers_admit(struct peers *peers, struct address_text host)
{
    if (peers->connection_count >= (size_t)peers->broker->config->max_connections) {
        return "max.connections";
    }
    struct peer *peer = map_get(&peers->by_host, key_of(&host));
    int32_t limit;
    const char *setting = find_limit(peers, host, &limit);
    if ((peer != NULL ? peer->connection_count : 0) >= limit) {
        return setting;
    }
    if (peer == NULL) {
        peer = NEW(struct peer);
        peer->host = host;
        map_put(&peers->by_host, key_of(&peer->host), peer);
    }
    peer->connection_count++;
    peers->connection_count++;
    return NULL;
}

void peers_leave(struct peers *peers, struct address_text host)
{
    struct peer *peer = map_get(&peers->by_host, key_of(&host));
    peers->connection_count--;
    if (--peer->connection_count == 0) {
        free(map_remove(&peers->by_host, key_of(&host)));
    }
}
