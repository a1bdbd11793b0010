/* cli/daily/fetcher.c: Fetch, from the client's side. */
#include "cli/daily/fetcher.h"

#include <inttypes.h>
#include <uv.h>

#include "cli/output.h"
#include "protocol/messages/fetch.h"
#include "protocol/records/marker.h"

enum { PARTITION_BYTES = 1 << 20, RESPONSE_BYTES = 16 << 20 };

void fetcher_fini(struct fetcher *fetcher)
{
    VEC_FINI(&fetcher->positions);
    VEC_FINI(&fetcher->ends);
    codecs_fini(&fetcher->codecs);
}

static int64_t end_of(const struct fetcher *fetcher, const struct place *position)
{
    const struct place *end = places_find(&fetcher->ends, position->topic, position->partition);
    return end != NULL ? end->offset : INT64_MAX;
}

bool fetcher_is_at_end(const struct fetcher *fetcher)
{
    for (size_t i = 0; i < fetcher->positions.count; i++) {
        const struct place *position = &fetcher->positions.items[i];
        if (position->offset < end_of(fetcher, position)) {
            return false;
        }
    }
    return true;
}

/* An aborted transaction runs from its first offset to its producer's next abort marker, which
 * strikes it off the list. */
static bool is_hidden(struct fetch_resp_aborted_array aborted, const struct batch *batch)
{
    const struct batch_header *header = &batch->header;
    struct marker marker;
    bool aborts = batch_is_control(header) && marker_read(batch, &marker) && !marker.commit;
    bool is_aborted = false;
    for (int32_t i = 0; batch_is_transactional(header) && i < aborted.count; i++) {
        struct fetch_resp_aborted *entry = &aborted.items[i];
        if (entry->producer_id == header->producer.id &&
            entry->first_offset <= batch_last_offset(header)) {
            is_aborted = true;
            entry->producer_id = aborts ? -1 : entry->producer_id;
        }
    }
    return is_aborted || batch_is_control(header);
}

/* Leaves the position at the first record that was not handed over, or past the batch. */
static int read_batch(struct fetcher *fetcher, const struct batch *batch, struct place *position,
                      struct error *error)
{
    if (!batch_crc_is_valid(batch)) {
        return error_set(error, -EBADMSG, "the batch fails its checksum");
    }
    int64_t end = end_of(fetcher, position);
    struct record_reader reader;
    int rc = record_reader_init(&reader, batch, &fetcher->codecs, error);
    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        if (record.offset < position->offset) {
            continue;
        }
        position->offset = record.offset;
        if (record.offset >= end || fetcher->wanted_records == 0) {
            return 0;
        }
        rc = fetcher->on_record(fetcher, position->partition, &record, error);
        fetcher->wanted_records--;
    }
    rc = rc < 0 ? rc : record_reader_finish(&reader, error);
    if (rc == 0) {
        position->offset =
            MAX(position->offset, saturating_add(batch_last_offset(&batch->header), 1));
    }
    return rc;
}

static int read_batches(struct fetcher *fetcher, const struct fetch_resp_partition *answer,
                        struct place *position, struct error *error)
{
    struct bytes rest = records_bytes(answer->records);
    int rc = 0;
    while (rc == 0 && fetcher->wanted_records > 0 && position->offset < end_of(fetcher, position)) {
        struct batch batch;
        enum batch_status status = batch_next(&rest, &batch);
        if (status == BATCH_END || status == BATCH_CUT_OFF) {
            break;
        }
        fetcher->is_flowing = true;
        if (status != BATCH_OK) {
            rc = error_set(error, -EBADMSG, "%s", batch_status_text(status));
        } else if (is_hidden(answer->aborted, &batch)) {
            position->offset =
                MAX(position->offset, saturating_add(batch_last_offset(&batch.header), 1));
        } else {
            rc = read_batch(fetcher, &batch, position, error);
        }
    }
    if (rc < 0) {
        error_prefix(error, "reading offset %" PRId64 " in partition %d of %.*s", position->offset,
                     position->partition, STR_ARG(position->topic));
    }
    return rc;
}

static int move_into_range(struct fetcher *fetcher, struct place *position, struct error *error)
{
    struct place moved = *position;
    struct places one = {&moved, 1};
    int rc = places_locate(fetcher->session, &one, (struct place_query){PLACE_AT_START}, error);
    if (rc == 0 && moved.offset < position->offset) {
        rc = places_locate(fetcher->session, &one, (struct place_query){PLACE_AT_END}, error);
        moved.offset = MIN(moved.offset, position->offset);
    }
    if (rc == 0 && moved.offset != position->offset) {
        output_note("partition %d has no offset %" PRId64 "; going on from %" PRId64,
                    position->partition, position->offset, moved.offset);
        struct place *end = places_find(&fetcher->ends, position->topic, position->partition);
        if (end != NULL && moved.offset < position->offset) {
            end->offset = moved.offset;
        }
        *position = moved;
    }
    return rc;
}

static int read_response(struct fetcher *fetcher, const struct fetch_resp *resp,
                         struct error *error)
{
    int rc = session_check(resp->error, STR_NULL, error, "reading %.*s", STR_ARG(fetcher->topic));
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; rc == 0 && p < topic->partitions.count; p++) {
            const struct fetch_resp_partition *answer = &topic->partitions.items[p];
            struct place *position = places_find(&fetcher->positions, topic->name, answer->index);
            if (position == NULL) {
                continue;
            }
            if (answer->error == KAFKA_OFFSET_OUT_OF_RANGE) {
                rc = move_into_range(fetcher, position, error);
                continue;
            }
            rc = session_check(answer->error, STR_NULL, error, "reading partition %d of %.*s",
                               answer->index, STR_ARG(topic->name));
            rc = rc < 0 ? rc : read_batches(fetcher, answer, position, error);
        }
    }
    return rc;
}

/* Returns whether the broker leads anything that is left to read, or a failure. */
static int fetch_from(struct fetcher *fetcher, int32_t leader_id, int32_t wait_ms,
                      struct arena *arena, struct error *error)
{
    struct fetch_req_topic topic = {.name = fetcher->topic};
    topic.partitions.items =
        fetch_req_partition_array(arena, (int32_t)fetcher->positions.count).items;
    /* The first partitions can fill a response, so each gets its turn at the front. */
    for (size_t i = 0; i < fetcher->positions.count; i++) {
        const struct place *position =
            &fetcher->positions.items[(fetcher->turn + i) % fetcher->positions.count];
        if (position->offset < end_of(fetcher, position) &&
            session_leader(fetcher->session, fetcher->topic, position->partition, error) ==
                leader_id) {
            struct fetch_req_partition *ask = &topic.partitions.items[topic.partitions.count++];
            ask->index = position->partition;
            ask->offset = position->offset;
            ask->max_bytes = PARTITION_BYTES;
        }
    }
    if (topic.partitions.count == 0) {
        return false;
    }
    struct fetch_req req = fetch_req_defaults;
    req.max_wait_ms = wait_ms;
    req.min_bytes = 1;
    req.max_bytes = RESPONSE_BYTES;
    req.isolation_level = (int8_t)fetcher->reads_committed;
    req.topics = (struct fetch_req_topic_array){&topic, 1};
    struct fetch_resp resp;
    int rc = session_exchange(fetcher->session, leader_id, &fetch_api, &req, wait_ms, arena, &resp,
                              error);
    rc = rc < 0 ? rc : read_response(fetcher, &resp, error);
    return rc < 0 ? rc : true;
}

static int try_poll(struct fetcher *fetcher, int32_t wait_ms, struct error *error)
{
    struct session *session = fetcher->session;
    for (size_t i = 0; i < fetcher->positions.count; i++) {
        int rc =
            session_leader(session, fetcher->topic, fetcher->positions.items[i].partition, error);
        if (rc < 0) {
            return rc;
        }
    }
    /* Brokers are asked in turn, so an idle one must not hold up one that has records. */
    int32_t broker_count = (int32_t)MAX(session->brokers.count, 1);
    int32_t share_ms = fetcher->is_flowing && broker_count > 1 ? 0 : wait_ms / broker_count;
    fetcher->is_flowing = false;

    bool has_asked = false;
    for (size_t i = 0; i < session->brokers.count && fetcher->wanted_records > 0; i++) {
        struct arena arena = {0};
        int rc = fetch_from(fetcher, session->brokers.items[i].id,
                            fetcher->is_flowing ? 0 : share_ms, &arena, error);
        arena_fini(&arena);
        if (rc < 0) {
            return rc;
        }
        has_asked |= rc > 0;
    }
    fetcher->turn++;
    if (!has_asked) {
        uv_sleep((unsigned)wait_ms);
    }
    return 0;
}

int fetcher_poll(struct fetcher *fetcher, int32_t wait_ms, struct error *error)
{
    struct retry retry = {0};
    int rc;
    do {
        rc = try_poll(fetcher, wait_ms, error);
    } while (session_retries(fetcher->session, &retry, rc, error));
    return rc;
}
