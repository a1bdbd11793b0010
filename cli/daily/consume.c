/* cli/daily/consume.c: `klamm consume`. */
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/times.h"
#include "cli/commands.h"
#include "cli/daily/fetcher.h"
#include "cli/daily/member.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/schema_decoder.h"
#include "web/records/export.h"

enum {
    POLL_MS = 300,
    HEARTBEAT_MS = 1000,
    GROWTH_CHECK_MS = 5000,
    OUTPUT_BYTES = 256 << 10,
    EVERY_PARTITION = -1,
};

struct consumer {
    struct session *session;
    struct fetcher fetcher;
    struct member member; /* Without a group, unused. */
    struct buffer out;
    struct progress progress;
    struct schema_decoder *decoder; /* NULL without --decode. */

    int64_t partition; /* Or EVERY_PARTITION. */
    int64_t start_ms;  /* Or PLACE_AT_START or PLACE_AT_END. */
    int64_t offset;    /* With `has_offset`. A negative one counts back from the end. */
    bool has_offset;
    bool stops_at_end;
    int64_t timeout_ms;
    bool writes_json;
    bool escapes; /* A terminal shows the text. */
    struct str key_separator;

    int32_t partition_count; /* Of the topic, when the positions were last set. */
    int64_t heartbeat_ms;    /* When the next is due; likewise below. */
    int64_t growth_check_ms;
};

/* A signal handler has no context to keep this in. */
static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

/* The first signal lets a member commit and leave. A second ends the process. */
static void catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigemptyset(&action.sa_mask);
    ASSERT(sigaction(SIGINT, &action, NULL) == 0 && sigaction(SIGTERM, &action, NULL) == 0);
}

static bool has_group(const struct consumer *consumer)
{
    return consumer->member.identity.group.data != NULL;
}

static void write_text(struct consumer *consumer, struct bytes bytes)
{
    struct str text = bytes.data != NULL ? bytes_str(bytes) : STR("null");
    if (consumer->escapes) {
        output_escape(&consumer->out, text);
    } else {
        buffer_append(&consumer->out, text.data, text.size);
    }
}

static int print_record(struct fetcher *fetcher, int32_t partition, const struct record *record,
                        struct error *error)
{
    struct consumer *consumer = CONTAINER_OF(fetcher, struct consumer, fetcher);
    struct buffer *out = &consumer->out;
    struct decoded_record decoded = {0};
    if (consumer->decoder != NULL) {
        bool wants_key = consumer->writes_json || consumer->key_separator.data != NULL;
        int rc =
            schema_decoder_run(consumer->decoder, partition, record, wants_key, &decoded, error);
        if (rc < 0) {
            return rc;
        }
    }
    if (consumer->writes_json) {
        struct json json = {.out = out};
        json_begin_object(&json, NULL);
        export_write(&json, fetcher->topic, partition, record);
        decoded_record_write(&json, &decoded);
        json_end_object(&json);
    } else {
        if (consumer->key_separator.data != NULL) {
            write_text(consumer, decoded.key.data != NULL ? decoded.key : record->key);
            buffer_append(out, consumer->key_separator.data, consumer->key_separator.size);
        }
        write_text(consumer, decoded.value.data != NULL ? decoded.value : record->value);
    }
    buffer_append(out, "\n", 1);
    consumer->progress.count++;
    consumer->progress.bytes += (int64_t)(record->key.size + record->value.size);
    return out->size >= OUTPUT_BYTES ? output_flush(out, error) : 0;
}

static int read_options(struct consumer *consumer, struct error *error)
{
    const struct invocation *invocation = consumer->session->invocation;
    consumer->stops_at_end = option_given(invocation, "until-end");
    consumer->has_offset = option_given(invocation, "offset");
    consumer->writes_json = output_is_json(invocation);
    consumer->key_separator = option_separator(invocation, "key-separator");
    consumer->fetcher.reads_committed = option_given(invocation, "read-committed");
    consumer->member.identity.group = str_from(option_value(invocation, "group"));
    bool starts_first = option_given(invocation, "from-beginning") || consumer->stops_at_end ||
                        consumer->has_offset;
    consumer->start_ms = starts_first ? PLACE_AT_START : PLACE_AT_END;

    if (consumer->writes_json && consumer->key_separator.data != NULL) {
        return usage_error(error, "--key-separator is only for text output");
    }
    int64_t *count = &consumer->fetcher.wanted_records;
    bool is_misused =
        options_exclude(invocation, COMMAND_CHOICES("from-beginning", "offset", "since"), error) ||
        options_exclude(invocation, COMMAND_CHOICES("group", "partition"), error) ||
        option_integer(invocation, "partition", 0, INT32_MAX, &consumer->partition, error) ||
        option_integer(invocation, "offset", -INT64_MAX, INT64_MAX, &consumer->offset, error) ||
        option_integer(invocation, "count", 1, INT64_MAX, count, error) ||
        option_moment_ms(invocation, "since", &consumer->start_ms, error) ||
        option_duration_ms(invocation, "timeout", &consumer->timeout_ms, error);
    return is_misused ? COMMAND_MISUSED : 0;
}

/* Sets the positions, and the ends if reading stops there. `known` gives the positions that do not
 * come from the options. */
static int find_positions(struct consumer *consumer, const struct places *known,
                          struct error *error)
{
    struct fetcher *fetcher = &consumer->fetcher;
    struct place_query query = {consumer->start_ms, fetcher->reads_committed};
    int rc = places_locate(consumer->session, &fetcher->positions, query, error);

    struct places ends = places_blank(&fetcher->positions);
    if (rc == 0 && (consumer->stops_at_end || consumer->has_offset)) {
        query.timestamp_ms = PLACE_AT_END;
        rc = places_locate(consumer->session, &ends, query, error);
    }
    for (size_t i = 0; rc == 0 && i < ends.count; i++) {
        struct place *position = &fetcher->positions.items[i];
        const struct place *given = places_find(known, position->topic, position->partition);
        if (given != NULL) {
            position->offset = given->offset;
        } else if (consumer->has_offset) {
            int64_t end = ends.items[i].offset;
            int64_t wanted = consumer->offset < 0 ? end + consumer->offset : consumer->offset;
            position->offset = MAX(position->offset, MIN(wanted, end));
        }
        /* Ends that are set stay, or a busy topic's would recede with each rebalance. */
        if (consumer->stops_at_end &&
            !places_find(&fetcher->ends, position->topic, position->partition)) {
            *places_add(&fetcher->ends, position->topic, position->partition) = ends.items[i];
        }
    }
    VEC_FINI(&ends);
    return rc;
}

/* A partition that the topic has gained since the start is read from its beginning. */
static int add_gained_partitions(struct consumer *consumer, const struct places *all,
                                 struct places *known, struct error *error)
{
    struct places gained = {0};
    for (size_t i = (size_t)consumer->partition_count; i > 0 && i < all->count; i++) {
        if (places_find(known, all->items[i].topic, all->items[i].partition) == NULL) {
            VEC_PUSH(&gained, all->items[i]);
        }
    }
    int rc = places_locate(consumer->session, &gained, (struct place_query){PLACE_AT_START}, error);
    for (size_t i = 0; i < gained.count; i++) {
        *places_add(known, gained.items[i].topic, gained.items[i].partition) = gained.items[i];
    }
    consumer->partition_count = (int32_t)all->count;
    VEC_FINI(&gained);
    return rc;
}

/* If the group has moved on, the records since the last commit will be read again. */
static int commit(struct consumer *consumer, struct error *error)
{
    const struct places *positions = &consumer->fetcher.positions;
    if (!has_group(consumer) || positions->count == 0) {
        return 0;
    }
    return places_commit(consumer->session, consumer->member.identity, positions, error);
}

/* Decides what to read and from where: at the start, in a rebalance and when the topic grows. */
static int take_partitions(struct consumer *consumer, struct error *error)
{
    struct session *session = consumer->session;
    struct fetcher *fetcher = &consumer->fetcher;
    struct places known = fetcher->positions;
    struct places all = {0};
    fetcher->positions = (struct places){0};

    int rc = places_add_topic(session, &all, fetcher->topic, (int32_t)consumer->partition, error);
    if (rc == 0 && has_group(consumer)) {
        known.count = 0;
        rc = member_join(&consumer->member, &fetcher->positions, error);
        rc = rc < 0 ? rc
                    : places_read_committed(session, consumer->member.identity.group,
                                            fetcher->reads_committed, &known, error);
    } else {
        fetcher->positions = places_blank(&all);
    }
    rc = rc < 0 ? rc : add_gained_partitions(consumer, &all, &known, error);
    rc = rc < 0 ? rc : find_positions(consumer, &known, error);
    VEC_FINI(&known);
    VEC_FINI(&all);
    return rc < 0 ? rc : commit(consumer, error);
}

/* Returns -ESTALE if the partitions must be taken again. */
static int keep_house(struct consumer *consumer, struct error *error)
{
    int64_t now_ms = time_monotonic_ms();
    int rc = 0;
    if (has_group(consumer) && now_ms >= consumer->heartbeat_ms) {
        consumer->heartbeat_ms = now_ms + HEARTBEAT_MS;
        rc = member_heartbeat(&consumer->member, error);
    }
    if (rc < 0 || consumer->partition != EVERY_PARTITION || consumer->stops_at_end ||
        now_ms < consumer->growth_check_ms) {
        return rc;
    }
    consumer->growth_check_ms = now_ms + GROWTH_CHECK_MS;
    struct places all = {0};
    session_forget_topics(consumer->session);
    rc = places_add_topic(consumer->session, &all, consumer->fetcher.topic, EVERY_PARTITION, error);
    bool has_grown = all.count > (size_t)consumer->partition_count;
    VEC_FINI(&all);
    return has_grown ? -ESTALE : rc;
}

/* Offsets are committed only after their records have been written out. */
static int step(struct consumer *consumer, int32_t wait_ms, struct error *error)
{
    int rc = fetcher_poll(&consumer->fetcher, wait_ms, error);
    int flushed = output_flush(&consumer->out, error);
    if (rc < 0 || flushed < 0) {
        return flushed < 0 ? flushed : rc;
    }
    progress_show(&consumer->progress);
    rc = consumer->fetcher.is_flowing ? commit(consumer, error) : 0;
    return rc < 0 ? rc : keep_house(consumer, error);
}

static bool is_finished(const struct consumer *consumer)
{
    return is_interrupted || consumer->fetcher.wanted_records == 0 ||
           (consumer->stops_at_end && fetcher_is_at_end(&consumer->fetcher));
}

static int consume(struct consumer *consumer, struct error *error)
{
    int rc = take_partitions(consumer, error);
    int64_t deadline_ms = saturating_add(time_monotonic_ms(), consumer->timeout_ms);
    while (rc == -ESTALE || (rc == 0 && !is_finished(consumer))) {
        int64_t count_before = consumer->progress.count;
        int64_t left_ms = MAX(deadline_ms - time_monotonic_ms(), 0);
        bool rejoins = rc == -ESTALE;
        rc = rejoins ? take_partitions(consumer, error)
                     : step(consumer, (int32_t)MIN(left_ms, POLL_MS), error);
        if (rejoins || consumer->progress.count > count_before) {
            deadline_ms = saturating_add(time_monotonic_ms(), consumer->timeout_ms);
        } else if (rc == 0 && left_ms == 0 && !consumer->fetcher.is_flowing) {
            break;
        }
    }
    if (rc == 0 && !is_finished(consumer) &&
        (consumer->stops_at_end || option_given(consumer->session->invocation, "count"))) {
        return error_set(error, -ETIMEDOUT, "no record came for %s (records read: %" PRId64 ")",
                         option_value(consumer->session->invocation, "timeout"),
                         consumer->progress.count);
    }
    return rc;
}

static int act(struct session *session, struct error *error)
{
    struct str topic = str_from(session->invocation->operands.items[0]);
    struct consumer consumer = {
        .session = session,
        .fetcher = {session, topic, .wanted_records = INT64_MAX, .on_record = print_record},
        .member = {session, topic},
        .progress = progress_start("records", STDOUT_FILENO),
        .partition = EVERY_PARTITION,
        .timeout_ms = INT64_MAX,
        .escapes = isatty(STDOUT_FILENO),
        .growth_check_ms = time_monotonic_ms() + GROWTH_CHECK_MS,
    };
    int rc = read_options(&consumer, error);
    if (rc == 0 && has_group(&consumer)) {
        catch_interruptions();
    }
    if (option_given(session->invocation, "decode")) {
        consumer.decoder = schema_decoder_new(session->invocation);
    }
    rc = rc < 0 ? rc : consume(&consumer, error);
    schema_decoder_free(consumer.decoder);
    progress_finish(&consumer.progress);
    member_leave(&consumer.member);
    fetcher_fini(&consumer.fetcher);
    buffer_fini(&consumer.out);
    return rc;
}

SESSION_COMMAND(run, act)

const struct command consume_command = {
    .name = "consume",
    .operands = "TOPIC",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the records of a topic, one a line.",
    .details =
        "By default it starts at the end, and waits for new records until it is interrupted. "
        "With --group it starts at the group's offsets where there are any, shares the "
        "partitions with the other members, and commits what it has printed.",
    .options =
        {COMMAND_OPTIONS(
             {"from-beginning", NULL, "Start at the oldest record."},
             {"offset", "N", "Start at this offset in each partition; -N is N before the end."},
             {"since", "TIME",
              "Start at this time: ISO 8601 (UTC unless it says otherwise), milliseconds since "
              "1970, or an age such as 15m."},
             {"partition", "N", "Read only this partition.", .letter = 'p'},
             {"group", "GROUP", "Read as a member of this consumer group.", .letter = 'g'},
             {"read-committed", NULL, "Leave out aborted transactions, and wait for open ones."},
             {"count", "N", "Stop after N records.", .letter = 'n'},
             {"until-end", NULL,
              "Stop at the present end. The default start is then the beginning.", .letter = 'e'},
             {"timeout", "DURATION",
              "Stop when no record comes for this long: a failure if --count is not reached."},
             {"key-separator", "TEXT",
              "Print the key and this text before each value. \\t is a tab."},
             {"decode", NULL,
              "Print Avro, Protobuf and JSON Schema records as JSON, with their schemas from the "
              "registry at --url."},
             {"output", "FORMAT", "Print the values (the default), or whole records without loss.",
              .letter = 'o', .choices = COMMAND_CHOICES("text", "json")}),
         session_options, remote_options},
    .examples = COMMAND_EXAMPLES(
        {"Follow a topic, from its last ten records", "klamm consume orders --offset -10"},
        {"Export it", "klamm consume orders --until-end --output json > orders.jsonl"},
        {"Wait for one record, in a script",
         "klamm consume replies --from-beginning --count 1 --timeout 10s"}),
    .run = run,
};
