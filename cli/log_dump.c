/* cli/log_dump.c: `klamm log dump`. */
#include <errno.h>

#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "protocol/records/marker.h"
#include "protocol/records/record.h"
#include "storage/checkpoint.h"
#include "storage/index.h"
#include "storage/offline/files.h"
#include "storage/start_mark.h"

enum { FLUSH_BYTES = 64 << 10 };

/* Prints lines of named values: "batch position=0 ..." or {"type": "batch", "position": 0, ...}. */
struct dump {
    struct fs fs;
    const char *path;
    bool is_json;
    bool shows_records;
    struct buffer out;
    struct json json;
    struct codecs codecs;
    int64_t damage_count;
};

static void begin_line(struct dump *dump, const char *type)
{
    if (dump->is_json) {
        json_begin_object(&dump->json, NULL);
        json_put_text(&dump->json, "type", type);
    } else {
        buffer_format(&dump->out, "%s", type);
    }
}

static void put_number(struct dump *dump, const char *name, int64_t number)
{
    if (dump->is_json) {
        json_put_int(&dump->json, name, number);
    } else {
        buffer_format(&dump->out, " %s=%lld", name, (long long)number);
    }
}

static void put_word(struct dump *dump, const char *name, const char *word)
{
    if (dump->is_json) {
        json_put_text(&dump->json, name, word);
    } else {
        buffer_format(&dump->out, " %s=%s", name, word);
    }
}

/* A JSON string in both forms. Bytes that are not UTF-8 go under NAME_base64. */
static void put_bytes(struct dump *dump, const char *name, struct bytes bytes)
{
    struct json alone = {.out = &dump->out};
    struct json *json = dump->is_json ? &dump->json : &alone;
    bool is_text = utf8_is_valid(bytes_str(bytes));
    char *key = xformat(is_text ? "%s" : "%s_base64", name);

    if (dump->is_json) {
        json_put_key(json, str_from(key));
    } else {
        buffer_format(&dump->out, " %s=", key);
    }
    if (is_text) {
        json_put_str(json, NULL, bytes_str(bytes));
    } else {
        json_put_base64(json, NULL, bytes);
    }
    free(key);
}

static void end_line(struct dump *dump)
{
    if (dump->is_json) {
        json_end_object(&dump->json);
        json_end_line(&dump->json);
    } else {
        buffer_append(&dump->out, "\n", 1);
    }
}

static int drain(struct dump *dump, struct error *error)
{
    return dump->out.size >= FLUSH_BYTES ? output_flush(&dump->out, error) : 0;
}

static void print_damage(struct dump *dump, const struct error *symptom)
{
    dump->damage_count++;
    begin_line(dump, "damage");
    put_bytes(dump, "message", str_bytes(str_from(symptom->message)));
    end_line(dump);
}

/* Segments */

static void print_record(struct dump *dump, const struct record *record)
{
    struct record_headers rest = record->headers;

    begin_line(dump, "record");
    put_number(dump, "offset", record->offset);
    put_number(dump, "timestamp", record->timestamp_ms);
    put_bytes(dump, "key", record->key);
    put_bytes(dump, "value", record->value);
    end_line(dump);
    for (struct record_header header; record_headers_next(&rest, &header);) {
        begin_line(dump, "header");
        put_number(dump, "offset", record->offset);
        put_bytes(dump, "key", str_bytes(header.key));
        put_bytes(dump, "value", header.value);
        end_line(dump);
    }
}

static void print_records(struct dump *dump, const struct batch *batch)
{
    struct record_reader reader;
    struct error symptom;
    int rc = record_reader_init(&reader, batch, &dump->codecs, &symptom);

    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        print_record(dump, &record);
    }
    if (rc < 0 || record_reader_finish(&reader, &symptom) < 0) {
        print_damage(dump, &symptom);
    }
}

static void print_batch(struct dump *dump, const struct batch *batch, int64_t position)
{
    const struct batch_header *header = &batch->header;
    enum codec codec = batch_codec(header);
    struct marker marker;
    bool is_marker = marker_read(batch, &marker);

    begin_line(dump, "batch");
    put_number(dump, "position", position);
    put_number(dump, "bytes", header->size_bytes);
    put_number(dump, "base_offset", header->base_offset);
    put_number(dump, "last_offset", batch_last_offset(header));
    put_number(dump, "records", header->record_count);
    put_word(dump, "kind",
             batch_is_control(header)         ? "control"
             : batch_is_transactional(header) ? "transactional"
                                              : "plain");
    put_word(dump, "codec", codec < CODEC_COUNT ? codec_name(codec) : "unknown");
    put_number(dump, "leader_epoch", header->leader_epoch);
    put_number(dump, batch_has_append_time(header) ? "append_time" : "max_timestamp",
               header->max_timestamp_ms);
    if (batch_has_delete_horizon(header)) {
        put_number(dump, "delete_horizon", header->base_timestamp_ms);
    }
    if (batch_has_producer(header)) {
        put_number(dump, "producer_id", header->producer.id);
        put_number(dump, "producer_epoch", header->producer.epoch);
        put_number(dump, "base_sequence", header->producer.base_sequence);
    }
    if (is_marker) {
        put_word(dump, "marker", marker.commit ? "commit" : "abort");
        put_number(dump, "coordinator_epoch", marker.coordinator_epoch);
    }
    end_line(dump);
    if (dump->shows_records && !is_marker) {
        print_records(dump, batch);
    }
}

static int dump_batches(struct dump *dump, struct error *error)
{
    struct scanner scanner;
    struct batch batch;
    int rc = offline_scan(&scanner, &dump->fs, dump->path, 0, error);

    while (rc == 0 && (rc = scanner_next(&scanner, &batch, error)) != 0) {
        if (rc > 0) {
            print_batch(dump, &batch, scanner.next.position - batch.header.size_bytes);
            rc = drain(dump, error);
        } else if (rc == -EBADMSG && (rc = offline_rest_is_zeros(&scanner, error)) == 0) {
            print_damage(dump, error);
            rc = scanner_skip_damage(&scanner, error);
        }
    }
    scanner_close(&scanner);
    return MIN(rc, 0);
}

/* Indexes */

static void print_entry(struct dump *dump, enum index_kind kind, const uint8_t *stored,
                        int64_t base_offset)
{
    if (kind == INDEX_ABORTED) {
        struct aborted_transaction aborted = aborted_transaction_load(stored);
        begin_line(dump, "aborted");
        put_number(dump, "producer_id", aborted.producer_id);
        put_number(dump, "first_offset", aborted.first_offset);
        put_number(dump, "last_offset", aborted.last_offset);
        put_number(dump, "last_stable_offset", aborted.last_stable_offset);
    } else {
        struct index_entry entry = offline_index_entry(kind, stored, base_offset);
        begin_line(dump, "entry");
        put_number(dump, "offset", entry.offset);
        put_number(dump, kind == INDEX_OFFSETS ? "position" : "timestamp",
                   kind == INDEX_OFFSETS ? entry.position : entry.timestamp_ms);
    }
    end_line(dump);
}

static int dump_index(struct dump *dump, struct segment_name name, struct error *error)
{
    enum index_kind kind = (enum index_kind)name.file;
    struct buffer entries = {0};
    struct error symptom;
    int read_rc = offline_read_index(&dump->fs, dump->path, kind, &entries, &symptom);
    int rc = 0;

    for (size_t at = 0; rc == 0 && at < entries.size; at += index_entry_bytes(kind)) {
        print_entry(dump, kind, entries.data + at, name.base_offset);
        rc = drain(dump, error);
    }
    buffer_fini(&entries);
    if (rc == 0 && read_rc < 0) {
        *error = symptom;
        rc = read_rc;
    }
    return rc;
}

/* Checkpoints and start marks */

static void print_producers(struct dump *dump, const struct producers *producers)
{
    MAP_FOR_EACH (&producers->by_id, const struct producer, producer) {
        begin_line(dump, "producer");
        put_number(dump, "producer_id", producer->state.id);
        put_number(dump, "producer_epoch", producer->state.epoch);
        put_number(dump, "last_sequence", producer_last_sequence(&producer->state));
        put_number(dump, "transaction_offset", producer->state.transaction_first_offset);
        end_line(dump);
    }
}

static void print_state(struct dump *dump, const struct log_state *state)
{
    begin_line(dump, "log");
    put_number(dump, "start_offset", state->start_offset);
    put_number(dump, "end_offset", state->end_offset);
    put_number(dump, "cleaned_offset", state->cleaned_offset);
    end_line(dump);
    for (size_t i = 0; i < state->segments.count; i++) {
        const struct summary *summary = &state->segments.items[i]->summary;
        begin_line(dump, "segment");
        put_number(dump, "base_offset", summary->base_offset);
        put_number(dump, "end_offset", summary->end_offset);
        put_number(dump, "bytes", summary->size_bytes);
        put_number(dump, "max_timestamp", summary->max_timestamp_ms);
        end_line(dump);
    }
    for (size_t i = 0; i < state->epochs.count; i++) {
        begin_line(dump, "epoch");
        put_number(dump, "leader_epoch", state->epochs.items[i].epoch);
        put_number(dump, "start_offset", state->epochs.items[i].offset);
        end_line(dump);
    }
    print_producers(dump, &state->producers);
}

static int dump_checkpoint(struct dump *dump, struct error *error)
{
    struct log_state state;

    log_state_init(&state);
    int rc = offline_read_checkpoint(&dump->fs, dump->path, &state, error);
    if (rc == 0) {
        print_state(dump, &state);
    }
    log_state_fini(&state);
    return rc;
}

static int dump_start_mark(struct dump *dump, int64_t offset, struct error *error)
{
    struct producers producers;

    producers_init(&producers);
    int rc = start_mark_read(&dump->fs, dump->path, &producers, error);
    if (rc == 0) {
        begin_line(dump, "log");
        put_number(dump, "start_offset", offset);
        end_line(dump);
        print_producers(dump, &producers);
    }
    producers_fini(&producers);
    return rc;
}

static int dump_file(struct dump *dump, struct error *error)
{
    const char *slash = strrchr(dump->path, '/');
    const char *text = slash != NULL ? slash + 1 : dump->path;
    struct segment_name name;
    int64_t offset;

    if (start_mark_parse(text, &offset)) {
        return dump_start_mark(dump, offset, error);
    }
    if (strcmp(text, CHECKPOINT_NAME) == 0) {
        return dump_checkpoint(dump, error);
    }
    if (segment_name_parse(text, &name) && name.file != SEGMENT_LOG) {
        return dump_index(dump, name, error);
    }
    if (str_has_suffix(str_from(text), STR("index"))) {
        return usage_error(error, "%s must keep the name that gives its segment's base offset",
                           dump->path);
    }
    return dump_batches(dump, error);
}

static int run(const struct invocation *invocation, struct error *error)
{
    struct dump dump = {
        .fs = fs_system(),
        .path = invocation->operands.items[0],
        .is_json = output_is_json(invocation),
        .shows_records = !option_given(invocation, "batches"),
    };
    struct error write_error;

    dump.json.out = &dump.out;
    int rc = dump_file(&dump, error);
    int write_rc = output_finish(&dump.out, rc < 0 ? &write_error : error);
    codecs_fini(&dump.codecs);
    if (rc == 0 && write_rc == 0 && dump.damage_count > 0) {
        return error_set(error, -EBADMSG, "%s is damaged", dump.path);
    }
    return rc < 0 ? rc : write_rc;
}

const struct command log_dump_command = {
    .name = "log dump",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print what a segment, an index or a checkpoint holds.",
    .details = "FILE is a .log, .index, .timeindex or .txnindex file of klamm or of Apache Kafka, "
               "a klamm.checkpoint, a .start file, or a file from set-aside/. Each batch, record, "
               "header and "
               "entry gets a line. Bytes that are not UTF-8 are shown in base64. Damage is "
               "printed where it lies, and makes the exit status 1.",
    .options = {COMMAND_OPTIONS({"batches", NULL, "Leave out the records."}), output_options},
    .examples = COMMAND_EXAMPLES({"Print the records of a segment",
                                  "klamm log dump klamm-data/orders-0/00000000000000000000.log"}),
    .run = run,
};
