/* cli/daily/group_change.c: `klamm group delete` and `klamm group reset-offsets`. */
#include "cli/commands.h"
#include "cli/daily/group_view.h"
#include "cli/output.h"
#include "protocol/messages/delete_groups.h"

static int require_no_members(const struct group_view *view, struct error *error)
{
    if (view->members.count == 0) {
        return 0;
    }
    const struct member_view *first = &view->members.items[0];
    return error_set(
        error, -EBUSY,
        "group %.*s has %zu live %s client %.*s at %.*s: stop its consumers first. One "
        "that was killed stays a member until its session times out",
        STR_ARG(view->id), view->members.count,
        view->members.count == 1 ? "member," : "members, among them", STR_ARG(first->client_id),
        STR_ARG(first->host));
}

static int try_delete(struct session *session, struct str id, struct error *error)
{
    int coordinator = session_coordinator(session, id, error);
    if (coordinator < 0) {
        return coordinator;
    }
    struct delete_groups_req req = {{&id, 1}};
    struct delete_groups_resp resp;
    int rc = session_call(session, coordinator, &delete_groups_api, &req, &resp, error);
    if (rc < 0 || resp.groups.count == 0) {
        return rc;
    }
    return session_check(resp.groups.items[0].error, resp.groups.items[0].error_message, error,
                         "deleting group %.*s", STR_ARG(id));
}

static int delete_group(struct session *session, struct error *error)
{
    struct str id = str_from(session->invocation->operands.items[0]);
    struct group_view view;
    int rc = group_view_read(session, id, &view, error);
    rc = rc < 0 ? rc : require_no_members(&view, error);
    bool existed = view.exists;
    group_view_fini(&view);

    if (rc == 0 && existed) {
        struct retry retry = {0};
        do {
            rc = try_delete(session, id, error);
        } while (session_retries(session, &retry, rc, error));
    } else if (rc == 0 && !option_given(session->invocation, "if-exists")) {
        rc = error_set(error, -ENOENT, "group %s does not exist", id.data);
    }
    return rc < 0 ? rc : output_deletion(session->invocation, "Group", id, existed, error);
}

SESSION_COMMAND(run_delete, delete_group)

const struct command group_delete_command = {
    .name = "group delete",
    .operands = "GROUP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a group that has no members, and its offsets.",
    .options = {COMMAND_OPTIONS({"if-exists", NULL, "Succeed if there is no such group."}),
                output_options, session_options},
    .examples =
        COMMAND_EXAMPLES({"In a clean-up script", "klamm group delete billing --if-exists"}),
    .run = run_delete,
};

struct reset {
    struct group_view view;
    int64_t timestamp_ms; /* Or PLACE_AT_START or PLACE_AT_END. */
    int64_t number;       /* Of --to-offset or --shift-by. */
    bool is_absolute;
    bool is_shift;
    struct places targets;
};

static int read_target(const struct invocation *invocation, struct reset *reset,
                       struct error *error)
{
    const char *const *targets =
        COMMAND_CHOICES("to-earliest", "to-latest", "to-offset", "to-datetime", "shift-by");
    reset->is_absolute = option_given(invocation, "to-offset");
    reset->is_shift = option_given(invocation, "shift-by");
    reset->timestamp_ms = option_given(invocation, "to-latest") ? PLACE_AT_END : PLACE_AT_START;
    if (options_exclude(invocation, targets, error) < 0 ||
        option_integer(invocation, "to-offset", 0, INT64_MAX, &reset->number, error) < 0 ||
        option_integer(invocation, "shift-by", -INT64_MAX, INT64_MAX, &reset->number, error) < 0 ||
        option_moment_ms(invocation, "to-datetime", &reset->timestamp_ms, error) < 0) {
        return COMMAND_MISUSED;
    }
    for (; *targets != NULL; targets++) {
        if (option_given(invocation, *targets)) {
            return 0;
        }
    }
    return usage_error(error, "say where to: --to-earliest, --to-latest, --to-offset, "
                              "--to-datetime or --shift-by");
}

/* TOPIC, or TOPIC:0,2. */
static int add_selection(struct session *session, const char *text, struct places *targets,
                         struct error *error)
{
    struct str rest = str_from(text);
    struct str topic;
    str_split(&rest, ':', &topic);
    int rc = rest.data == NULL ? places_add_topic(session, targets, topic, -1, error) : 0;
    for (struct str item; rc == 0 && str_split(&rest, ',', &item);) {
        int64_t partition;
        if (!str_to_int64(item, &partition) || partition < 0 || partition > INT32_MAX) {
            return usage_error(error, "--topic cannot be \"%s\": it must be TOPIC or TOPIC:0,2",
                               text);
        }
        rc = places_add_topic(session, targets, topic, (int32_t)partition, error);
    }
    return rc;
}

static int select_partitions(struct session *session, struct reset *reset, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    size_t cursor = 0;
    int rc = 0;
    for (const char *text; rc == 0 && (text = option_next(invocation, "topic", &cursor)) != NULL;) {
        rc = add_selection(session, text, &reset->targets, error);
    }
    if (option_given(invocation, "topic")) {
        return rc;
    }
    reset->targets = places_blank(&reset->view.committed);
    if (reset->targets.count == 0) {
        return error_set(error, -ENOENT, "group %.*s has no offsets: name the topics with --topic",
                         STR_ARG(reset->view.id));
    }
    return 0;
}

static int64_t old_offset(const struct reset *reset, const struct place *target)
{
    const struct place *old = places_find(&reset->view.committed, target->topic, target->partition);
    return old != NULL ? old->offset : PLACE_UNKNOWN;
}

/* An offset that is worked out is kept within the log, as by Kafka's tool. */
static int plan(struct session *session, struct reset *reset, struct error *error)
{
    int rc =
        places_locate(session, &reset->targets, (struct place_query){reset->timestamp_ms}, error);
    if (rc < 0 || !(reset->is_absolute || reset->is_shift)) {
        return rc;
    }
    struct places ends = places_blank(&reset->targets);
    rc = places_locate(session, &ends, (struct place_query){PLACE_AT_END}, error);
    for (size_t i = 0; rc == 0 && i < ends.count; i++) {
        struct place *target = &reset->targets.items[i];
        int64_t base = reset->is_shift ? old_offset(reset, target) : 0;
        if (base == PLACE_UNKNOWN) {
            rc = error_set(error, -ENOENT,
                           "group %.*s has no offset to shift in partition %d of %.*s",
                           STR_ARG(reset->view.id), target->partition, STR_ARG(target->topic));
        }
        int64_t wanted = saturating_add(base, reset->number);
        target->offset = MAX(target->offset, MIN(wanted, ends.items[i].offset));
    }
    VEC_FINI(&ends);
    return rc;
}

static void write_json(const struct reset *reset, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < reset->targets.count; i++) {
        const struct place *target = &reset->targets.items[i];
        json_begin_object(&json, NULL);
        json_put_str(&json, "topic", target->topic);
        json_put_int(&json, "partition", target->partition);
        output_put_count(&json, "old_offset", old_offset(reset, target));
        json_put_int(&json, "offset", target->offset);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
}

static void write_table(const struct reset *reset, struct buffer *out)
{
    struct table table = table_with(COLUMNS("TOPIC", "PARTITION", "OLD OFFSET", "NEW OFFSET"));
    for (size_t i = 0; i < reset->targets.count; i++) {
        const struct place *target = &reset->targets.items[i];
        table_add(&table, "%.*s", STR_ARG(target->topic));
        table_add(&table, "%d", target->partition);
        table_add_count(&table, old_offset(reset, target));
        table_add_count(&table, target->offset);
    }
    table_finish(&table, out);
}

static int reset_offsets(struct session *session, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    struct committer committer = {str_from(invocation->operands.items[0]), .generation = -1};
    struct reset reset = {0};
    int rc = read_target(invocation, &reset, error);
    rc = rc < 0 ? rc : group_view_read(session, committer.group, &reset.view, error);
    rc = rc < 0 ? rc : require_no_members(&reset.view, error);
    rc = rc < 0 ? rc : select_partitions(session, &reset, error);
    rc = rc < 0 ? rc : plan(session, &reset, error);
    if (rc == 0 && !option_given(invocation, "dry-run")) {
        rc = places_commit(session, committer, &reset.targets, error);
    }
    if (rc == 0) {
        struct buffer out = {0};
        (output_is_json(invocation) ? write_json : write_table)(&reset, &out);
        rc = output_finish(&out, error);
    }
    VEC_FINI(&reset.targets);
    group_view_fini(&reset.view);
    return rc;
}

SESSION_COMMAND(run_reset_offsets, reset_offsets)

const struct command group_reset_offsets_command = {
    .name = "group reset-offsets",
    .operands = "GROUP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Move the offsets of a group that has no members.",
    .details = "An offset that would lie outside a partition's log goes to the nearer end.",
    .options =
        {COMMAND_OPTIONS(
             {"topic", "TOPIC[:0,2]",
              "A topic, or some of its partitions. Default: wherever the group has an offset.",
              .letter = 't', .repeats = true},
             {"to-earliest", NULL, "To the oldest record."}, {"to-latest", NULL, "To the end."},
             {"to-offset", "N", "To this offset."},
             {"to-datetime", "TIME",
              "To the first record from this time on: ISO 8601 (UTC unless it says otherwise), "
              "milliseconds since 1970, or an age such as 15m."},
             {"shift-by", "N", "Forward by N, or with -N back."},
             {"dry-run", NULL, "Only show what would change."}),
         output_options, session_options},
    .examples = COMMAND_EXAMPLES(
        {"Read everything again", "klamm group reset-offsets billing --to-earliest"},
        {"Skip one record", "klamm group reset-offsets billing --topic orders:2 --shift-by 1"}),
    .run = run_reset_offsets,
};
