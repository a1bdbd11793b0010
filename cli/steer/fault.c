/* cli/steer/fault.c: `klamm fault`, which makes clients' requests go wrong on purpose. */
#include "cli/commands.h"
#include "cli/remote.h"

static const struct remote_column columns[] = {
    {"ID", "id"},
    {"API", "api"},
    {"TOPIC", "topic"},
    {"PARTITION", "partition"},
    {"GROUP", "group"},
    {"CLIENT-ID", "client_id"},
    {"ACTION", "action"},
    {"ERROR", "error"},
    {"WHEN", "when"},
    {"DELAY-MS", "delay_ms"},
    {"PROBABILITY", "probability"},
    {"COUNT", "count"},
    {"HITS", "hits"},
    {0},
};

static int put_probability(struct remote *remote, struct error *error)
{
    const char *text = option_value(remote->invocation, "probability");
    if (text == NULL) {
        return option_given(remote->invocation, "seed")
                   ? usage_error(error, "--seed needs --probability")
                   : 0;
    }
    char *end;
    double probability = strtod(text, &end);
    if (end == text || *end != '\0' || !(probability >= 0 && probability <= 1)) {
        return usage_error(error, "--probability must be a number from 0 to 1, such as 0.05");
    }
    json_put_double(&remote->json, "probability", probability);
    return 0;
}

static int add(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    struct json *json = &remote->json;
    int64_t delay_ms = 0;

    json_begin_object(json, NULL);
    int rc =
        options_exclude(invocation, COMMAND_CHOICES("error", "disconnect", "no-answer"), error);
    rc = rc < 0 ? rc : option_duration_ms(invocation, "delay", &delay_ms, error);
    rc = rc < 0 ? rc : put_probability(remote, error);
    if (rc < 0) {
        return rc;
    }
    remote_put_options(remote, COMMAND_CHOICES("api", "topic", "partition", "group", "client-id",
                                               "error", "count", "seed"));
    json_put_int(json, "delay_ms", delay_ms);
    json_put_text(json, "when", option_given(invocation, "after") ? "after" : NULL);
    if (option_given(invocation, "disconnect") || option_given(invocation, "no-answer")) {
        json_put_text(json, "action",
                      option_given(invocation, "disconnect") ? "disconnect" : "no-answer");
    }
    json_end_object(json);

    rc = remote_call(remote, error, "POST", "/api/v1/faults");
    if (rc == 0 && option_given(invocation, "probability")) {
        return remote_say(remote, error, "Added fault %s, with seed %s.",
                          remote_member(remote, "id"), remote_member(remote, "seed"));
    }
    return rc < 0 ? rc : remote_say(remote, error, "Added fault %s.", remote_member(remote, "id"));
}

static int list(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/faults");
    return rc < 0 ? rc : remote_print(remote, "faults", columns, error);
}

static int remove_one(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "DELETE", "/api/v1/faults/%s", remote_operand(remote, 0));
    return rc < 0 ? rc
                  : remote_say(remote, error, "Removed fault %s. Hits: %s.",
                               remote_member(remote, "id"), remote_member(remote, "hits"));
}

static int clear(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "DELETE", "/api/v1/faults");
    size_t count = json_array_size(json_object_get(remote->reply, "faults"));
    return rc < 0 ? rc
                  : remote_say(remote, error, "Removed %zu fault%s.", count, count == 1 ? "" : "s");
}

REMOTE_COMMAND(run_add, add)
REMOTE_COMMAND(run_list, list)
REMOTE_COMMAND(run_remove, remove_one)
REMOTE_COMMAND(run_clear, clear)

const struct command fault_add_command = {
    .name = "fault add",
    .summary = "Make some requests fail, come late, lose their connection or get no answer.",
    .details = "A request is hit by the first rule that selects it and has hits left. Without "
               "--count, a rule goes on until it is removed.",
    .options = {COMMAND_OPTIONS(
                    {"api", "NAME", "Only this API, such as produce or offset-commit."},
                    {"topic", "NAME", "Only requests about this topic."},
                    {"partition", "N", "Only requests about this partition."},
                    {"group", "ID", "Only requests about this group."},
                    {"client-id", "ID", "Only requests from this client."},
                    {"error", "NAME", "Answer with this Kafka error."},
                    {"disconnect", NULL, "Close the connection in place of an answer."},
                    {"no-answer", NULL, "Never answer, and keep the connection."},
                    {"delay", "DURATION", "Hold back the answer, the error or the disconnection."},
                    {"after", NULL,
                     "Carry the request out first, as when only the answer is lost."},
                    {"count", "N", "Stop after this many hits."},
                    {"probability", "P", "Hit only this share of the selected requests."},
                    {"seed", "N", "Makes --probability pick the same requests in every run."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES(
        {"Have a producer retry twice",
         "klamm fault add --api produce --topic orders --error NOT_LEADER_OR_FOLLOWER --count 2"},
        {"Lose one acknowledgement in ten",
         "klamm fault add --api produce --disconnect --after --probability 0.1 --seed 7"},
        {"Slow a group's commits",
         "klamm fault add --api offset-commit --group billing --delay 2s"}),
    .run = run_add,
};

const struct command fault_list_command = {
    .name = "fault list",
    .summary = "Show the rules, and how often each has hit.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"See whether a fault was met", "klamm fault list"}),
    .run = run_list,
};

const struct command fault_remove_command = {
    .name = "fault remove",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Remove a rule.",
    .details = "Answers that it delays leave at once, and connections that it has left without an "
               "answer are closed.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Remove the first rule", "klamm fault remove 1"}),
    .run = run_remove,
};

const struct command fault_clear_command = {
    .name = "fault clear",
    .summary = "Remove every rule.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Between two tests", "klamm fault clear"}),
    .run = run_clear,
};
