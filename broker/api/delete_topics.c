/* DeleteTopics (key 20): removes topics, by name or by id, with all their records. */
#include "protocol/messages/delete_topics.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/control/faults.h"
#include "broker/security/authorizer.h"
#include "broker/security/throttle.h"
#include "broker/store.h"

enum { FIRST_WITH_DISABLED_ERROR = 3 };

/* Gives each topic of the request an answer that says how it was named. */
static void list_asked(struct request *request, const struct delete_topics_req *req,
                       struct delete_topics_resp *resp)
{
    resp->topics =
        delete_topics_resp_topic_array(request->arena, req->names.count + req->topics.count);
    struct delete_topics_resp_topic *slot = resp->topics.items;
    for (int32_t i = 0; i < req->names.count; i++, slot++) {
        slot->name = req->names.items[i];
    }
    for (int32_t i = 0; i < req->topics.count; i++, slot++) {
        slot->name = req->topics.items[i].name;
        slot->id = req->topics.items[i].id;
    }
}

static void refuse(struct delete_topics_resp_topic *answer, enum kafka_error error,
                   struct str message)
{
    answer->error = error;
    answer->error_message = message;
}

/* Finds the topic that `answer` names and completes the answer, or refuses and returns NULL. */
static struct topic *resolve(struct request *request, struct delete_topics_resp_topic *answer)
{
    const struct cluster *cluster = request->broker->store->cluster;
    bool by_id = !uuid_is_zero(answer->id);
    if (by_id == (answer->name.data != NULL)) {
        refuse(answer, KAFKA_INVALID_REQUEST, STR("Give either the name of a topic or its id."));
        return NULL;
    }
    struct topic *topic =
        by_id ? cluster_topic_by_id(cluster, answer->id) : cluster_topic(cluster, answer->name);
    struct str name = topic != NULL ? topic->name : answer->name;
    if (name.data != NULL && !request_could_on_cluster(request, ACL_DELETE) &&
        (!request_may(request, ACL_DESCRIBE, ACL_TOPIC, name) ||
         (topic != NULL && !request_may(request, ACL_DELETE, ACL_TOPIC, name)))) {
        if (request_could(request, ACL_DESCRIBE, ACL_TOPIC, name)) {
            answer->name = arena_copy_str(request->arena, name);
        }
        refuse(answer, KAFKA_TOPIC_AUTHORIZATION_FAILED, STR(WORDING_OF_DENIAL));
        return NULL;
    }
    if (topic == NULL) {
        refuse(answer, by_id ? KAFKA_UNKNOWN_TOPIC_ID : KAFKA_UNKNOWN_TOPIC_OR_PARTITION,
               STR("There is no such topic."));
        return NULL;
    }
    answer->name = arena_copy_str(request->arena, topic->name);
    answer->id = topic->id;
    return topic;
}

/* Leaves one answer, a refusal, for each topic that is named more than once. */
static void refuse_repeats(struct request *request, struct delete_topics_resp *resp)
{
    const struct cluster *cluster = request->broker->store->cluster;
    struct map by_name = {0};
    struct map by_id = {0};
    int32_t count = resp->topics.count;
    resp->topics.count = 0;

    for (int32_t i = 0; i < count; i++) {
        struct delete_topics_resp_topic *answer = &resp->topics.items[resp->topics.count];
        *answer = resp->topics.items[i];
        bool has_id = !uuid_is_zero(answer->id);
        if (has_id == (answer->name.data != NULL)) {
            resp->topics.count++;
            continue;
        }

        /* A topic that exists goes by its name, so that a name and an id meet. */
        const struct topic *topic = has_id ? cluster_topic_by_id(cluster, answer->id) : NULL;
        struct map *seen = has_id && topic == NULL ? &by_id : &by_name;
        struct bytes key = seen == &by_id ? BYTES_OF(answer->id)
                                          : str_bytes(topic != NULL ? topic->name : answer->name);
        struct delete_topics_resp_topic *first = map_get(seen, key);
        if (first == NULL) {
            map_put(seen, key, answer);
            resp->topics.count++;
            continue;
        }
        refuse(first, KAFKA_INVALID_REQUEST, STR(WORDING_OF_REPEATED_TOPIC));
        if (has_id) {
            first->id = answer->id;
        } else {
            first->name = answer->name;
        }
    }
    map_fini(&by_name);
    map_fini(&by_id);
}

static void delete_one(struct request *request, struct delete_topics_resp_topic *answer)
{
    struct topic *topic = resolve(request, answer);
    if (topic == NULL) {
        return;
    }
    if (!throttle_admit_mutation(request, (int64_t)topic->partitions.count)) {
        refuse(answer, KAFKA_THROTTLING_QUOTA_EXCEEDED, STR(WORDING_OF_THROTTLING));
        return;
    }
    enum kafka_error refusal = fault_for_topic(request, topic->name, NO_PARTITION);
    if (refusal != KAFKA_NONE) {
        refuse(answer, refusal, STR(WORDING_OF_FAULT));
        return;
    }
    answer->error = topic_delete(topic);
    if (answer->error == KAFKA_NONE) {
        request_await_metadata(request, &answer->error);
    } else {
        answer->error_message = STR(WORDING_OF_METADATA_FAILURE);
    }
}

void handle_delete_topics(struct request *request, const struct delete_topics_req *req,
                          struct delete_topics_resp *resp)
{
    if (!request->broker->config->delete_topic_enable) {
        bool is_understood = request->version >= FIRST_WITH_DISABLED_ERROR;
        fail_delete_topics(request, req, resp,
                           is_understood ? KAFKA_TOPIC_DELETION_DISABLED : KAFKA_INVALID_REQUEST);
        return;
    }
    list_asked(request, req, resp);
    refuse_repeats(request, resp);
    for (int32_t i = 0; i < resp->topics.count; i++) {
        if (resp->topics.items[i].error == KAFKA_NONE) {
            delete_one(request, &resp->topics.items[i]);
        }
    }
}

void fail_delete_topics(struct request *request, const struct delete_topics_req *req,
                        struct delete_topics_resp *resp, enum kafka_error error)
{
    list_asked(request, req, resp);
    for (int32_t i = 0; i < resp->topics.count; i++) {
        resp->topics.items[i].error = error;
    }
}
