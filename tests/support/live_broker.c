/* tests/support/live_broker.c: see live_broker.h. */
#include "tests/support/live_broker.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static VEC(struct live_broker *) unfreed;

/* Runs after Criterion has finished with the test, so it must not assert. */
static void report_unfreed(void)
{
    for (size_t i = 0; i < unfreed.count; i++) {
        struct process *process = &unfreed.items[i]->process;
        FILE *log = process->errors_path != NULL ? fopen(process->errors_path, "re") : NULL;
        if (log == NULL) {
            continue;
        }
        if (!process_has_ended(process)) {
            kill(process->pid, SIGKILL); /* Before its directory is removed. */
        }
        char text[4096];
        fseek(log, -(long)sizeof text, SEEK_END); /* Stays at the start of a shorter log. */
        fprintf(stderr, "the broker's log ends:\n%.*s", (int)fread(text, 1, sizeof text, log),
                text);
        fclose(log);
    }
}

/* The caller's list is usually a literal in a function that returns before the next start. */
static const char *const *keep_words(const char *const *words)
{
    static struct arena kept;
    size_t count = 0;
    while (words != NULL && words[count] != NULL) {
        count++;
    }
    const char **copy = ARENA_ARRAY(&kept, const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = scratch_format("%s", words[i]);
    }
    return copy;
}

struct live_broker *live_broker_open(struct live_broker_options options)
{
    struct live_broker *broker = NEW(struct live_broker);
    broker->options = options;
    broker->options.arguments = keep_words(options.arguments);
    broker->options.environment = keep_words(options.environment);
    /* With room for more brokers after a restart. */
    broker->http_port = scratch_ports(1 + MAX(options.brokers, 5));
    broker->port = broker->http_port + 1;
    broker->bootstrap = scratch_format("127.0.0.1:%d", broker->port);
    broker->url = options.http ? scratch_format("http://127.0.0.1:%d", broker->http_port) : NULL;
    broker->data_dir = scratch_unique_path("data");
    broker->ready_path = scratch_unique_path("ready");

    if (unfreed.items == NULL) {
        atexit(report_unfreed);
    }
    VEC_PUSH(&unfreed, broker);
    live_broker_start(broker);
    return broker;
}

void live_broker_free(struct live_broker *broker)
{
    if (!broker->process.has_ended) {
        live_broker_stop(broker);
    }
    for (size_t i = 0; i < unfreed.count; i++) {
        if (unfreed.items[i] == broker) {
            VEC_REMOVE(&unfreed, i, 1);
        }
    }
    free(broker);
}

void live_broker_launch(struct live_broker *broker)
{
    const struct live_broker_options *options = &broker->options;
    const char *http = options->http ? scratch_format("127.0.0.1:%d", broker->http_port) : "off";
    const char *const *lists[] = {
        WORDS("serve", "--data-dir", broker->data_dir, "--listen", broker->bootstrap, "--http",
              http, "--ready-file", broker->ready_path),
        options->brokers > 0 ? WORDS("--brokers", scratch_format("%d", options->brokers)) : NULL,
        options->arguments,
    };
    VEC(const char *) arguments = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *word = lists[i]; word != NULL && *word != NULL; word++) {
            VEC_PUSH(&arguments, *word);
        }
    }
    VEC_PUSH(&arguments, NULL);

    unlink(broker->ready_path);
    broker->process = process_start(
        (struct command){.arguments = arguments.items, .environment = options->environment});
    VEC_FINI(&arguments);
}

void live_broker_start(struct live_broker *broker)
{
    live_broker_launch(broker);
    AWAIT(access(broker->ready_path, F_OK) == 0 || process_has_ended(&broker->process),
          "the broker is not serving");
    cr_assert_not(broker->process.has_ended, "the broker ended with status %d while starting",
                  broker->process.status);
}

void live_broker_stop(struct live_broker *broker)
{
    cr_assert_not(process_has_ended(&broker->process), "the broker had ended with status %d",
                  broker->process.status);
    int status = process_end(&broker->process, SIGTERM).status;
    cr_assert_eq(status, 0, "the broker answered SIGTERM with status %d", status);
}

void live_broker_kill(struct live_broker *broker)
{
    int status = process_end(&broker->process, SIGKILL).status;
    cr_assert_eq(status, -SIGKILL, "the broker had ended with status %d", status);
}

const char *live_broker_log(const struct live_broker *broker)
{
    return scratch_read(broker->process.errors_path).data;
}

void live_broker_await_log(const struct live_broker *broker, const char *text)
{
    AWAIT(strstr(live_broker_log(broker), text) != NULL, "the broker has not logged \"%s\"", text);
}

const char *live_broker_path(const struct live_broker *broker, const char *relative)
{
    return scratch_format("%s/%s", broker->data_dir, relative);
}

struct client *live_broker_connect(const struct live_broker *broker)
{
    struct client_options options = {
        .host = "127.0.0.1", .port = broker->port, .timeout_ms = PATIENCE_MS};
    struct client *client;
    struct error error;
    cr_assert_eq(client_open(&options, &client, &error), 0, "%s", error.message);
    return client;
}

int connect_loopback(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int rc = connect(connection, (struct sockaddr *)&address, sizeof address);
    cr_assert_eq(rc, 0, "connecting to port %d: %s", port, strerror(errno));
    return connection;
}
