/* broker/broker.h: a broker without its sockets: everything that a request handler can reach. */
#ifndef BROKER_BROKER_H
#define BROKER_BROKER_H

#include "base/error.h"
#include "base/runtime.h"
#include "broker/cluster/node.h"
#include "config/broker_config.h"
#include "protocol/records/compression.h"

struct fs;

struct broker {
    struct runtime *runtime;
    struct fs *fs;
    /* The effective settings. Dynamic ones change in place, so read them when they are needed. */
    struct broker_config *config;
    struct codecs codecs; /* For the loop thread. */
    struct nodes nodes;
    struct store *store;
    struct security *security;
    struct fetch_sessions *fetch_sessions;
    struct control *control;
    int32_t highest_schema_id; /* Outlasts the store, so that a reset cannot rewind it. */
};

/* Opens the data directory that `config` names. The broker borrows all three arguments. */
int broker_open(struct runtime *runtime, struct fs *fs, struct broker_config *config,
                struct broker **opened, struct error *error);

/* Takes all stored state back to a snapshot, or with a null name to the start, and the clock to the
 * present. No range of a log may be held but by a parked request. After a failure nothing has
 * changed, unless `store` is NULL: then the broker can only be closed, and the next start tries to
 * complete the restore. */
int broker_restore(struct broker *broker, struct str name, struct error *error);

/* Answers every parked request, then syncs and closes the data directory. The broker is gone
 * even on failure, which means that the next start will recover as after a crash. */
int broker_close(struct broker *broker, struct error *error);

#endif
