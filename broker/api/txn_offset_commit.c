/* TxnOffsetCommit (key 28): stores a group's positions once a transaction commits. */
#include "protocol/messages/txn_offset_commit.h"

#include "broker/api/handlers.h"
#include "broker/group/commit.h"
#include "broker/store.h"
#include "broker/txn/transactions.h"

enum {
    FIRST_WITH_ABORTABLE = 4,
    FIRST_THAT_ADDS = 5,
    FIRST_WITH_MEMBER_EPOCHS = 6,
    FIRST_WITH_TOPIC_IDS = 6,
};

/* Gives the response the request's shape, and returns the number of partitions. */
static int32_t mirror(struct request *request, const struct txn_offset_commit_req *req,
                      struct txn_offset_commit_resp *resp, enum kafka_error error)
{
    int32_t count = 0;
    resp->topics = txn_offset_commit_resp_topic_array(request->arena, req->topics.count);

    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct txn_offset_commit_req_topic *ask = &req->topics.items[t];
        struct txn_offset_commit_resp_topic *answer = &resp->topics.items[t];
        answer->name = ask->name;
        answer->id = ask->id;
        answer->partitions =
            txn_offset_commit_resp_partition_array(request->arena, ask->partitions.count);

        for (int32_t p = 0; p < ask->partitions.count; p++) {
            answer->partitions.items[p].index = ask->partitions.items[p].index;
            answer->partitions.items[p].error = error;
        }
        count += ask->partitions.count;
    }
    return count;
}

static void add_topic(struct commit *commit, const struct request *request,
                      const struct txn_offset_commit_req_topic *ask,
                      struct txn_offset_commit_resp_topic *answer)
{
    struct commit_target target =
        commit_find_target(request, request->version >= FIRST_WITH_TOPIC_IDS, ask->name, ask->id);

    for (int32_t p = 0; p < ask->partitions.count; p++) {
        const struct txn_offset_commit_req_partition *partition = &ask->partitions.items[p];
        commit_add(commit, &target,
                   (struct commit_entry){
                       .index = partition->index,
                       .leader_epoch = partition->leader_epoch,
                       .offset = partition->offset,
                       .time_ms = -1,
                       .metadata = partition->metadata,
                       .error = &answer->partitions.items[p].error,
                   });
    }
}

static enum admission admission_of(int16_t version)
{
    if (version >= FIRST_THAT_ADDS) {
        return ADMISSION_ADD;
    }
    return version >= FIRST_WITH_ABORTABLE ? ADMISSION_VERIFY_ABORTABLE : ADMISSION_VERIFY;
}

/* Finds the group's shard, and makes sure that the transaction's marker will reach it. */
static enum kafka_error enlist(const struct request *request,
                               const struct txn_offset_commit_req *req, struct group_shard **home)
{
    if (req->group_id.size == 0) {
        return KAFKA_INVALID_GROUP_ID;
    }
    enum kafka_error error = group_shard_for(request, req->group_id, home);
    if (error != KAFKA_NONE) {
        return error;
    }
    return transactions_admit(request->broker->store->transactions, req->transactional_id,
                              req->producer_id, req->producer_epoch, (*home)->shard->partition,
                              admission_of(request->version));
}

void handle_txn_offset_commit(struct request *request, const struct txn_offset_commit_req *req,
                              struct txn_offset_commit_resp *resp)
{
    int32_t partition_count = mirror(request, req, resp, KAFKA_NONE);
    struct commit commit = {
        .group_id = req->group_id,
        .member_id = req->member_id,
        .instance_id = req->instance_id,
        .generation = req->generation,
        .knows_member_epochs = request->version >= FIRST_WITH_MEMBER_EPOCHS,
        .retention_ms = -1,
        .is_transactional = true,
        .producer_id = req->producer_id,
        .producer_epoch = req->producer_epoch,
        .entries = ARENA_ARRAY(request->arena, struct commit_entry, partition_count),
    };
    for (int32_t t = 0; t < req->topics.count; t++) {
        add_topic(&commit, request, &req->topics.items[t], &resp->topics.items[t]);
    }
    if (commit.count == 0) {
        return;
    }

    struct group_shard *home;
    enum kafka_error error = enlist(request, req, &home);
    if (error != KAFKA_NONE) {
        commit_refuse(&commit, error);
        return;
    }
    commit_run(request, home, &commit);
    if (request->version >= FIRST_THAT_ADDS) {
        request_await_admission(request, req->transactional_id);
    }
}

void fail_txn_offset_commit(struct request *request, const struct txn_offset_commit_req *req,
                            struct txn_offset_commit_resp *resp, enum kafka_error error)
{
    mirror(request, req, resp, error);
}
