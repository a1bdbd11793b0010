/* broker/fetch/response.c: turns the findings of a fetch into its response. */
#include "broker/admin/hints.h"
#include "broker/cluster/topic.h"
#include "broker/fetch/fetch.h"
#include "protocol/records/legacy.h"

enum { FIRST_WITH_LEADER_HINTS = 16 };

static void list_aborted(struct request *request, struct fetch_entry *entry)
{
    struct fetch_finding *finding = &entry->finding;
    struct log_aborted_list found = {0};

    if (finding->range.size_bytes > 0) {
        log_collect_aborted(finding->partition->log, entry->ask.offset, finding->range.end_offset,
                            &found);
    }
    finding->answer.aborted = fetch_resp_aborted_array(request->arena, (int32_t)found.count);
    for (size_t i = 0; i < found.count; i++) {
        finding->answer.aborted.items[i] =
            (struct fetch_resp_aborted){found.items[i].producer_id, found.items[i].first_offset};
    }
    VEC_FINI(&found);
}

/* An old client cannot step over markers, which its format lacks, so this reads on past them. */
static enum kafka_error convert_down(struct request *request, struct fetch_entry *entry,
                                     struct buffer *converted)
{
    struct fetch_finding *finding = &entry->finding;
    struct log_query query = {
        .end_offset = finding->answer.high_watermark,
        .max_bytes = finding->range.size_bytes,
        .at_least_one = true,
    };
    struct buffer batches = {0};
    struct error error;
    enum kafka_error refusal = KAFKA_NONE;

    while (refusal == KAFKA_NONE && converted->size == 0 && finding->range.size_bytes > 0 &&
           !codecs_are_spent(&request->broker->codecs)) {
        size_t size = finding->range.size_bytes;
        batches.size = 0;
        int rc = log_range_read(&finding->range, 0, buffer_extend(&batches, size), size, &error);
        query.offset = finding->range.end_offset;
        log_range_release(&finding->range);
        if (rc == 0) {
            refusal = legacy_convert_down(
                buffer_bytes(&batches), legacy_magic_for_fetch(request->version), entry->ask.offset,
                (size_t)MAX(entry->ask.max_bytes, 0), &request->broker->codecs, converted);
        }
        if (rc == 0 && refusal == KAFKA_NONE && converted->size == 0) {
            rc = log_read(finding->partition->log, query, &finding->range, &error);
        }
        if (rc < 0) {
            refusal = partition_report(finding->partition, &error);
        }
    }
    log_range_release(&finding->range);
    buffer_fini(&batches);
    return refusal;
}

static void attach_records(struct request *request, struct fetch_entry *entry)
{
    struct fetch_resp_partition *answer = &entry->finding.answer;
    if (LIKELY(legacy_magic_for_fetch(request->version) == BATCH_MAGIC)) {
        answer->records = request_attach_range(request, &entry->finding.range);
        return;
    }
    struct buffer converted = {0};
    answer->error = convert_down(request, entry, &converted);
    answer->records = records_in_memory(arena_copy_bytes(request->arena, buffer_bytes(&converted)));
    if (answer->error != KAFKA_NONE) {
        answer->high_watermark = -1;
    }
    buffer_fini(&converted);
}

/* Whether the client does not know all of it already. It is told again after an error. */
static bool take_news(struct fetch_entry *entry)
{
    const struct fetch_resp_partition *answer = &entry->finding.answer;
    bool is_news = entry->finding.range.size_bytes > 0 || answer->error != KAFKA_NONE ||
                   answer->high_watermark != entry->sent_high_watermark ||
                   answer->log_start_offset != entry->sent_start_offset ||
                   answer->preferred_replica != NO_NODE || answer->diverging_epoch.end_offset >= 0;
    entry->sent_high_watermark = answer->high_watermark;
    entry->sent_start_offset = answer->log_start_offset;
    return is_news;
}

static void complete_answer(const struct fetch *fetch, struct fetch_entry *entry,
                            struct leader_hints *hints)
{
    struct request *request = fetch->request;
    struct fetch_finding *finding = &entry->finding;
    struct fetch_resp_partition *answer = &finding->answer;

    /* Kafka leaves the list empty only for a partition that it turns away at the door. */
    if (finding->partition != NULL || fetch->has_waited ||
        answer->error == KAFKA_INCONSISTENT_TOPIC_ID) {
        answer->aborted = (struct fetch_resp_aborted_array){0};
    }
    if (finding->partition == NULL) {
        return;
    }
    if (answer->error == KAFKA_NONE) {
        if (fetch->req->isolation_level == ISOLATION_COMMITTED) {
            list_aborted(request, entry);
        }
        attach_records(request, entry);
    } else if (request->version >= FIRST_WITH_LEADER_HINTS &&
               leader_hints_add(hints, finding->partition, answer->error)) {
        answer->current_leader = (struct fetch_resp_leader){leader_id_of(finding->partition),
                                                            finding->partition->leader_epoch};
    }
}

static void list_endpoints(struct request *request, const struct leader_hints *hints,
                           struct fetch_resp *resp)
{
    resp->endpoints = fetch_resp_endpoint_array(request->arena, hints->count);
    for (int32_t i = 0; i < hints->count; i++) {
        const struct node *node = hints->leaders[i];
        struct endpoint endpoint = request_endpoint(request, node);
        resp->endpoints.items[i] =
            (struct fetch_resp_endpoint){node->id, endpoint.host, endpoint.port, node->rack};
    }
}

static void name_topic(struct fetch_resp_topic *topic, const struct fetch_entry *entry,
                       struct arena *arena)
{
    struct bytes key = fetch_entry_topic(entry);
    *topic = fetch_resp_topic_defaults;
    if (entry->session->uses_topic_ids) {
        memcpy(&topic->id, key.data, sizeof topic->id);
    } else {
        topic->name = arena_copy_str(arena, bytes_str(key));
    }
}

void fetch_respond(const struct fetch *fetch)
{
    struct request *request = fetch->request;
    struct fetch_session *session = fetch->session;
    struct fetch_resp *resp = request->resp;
    VEC(struct fetch_entry *) told = {0};

    LIST_FOR_EACH (&session->entries, struct fetch_entry, link, entry) {
        if (take_news(entry) || !fetch->is_incremental) {
            VEC_PUSH(&told, entry);
        }
    }

    struct leader_hints hints;
    struct fetch_resp_partition *answers = arena_take(request->arena, told.count * sizeof *answers);
    struct fetch_resp_topic *topics = arena_take(request->arena, told.count * sizeof *topics);
    int32_t topic_count = 0;

    hints.count = 0;
    codecs_begin_request(&request->broker->codecs); /* Others have run while it was parked. */
    for (size_t i = 0; i < told.count; i++) {
        struct fetch_entry *entry = told.items[i];
        if (i == 0 ||
            !bytes_equal(fetch_entry_topic(entry), fetch_entry_topic(told.items[i - 1]))) {
            name_topic(&topics[topic_count], entry, request->arena);
            topics[topic_count++].partitions.items = &answers[i];
        }
        complete_answer(fetch, entry, &hints);
        answers[i] = entry->finding.answer;
        topics[topic_count - 1].partitions.count++;

        /* So that one busy partition cannot use up every response. */
        if (fetch->is_incremental && answers[i].records.size > 0) {
            list_remove(&entry->link);
            list_append(&session->entries, &entry->link);
        }
    }
    resp->session_id = session->id;
    resp->topics = (struct fetch_resp_topic_array){topics, topic_count};
    list_endpoints(request, &hints, resp);
    VEC_FINI(&told);
}
