/* broker/control/control.h: all that watches or steers a broker's requests, and its hooks.
 *
 * It belongs to the broker and not to the store, so it lasts through a reset. */
#ifndef BROKER_CONTROL_CONTROL_H
#define BROKER_CONTROL_CONTROL_H

#include "broker/control/advertised.h"
#include "broker/control/clients.h"
#include "broker/control/faults.h"
#include "broker/control/hints.h"
#include "broker/control/members.h"
#include "broker/control/metrics.h"
#include "broker/control/snapshots.h"
#include "broker/control/usage.h"

/* Embed it, and put it in the control's list of watchers. Leave with list_remove. */
struct control_watcher {
    /* Something may have changed. It may remove its own watcher, but no other. */
    void (*look)(struct control_watcher *watcher);
    struct list link;
};

struct control {
    struct broker *broker;
    struct faults faults;
    struct clients clients;
    struct members members;
    struct metrics metrics;
    struct hints hints;
    struct usage usage;
    struct advertised advertised;
    struct snapshots snapshots;
    struct list tracers;
    struct list watchers;
    struct load_reading start; /* When the clients' figures began. */
    int64_t store_generation;  /* Rises each time that the store is opened. */
};

struct control *control_new(struct broker *broker);
void control_free(struct control *control);

/* For the store, once it is open and before it closes. */
void control_attach(struct control *control);
void control_detach(struct control *control);

/* Whether there has been a reset or a restore since the start. */
static inline bool control_has_restored(const struct control *control)
{
    return control->store_generation > 1;
}

/* Forgets faults, hints and the figures of clients. No client may be connected. */
void control_reset(struct control *control);

/* For the event loop, before it sleeps. It only wakes for events, so watchers need no polling. */
void control_tell_watchers(struct control *control);

/* For the transport, whose visitor has entered the control's clients. Requests that it takes or
 * answers together share one `now_ns`, from stopwatch_ns(CLOCK_MONOTONIC). */

/* For each request, once it is decoded. */
void control_receive(struct visitor *visitor, struct request *request, int64_t now_ns);

/* In place of dispatch. If the request's `fault` is set afterwards, no other may overlap it. */
void control_dispatch(struct request *request);

/* The request is complete, and its outcome is about to be carried out. */
void control_reply(struct visitor *visitor, const struct request *request, int64_t now_ns);

/* In the reason for closing a connection whose first bytes were a TLS handshake. */
#define SEEMS_TO_SPEAK_TLS "it seems to speak TLS"

/* The connection is closed for a reason. Returns whether that is news, and so worth logging. */
bool control_note_refusal(struct control *control, const struct visitor *visitor,
                          const char *reason);

#endif
