/* web/registry/follower.c: fetches, parses and applies the records of the schemas topic. */
#include "web/registry/follower.h"

#include <inttypes.h>

#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "protocol/messages/fetch.h"
#include "protocol/records/record.h"
#include "storage/log.h"
#include "web/registry/journal.h"
#include "web/registry/records.h"

enum {
    NO_GOAL = -1,
    FETCH_BYTES = 1024 * 1024,
    /* What one turn of the loop applies: its schemas' text, and this much for each record. */
    TURN_BYTES = 1024 * 1024,
    RECORD_BYTES = 1024,
};

/* What one Fetch has brought. */
struct portion {
    struct follower *follower; /* NULL once that has no use for it. */
    struct job job;
    bool is_parsed;
    struct arena arena;
    struct bytes batches;
    int64_t end_offset; /* Starts as the offset that was asked for. */
    VEC(struct stored_record) records;
    size_t applied_count;
    int64_t skipped_count;
    int64_t skipped_offset; /* The first. */
};

static void portion_free(struct portion *portion)
{
    VEC_FINI(&portion->records);
    arena_fini(&portion->arena);
    free(portion);
}

/* On a worker */

static void skip(struct portion *portion, int64_t offset, int64_t count)
{
    portion->skipped_offset = portion->skipped_count == 0 ? offset : portion->skipped_offset;
    portion->skipped_count += count;
}

static void parse_batch(struct portion *portion, const struct batch *batch, struct codecs *codecs)
{
    struct record_reader reader;
    struct error ignored;
    if (!batch_crc_is_valid(batch) || record_reader_init(&reader, batch, codecs, &ignored) < 0) {
        skip(portion, batch->header.base_offset, batch->header.record_count);
        return;
    }
    for (struct record record; record_next(&reader, &record);) {
        struct stored_record stored;
        if (record.offset < portion->end_offset) {
            continue;
        }
        if (stored_record_parse(record.key, record.value, &portion->arena, &stored)) {
            VEC_PUSH(&portion->records, stored);
        } else {
            skip(portion, record.offset, 1);
        }
    }
}

static void parse(struct job *job)
{
    struct portion *portion = CONTAINER_OF(job, struct portion, job);
    struct codecs codecs = {0};
    for (struct batch batch; batch_next(&portion->batches, &batch) == BATCH_OK;) {
        if (!batch_is_control(&batch.header)) {
            parse_batch(portion, &batch, &codecs);
            codecs_trim(&codecs);
        }
        portion->end_offset = MAX(portion->end_offset, batch_last_offset(&batch.header) + 1);
    }
    codecs_fini(&codecs);
}

/* On the loop */

static void on_parsed(struct job *job)
{
    struct portion *portion = CONTAINER_OF(job, struct portion, job);
    portion->is_parsed = true;
    if (portion->follower != NULL) {
        timer_start(&portion->follower->turn, 0);
    } else {
        portion_free(portion);
    }
}

static void forget_all(struct follower *follower)
{
    if (follower->call != NULL) {
        kafka_call_cancel(follower->call);
    }
    if (follower->portion != NULL && follower->portion->is_parsed) {
        portion_free(follower->portion);
    } else if (follower->portion != NULL) {
        follower->portion->follower = NULL;
    }
    if (follower->next_offset > 0 || follower->portion != NULL) {
        catalog_fini(&follower->catalog);
        follower->revision++;
    }
    follower->call = NULL;
    follower->portion = NULL;
    follower->next_offset = 0;
    follower->goal_offset = NO_GOAL;
}

/* A change of leader may cut the log short. */
static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    struct follower *follower = CONTAINER_OF(watcher, struct follower, watcher);
    if (event == PARTITION_GONE ||
        (event == PARTITION_MOVED && follower->partition->is_loaded &&
         (!list_is_empty(&follower->served) ||
          log_end_offset(follower->partition->log) < follower->next_offset))) {
        partition_unwatch(watcher);
        follower->partition = NULL;
        timer_start(&follower->turn, 0);
    }
}

static void find_topic(struct follower *follower)
{
    if (follower->partition == NULL) {
        forget_all(follower);
        follower->partition = journal_partition(follower->site);
        if (follower->partition != NULL) {
            partition_watch(follower->partition, &follower->watcher);
        }
    }
}

bool follower_is_current(struct follower *follower)
{
    find_topic(follower);
    const struct partition *partition = follower->partition;
    return partition == NULL ||
           (partition->is_loaded && follower->next_offset >= partition->high_watermark);
}

bool follower_expects_more(const struct follower *follower)
{
    return follower->partition != NULL &&
           follower->next_offset < log_end_offset(follower->partition->log);
}

static void end_round(struct follower *follower, const struct error *failure)
{
    struct follower_waiter *waiter;
    follower->goal_offset = NO_GOAL;
    while ((waiter = LIST_POP(&follower->served, struct follower_waiter, link)) != NULL) {
        waiter->resume(waiter, failure);
    }
    timer_start(&follower->turn, 0);
}

static void fail_round(struct follower *follower, struct str cause)
{
    struct error failure;
    error_format(&failure, "%.*s cannot be read: %.*s", STR_ARG(journal_topic(follower->site)),
                 STR_ARG(cause));
    end_round(follower, &failure);
}

static void on_fetched(struct kafka_call *call)
{
    struct follower *follower = call->context;
    const struct fetch_resp *resp = call->resp;
    struct bytes batches;
    struct error error;

    follower->call = NULL;
    if (follower->partition == NULL) {
        return; /* The next turn starts over. */
    }
    if (resp == NULL || resp->error != KAFKA_NONE) {
        fail_round(follower,
                   resp == NULL ? call->failure : str_from(kafka_error_name(resp->error)));
        return;
    }
    const struct fetch_resp_partition *answer = &resp->topics.items[0].partitions.items[0];
    if (answer->error != KAFKA_NONE) {
        fail_round(follower, str_from(kafka_error_name(answer->error)));
        return;
    }
    if (kafka_call_read(call, answer->records, &batches, &error) < 0) {
        fail_round(follower, str_from(error.message));
        return;
    }
    if (follower->goal_offset == NO_GOAL) {
        follower->goal_offset = answer->high_watermark;
    }
    struct portion *portion = follower->portion = NEW(struct portion);
    portion->follower = follower;
    portion->batches = arena_copy_bytes(&portion->arena, batches);
    /* Compaction may have left nothing up to the end. */
    portion->end_offset = batches.size > 0 ? follower->next_offset : answer->high_watermark;
    portion->job = (struct job){.work = parse, .done = on_parsed};
    executor_submit(follower->site->runtime->executor, LANE_BACKGROUND, &portion->job);
}

static void fetch(struct follower *follower)
{
    if (partition_load_log(follower->partition) == KAFKA_NONE) {
        follower->next_offset =
            MAX(follower->next_offset, log_start_offset(follower->partition->log));
    }
    struct kafka_call *call = follower->call = journal_call_new(follower->site, API_FETCH, 12);
    struct fetch_req *req = call->req;
    req->topics = fetch_req_topic_array(call->arena, 1);
    req->topics.items[0].name = journal_topic(follower->site);
    req->topics.items[0].partitions = fetch_req_partition_array(call->arena, 1);
    req->topics.items[0].partitions.items[0].offset = follower->next_offset;
    req->topics.items[0].partitions.items[0].max_bytes = FETCH_BYTES;
    call->context = follower;
    kafka_call_start(call, journal_leader(follower->site), on_fetched);
}

static void apply_some(struct follower *follower, struct portion *portion)
{
    follower->revision++;
    for (size_t spent_bytes = 0; portion->applied_count < portion->records.count;) {
        if (spent_bytes >= TURN_BYTES) {
            return;
        }
        const struct stored_record *record = &portion->records.items[portion->applied_count++];
        stored_record_apply(record, &follower->catalog);
        spent_bytes += record->kind == STORED_CLEARING ? TURN_BYTES : RECORD_BYTES;
        spent_bytes += record->kind == STORED_VERSION ? record->version.content->text.size : 0;
    }
    if (portion->skipped_count > 0) {
        logger_warn(follower->site->runtime->logger,
                    "skipping %" PRId64 " records of %.*s from offset %" PRId64
                    " on, which are damaged or not a schema registry's",
                    portion->skipped_count, STR_ARG(journal_topic(follower->site)),
                    portion->skipped_offset);
    }
    /* These ids may come from elsewhere. A failure is logged, and the topic has them too. */
    cluster_claim_schema_id(follower->site->broker->store->cluster, follower->catalog.highest_id);
    bool is_stuck = portion->end_offset == follower->next_offset &&
                    follower->next_offset < follower->goal_offset;
    follower->next_offset = portion->end_offset;
    follower->portion = NULL;
    portion_free(portion);
    if (is_stuck) {
        fail_round(follower, STR("a batch is damaged"));
    }
}

static void on_turn(struct timer *timer)
{
    struct follower *follower = CONTAINER_OF(timer, struct follower, turn);
    bool is_current = follower_is_current(follower);

    if (follower->portion != NULL && follower->portion->is_parsed) {
        timer_start(timer, 0);
        apply_some(follower, follower->portion);
        return;
    }
    if (follower->portion != NULL || follower->call != NULL) {
        return;
    }
    if (list_is_empty(&follower->served)) {
        list_splice(&follower->served, &follower->waiting);
        follower->goal_offset = NO_GOAL;
    }
    if (list_is_empty(&follower->served)) {
        return;
    }
    if (is_current ||
        (follower->goal_offset != NO_GOAL && follower->next_offset >= follower->goal_offset)) {
        end_round(follower, NULL);
    } else {
        fetch(follower);
    }
}

void follower_await(struct follower *follower, struct follower_waiter *waiter)
{
    list_append(&follower->waiting, &waiter->link);
    timer_start(&follower->turn, 0);
}

void follower_init(struct follower *follower, struct site *site)
{
    *follower = (struct follower){.site = site, .watcher.notify = on_partition_event};
    list_init(&follower->served);
    list_init(&follower->waiting);
    timer_init(&follower->turn, site->runtime->scheduler, on_turn);
}

void follower_fini(struct follower *follower)
{
    forget_all(follower);
    partition_unwatch(&follower->watcher);
    timer_stop(&follower->turn);
}
