/* config/klamm_keys.c: the table of broker keys that Kafka does not have. */
#include "config/listeners.h"
#include "config/tables.h"

#define MEMBER(member) KEY_MEMBER(struct broker_config, member)

static bool is_advertised_address(const struct key_value *value, bool loose)
{
    (void)loose;
    struct str host;
    int32_t port;
    return address_parse_host(value->text, &host, &port);
}

static bool is_http_address(const struct key_value *value, bool loose)
{
    (void)loose;
    struct str host;
    int32_t port;
    return str_is_folded(value->text, "off") || address_parse(value->text, &host, &port);
}

static const struct key keys[] = {
    {
        .name = "klamm.profile",
        .type = KEY_STRING,
        .fallback = "dev",
        .help = "The profile that gives the other keys their defaults.",
    },
    {
        .name = "klamm.advertise",
        .type = KEY_STRING,
        .check = is_advertised_address,
        .allowed = "HOST or HOST:PORT",
        .help = "The address that clients of the first listener are told to use, in place of its "
                "entry in advertised.listeners.",
    },
    {
        .name = "klamm.http",
        .type = KEY_STRING,
        .check = is_http_address,
        .allowed = "HOST:PORT, or off",
        .fallback = "localhost:8081",
        .help = "Where the HTTP API listens.",
    },
    {
        .name = "klamm.http.allowed.hosts",
        .type = KEY_LIST,
        .help = "Public DNS names under which HTTP may be reached. .example.com allows a whole "
                "domain, and * any name.",
    },
    {
        .name = "klamm.rest.instance.timeout.ms",
        MEMBER(rest_instance_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "300000",
        .help = "How long a consumer instance of the REST proxy may be idle before it is deleted.",
    },
    {
        .name = "klamm.schemas.topic",
        .type = KEY_STRING,
        .fallback = "_schemas",
        .help = "The topic in which the schema registry keeps its state.",
    },
    {
        .name = "klamm.brokers",
        MEMBER(brokers),
        KEY_BETWEEN(1, CONFIG_MAX_BROKERS),
        .fallback = "1",
        .help = "How many brokers clients see, with ids from node.id up, on consecutive ports.",
    },
    {
        .name = "klamm.racks",
        .type = KEY_LIST,
        .help = "The brokers' racks, dealt out in turn. By default several brokers are in "
                "rack-1, rack-2 and so on.",
    },
    {
        .name = "klamm.cluster.id",
        .type = KEY_STRING,
        .help = "The id of a new data directory's cluster. By default a random one.",
    },
    {
        .name = "klamm.log.level",
        MEMBER(log_level),
        KEY_WORDS("debug", "info", "warn", "error"),
        .flags = KEY_LOOSE,
        .fallback = "info",
        .help = "The least important kind of line that is logged.",
    },
    {
        .name = "klamm.max.partitions",
        MEMBER(max_partitions),
        KEY_BETWEEN(1, CONFIG_MAX_PARTITIONS),
        .fallback = "1000000",
        .help = "The most partitions in all topics together, the internal ones aside.",
    },
    {
        .name = "klamm.max.held.bytes",
        MEMBER(max_held_bytes),
        KEY_AT_LEAST(1),
        .fallback = "1073741824",
        .help = "Memory for unread replies and waiting requests, and as much again for HTTP. Past "
                "it, the connections that hold the most are closed.",
    },
    {
        .name = "klamm.max.open.files",
        MEMBER(max_open_files),
        KEY_AT_LEAST(8),
        .fallback = "1024",
        .help = "How many segment and index files are kept open, up to a quarter of ulimit -n.",
    },

    /* What sets the dev profile apart from Kafka. */
    {
        .name = "klamm.allow.oversized.replication",
        MEMBER(allow_oversized_replication),
        .fallback = "false",
        .help = "Accepts a replication factor above the broker count. Each missing replica "
                "lowers the minimum in sync by one.",
    },
    {
        .name = "klamm.strict.min.insync.replicas",
        MEMBER(strict_min_insync_replicas),
        .fallback = "false",
        .help = "Compares min.insync.replicas as it is set. Kafka lowers it to the replication "
                "factor.",
    },
    {
        .name = "klamm.advance.watermark.below.min.insync",
        MEMBER(advance_watermark_below_min_insync),
        .fallback = "false",
        .help = "Advances the high watermark with too few replicas in sync, so that a waiting "
                "write gets NOT_ENOUGH_REPLICAS_AFTER_APPEND. Kafka freezes it.",
    },
    {
        .name = "klamm.fit.internal.topics",
        MEMBER(fit_internal_topics),
        .fallback = "false",
        .help = "Gives internal topics a partition for each broker, unless their number is set, "
                "and no more replicas than there are brokers.",
    },
    {
        .name = "klamm.lenient.values",
        MEMBER(lenient_values),
        .fallback = "false",
        .help = "Ignores case and spaces in the words of a value, as in Compact, Delete.",
    },
    {
        .name = "klamm.min.segment.bytes",
        MEMBER(min_segment_bytes),
        KEY_AT_LEAST(14),
        .fallback = "1048576",
        .help = "The least segment.bytes that is accepted.",
    },
    {
        .name = "klamm.prompt.cleanup",
        MEMBER(prompt_cleanup),
        .fallback = "false",
        .help = "Rolls, deletes and compacts within about a second of being due, also when idle, "
                "on topics that are compacted or set their own limits. Transactions time out, and "
                "their ids expire, as soon as they are due.",
    },
    {
        .name = "klamm.legacy.topic.configs",
        MEMBER(legacy_topic_configs),
        .fallback = "false",
        .help = "Accepts the topic configs that Kafka 4 dropped.",
    },
    {
        .name = "klamm.legacy.requests",
        MEMBER(legacy_requests),
        .fallback = "false",
        .help = "Serves the request versions that Kafka 4 dropped.",
    },
};

const struct key_table klamm_keys = {keys, COUNT_OF(keys)};
