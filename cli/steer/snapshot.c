/* cli/steer/snapshot.c: `klamm reset`, and `klamm snapshot` but for its export. */
#include <time.h>

#include "cli/commands.h"
#include "cli/remote.h"

static int reset(struct remote *remote, struct error *error)
{
    remote->timeout_ms = 0;
    int rc = remote_call(remote, error, "POST", "/api/v1/reset");
    return rc < 0 ? rc : remote_say(remote, error, "The broker is as it started.");
}

static int say(struct remote *remote, int rc, const char *verb, struct error *error)
{
    return rc < 0
               ? rc
               : remote_say(remote, error, "%s snapshot %s.", verb, remote_member(remote, "name"));
}

static int save(struct remote *remote, struct error *error)
{
    remote->timeout_ms = 0;
    int rc = remote_call(remote, error, "PUT", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    return say(remote, rc, "Saved", error);
}

static int restore(struct remote *remote, struct error *error)
{
    remote->timeout_ms = 0;
    int rc = remote_call(remote, error, "POST", "/api/v1/snapshots/%s/restore",
                         remote_operand(remote, 0));
    return say(remote, rc, "Restored", error);
}

static int delete_one(struct remote *remote, struct error *error)
{
    int rc =
        remote_call(remote, error, "DELETE", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    return say(remote, rc, "Deleted", error);
}

static int list(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/snapshots");
    const json_t *snapshots = json_object_get(remote->reply, "snapshots");
    for (size_t i = 0; !output_is_json(remote->invocation) && i < json_array_size(snapshots); i++) {
        json_t *snapshot = json_array_get(snapshots, i);
        time_t seconds =
            (time_t)(json_integer_value(json_object_get(snapshot, "created_ms")) / 1000);
        struct tm parts;
        char text[32];
        if (gmtime_r(&seconds, &parts) != NULL &&
            strftime(text, sizeof text, "%FT%TZ", &parts) > 0) {
            (void)json_object_set_new(snapshot, "created", json_string(text));
        }
    }
    return rc < 0 ? rc
                  : remote_print(remote, "snapshots",
                                 REMOTE_COLUMNS({"NAME", "name"}, {"CREATED", "created"},
                                                {"BYTES", "size_bytes"}),
                                 error);
}

REMOTE_COMMAND(run_reset, reset)
REMOTE_COMMAND(run_save, save)
REMOTE_COMMAND(run_restore, restore)
REMOTE_COMMAND(run_list, list)
REMOTE_COMMAND(run_delete, delete_one)

const struct command reset_command = {
    .name = "reset",
    .summary = "Return a running broker to how it started.",
    .details = "Topics, records, settings, offsets and transactions go back, with what --topic and "
               "--load made. Faults, hints and the moved clock are forgotten, and stopped brokers "
               "start. Kafka connections are dropped. Snapshots stay.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Between two tests", "klamm reset"}),
    .run = run_reset,
};

const struct command snapshot_save_command = {
    .name = "snapshot save",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Keep the broker's topics, records, settings, offsets and transactions.",
    .details = "Replaces a snapshot of the same name. Clients stay connected.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"After loading a fixture", "klamm snapshot save seeded"}),
    .run = run_save,
};

const struct command snapshot_restore_command = {
    .name = "snapshot restore",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Take the broker back to a snapshot, on the same ports.",
    .details = "All that happened since is lost, and Kafka connections are dropped.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Before each test", "klamm snapshot restore seeded"}),
    .run = run_restore,
};

const struct command snapshot_list_command = {
    .name = "snapshot list",
    .summary = "Show the snapshots.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"List them", "klamm snapshot list"}),
    .run = run_list,
};

const struct command snapshot_delete_command = {
    .name = "snapshot delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a snapshot.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Free its space", "klamm snapshot delete seeded"}),
    .run = run_delete,
};
