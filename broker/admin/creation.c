/* broker/admin/creation.c: turns what a client asks for into the plan of a topic. */
#include "broker/admin/creation.h"

#include <inttypes.h>

#include "broker/admin/replicas.h"
#include "broker/store.h"
#include "config/profile.h"

int32_t creation_partition_count(const struct broker_config *config,
                                 const struct create_topics_req_topic *ask)
{
    if (ask->assignments.count > 0) {
        return ask->assignments.count;
    }
    return ask->partition_count == CREATION_DEFAULT ? config->num_partitions : ask->partition_count;
}

bool creation_has_room(const struct cluster *cluster, int64_t added, struct error *error)
{
    int32_t limit = cluster->broker->config->max_partitions;
    if (cluster->partition_count + added <= limit) {
        return true;
    }
    error_format(error,
                 "That would make %" PRId64 " partitions, and the limit for this instance is %d "
                 "(klamm.max.partitions).",
                 cluster->partition_count + added, limit);
    return false;
}

static enum kafka_error check_name(const struct cluster *cluster, struct str name,
                                   struct error *error)
{
    if (str_equal(name, METADATA_TOPIC)) {
        return error_set(error, KAFKA_INVALID_REQUEST, "The name %.*s is reserved.", STR_ARG(name));
    }
    const char *problem = topic_name_problem(name);
    if (problem != NULL) {
        return error_set(error, KAFKA_INVALID_TOPIC_EXCEPTION, "%s", problem);
    }
    if (cluster_topic(cluster, name) != NULL) {
        /* Scripts and libraries match on these words. */
        return error_set(error, KAFKA_TOPIC_ALREADY_EXISTS, "Topic '%.*s' already exists.",
                         STR_ARG(name));
    }
    const struct topic *other = cluster_colliding_topic(cluster, name);
    if (other != NULL) {
        return error_set(error, KAFKA_INVALID_TOPIC_EXCEPTION,
                         "The name collides with that of topic %s: '.' and '_' count as the same.",
                         other->name.data);
    }
    return KAFKA_NONE;
}

static enum kafka_error plan_settings(const struct request *request,
                                      const struct create_topics_req_topic *ask,
                                      struct settings *settings, struct error *error)
{
    if (ask->configs.count > SETTINGS_MAX_COUNT) {
        return error_set(error, KAFKA_INVALID_CONFIG, "A topic may be given at most %d configs.",
                         SETTINGS_MAX_COUNT);
    }
    for (int32_t i = 0; i < ask->configs.count; i++) {
        const struct create_topics_req_config *config = &ask->configs.items[i];
        if (config->value.data == NULL) {
            return error_set(error, KAFKA_INVALID_CONFIG,
                             "The config %.*s is null: give it a value or leave it out.",
                             STR_ARG(config->name));
        }
        settings_put(settings, config->name, config->value);
    }

    int rc = topic_config_admit(request->broker->config, NULL, settings, error);
    if (rc == -EPERM) {
        return request->origin.is_internal ? KAFKA_NONE : KAFKA_POLICY_VIOLATION;
    }
    return rc < 0 ? KAFKA_INVALID_CONFIG : KAFKA_NONE;
}

static enum kafka_error plan_assignments(struct request *request,
                                         const struct create_topics_req_topic *ask,
                                         struct topic_plan *plan, struct error *error)
{
    if (ask->partition_count != CREATION_DEFAULT || ask->replication_factor != CREATION_DEFAULT) {
        return error_set(error, KAFKA_INVALID_REQUEST,
                         "With assignments, the partition count and the replication factor must "
                         "be -1.");
    }
    int32_t count = ask->assignments.count;
    int32_t factor = ask->assignments.items[0].replicas.count;
    struct assignment *assignments = ARENA_ARRAY(request->arena, struct assignment, count);

    for (int32_t i = 0; i < count; i++) {
        const struct create_topics_req_assignment *given = &ask->assignments.items[i];
        if (given->index < 0 || given->index >= count || assignments[given->index].count > 0) {
            return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                             "The assignments must name each partition from 0 to %d once.",
                             count - 1);
        }
        enum kafka_error refusal =
            replicas_check_new(&request->broker->nodes, given->replicas, factor, error);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        assignments[given->index] = (struct assignment){given->replicas.items, factor};
    }
    plan->assignments = assignments;
    plan->replication_factor = (int16_t)factor;
    return KAFKA_NONE;
}

static enum kafka_error plan_placement(const struct broker *broker,
                                       const struct create_topics_req_topic *ask,
                                       struct topic_plan *plan, struct error *error)
{
    int32_t factor = ask->replication_factor == CREATION_DEFAULT
                         ? broker->config->default_replication_factor
                         : ask->replication_factor;
    if (factor < 1 || factor > INT16_MAX) {
        return error_set(error, KAFKA_INVALID_REPLICATION_FACTOR,
                         "The replication factor is %d: give 1 to %d, or -1 for the default.",
                         factor, INT16_MAX);
    }
    if (plan->partition_count < 1) {
        return error_set(error, KAFKA_INVALID_PARTITIONS,
                         "The partition count is %d: give at least 1, or -1 for the default.",
                         plan->partition_count);
    }
    if (factor > broker->nodes.count && !broker->config->allow_oversized_replication) {
        return error_set(error, KAFKA_INVALID_REPLICATION_FACTOR,
                         "The replication factor %d is above the number of brokers, %d.", factor,
                         broker->nodes.count);
    }
    plan->replication_factor = (int16_t)factor;
    return KAFKA_NONE;
}

static bool obeys_rules(const struct request *request, const struct topic_plan *plan,
                        int64_t pending_partitions, struct error *error)
{
    const struct broker *broker = request->broker;
    if (plan->partition_count > CREATION_MAX_PARTITIONS) {
        error_format(error, "One request may add at most %d partitions.", CREATION_MAX_PARTITIONS);
        return false;
    }
    return request->origin.is_internal ||
           (profile_admit_name(broker->config, plan->name, error) == 0 &&
            profile_admit_replicas(broker->config, plan->replication_factor, error) == 0 &&
            creation_has_room(broker->store->cluster, pending_partitions + plan->partition_count,
                              error));
}

enum kafka_error creation_plan(struct request *request, const struct create_topics_req_topic *ask,
                               int64_t pending_partitions, struct topic_plan *plan,
                               struct settings *settings, struct error *error)
{
    struct broker *broker = request->broker;
    *plan = (struct topic_plan){
        .name = ask->name,
        .partition_count = creation_partition_count(broker->config, ask),
        .settings = settings,
    };

    enum kafka_error refusal = check_name(broker->store->cluster, ask->name, error);
    if (refusal == KAFKA_NONE) {
        refusal = plan_settings(request, ask, settings, error);
    }
    if (refusal == KAFKA_NONE) {
        refusal = ask->assignments.count > 0 ? plan_assignments(request, ask, plan, error)
                                             : plan_placement(broker, ask, plan, error);
    }
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (!obeys_rules(request, plan, pending_partitions, error)) {
        return KAFKA_POLICY_VIOLATION;
    }
    plan->id = cluster_new_topic_id(broker->store->cluster);
    return KAFKA_NONE;
}
