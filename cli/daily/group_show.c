/* cli/daily/group_show.c: `klamm group list` and `klamm group describe`. */
#include "cli/commands.h"
#include "cli/daily/group_view.h"
#include "cli/output.h"
#include "protocol/messages/list_groups.h"

struct group_ids VEC_OF(struct str);

static void put_summary(struct json *json, const struct group_view *view)
{
    json_put_str(json, "name", view->id);
    json_put_text(json, "protocol", view->protocol);
    json_put_str(json, "state", view->state);
    json_put_int(json, "member_count", (int64_t)view->members.count);
    output_put_count(json, "lag", group_view_total_lag(view));
}

static void write_summaries(const struct group_view *views, size_t count, struct buffer *out)
{
    struct table table = table_with(COLUMNS("GROUP", "PROTOCOL", "STATE", "MEMBERS", "LAG"));
    for (size_t i = 0; i < count; i++) {
        table_add(&table, "%.*s", STR_ARG(views[i].id));
        table_add(&table, "%s", views[i].protocol);
        table_add(&table, "%.*s", STR_ARG(views[i].state));
        table_add(&table, "%zu", views[i].members.count);
        table_add_count(&table, group_view_total_lag(&views[i]));
    }
    table_finish(&table, out);
}

static void write_json_summaries(const struct group_view *views, size_t count, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(&json, NULL);
        put_summary(&json, &views[i]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
}

/* Each broker lists the groups that it coordinates. */
static int try_list(struct session *session, struct group_ids *ids, struct error *error)
{
    struct metadata_resp_topic_array topics;
    int rc = session_all_topics(session, &topics, error);
    ids->count = 0;
    for (size_t i = 0; rc == 0 && i < session->brokers.count; i++) {
        struct list_groups_resp resp;
        rc = session_call(session, session->brokers.items[i].id, &list_groups_api,
                          &list_groups_req_defaults, &resp, error);
        rc = rc < 0 ? rc : session_check(resp.error, STR_NULL, error, "listing groups");
        for (int32_t g = 0; rc == 0 && g < resp.groups.count; g++) {
            VEC_PUSH(ids, resp.groups.items[g].group_id);
        }
    }
    return rc;
}

static int compare_ids(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

static int list(struct session *session, struct error *error)
{
    struct group_ids ids = {0};
    struct retry retry = {0};
    int rc;
    do {
        rc = try_list(session, &ids, error);
    } while (session_retries(session, &retry, rc, error));
    VEC_SORT(&ids, compare_ids);

    struct group_view *views = ARENA_ARRAY(&session->arena, struct group_view, ids.count);
    size_t count = 0;
    for (size_t i = 0; rc == 0 && i < ids.count; i++) {
        rc = group_view_read(session, ids.items[i], &views[count], error);
        count += views[count].exists; /* Share and streams groups are not consumer groups. */
    }
    if (rc == 0) {
        struct buffer out = {0};
        (output_is_json(session->invocation) ? write_json_summaries : write_summaries)(views, count,
                                                                                       &out);
        rc = output_finish(&out, error);
    }
    for (size_t i = 0; i < count; i++) {
        group_view_fini(&views[i]);
    }
    VEC_FINI(&ids);
    return rc;
}

SESSION_COMMAND(run_list, list)

const struct command group_list_command = {
    .name = "group list",
    .summary = "List the consumer groups, with their lag.",
    .options = {output_options, session_options},
    .examples = COMMAND_EXAMPLES({"For a script", "klamm group list --output json"}),
    .run = run_list,
};

static void write_json(const struct group_view *view, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_object(&json, NULL);
    put_summary(&json, view);
    json_put_str(&json, "assignor", view->assignor.size > 0 ? view->assignor : STR_NULL);
    json_begin_array(&json, "members");
    for (size_t i = 0; i < view->members.count; i++) {
        const struct member_view *member = &view->members.items[i];
        json_begin_object(&json, NULL);
        json_put_str(&json, "member_id", member->id);
        json_put_str(&json, "instance_id", member->instance_id);
        json_put_str(&json, "client_id", member->client_id);
        json_put_str(&json, "host", member->host);
        json_end_object(&json);
    }
    json_end_array(&json);

    json_begin_array(&json, "partitions");
    for (size_t i = 0; i < view->committed.count; i++) {
        const struct member_view *owner = group_view_owner(view, i);
        json_begin_object(&json, NULL);
        json_put_str(&json, "topic", view->committed.items[i].topic);
        json_put_int(&json, "partition", view->committed.items[i].partition);
        output_put_count(&json, "offset", view->committed.items[i].offset);
        output_put_count(&json, "end_offset", view->ends.items[i].offset);
        output_put_count(&json, "lag", group_view_lag(view, i));
        json_put_str(&json, "member_id", owner != NULL ? owner->id : STR_NULL);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    json_end_line(&json);
}

static void write_tables(const struct group_view *view, struct buffer *out)
{
    write_summaries(view, 1, out);
    struct table table =
        table_with(COLUMNS("TOPIC", "PARTITION", "OFFSET", "END", "LAG", "MEMBER"));
    for (size_t i = 0; i < view->committed.count; i++) {
        const struct member_view *owner = group_view_owner(view, i);
        struct str owner_id = owner != NULL ? owner->id : STR_NULL;
        table_add(&table, "%.*s", STR_ARG(view->committed.items[i].topic));
        table_add(&table, "%d", view->committed.items[i].partition);
        table_add_count(&table, view->committed.items[i].offset);
        table_add_count(&table, view->ends.items[i].offset);
        table_add_count(&table, group_view_lag(view, i));
        table_add(&table, "%.*s", STR_ARG(owner_id));
    }
    buffer_format(out, "\n");
    table_finish(&table, out);
    if (view->members.count == 0) {
        return;
    }

    table = table_with(COLUMNS("MEMBER", "INSTANCE", "CLIENT", "HOST", "PARTITIONS"));
    for (size_t i = 0; i < view->members.count; i++) {
        const struct member_view *member = &view->members.items[i];
        table_add(&table, "%.*s", STR_ARG(member->id));
        table_add(&table, "%.*s", STR_ARG(member->instance_id));
        table_add(&table, "%.*s", STR_ARG(member->client_id));
        table_add(&table, "%.*s", STR_ARG(member->host));
        table_add(&table, "%zu", member->assigned.count);
    }
    buffer_format(out, "\n");
    table_finish(&table, out);
}

static int describe(struct session *session, struct error *error)
{
    const char *id = session->invocation->operands.items[0];
    struct group_view view;
    int rc = group_view_read(session, str_from(id), &view, error);
    if (rc == 0 && !view.exists) {
        rc = error_set(error, -ENOENT, "group %s does not exist", id);
    }
    if (rc == 0) {
        struct buffer out = {0};
        (output_is_json(session->invocation) ? write_json : write_tables)(&view, &out);
        rc = output_finish(&out, error);
    }
    group_view_fini(&view);
    return rc;
}

SESSION_COMMAND(run_describe, describe)

const struct command group_describe_command = {
    .name = "group describe",
    .operands = "GROUP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show a group's members, and its offset and lag in each partition.",
    .options = {output_options, session_options},
    .examples = COMMAND_EXAMPLES({"See how far behind it is", "klamm group describe billing"}),
    .run = run_describe,
};
