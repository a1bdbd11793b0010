/* broker/control/trace.h: hands decoded requests and responses to whoever is watching. */
#ifndef BROKER_CONTROL_TRACE_H
#define BROKER_CONTROL_TRACE_H

#include "broker/control/selector.h"

/* Embed it, and put it in the control's list of tracers. Leave with list_remove. */
struct tracer {
    struct selector selector;
    /* While this is false, messages are only counted in `dropped`. */
    bool (*has_room)(const struct tracer *tracer);
    /* Gets one line of JSON. It must not call into the broker. */
    void (*write)(struct tracer *tracer, struct bytes line);
    int64_t dropped;
    struct list link;
};

void trace_request(const struct list *tracers, const struct request *request);

/* The request is complete. */
void trace_reply(const struct list *tracers, const struct request *request, int64_t duration_ns);

#endif
