/* tests/support/live_broker.h: `klamm serve` as a real process, on free ports and an empty data
 * directory.
 *
 *     struct live_broker *broker = live_broker_new("--topic", "orders:3");
 *     struct client *client = live_broker_connect(broker);
 *     ...
 *     live_broker_free(broker);
 *
 * Every function fails the test if it cannot do its job. If a test ends without freeing its
 * broker, as a failed one does, the broker's log is printed. */
#ifndef TESTS_SUPPORT_LIVE_BROKER_H
#define TESTS_SUPPORT_LIVE_BROKER_H

#include "protocol/client.h"
#include "tests/support/process.h"

struct live_broker_options {
    int brokers;                    /* For --brokers; 0 means one. */
    bool http;                      /* Otherwise --http off. */
    const char *const *arguments;   /* More of them; may be NULL. */
    const char *const *environment; /* "NAME=value"; may be NULL. */
};

/* The addresses stay the same across restarts. */
struct live_broker {
    struct live_broker_options options; /* May be changed before the next start. */
    int port;                           /* Of the first broker; the others follow. */
    int http_port;
    const char *bootstrap; /* "127.0.0.1:PORT" of the first broker. */
    const char *url;       /* "http://127.0.0.1:PORT", or NULL without HTTP. */
    const char *data_dir;
    const char *ready_path;
    struct process process; /* The latest run. */
};

/* Takes more arguments for `klamm serve`, or NULL. Returns once the broker serves. */
#define live_broker_new(...) \
    live_broker_open((struct live_broker_options){.arguments = WORDS(__VA_ARGS__)})
struct live_broker *live_broker_open(struct live_broker_options options);

/* Stops the broker if it is running, so that a crash or a sanitizer's report fails the test. */
void live_broker_free(struct live_broker *broker);

/* SIGTERM, which must give status 0. */
void live_broker_stop(struct live_broker *broker);

/* SIGKILL. The broker must have been alive. */
void live_broker_kill(struct live_broker *broker);

/* Starts a stopped or killed broker again, and returns once it serves. */
void live_broker_start(struct live_broker *broker);
/* The same without waiting. */
void live_broker_launch(struct live_broker *broker);

/* What the latest run has logged so far. */
const char *live_broker_log(const struct live_broker *broker);
void live_broker_await_log(const struct live_broker *broker, const char *text);

/* A path inside the data directory. */
const char *live_broker_path(const struct live_broker *broker, const char *relative);

/* A connection to the first broker, for the caller to close. */
struct client *live_broker_connect(const struct live_broker *broker);

/* A bare TCP connection to a port of 127.0.0.1. Reads and writes give up after PATIENCE_MS. */
int connect_loopback(int port);

#endif
