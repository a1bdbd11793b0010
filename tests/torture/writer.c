/* tests/torture/writer.c: an idempotent or a transactional producer. */
#include "tests/support/process.h"
#include "tests/torture/workload.h"

enum { MOST_IN_FLIGHT = 200, WRITES_PER_BURST = 12 };

struct writer {
    struct actor *actor;
    struct writer_history *history;
    rd_kafka_t *handle;
    struct buffer text;
};

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *context)
{
    struct writer *writer = context;
    struct write *write = &writer->history->writes.items[(uintptr_t)message->_private];

    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        write->offset = message->offset;
        writer->actor->workload->progress[PROGRESS_ACKNOWLEDGED]++;
    } else if (write->transaction < 0) {
        give_up(rd_kafka_name(handle), rd_kafka_err2str(message->err));
    }
}

static void send_burst(struct writer *writer, int64_t transaction)
{
    struct random *random = &writer->actor->random;

    for (uint64_t left = 1 + random_below(random, WRITES_PER_BURST); left > 0; left--) {
        struct write write = {.transaction = transaction, .offset = -1};
        size_t number = writer->history->writes.count;
        write.lane = (int)random_below(random, LANES);
        write.key = (int)random_below(random, KEYS);
        value_format(&writer->text, writer->actor->index, (int64_t)number);

        rd_kafka_vu_t fields[] = {
            {RD_KAFKA_VTYPE_TOPIC, .u.cstr = topic_names[lane_kind(write.lane)]},
            {RD_KAFKA_VTYPE_PARTITION, .u.i32 = write.lane % PARTITIONS},
            {RD_KAFKA_VTYPE_KEY, .u.mem = {&write.key, sizeof write.key}},
            {RD_KAFKA_VTYPE_VALUE, .u.mem = {writer->text.data, writer->text.size}},
            {RD_KAFKA_VTYPE_MSGFLAGS, .u.i = RD_KAFKA_MSG_F_COPY},
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the writes move as they grow. */
            {RD_KAFKA_VTYPE_OPAQUE, .u.ptr = (void *)number},
        };
        rd_kafka_error_t *error = rd_kafka_produceva(writer->handle, fields, COUNT_OF(fields));
        if (error != NULL) {
            rd_kafka_error_destroy(error); /* The transaction has failed, as its end will say. */
            return;
        }
        VEC_PUSH(&writer->history->writes, write);
    }
}

enum step { STEP_DONE, STEP_AGAIN, STEP_ABORT };

static enum step judge(const char *what, rd_kafka_error_t *error)
{
    if (error == NULL) {
        return STEP_DONE;
    }
    enum step step = rd_kafka_error_txn_requires_abort(error) ? STEP_ABORT : STEP_AGAIN;
    if (step == STEP_AGAIN && !rd_kafka_error_is_retriable(error)) {
        give_up(what, rd_kafka_error_string(error));
    }
    rd_kafka_error_destroy(error);
    return step;
}

static bool insist(const char *what, rd_kafka_error_t *(*call)(rd_kafka_t *, int),
                   rd_kafka_t *handle)
{
    enum step step;
    do {
        step = judge(what, call(handle, PATIENCE_MS));
    } while (step == STEP_AGAIN);
    return step == STEP_DONE;
}

static bool send_offset(struct writer *writer, int64_t offset)
{
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(offsets, topic_names[0], 0)->offset = offset;
    group_name_format(&writer->text, writer->actor->index);
    rd_kafka_consumer_group_metadata_t *group =
        rd_kafka_consumer_group_metadata_new(buffer_text(&writer->text));

    enum step step;
    do {
        step = judge("sending an offset", rd_kafka_send_offsets_to_transaction(
                                              writer->handle, offsets, group, PATIENCE_MS));
    } while (step == STEP_AGAIN);
    rd_kafka_consumer_group_metadata_destroy(group);
    rd_kafka_topic_partition_list_destroy(offsets);
    return step == STEP_DONE;
}

static void run_transaction(struct writer *writer)
{
    struct actor *actor = writer->actor;
    int64_t transaction = (int64_t)writer->history->outcomes.count;

    ASSERT(judge("beginning", rd_kafka_begin_transaction(writer->handle)) == STEP_DONE);
    send_burst(writer, transaction);
    bool commits = send_offset(writer, transaction + 1) && random_below(&actor->random, 4) > 0;
    /* Also before an abort, which would otherwise take back what is still queued. */
    (void)rd_kafka_flush(writer->handle, PATIENCE_MS);

    commits = commits && insist("committing", rd_kafka_commit_transaction, writer->handle);
    if (!commits) {
        ASSERT(insist("aborting", rd_kafka_abort_transaction, writer->handle));
    }
    VEC_PUSH(&writer->history->outcomes, commits ? OUTCOME_COMMITTED : OUTCOME_ABORTED);
    actor->workload->progress[commits ? PROGRESS_COMMITTED : PROGRESS_ABORTED]++;
}

void *run_writer(void *context)
{
    static const char *const codecs[WRITERS] = {"compression.type=none", "compression.type=lz4",
                                                "compression.type=none", "compression.type=zstd"};
    struct actor *actor = context;
    struct writer writer = {actor, &actor->workload->history.writers[actor->index]};
    bool is_transactional = actor->index >= PLAIN_WRITERS;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();

    rd_kafka_conf_set_opaque(conf, &writer);
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    buffer_format(&writer.text, "transactional.id=writer-%d", actor->index);
    writer.handle =
        client_new(actor->workload, RD_KAFKA_PRODUCER, conf,
                   WORDS("enable.idempotence=true", "linger.ms=1", "retry.backoff.ms=5",
                         "batch.size=8000", "transaction.timeout.ms=600000", codecs[actor->index],
                         is_transactional ? buffer_text(&writer.text) : NULL));
    if (is_transactional) {
        ASSERT(insist("claiming an id", rd_kafka_init_transactions, writer.handle));
    }

    while (!atomic_load(&actor->workload->is_ending)) {
        if (is_transactional) {
            run_transaction(&writer);
        } else if (rd_kafka_outq_len(writer.handle) < MOST_IN_FLIGHT) {
            send_burst(&writer, -1);
        }
        rd_kafka_poll(writer.handle, 0);
        pause_ms(2);
    }
    if (rd_kafka_flush(writer.handle, PATIENCE_MS) != RD_KAFKA_RESP_ERR_NO_ERROR) {
        give_up(rd_kafka_name(writer.handle), "some writes were never answered");
    }
    rd_kafka_destroy(writer.handle);
    buffer_fini(&writer.text);
    return NULL;
}
