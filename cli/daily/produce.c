/* cli/daily/produce.c: `klamm produce`. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/random.h"
#include "base/times.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/records/batcher.h"
#include "cli/records/lines.h"
#include "cli/session.h"
#include "protocol/messages/init_producer_id.h"
#include "web/records/export.h"

enum { ACKS_ALL = -1 };

struct producer {
    struct session *session;
    struct batcher batcher;
    struct lines lines;
    struct progress progress;

    bool reads_json;
    bool repartitions;
    int32_t partition; /* Of every record, or BATCHER_ANY_PARTITION. */
    struct str key_separator;
    struct record pattern; /* What a record has unless its line says otherwise. */
};

static int try_send(struct session *session, const struct produce_req *req, struct error *error)
{
    const struct produce_req_topic *topic = &req->topics.items[0];
    int leader = session_leader(session, topic->name, topic->partitions.items[0].index, error);
    if (leader < 0) {
        return leader;
    }
    struct arena arena = {0};
    struct produce_resp resp;
    int rc = session_exchange(session, leader, &produce_api, req, req->timeout_ms, &arena,
                              req->acks != 0 ? &resp : NULL, error);
    if (rc == 0 && req->acks != 0) {
        rc = batcher_judge(&resp, error);
    }
    arena_fini(&arena);
    return rc;
}

static int send_request(struct batcher *batcher, const struct produce_req *req, struct error *error)
{
    struct session *session = CONTAINER_OF(batcher, struct producer, batcher)->session;
    struct retry retry = {0};
    int rc;
    do {
        rc = try_send(session, req, error);
    } while (session_retries(session, &retry, rc, error));
    return rc;
}

static int read_headers(struct producer *producer, struct error *error)
{
    const struct invocation *invocation = producer->session->invocation;
    struct arena *arena = &producer->session->arena;
    struct record_header *headers =
        ARENA_ARRAY(arena, struct record_header, invocation->arguments.count);
    int32_t count = 0;
    size_t cursor = 0;
    for (const char *text; (text = option_next(invocation, "header", &cursor)) != NULL; count++) {
        struct str rest = str_from(text);
        str_split(&rest, '=', &headers[count].key);
        if (rest.data == NULL) {
            return usage_error(error, "--header cannot be \"%s\": it must be NAME=VALUE", text);
        }
        headers[count].value = str_bytes(rest);
    }
    struct buffer storage = {0};
    struct record_headers *encoded = &producer->pattern.headers;
    *encoded = record_headers_encode(headers, count, &storage);
    encoded->encoded = arena_copy_bytes(arena, encoded->encoded);
    buffer_fini(&storage);
    return 0;
}

static int read_options(struct producer *producer, struct error *error)
{
    const struct invocation *invocation = producer->session->invocation;
    int64_t partition = BATCHER_ANY_PARTITION;
    if (option_integer(invocation, "partition", 0, INT32_MAX, &partition, error) < 0 ||
        options_exclude(invocation, COMMAND_CHOICES("key", "key-separator"), error) < 0 ||
        options_exclude(invocation, COMMAND_CHOICES("partition", "repartition"), error) < 0) {
        return COMMAND_MISUSED;
    }
    producer->partition = (int32_t)partition;
    producer->repartitions = option_given(invocation, "repartition");
    producer->reads_json = str_is(str_from(option_value(invocation, "input")), "json");
    producer->pattern.key = str_bytes(str_from(option_value(invocation, "key")));
    producer->key_separator = option_separator(invocation, "key-separator");
    if (producer->key_separator.data != NULL &&
        (producer->key_separator.size == 0 || producer->reads_json)) {
        return usage_error(error, "--key-separator must not be empty, and is only for text input");
    }

    struct str acks = str_from(option_value(invocation, "acks"));
    producer->batcher.acks = str_is(acks, "0") ? 0 : str_is(acks, "1") ? 1 : ACKS_ALL;
    for (enum codec codec = CODEC_NONE; codec < CODEC_COUNT; codec++) {
        if (str_is(str_from(option_value(invocation, "compression")), codec_name(codec))) {
            producer->batcher.options.compression.codec = codec;
        }
    }
    return read_headers(producer, error);
}

/* With a producer id, a batch that is sent again is not stored again. */
static int try_prepare(struct session *session, struct batcher *batcher, struct error *error)
{
    const struct metadata_resp_topic *topic;
    int rc = session_topic(session, batcher->topic, true, &topic, error);
    if (rc < 0) {
        return rc;
    }
    batcher->partition_count = topic->partitions.count;
    if (batcher->acks != ACKS_ALL) {
        return 0;
    }
    struct init_producer_id_req req = {.producer_id = -1, .producer_epoch = -1};
    struct init_producer_id_resp resp;
    rc = session_call(session, SESSION_ANY_NODE, &init_producer_id_api, &req, &resp, error);
    if (rc < 0) {
        return rc;
    }
    batcher->options.producer = (struct batch_producer){resp.producer_id, resp.producer_epoch};
    return session_check(resp.error, STR_NULL, error, "getting a producer id");
}

static int parse_text(const struct producer *producer, struct str line, struct record *record,
                      struct error *error)
{
    struct str separator = producer->key_separator;
    size_t start = 0;
    if (separator.data != NULL) {
        const char *found = memmem(line.data, line.size, separator.data, separator.size);
        if (found == NULL) {
            return error_set(error, -EINVAL, "there is no \"%.*s\" after the key",
                             STR_ARG(separator));
        }
        record->key = str_bytes(str_slice(line, 0, (size_t)(found - line.data)));
        start = record->key.size + separator.size;
    }
    record->value = str_bytes(str_slice(line, start, line.size - start));
    return 0;
}

/* A blank line is a record only where a line is nothing but a value. */
static bool is_filler(const struct producer *producer, struct str line)
{
    struct str separator = producer->key_separator;
    return str_trim(line).size == 0 &&
           (producer->reads_json ||
            (separator.data != NULL &&
             memmem(line.data, line.size, separator.data, separator.size) == NULL));
}

static int add_line(struct producer *producer, struct str line, struct error *error)
{
    if (is_filler(producer, line)) {
        return 0;
    }
    struct arena *arena = &producer->batcher.arena;
    struct record record = producer->pattern;
    int32_t partition = BATCHER_ANY_PARTITION;
    int rc = producer->reads_json
                 ? export_read(line, arena, &record, &partition, error)
                 : parse_text(producer, arena_copy_str(arena, line), &record, error);
    if (producer->repartitions || producer->partition != BATCHER_ANY_PARTITION) {
        partition = producer->partition;
    }
    if (rc == 0) {
        rc = batcher_add(&producer->batcher, partition, &record, error);
    }
    if (rc == -ERANGE && producer->partition == BATCHER_ANY_PARTITION) {
        struct error cause = *error;
        error_format(error, "%s; add partitions, or use --repartition", cause.message);
    }
    if (rc < 0) {
        error_prefix(error, "line %" PRId64, producer->lines.number);
    }
    return rc;
}

static int flush(struct producer *producer, struct error *error)
{
    int rc = batcher_flush(&producer->batcher, error);
    producer->progress.count = producer->batcher.sent_records;
    producer->progress.bytes = producer->batcher.sent_bytes;
    progress_show(&producer->progress);
    return rc;
}

/* The lines before a bad one are sent, so that its number says where to go on. */
static int pump(struct producer *producer, struct error *error)
{
    struct lines *lines = &producer->lines;
    int rc = 0;
    while (rc == 0 && !lines->has_ended) {
        rc = lines_read(lines, error);
        producer->pattern.timestamp_ms = time_wall_ms();
        for (struct str line; rc == 0 && lines_next(lines, &line);) {
            rc = add_line(producer, line, error);
        }
        if (rc < 0 || lines->has_ended || batcher_is_full(&producer->batcher) ||
            lines_would_wait(lines)) {
            struct error cause;
            int flushed = flush(producer, &cause);
            if (flushed < 0) {
                rc = flushed;
                *error = cause;
            }
        }
    }
    progress_finish(&producer->progress);
    if (rc < 0) {
        struct error cause = *error;
        error_format(error, "%s (records written: %" PRId64 ")", cause.message,
                     producer->batcher.sent_records);
    }
    return rc;
}

static int produce(struct producer *producer, struct error *error)
{
    int rc = read_options(producer, error);
    if (rc < 0) {
        return rc;
    }
    struct retry retry = {0};
    do {
        rc = try_prepare(producer->session, &producer->batcher, error);
    } while (session_retries(producer->session, &retry, rc, error));
    return rc < 0 ? rc : pump(producer, error);
}

static int act(struct session *session, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    const char *path = invocation->operands.count > 1 ? invocation->operands.items[1] : "-";
    int file = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (file < 0) {
        return error_system(error, -errno, "opening %s", path);
    }
    struct producer producer = {
        .session = session, .lines = {file}, .progress = progress_start("records", file)};
    producer.batcher = (struct batcher){
        .topic = str_from(invocation->operands.items[0]),
        .timeout_ms = session->options.timeout_ms,
        .options = BATCH_OPTIONS_PLAIN,
        .send = send_request,
        .turn = (uint32_t)random_from_system().state,
    };
    int rc = produce(&producer, error);
    batcher_fini(&producer.batcher);
    lines_fini(&producer.lines);
    if (file != STDIN_FILENO) {
        close(file);
    }
    return rc;
}

SESSION_COMMAND(run, act)

const struct command produce_command = {
    .name = "produce",
    .operands = "TOPIC [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Write each line of a file or of standard input as a record.",
    .details = "Lines end in LF or CRLF. A key picks the same partition as in Kafka's Java "
               "producer. Records without one go "
               "to one partition for each batch. With --acks all, a retry never makes a duplicate.",
    .options =
        {COMMAND_OPTIONS(
             {"input", "FORMAT",
              "Each line is a value (the default), or a record as consume --output json writes it.",
              .letter = 'i', .choices = COMMAND_CHOICES("text", "json")},
             {"key", "KEY", "The key of every record that has none.", .letter = 'k'},
             {"key-separator", "TEXT", "Each line is a key, this text and a value. \\t is a tab."},
             {"header", "NAME=VALUE", "A header for every record that has none.", .letter = 'H',
              .repeats = true},
             {"partition", "N", "Write every record to this partition.", .letter = 'p'},
             {"repartition", NULL, "Ignore the partitions in JSON input, and go by the keys."},
             {"compression", "CODEC", "Default: none.",
              .choices = COMMAND_CHOICES("none", "gzip", "snappy", "lz4", "zstd")},
             {"acks", "N",
              "Whom to wait for: every replica in sync (the default), the leader, or nobody.",
              .choices = COMMAND_CHOICES("all", "-1", "1", "0")}),
         session_options},
    .examples = COMMAND_EXAMPLES(
        {"One record", "echo hello | klamm produce greetings"},
        {"With keys and a header", "klamm produce users --key-separator : -H source=cli users.txt"},
        {"Import an export", "klamm produce orders --input json orders.jsonl"}),
    .run = run,
};
