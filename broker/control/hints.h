/* broker/control/hints.h: what the broker has noticed about clients that are stuck. */
#ifndef BROKER_CONTROL_HINTS_H
#define BROKER_CONTROL_HINTS_H

#include "base/map.h"
#include "base/runtime.h"

enum {
    HINTS_MAX = 1000, /* Past this, the oldest is forgotten. */
    /* Or one reply could push out its own hints, and log them all again with every retry. */
    HINTS_MAX_PER_REPLY = 100,
    HINT_MAX_BYTES = 2000,
};

#define HINT_KINDS(X)                                         \
    X(HINT_UNREACHED_ADDRESS, "advertised-address-unreached") \
    X(HINT_STARTED_AT_END, "started-at-end")                  \
    X(HINT_OPEN_TRANSACTION, "open-transaction")              \
    X(HINT_OLD_TIMESTAMPS, "old-timestamps")                  \
    X(HINT_REQUEST_REFUSED, "request-refused")                \
    X(HINT_CONNECTION_CLOSED, "connection-closed")            \
    X(HINT_TLS_TO_PLAIN_PORT, "tls-to-plain-port")

enum hint_kind {
#define HINT_CONSTANT(constant, name) constant,
    HINT_KINDS(HINT_CONSTANT)
#undef HINT_CONSTANT
};

const char *hint_kind_name(enum hint_kind kind);

struct hint {
    enum hint_kind kind;
    struct str key;
    struct str client_id; /* Null if it is about no client that has said its id. */
    struct str message;
    int64_t first_ms; /* Wall times. */
    int64_t latest_ms;
    int64_t count;
};

struct hints {
    struct runtime *runtime;
    struct map by_key; /* Oldest first. */
};

/* What makes two occurrences the same. Both texts may be null. */
struct hint_subject {
    enum hint_kind kind;
    struct str client_id;
    struct str name;
    int64_t number;
};

/* Counts an occurrence. The first gives the hint its message, and returns true. */
bool hints_note(struct hints *hints, struct hint_subject subject, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same, and logs the first. */
void hints_give(struct hints *hints, struct hint_subject subject, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Frees them all, so that each is given again when it next applies. */
void hints_clear(struct hints *hints);

#endif
