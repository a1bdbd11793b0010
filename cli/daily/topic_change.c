/* cli/daily/topic_change.c: `klamm topic create`, `update`, `delete` and `truncate`. */
#include "cli/commands.h"
#include "cli/daily/places.h"
#include "cli/daily/topic.h"
#include "cli/output.h"
#include "config/settings.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_records.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/incremental_alter_configs.h"

enum { BROKER_DEFAULT = -1, OPERATION_SET = 0, OPERATION_DELETE = 1 };

static const struct command_option shape_options[] = {
    TOPIC_NAME_OPTION,
    {"partitions", "N", "The number of partitions. It can grow, but never shrink."},
    {"config", "KEY=VALUE", "A topic config.", .letter = 'c', .repeats = true},
    {"retention-ms", "MS", "Sets retention.ms; -1 keeps records for ever."},
    {"retention-bytes", "BYTES", "Sets retention.bytes, for each partition; -1 is no limit."},
    {"cleanup-policy", "POLICY", "Sets cleanup.policy: delete, compact or compact,delete."},
    {0},
};

struct shape {
    struct str name;
    int64_t partition_count;
    struct incremental_alter_configs_req_config_array configs;
};

/* Passes over an option that is about no config. Of two for one key, the later counts. */
static int read_config(const struct argument *argument, struct shape *shape, struct error *error)
{
    static const char *const shorthands[][2] = {{"retention-ms", "retention.ms"},
                                                {"retention-bytes", "retention.bytes"},
                                                {"cleanup-policy", "cleanup.policy"}};

    const char *option = argument->option->name;
    struct str text = str_from(argument->value);
    struct incremental_alter_configs_req_config config = {.operation = OPERATION_SET};
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        if (strcmp(option, shorthands[i][0]) == 0) {
            config.name = str_from(shorthands[i][1]);
            config.value = text;
        }
    }
    if (strcmp(option, "delete-config") == 0) {
        config.name = text;
        config.operation = OPERATION_DELETE;
    } else if (strcmp(option, "config") == 0 && !setting_split(text, &config.name, &config.value)) {
        return usage_error(error, "--config cannot be \"%s\": it must be KEY=VALUE", text.data);
    }
    if (config.name.data != NULL) {
        int32_t at = 0;
        while (at < shape->configs.count &&
               !str_equal(shape->configs.items[at].name, config.name)) {
            at++;
        }
        shape->configs.items[at] = config;
        shape->configs.count = MAX(shape->configs.count, at + 1);
    }
    return 0;
}

static int read_shape(struct session *session, struct shape *shape, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    *shape = (struct shape){.partition_count = BROKER_DEFAULT};
    shape->configs.items = ARENA_ARRAY(&session->arena, struct incremental_alter_configs_req_config,
                                       invocation->arguments.count);
    int rc = topic_name_of(invocation, &shape->name, error);
    for (size_t i = 0; rc == 0 && i < invocation->arguments.count; i++) {
        rc = read_config(&invocation->arguments.items[i], shape, error);
    }
    return rc < 0 ? rc
                  : option_integer(invocation, "partitions", 1, INT32_MAX, &shape->partition_count,
                                   error);
}

/* Returns 0 or -ENOENT. Asking by name for a topic that is gone would earn a hint from klamm. */
static int find_in_list(struct session *session, struct str name, struct error *error)
{
    struct metadata_resp_topic_array all;
    int rc = session_all_topics(session, &all, error);
    return rc == 0 && map_get(&session->topics, str_bytes(name)) == NULL ? -ENOENT : rc;
}

/* Kafka answers before its brokers know of a change, and the next command should see it. A topic
 * that is to be gone has 0 partitions. */
static int await_partitions(struct session *session, struct str name, int64_t count,
                            struct error *error)
{
    struct retry retry = {0};
    int rc;
    session_forget_topics(session);
    do {
        const struct metadata_resp_topic *topic;
        rc = count == 0 ? find_in_list(session, name, error)
                        : session_topic(session, name, false, &topic, error);
        bool is_seen = count == 0 ? rc == -ENOENT : rc == 0 && topic->partitions.count >= count;
        if (is_seen) {
            return 0;
        }
        if (rc == 0 || rc == -ENOENT) {
            rc = error_set(error, -EAGAIN,
                           "the change to topic %.*s was accepted, but does not show yet",
                           STR_ARG(name));
        }
    } while (session_retries(session, &retry, rc, error));
    return rc;
}

/* With --output json, the topic as it now is. */
static int report(struct session *session, struct str name, const char *outcome,
                  struct error *error)
{
    if (output_is_json(session->invocation)) {
        return topic_print(session, name, false, error);
    }
    return output_line(error, "Topic %.*s %s.", STR_ARG(name), outcome);
}

/* Returns 0 if the topic exists, -ENOENT, or another failure. Also finds the controller. */
static int look_up(struct session *session, struct str name,
                   const struct metadata_resp_topic **topic, struct error *error)
{
    struct retry retry = {0};
    int rc;
    do {
        rc = session_topic(session, name, false, topic, error);
    } while (session_retries(session, &retry, rc, error));
    return rc;
}

static int send_create(struct session *session, const struct shape *shape, int16_t replicas,
                       struct error *error)
{
    struct create_topics_req_topic topic = {
        .name = shape->name,
        .partition_count = (int32_t)shape->partition_count,
        .replication_factor = replicas,
        .configs = create_topics_req_config_array(&session->arena, shape->configs.count),
    };
    for (int32_t i = 0; i < topic.configs.count; i++) {
        topic.configs.items[i].name = shape->configs.items[i].name;
        topic.configs.items[i].value = shape->configs.items[i].value;
    }
    struct create_topics_req req = {.topics = {&topic, 1},
                                    .timeout_ms = session->options.timeout_ms};
    struct create_topics_resp resp;
    int rc = session_call(session, session->controller_id, &create_topics_api, &req, &resp, error);
    if (rc < 0 || resp.topics.count == 0) {
        return rc;
    }
    const struct create_topics_resp_topic *answer = &resp.topics.items[0];
    rc = session_check(answer->error, answer->error_message, error, "creating topic %.*s",
                       STR_ARG(shape->name));
    return answer->error == KAFKA_TOPIC_ALREADY_EXISTS ? -EEXIST : rc;
}

static int create(struct session *session, struct error *error)
{
    struct shape shape;
    int64_t replicas = BROKER_DEFAULT;
    if (read_shape(session, &shape, error) < 0 ||
        option_integer(session->invocation, "replicas", 1, INT16_MAX, &replicas, error) < 0) {
        return COMMAND_MISUSED;
    }
    int rc = session_find_controller(session, error);
    rc = rc < 0 ? rc : send_create(session, &shape, (int16_t)replicas, error);
    bool existed = rc == -EEXIST && option_given(session->invocation, "if-not-exists");
    if (rc == 0 || existed) {
        rc = await_partitions(session, shape.name, 1, error);
    }
    return rc < 0 ? rc
                  : report(session, shape.name, existed ? "exists already" : "is created", error);
}

SESSION_COMMAND(run_create, create)

const struct command topic_create_command = {
    .name = "topic create",
    .operands = "NAME",
    .max_operands = 1,
    .summary = "Create a topic.",
    .options = {shape_options,
                COMMAND_OPTIONS(
                    {"replicas", "N", "The replication factor."},
                    {"if-not-exists", NULL, "Leave a topic that exists as it is, and succeed."}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES(
        {"With three partitions", "klamm topic create orders --partitions 3"},
        {"Compacted",
         "klamm topic create users --cleanup-policy compact --config segment.ms=60000"}),
    .run = run_create,
};

static int send_configs(struct session *session, const struct shape *shape, bool only_validates,
                        struct error *error)
{
    if (shape->configs.count == 0) {
        return 0;
    }
    struct incremental_alter_configs_req_resource resource = {RESOURCE_TOPIC, shape->name,
                                                              shape->configs};
    struct incremental_alter_configs_req req = {{&resource, 1}, only_validates};
    struct incremental_alter_configs_resp resp;
    int rc = session_call(session, session->controller_id, &incremental_alter_configs_api, &req,
                          &resp, error);
    if (rc < 0 || resp.resources.count == 0) {
        return rc;
    }
    return session_check(resp.resources.items[0].error, resp.resources.items[0].error_message,
                         error, "changing the configs of topic %.*s", STR_ARG(shape->name));
}

static int send_partitions(struct session *session, const struct shape *shape, struct error *error)
{
    struct create_partitions_req_topic topic = {shape->name, (int32_t)shape->partition_count};
    struct create_partitions_req req = {{&topic, 1}, session->options.timeout_ms};
    struct create_partitions_resp resp;
    int rc =
        session_call(session, session->controller_id, &create_partitions_api, &req, &resp, error);
    if (rc == 0 && resp.topics.count > 0) {
        rc = session_check(resp.topics.items[0].error, resp.topics.items[0].error_message, error,
                           "adding partitions to topic %.*s", STR_ARG(shape->name));
    }
    return rc < 0 ? rc : await_partitions(session, shape->name, shape->partition_count, error);
}

static int update(struct session *session, struct error *error)
{
    struct shape shape;
    if (read_shape(session, &shape, error) < 0) {
        return COMMAND_MISUSED;
    }
    if (shape.configs.count == 0 && shape.partition_count == BROKER_DEFAULT) {
        return usage_error(error, "say what to change, as with --partitions or --config");
    }
    const struct metadata_resp_topic *topic;
    int rc = look_up(session, shape.name, &topic, error);
    if (rc == 0 && shape.partition_count != BROKER_DEFAULT &&
        shape.partition_count != topic->partitions.count) {
        /* Partitions cannot be taken back, so a bad config must be found first. */
        rc = send_configs(session, &shape, true, error);
        rc = rc < 0 ? rc : send_partitions(session, &shape, error);
    }
    rc = rc < 0 ? rc : send_configs(session, &shape, false, error);
    return rc < 0 ? rc : report(session, shape.name, "is updated", error);
}

SESSION_COMMAND(run_update, update)

const struct command topic_update_command = {
    .name = "topic update",
    .operands = "NAME",
    .max_operands = 1,
    .summary = "Change a topic's configs, or add partitions.",
    .options = {shape_options,
                COMMAND_OPTIONS(
                    {"delete-config", "KEY", "Go back to the broker's default.", .repeats = true}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES(
        {"Keep records longer", "klamm topic update --name my-topic --retention-ms 704800000"},
        {"Grow", "klamm topic update orders --partitions 6"}),
    .run = run_update,
};

static int send_delete(struct session *session, struct str name, struct error *error)
{
    struct delete_topics_req req = {.names = {&name, 1}, .timeout_ms = session->options.timeout_ms};
    struct delete_topics_resp resp;
    int rc = session_call(session, session->controller_id, &delete_topics_api, &req, &resp, error);
    if (rc == 0 && resp.topics.count > 0) {
        rc = session_check(resp.topics.items[0].error, resp.topics.items[0].error_message, error,
                           "deleting topic %.*s", STR_ARG(name));
    }
    return rc < 0 ? rc : await_partitions(session, name, 0, error);
}

static int delete_topic(struct session *session, struct error *error)
{
    struct str name;
    if (topic_name_of(session->invocation, &name, error) < 0) {
        return COMMAND_MISUSED;
    }
    const struct metadata_resp_topic *topic;
    int rc = look_up(session, name, &topic, error);
    bool existed = rc == 0;
    if (existed) {
        rc = send_delete(session, name, error);
    }
    if (rc < 0 && !(rc == -ENOENT && option_given(session->invocation, "if-exists"))) {
        return rc;
    }
    return output_deletion(session->invocation, "Topic", name, existed, error);
}

SESSION_COMMAND(run_delete, delete_topic)

const struct command topic_delete_command = {
    .name = "topic delete",
    .operands = "NAME",
    .max_operands = 1,
    .summary = "Delete a topic and its records.",
    .options = {COMMAND_OPTIONS(TOPIC_NAME_OPTION,
                                {"if-exists", NULL, "Succeed if there is no such topic."}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES({"In a clean-up script", "klamm topic delete orders --if-exists"}),
    .run = run_delete,
};

static int try_truncate(struct session *session, const struct place *place, struct error *error)
{
    int leader = session_leader(session, place->topic, place->partition, error);
    if (leader < 0) {
        return leader;
    }
    struct delete_records_req_partition partition = {place->partition, place->offset};
    struct delete_records_req_topic topic = {place->topic, {&partition, 1}};
    struct delete_records_req req = {{&topic, 1}, session->options.timeout_ms};
    struct delete_records_resp resp;
    int rc = session_call(session, leader, &delete_records_api, &req, &resp, error);
    if (rc < 0 || resp.topics.count == 0 || resp.topics.items[0].partitions.count == 0) {
        return rc;
    }
    enum kafka_error verdict = resp.topics.items[0].partitions.items[0].error;
    struct str cause = verdict == KAFKA_POLICY_VIOLATION
                           ? STR("the topic's cleanup.policy must include delete")
                           : STR_NULL;
    return session_check(verdict, cause, error, "truncating partition %d of %.*s", place->partition,
                         STR_ARG(place->topic));
}

static int truncate_topic(struct session *session, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    struct str name;
    int64_t partition = -1;
    int64_t limit = INT64_MAX;
    if (topic_name_of(invocation, &name, error) < 0 ||
        option_integer(invocation, "partition", 0, INT32_MAX, &partition, error) < 0 ||
        option_integer(invocation, "before-offset", 0, INT64_MAX, &limit, error) < 0) {
        return COMMAND_MISUSED;
    }
    struct places ends = {0};
    int rc = places_add_topic(session, &ends, name, (int32_t)partition, error);
    rc = rc < 0 ? rc : places_locate(session, &ends, (struct place_query){PLACE_AT_END}, error);
    for (size_t i = 0; rc == 0 && i < ends.count; i++) {
        ends.items[i].offset = MIN(ends.items[i].offset, limit);
        struct retry retry = {0};
        do {
            rc = try_truncate(session, &ends.items[i], error);
        } while (session_retries(session, &retry, rc, error));
    }
    VEC_FINI(&ends);
    return rc < 0 ? rc : report(session, name, "is truncated", error);
}

SESSION_COMMAND(run_truncate, truncate_topic)

const struct command topic_truncate_command = {
    .name = "topic truncate",
    .operands = "NAME",
    .max_operands = 1,
    .summary = "Delete a topic's records, and keep the topic.",
    .details = "Offsets go on from where they were. As in Kafka, a topic that is only compacted "
               "cannot be truncated.",
    .options = {COMMAND_OPTIONS(TOPIC_NAME_OPTION,
                                {"partition", "N", "Only in this partition.", .letter = 'p'},
                                {"before-offset", "N", "Keep the records from this offset on."}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES({"Empty a topic", "klamm topic truncate orders"}),
    .run = run_truncate,
};
