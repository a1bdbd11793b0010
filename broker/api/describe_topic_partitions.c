/* DescribeTopicPartitions (key 75): what Metadata tells of topics, in pages and in order of name.
 */
#include "protocol/messages/describe_topic_partitions.h"

#include "broker/admin/hints.h"
#include "broker/admin/replicas.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

struct names VEC_OF(struct str);

static int compare_names(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

/* Sorted, from the cursor on, and perhaps with repeats. */
static struct names list_names(const struct request *request,
                               const struct describe_topic_partitions_req *req)
{
    struct str first = req->cursor != NULL ? req->cursor->topic : STR("");
    struct names names = {0};

    for (int32_t i = 0; i < req->topics.count; i++) {
        if (str_compare(req->topics.items[i].name, first) >= 0) {
            VEC_PUSH(&names, req->topics.items[i].name);
        }
    }
    MAP_FOR_EACH (&request->broker->store->cluster->topics, struct topic, topic) {
        if (req->topics.count > 0) {
            break;
        }
        if (str_compare(topic->name, first) >= 0 &&
            request_could(request, ACL_DESCRIBE, ACL_TOPIC, topic->name)) {
            VEC_PUSH(&names, topic->name);
        }
    }
    VEC_SORT(&names, compare_names);
    return names;
}

static bool cursor_is_valid(const struct describe_topic_partitions_req *req)
{
    if (req->cursor == NULL) {
        return true;
    }
    bool is_listed = req->topics.count == 0;
    for (int32_t i = 0; i < req->topics.count; i++) {
        is_listed |= str_equal(req->topics.items[i].name, req->cursor->topic);
    }
    return is_listed && req->cursor->index >= 0;
}

static struct describe_topic_partitions_resp_partition
describe_partition(const struct partition *partition, struct arena *arena)
{
    return (struct describe_topic_partitions_resp_partition){
        .index = partition->index,
        .leader_id = leader_id_of(partition),
        .leader_epoch = partition->leader_epoch,
        .replicas = replicas_list(partition, REPLICAS_ALL, arena),
        .in_sync = replicas_list(partition, REPLICAS_IN_SYNC, arena),
        .eligible = replicas_list(partition, REPLICAS_ELIGIBLE, arena),
        .last_known_eligible = replicas_list(partition, REPLICAS_LAST_LEADER, arena),
        .offline = replicas_list(partition, REPLICAS_OFFLINE, arena),
    };
}

static void continue_at(struct request *request, struct describe_topic_partitions_resp *resp,
                        struct str topic, int32_t index)
{
    resp->next_cursor = describe_topic_partitions_resp_cursor_new(request->arena);
    *resp->next_cursor = (struct describe_topic_partitions_resp_cursor){
        arena_copy_str(request->arena, topic), index};
}

/* Takes its partitions off `*room`. */
static void describe_topic(struct request *request, struct str name, int32_t first, int32_t *room,
                           struct describe_topic_partitions_resp *resp)
{
    struct describe_topic_partitions_resp_topic *answer = &resp->topics.items[resp->topics.count++];
    const struct topic *topic = cluster_topic(request->broker->store->cluster, name);

    answer->name = arena_copy_str(request->arena, name);
    if (!request_may(request, ACL_DESCRIBE, ACL_TOPIC, name)) {
        answer->error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        return;
    }
    answer->topic_ops = request_operations(request, ACL_TOPIC, name);
    if (topic == NULL) {
        answer->error = topic_name_problem(name) == NULL ? KAFKA_UNKNOWN_TOPIC_OR_PARTITION
                                                         : KAFKA_INVALID_TOPIC_EXCEPTION;
        return;
    }
    int32_t left = MAX((int32_t)topic->partitions.count - first, 0);
    answer->id = topic->id;
    answer->is_internal = topic->is_internal;
    answer->partitions =
        describe_topic_partitions_resp_partition_array(request->arena, MIN(left, *room));
    for (int32_t i = 0; i < answer->partitions.count; i++) {
        answer->partitions.items[i] =
            describe_partition(topic->partitions.items[first + i], request->arena);
    }
    if (left > *room) {
        continue_at(request, resp, name, first + *room);
    }
    *room -= answer->partitions.count;
}

void handle_describe_topic_partitions(struct request *request,
                                      const struct describe_topic_partitions_req *req,
                                      struct describe_topic_partitions_resp *resp)
{
    if (!cursor_is_valid(req)) {
        fail_describe_topic_partitions(request, req, resp, KAFKA_INVALID_REQUEST);
        return;
    }
    struct names names = list_names(request, req);
    int32_t room = MAX(
        MIN(req->partition_limit, request->broker->config->max_request_partition_size_limit), 1);

    resp->topics = describe_topic_partitions_resp_topic_array(request->arena, (int32_t)names.count);
    resp->topics.count = 0;
    for (size_t i = 0; i < names.count && resp->next_cursor == NULL; i++) {
        struct str name = names.items[i];
        bool resumes = req->cursor != NULL && str_equal(name, req->cursor->topic);
        if (i > 0 && str_equal(name, names.items[i - 1])) {
            continue;
        }
        if (room == 0) {
            continue_at(request, resp, name, 0);
        } else {
            describe_topic(request, name, resumes ? req->cursor->index : 0, &room, resp);
        }
    }
    VEC_FINI(&names);
}

void fail_describe_topic_partitions(struct request *request,
                                    const struct describe_topic_partitions_req *req,
                                    struct describe_topic_partitions_resp *resp,
                                    enum kafka_error error)
{
    resp->topics = describe_topic_partitions_resp_topic_array(request->arena, req->topics.count);
    for (int32_t i = 0; i < req->topics.count; i++) {
        resp->topics.items[i].name = req->topics.items[i].name;
        resp->topics.items[i].error = error;
    }
}
