/* cli/run.c: `klamm run`. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "broker/security/secure.h"
#include "broker/security/security.h"
#include "broker/server.h"
#include "cli/commands.h"
#include "cli/host.h"
#include "cli/output.h"
#include "cli/steer/stats.h"
#include "storage/files.h"

/* As a shell reports these. */
enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

static const int relayed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

struct run {
    struct host host;
    uv_process_t child;
    int status;
};

/* A signal handler has no context to keep this in. 0 while there is no child. */
static volatile sig_atomic_t child_pid;

static void relay(int number, siginfo_t *info, void *context)
{
    (void)context;
    /* The terminal's keys reach the child by themselves, and to a test runner a second Ctrl-C
     * means "skip the clean-up". */
    bool is_from_keys = info->si_pid == 0 && info->si_code > 0 && number != SIGHUP;
    if (child_pid != 0 && !is_from_keys) {
        int saved = errno;
        (void)kill(child_pid, number);
        errno = saved;
    }
}

/* `how` is SIG_BLOCK or SIG_UNBLOCK. */
static void mask_signals(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        sigaddset(&set, relayed_signals[i]);
    }
    ASSERT(pthread_sigmask(how, &set, NULL) == 0);
}

/* One that came while the broker started, or 0. */
static int pending_signal(void)
{
    sigset_t pending;
    ASSERT(sigpending(&pending) == 0);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        if (sigismember(&pending, relayed_signals[i])) {
            return relayed_signals[i];
        }
    }
    return 0;
}

static void start_relaying(pid_t pid)
{
    child_pid = pid;
    struct sigaction action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        ASSERT(sigaction(relayed_signals[i], &action, NULL) == 0);
    }
    mask_signals(SIG_UNBLOCK);
}

static void on_exit_of_child(uv_process_t *child, int64_t status, int signal_number)
{
    struct run *run = CONTAINER_OF(child, struct run, child);
    child_pid = 0;
    run->status = signal_number != 0 ? STATUS_SIGNAL_BASE + signal_number : (int)status;
    uv_stop(&run->host.loop);
}

/* The environment with the broker's addresses, and none of another broker's. It is built apart,
 * because setenv is not safe while workers run. */
static char **child_environment(const struct instance *instance, struct arena *arena)
{
    const struct secure_files *secure = server_broker(instance->server)->security->secure;
    const char *const ours[][2] = {
        {"KAFKA_BOOTSTRAP_SERVERS=", instance->bootstrap_servers},
        {"SCHEMA_REGISTRY_URL=", instance->http_url},
        {"KLAMM_URL=", instance->http_url},
        {"KLAMM_CLIENT_CONFIG=", secure != NULL ? secure->java_path : NULL},
    };
    size_t count = 0;
    while (environ[count] != NULL) {
        count++;
    }
    char **variables = ARENA_ARRAY(arena, char *, count + COUNT_OF(ours) + 1);
    char **next = variables;
    for (size_t i = 0; i < count; i++) {
        bool is_ours = false;
        for (size_t j = 0; j < COUNT_OF(ours); j++) {
            is_ours |= str_has_prefix(str_from(environ[i]), str_from(ours[j][0]));
        }
        if (!is_ours) {
            *next++ = environ[i];
        }
    }
    for (size_t j = 0; j < COUNT_OF(ours); j++) {
        if (ours[j][1] != NULL) {
            *next++ = (char *)arena_format(arena, "%s%s", ours[j][0], ours[j][1]).data;
        }
    }
    return variables;
}

static int spawn(struct run *run, const struct invocation *invocation)
{
    struct arena arena = {0};
    char **words = ARENA_ARRAY(&arena, char *, invocation->operands.count + 1);
    memcpy(words, invocation->operands.items, invocation->operands.count * sizeof *words);
    uv_stdio_container_t files[] = {
        {UV_INHERIT_FD, .data.fd = STDIN_FILENO},
        {UV_INHERIT_FD, .data.fd = STDOUT_FILENO},
        {UV_INHERIT_FD, .data.fd = STDERR_FILENO},
    };
    uv_process_options_t options = {
        .exit_cb = on_exit_of_child,
        .file = words[0],
        .args = words,
        .env = child_environment(&run->host.instance, &arena),
        .stdio_count = COUNT_OF(files),
        .stdio = files,
    };
    /* The child gets the limit on open files that it would have had without us. */
    struct rlimit raised;
    ASSERT(getrlimit(RLIMIT_NOFILE, &raised) == 0);
    (void)setrlimit(RLIMIT_NOFILE, &run->host.inherited_file_limit);
    int rc = uv_spawn(&run->host.loop, &run->child, &options);
    (void)setrlimit(RLIMIT_NOFILE, &raised);
    arena_fini(&arena);
    return rc;
}

/* On standard error, as standard output is the command's. */
static void print_stats(const struct instance *instance)
{
    struct buffer report = {0};
    stats_report(server_broker(instance->server), &report);
    (void)fputs(buffer_text(&report), stderr);
    buffer_fini(&report);
}

/* Serves for as long as the command runs, and returns its exit status. */
static int supervise(struct run *run, const struct invocation *invocation)
{
    int early_signal = pending_signal();
    if (early_signal != 0) {
        return STATUS_SIGNAL_BASE + early_signal;
    }
    int rc = spawn(run, invocation);
    if (rc == 0) {
        start_relaying(run->child.pid);
        uv_run(&run->host.loop, UV_RUN_DEFAULT);
        if (option_given(invocation, "stats")) {
            print_stats(&run->host.instance);
        }
    } else {
        output_note("running %s: %s", invocation->operands.items[0], strerror(-rc));
        run->status = rc == UV_ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    }
    uv_close((uv_handle_t *)&run->child, NULL);
    return run->status;
}

static int serve(struct setup *setup, const struct invocation *invocation, struct error *error)
{
    struct run run = {0};
    int rc = host_open(&run.host, (const int[]){0}, NULL, error);
    if (rc < 0) {
        return rc;
    }
    rc = instance_open(&run.host.instance, &run.host.loop, setup, invocation, error);
    return host_close(&run.host, rc < 0 ? rc : supervise(&run, invocation), error);
}

/* Whatever the environment says, which may be meant for another broker. */
static struct settings private_addresses(void)
{
    static const char *const pairs[][2] = {
        {"listeners", "PLAINTEXT://127.0.0.1:0"},
        {"advertised.listeners", ""},
        {"klamm.http", "127.0.0.1:0"},
    };
    struct settings settings = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        settings_add(&settings, (struct setting){str_from(pairs[i][0]), str_from(pairs[i][1]),
                                                 SETTING_FLAG, STR("klamm run")});
    }
    return settings;
}

static int run_in(const char *directory, const struct invocation *invocation, struct error *error)
{
    struct settings forced = private_addresses();
    settings_add(&forced, (struct setting){STR("log.dirs"), str_from(directory), SETTING_FLAG,
                                           STR("klamm run"), .is_verbatim = true});
    struct setup setup;
    int rc = setup_init(&setup, invocation, option_value(invocation, "properties"), &forced, error);
    if (rc == 0) {
        if (settings_find(&setup.given, STR("klamm.log.level")) == NULL) {
            setup.logger.level = LOGGER_WARN; /* The output is the command's. */
        }
        rc = serve(&setup, invocation, error);
    }
    setup_fini(&setup);
    settings_fini(&forced);
    return rc;
}

static int run(const struct invocation *invocation, struct error *error)
{
    /* From here on, no signal may end the process before it has cleaned up. */
    mask_signals(SIG_BLOCK);
    const char *parent = getenv("TMPDIR");
    parent = parent != NULL && parent[0] != '\0' ? parent : "/tmp";
    char *directory = xformat("%s/klamm-run-XXXXXX", parent);
    int rc;
    if (mkdtemp(directory) == NULL) {
        rc = error_system(error, -errno, "making a temporary directory in %s", parent);
    } else {
        rc = run_in(directory, invocation, error);
        struct fs fs = fs_system();
        struct error cause;
        if (directory_remove_tree(&fs, directory, &cause) < 0) {
            output_note("%s", cause.message);
        }
    }
    free(directory);
    return rc;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .min_operands = 1,
    .max_operands = COMMAND_ANY_OPERANDS,
    .operands_end_options = true,
    .summary = "Run a command with a broker of its own, which goes when it ends.",
    .details = "The broker takes free ports and a temporary directory, unless flags say otherwise, "
               "and logs only warnings. The command finds it in KAFKA_BOOTSTRAP_SERVERS, "
               "SCHEMA_REGISTRY_URL, KLAMM_URL and, with --secure, KLAMM_CLIENT_CONFIG. "
               "Signals are passed on to the command, and its "
               "exit status is passed back: 128 plus the number, if a signal ended it.",
    .options = {COMMAND_OPTIONS(
                    {"stats", NULL, "At the end, print what klamm stats would, on standard error."},
                    {"properties", "FILE",
                     "Settings from a server.properties, less its addresses and its directory."}),
                setup_options, instance_options},
    .examples =
        COMMAND_EXAMPLES({"Test against a fresh broker", "klamm run -- pytest"},
                         {"With three brokers and some records",
                          "klamm run --brokers 3 --load orders=orders.jsonl -- go test ./..."}),
    .run = run,
};
