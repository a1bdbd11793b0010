/* DescribeLogDirs (key 35): the data directory, and the size of each replica in it. */
#include "protocol/messages/describe_log_dirs.h"

#include "broker/admin/selection.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "storage/log.h"

static void describe_replica(const struct request *request, struct partition *partition,
                             struct describe_log_dirs_resp_topic *topic)
{
    const struct node *node = request->origin.node;
    const struct replica *replica = partition != NULL ? partition_replica(partition, node) : NULL;
    if (partition == NULL || (node != NULL && replica == NULL) ||
        partition_load_log(partition) != KAFKA_NONE) {
        return;
    }
    int64_t end_offset = replica != NULL ? partition_replica_end(partition, replica) : INT64_MAX;
    topic->partitions.items[topic->partitions.count++] = (struct describe_log_dirs_resp_partition){
        .index = partition->index,
        .size_bytes = log_size_bytes(partition->log),
        .offset_lag = MAX(partition->high_watermark - end_offset, 0),
    };
}

void handle_describe_log_dirs(struct request *request, const struct describe_log_dirs_req *req,
                              struct describe_log_dirs_resp *resp)
{
    const struct store *store = request->broker->store;
    struct selection selection = {0};

    if (req->topics.items == NULL) {
        selection_add_all(&selection, store->cluster, request->arena);
    } else {
        for (int32_t t = 0; t < req->topics.count; t++) {
            selection_add_each(&selection, req->topics.items[t].name,
                               req->topics.items[t].partitions);
        }
    }
    selection_finish(&selection, request->arena);

    resp->dirs = describe_log_dirs_resp_dir_array(request->arena, 1);
    struct describe_log_dirs_resp_dir *dir = &resp->dirs.items[0];
    struct fs_volume volume;
    struct error ignored;

    dir->path = arena_copy_str(request->arena, str_from(storage_path(store->storage)));
    if (fs_volume(request->broker->fs, storage_path(store->storage), &volume, &ignored) == 0) {
        dir->path = arena_copy_str(request->arena, str_from(volume.absolute_path));
        dir->total_bytes = volume.total_bytes;
        dir->usable_bytes = volume.usable_bytes;
        free(volume.absolute_path);
    }

    dir->topics = describe_log_dirs_resp_topic_array(request->arena, selection.count);
    dir->topics.count = 0;
    for (const struct selected_topic *ask = selection.topics;
         ask < selection.topics + selection.count; ask++) {
        struct describe_log_dirs_resp_topic *answer = &dir->topics.items[dir->topics.count];
        const struct topic *topic = cluster_topic(store->cluster, ask->name);

        answer->name = ask->name;
        answer->partitions = describe_log_dirs_resp_partition_array(request->arena, ask->count);
        answer->partitions.count = 0;
        for (int32_t p = 0; p < ask->count; p++) {
            describe_replica(request, topic_partition(topic, ask->partitions[p].index), answer);
        }
        dir->topics.count += answer->partitions.count > 0;
    }
}

void fail_describe_log_dirs(struct request *request, const struct describe_log_dirs_req *req,
                            struct describe_log_dirs_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
