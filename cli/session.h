/* cli/session.h: the connections of a command that speaks the Kafka protocol, to any Kafka.
 *
 * It knows the brokers and the topics' leaders, and opens each connection when it is first needed.
 * A failure that time may cure, such as a moved leader or a lost connection, is -EAGAIN:
 *
 *     struct retry retry = {0};
 *     do {
 *         rc = attempt(session, error);
 *     } while (session_retries(session, &retry, rc, error)); */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "base/map.h"
#include "cli/client_config.h"
#include "protocol/client.h"
#include "protocol/messages/metadata.h"

/* How to reach the brokers: --bootstrap-server and what goes with it. */
extern const struct command_option session_options[];

enum { SESSION_ANY_NODE = -1 };

struct session_broker {
    int32_t id;
    struct str host;
    int32_t port;
    struct client *client; /* NULL while not connected. */
};

struct session {
    const struct invocation *invocation;
    struct client_config config;
    struct client_options options; /* Of every connection, less the address. */
    struct str bootstrap_servers;
    struct client *bootstrap;
    VEC(struct session_broker) brokers;
    int32_t controller_id;
    struct map topics;  /* The latest metadata, by name. */
    struct arena arena; /* Lasts as long as the command. */
};

/* Connects, calls `act` and closes. A broker that cannot be reached at first fails at once. */
int session_run(const struct invocation *invocation,
                int (*act)(struct session *session, struct error *error), struct error *error);

/* Defines `name`, for a command's `run`. */
#define SESSION_COMMAND(name, act)                                            \
    static int name(const struct invocation *invocation, struct error *error) \
    {                                                                         \
        return session_run(invocation, act, error);                           \
    }

/* Sends a request to a node, in the highest version that names topics and groups at the top level.
 * The response lives in `arena`. `wait_ms` is how long the broker may hold the request on purpose.
 * `resp` is NULL for a request that gets none. Returns -ENOTSUP if the broker lacks the API. */
int session_exchange(struct session *session, int32_t node_id, const struct api *api,
                     const void *req, int32_t wait_ms, struct arena *arena, void *resp,
                     struct error *error);

/* The same, for an answer that comes at once and lasts as long as the session. */
static inline int session_call(struct session *session, int32_t node_id, const struct api *api,
                               const void *req, void *resp, struct error *error)
{
    return session_exchange(session, node_id, api, req, 0, &session->arena, resp, error);
}

/* Turns a broker's verdict into 0, -EAGAIN or -EINVAL. `message` is the broker's and may be null;
 * `format` says what was being done. */
int session_check(enum kafka_error verdict, struct str message, struct error *error,
                  const char *format, ...) PRINTF_LIKE(4, 5);

struct retry {
    int64_t started_ms;
    int32_t pause_ms;
    bool was_reported;
};

/* True, after a pause, if `rc` is -EAGAIN and the time is not up. Forgets the topics' metadata. */
bool session_retries(struct session *session, struct retry *retry, int rc,
                     const struct error *error);

/* Sets `controller_id`, without asking about any topic. */
int session_find_controller(struct session *session, struct error *error);

/* Fetches the metadata of all topics, and sorts them by name. */
int session_all_topics(struct session *session, struct metadata_resp_topic_array *topics,
                       struct error *error);

/* A topic's metadata, with its partitions in order. It is remembered until session_forget_topics.
 * Returns -ENOENT if there is no such topic, unless `creates` asks the broker to make it. */
int session_topic(struct session *session, struct str name, bool creates,
                  const struct metadata_resp_topic **topic, struct error *error);

void session_forget_topics(struct session *session);

/* Returns the id of a partition's leader, -EAGAIN while it has none, or -ENOENT. */
int session_leader(struct session *session, struct str topic, int32_t partition,
                   struct error *error);

/* Returns the id of a group's coordinator. */
int session_coordinator(struct session *session, struct str group, struct error *error);

#endif
