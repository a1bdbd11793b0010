/* config/group_keys.c: the table of group configs. */
#include "config/group_config.h"
#include "config/tables.h"

#define MEMBER(member) KEY_MEMBER(struct group_config, member)
#define FOR_SHARE_GROUPS .flags = KEY_INERT, .help = "For share groups."
#define FOR_STREAMS_GROUPS .flags = KEY_INERT, .help = "For streams groups."

static bool is_offset_reset(const struct key_value *value, bool loose)
{
    (void)loose;
    return str_is(value->text, "earliest") || str_is(value->text, "latest") ||
           str_has_prefix(value->text, STR("by_duration:P"));
}

static const struct key keys[] = {
    {
        .name = "consumer.session.timeout.ms",
        MEMBER(consumer_session_timeout_ms),
        .inherits = {"group.consumer.session.timeout.ms"},
        KEY_AT_LEAST(1),
        .fallback = "45000",
        .help = "A member that sends no heartbeat for this long leaves the group.",
    },
    {
        .name = "consumer.heartbeat.interval.ms",
        MEMBER(consumer_heartbeat_interval_ms),
        .inherits = {"group.consumer.heartbeat.interval.ms"},
        KEY_AT_LEAST(1),
        .fallback = "5000",
        .help = "How often members are told to send a heartbeat.",
    },
    {
        .name = "consumer.assignment.interval.ms",
        MEMBER(consumer_assignment_interval_ms),
        .inherits = {"group.consumer.assignment.interval.ms"},
        KEY_AT_LEAST(0),
        .fallback = "1000",
        .help = "The least time between two new assignments.",
    },

    /* Kinds of group that klamm lacks. The ranges are those of Kafka's default broker. */
    {
        .name = "share.assignment.interval.ms",
        .type = KEY_INT,
        .inherits = {"group.share.assignment.interval.ms"},
        KEY_BETWEEN(0, 15000),
        FOR_SHARE_GROUPS,
        .fallback = "1000",
    },
    {
        .name = "share.auto.offset.reset",
        .type = KEY_STRING,
        .check = is_offset_reset,
        .allowed = "earliest, latest or by_duration:PnDTnHnMnS",
        FOR_SHARE_GROUPS,
        .fallback = "latest",
    },
    {
        .name = "share.delivery.count.limit",
        .type = KEY_INT,
        .inherits = {"group.share.delivery.count.limit"},
        KEY_BETWEEN(2, 10),
        FOR_SHARE_GROUPS,
        .fallback = "5",
    },
    {
        .name = "share.heartbeat.interval.ms",
        .type = KEY_INT,
        .inherits = {"group.share.heartbeat.interval.ms"},
        KEY_BETWEEN(5000, 15000),
        FOR_SHARE_GROUPS,
        .fallback = "5000",
    },
    {
        .name = "share.isolation.level",
        .type = KEY_STRING,
        KEY_WORDS("read_committed", "read_uncommitted"),
        FOR_SHARE_GROUPS,
        .fallback = "read_uncommitted",
    },
    {
        .name = "share.partition.max.record.locks",
        .type = KEY_INT,
        .inherits = {"group.share.partition.max.record.locks"},
        KEY_BETWEEN(100, 4000),
        FOR_SHARE_GROUPS,
        .fallback = "2000",
    },
    {
        .name = "share.record.lock.duration.ms",
        .type = KEY_INT,
        .inherits = {"group.share.record.lock.duration.ms"},
        KEY_BETWEEN(15000, 60000),
        FOR_SHARE_GROUPS,
        .fallback = "30000",
    },
    {
        .name = "share.renew.acknowledge.enable",
        .type = KEY_BOOLEAN,
        FOR_SHARE_GROUPS,
        .fallback = "true",
    },
    {
        .name = "share.session.timeout.ms",
        .type = KEY_INT,
        .inherits = {"group.share.session.timeout.ms"},
        KEY_BETWEEN(45000, 60000),
        FOR_SHARE_GROUPS,
        .fallback = "45000",
    },
    {
        .name = "errors.deadletterqueue.copy.record.enable",
        .type = KEY_BOOLEAN,
        FOR_SHARE_GROUPS,
        .fallback = "false",
    },
    {
        .name = "errors.deadletterqueue.topic.name",
        .type = KEY_STRING,
        FOR_SHARE_GROUPS,
        .fallback = "",
    },
    {
        .name = "streams.assignment.interval.ms",
        .type = KEY_INT,
        .inherits = {"group.streams.assignment.interval.ms"},
        KEY_BETWEEN(0, 15000),
        FOR_STREAMS_GROUPS,
        .fallback = "1000",
    },
    {
        .name = "streams.assignor.name",
        .type = KEY_STRING,
        .inherits = {"group.streams.assignors"},
        KEY_WORDS("sticky"),
        FOR_STREAMS_GROUPS,
        .fallback = "sticky",
    },
    {
        .name = "streams.heartbeat.interval.ms",
        .type = KEY_INT,
        .inherits = {"group.streams.heartbeat.interval.ms"},
        KEY_BETWEEN(5000, 15000),
        FOR_STREAMS_GROUPS,
        .fallback = "5000",
    },
    {
        .name = "streams.initial.rebalance.delay.ms",
        .type = KEY_INT,
        .inherits = {"group.streams.initial.rebalance.delay.ms"},
        KEY_AT_LEAST(0),
        FOR_STREAMS_GROUPS,
        .fallback = "3000",
    },
    {
        .name = "streams.num.standby.replicas",
        .type = KEY_INT,
        .inherits = {"group.streams.num.standby.replicas"},
        KEY_BETWEEN(0, 2),
        FOR_STREAMS_GROUPS,
        .fallback = "0",
    },
    {
        .name = "streams.rack.aware.assignment.tags",
        .type = KEY_LIST,
        .inherits = {"group.streams.rack.aware.assignment.tags"},
        FOR_STREAMS_GROUPS,
        .fallback = "",
    },
    {
        .name = "streams.session.timeout.ms",
        .type = KEY_INT,
        .inherits = {"group.streams.session.timeout.ms"},
        KEY_BETWEEN(45000, 60000),
        FOR_STREAMS_GROUPS,
        .fallback = "45000",
    },
};

const struct key_table group_keys = {keys, COUNT_OF(keys)};
