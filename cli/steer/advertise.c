/* cli/steer/advertise.c: `klamm advertise`. */
#include "cli/commands.h"
#include "cli/remote.h"

static int advertise(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    bool has_address = invocation->operands.count > 0;
    bool restores = option_given(invocation, "restore");
    const char *method = restores ? "DELETE" : "GET";

    if (has_address && restores) {
        return usage_error(error, "give either an address or --restore");
    }
    if (has_address) {
        method = "PUT";
        json_begin_object(&remote->json, NULL);
        json_put_text(&remote->json, "address", invocation->operands.items[0]);
        remote_put_options(remote, COMMAND_CHOICES("listener", "broker"));
        json_end_object(&remote->json);
    } else if (option_given(invocation, "listener") || option_given(invocation, "broker")) {
        return usage_error(error, "--listener and --broker need an address");
    }
    int rc = remote_call(remote, error, method, "/api/v1/advertised");
    return rc < 0 ? rc
                  : remote_print(remote, "addresses",
                                 REMOTE_COLUMNS({"BROKER", "broker"}, {"LISTENER", "listener"},
                                                {"PORT", "port"}, {"ADVERTISED", "address"}),
                                 error);
}

REMOTE_COMMAND(run, advertise)

const struct command advertise_command = {
    .name = "advertise",
    .operands = "[HOST[:PORT]]",
    .max_operands = 1,
    .summary = "Show or change the address that clients are told to use.",
    .details = "For a port that a container maps only after the start. The change lasts until the "
               "broker ends. Without --broker, the brokers get consecutive ports.",
    .options = {COMMAND_OPTIONS({"listener", "NAME", "Default: the first."},
                                {"broker", "ID", "Change only this broker's address."},
                                {"restore", NULL, "Go back to the configured addresses."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Use the mapped port", "klamm advertise localhost:32771"}),
    .run = run,
};
