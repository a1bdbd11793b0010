/* broker/control/clients.h: who is connected, and what each client id has done. */
#ifndef BROKER_CONTROL_CLIENTS_H
#define BROKER_CONTROL_CLIENTS_H

#include "base/map.h"
#include "broker/control/activity.h"
#include "broker/control/metrics.h"

enum {
    /* Past this, the longest silent id without a connection is forgotten. */
    CLIENTS_MAX_IDLE = 1000,
    CLIENTS_MAX_TEXT_BYTES = 255, /* Ids and the names of software are cut there. */
};

/* Everything here only grows, so that two readings give the figures of the time between. */
struct client_figures {
    struct flow produced;
    struct flow fetched;
    int64_t batches;
    int64_t plain_bytes;
    struct histogram in_flight;  /* On its connection, as each request was taken up. */
    struct histogram service_us; /* Without the time that a request waits for others. */
};

/* What diagnosis.c remembers between a client's requests. */
struct client_signs {
    bool has_worked;         /* It has got past asking for metadata. */
    struct str told_address; /* Where it was sent, while `absence` runs. */
    int32_t metadata_count;
    struct timer absence;
    bool has_asked_for_end;
    struct uuid end_topic_id;
    int32_t end_index;
    int64_t end_offset;
};

struct client_record {
    struct broker *broker;
    struct str id;
    uint64_t hash;
    struct str software_name; /* Both null until it has said. */
    struct str software_version;
    int32_t connection_count;
    struct client_figures figures;
    int64_t first_flow_ns; /* From the first request with records to the reply to the last. */
    int64_t last_flow_ns;
    struct client_signs signs;
    struct list idle_link;
};

/* One connection. The transport embeds it, and keeps the texts valid. */
struct visitor {
    const struct origin *origin;
    const char *host;
    uint16_t port;

    int64_t id;
    int64_t connected_ms;         /* Wall time. */
    struct client_record *client; /* Of its latest request; NULL before the first. */
    struct str software_name;
    struct str software_version;
    int64_t requests;
    int32_t in_flight;
    struct list link;
};

/* Must not move after clients_init. */
struct clients {
    struct broker *broker;
    struct map by_id;
    struct list idle; /* The records without a connection, oldest first. */
    size_t idle_count;
    struct list visitors;
    int64_t last_visitor_id;
    struct activity activity;
};

void clients_init(struct clients *clients, struct broker *broker);

/* Forgets every client without a connection. */
void clients_forget(struct clients *clients);

/* No visitor may be left. */
void clients_fini(struct clients *clients);

/* The visitor's first three members are set. */
void clients_enter(struct clients *clients, struct visitor *visitor);
void clients_leave(struct clients *clients, struct visitor *visitor);

void clients_note_request(struct clients *clients, struct visitor *visitor,
                          struct request *request);
void clients_note_reply(struct clients *clients, struct visitor *visitor,
                        const struct request *request, int64_t now_ns);

uint64_t client_hash(struct str client_id);

void client_figures_subtract(struct client_figures *figures, const struct client_figures *earlier);

#endif
