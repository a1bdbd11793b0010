/* ListPartitionReassignments (key 46): the partitions that are on their way to other brokers. */
#include "protocol/messages/list_partition_reassignments.h"

#include "broker/admin/replicas.h"
#include "broker/admin/selection.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/replication.h"
#include "broker/store.h"

static void list_topic(struct request *request, const struct selected_topic *ask,
                       struct list_partition_reassignments_resp_topic *answer)
{
    const struct topic *topic = cluster_topic(request->broker->store->cluster, ask->name);

    answer->name = ask->name;
    answer->partitions =
        list_partition_reassignments_resp_partition_array(request->arena, ask->count);
    answer->partitions.count = 0;
    for (int32_t p = 0; p < ask->count; p++) {
        const struct partition *partition = topic_partition(topic, ask->partitions[p].index);
        if (partition != NULL && partition_is_reassigning(partition)) {
            answer->partitions.items[answer->partitions.count++] =
                (struct list_partition_reassignments_resp_partition){
                    .index = partition->index,
                    .replicas = replicas_list(partition, REPLICAS_ALL, request->arena),
                    .adding = replicas_list(partition, REPLICAS_ADDING, request->arena),
                    .removing = replicas_list(partition, REPLICAS_REMOVING, request->arena),
                };
        }
    }
}

void handle_list_partition_reassignments(struct request *request,
                                         const struct list_partition_reassignments_req *req,
                                         struct list_partition_reassignments_resp *resp)
{
    struct selection selection = {0};
    if (req->topics.items == NULL) {
        selection_add_all(&selection, request->broker->store->cluster, request->arena);
    } else {
        for (int32_t t = 0; t < req->topics.count; t++) {
            selection_add_each(&selection, req->topics.items[t].name,
                               req->topics.items[t].partitions);
        }
    }
    selection_finish(&selection, request->arena);

    resp->error_message = STR_NULL;
    resp->topics = list_partition_reassignments_resp_topic_array(request->arena, selection.count);
    resp->topics.count = 0;
    for (int32_t t = 0; t < selection.count; t++) {
        struct list_partition_reassignments_resp_topic *answer =
            &resp->topics.items[resp->topics.count];
        list_topic(request, &selection.topics[t], answer);
        resp->topics.count += answer->partitions.count > 0;
    }
}

void fail_list_partition_reassignments(struct request *request,
                                       const struct list_partition_reassignments_req *req,
                                       struct list_partition_reassignments_resp *resp,
                                       enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
    resp->error_message = wording_of_code(error);
}
