/* cli/session.c: opens connections, finds leaders, and decides what is worth another try. */
#include "cli/session.h"

#include <uv.h>

#include "base/times.h"
#include "cli/output.h"
#include "config/listeners.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/messages/produce.h"

enum {
    DEFAULT_PORT = 9092,
    FIRST_PAUSE_MS = 10,
    LONGEST_PAUSE_MS = 500,
    QUIET_RETRY_MS = 2000,
};

const struct command_option session_options[] = {
    {"bootstrap-server", "HOST:PORT",
     "The broker to ask first, or several with commas. Default: KAFKA_BOOTSTRAP_SERVERS, or "
     "localhost:9092.",
     .letter = 'b'},
    {"request-timeout", "DURATION",
     "How long to wait for an answer, and to retry after a passing failure. Default: 30s."},
    CLIENT_CONFIG_OPTIONS,
    {0},
};

/* Every connection of every command is opened here. */
static int open_client(const struct session *session, struct str host, int32_t port,
                       struct client **client, struct error *error)
{
    struct client_options options = session->options;
    struct str terminated = str_clone(host);
    options.host = terminated.data;
    options.port = port;
    int rc = client_open(&options, client, error);
    str_free(&terminated);
    return rc;
}

/* Takes "HOST", "HOST:PORT" and, as Kafka's clients do, "PLAINTEXT://HOST:PORT". */
static bool server_parse(struct str text, struct str *host, int32_t *port)
{
    const char *scheme_end = memmem(text.data, text.size, "://", 3);
    size_t start = scheme_end != NULL ? (size_t)(scheme_end + 3 - text.data) : 0;
    bool is_valid =
        address_parse_host(str_trim(str_slice(text, start, text.size - start)), host, port);
    *port = *port != 0 ? *port : DEFAULT_PORT;
    return is_valid;
}

static int open_bootstrap(struct session *session, struct error *error)
{
    int rc = -EINVAL;
    struct str server;
    for (struct str rest = session->bootstrap_servers; rc < 0 && str_split(&rest, ',', &server);) {
        struct str host;
        int32_t port;
        if (!server_parse(server, &host, &port)) {
            return usage_error(error, "the bootstrap server \"%.*s\" is not HOST:PORT",
                               STR_ARG(server));
        }
        rc = open_client(session, host, port, &session->bootstrap, error);
    }
    return rc;
}

static int read_options(struct session *session, struct error *error)
{
    const struct client_config *config = &session->config;
    int rc = client_config_read(session->invocation, &session->config, error);
    if (rc == 0 && config->has_tls) {
        rc = tls_context_new(&config->tls, &session->options.tls, error);
    }
    if (rc < 0) {
        return rc;
    }
    session->options.sasl = config->has_sasl ? &config->sasl : NULL;
    session->options.client_id = config->client_id;

    const char *servers = option_value(session->invocation, "bootstrap-server");
    servers = servers != NULL ? servers : config->bootstrap_servers;
    servers = servers != NULL ? servers : getenv("KAFKA_BOOTSTRAP_SERVERS");
    session->bootstrap_servers = str_from(servers != NULL ? servers : "localhost");

    int64_t timeout_ms = CLIENT_DEFAULT_TIMEOUT_MS;
    rc = option_duration_ms(session->invocation, "request-timeout", &timeout_ms, error);
    session->options.timeout_ms = (int)MAX(MIN(timeout_ms, INT32_MAX / 2), 1);
    return rc;
}

int session_run(const struct invocation *invocation,
                int (*act)(struct session *session, struct error *error), struct error *error)
{
    struct session session = {.invocation = invocation, .controller_id = SESSION_ANY_NODE};
    int rc = read_options(&session, error);
    if (rc == 0) {
        rc = open_bootstrap(&session, error);
    }
    if (rc == -ECONNREFUSED) {
        struct error cause = *error;
        error_format(error, "%s; start a broker with klamm serve, or name one with -b",
                     cause.message);
    }
    if (rc == 0) {
        rc = act(&session, error);
    }
    for (size_t i = 0; i < session.brokers.count; i++) {
        client_close(session.brokers.items[i].client);
    }
    client_close(session.bootstrap);
    tls_context_free(session.options.tls);
    client_config_fini(&session.config);
    VEC_FINI(&session.brokers);
    map_fini(&session.topics);
    arena_fini(&session.arena);
    return rc;
}

static struct session_broker *find_broker(struct session *session, int32_t id)
{
    for (size_t i = 0; i < session->brokers.count; i++) {
        if (session->brokers.items[i].id == id) {
            return &session->brokers.items[i];
        }
    }
    return NULL;
}

static void learn_broker(struct session *session, int32_t id, struct str host, int32_t port)
{
    struct session_broker *broker = find_broker(session, id);
    if (broker == NULL) {
        VEC_PUSH(&session->brokers, (struct session_broker){id});
        broker = &VEC_LAST(&session->brokers);
    }
    if (!str_equal(broker->host, host) || broker->port != port) {
        client_close(broker->client);
        *broker = (struct session_broker){id, arena_copy_str(&session->arena, host), port};
    }
}

/* With the bootstrap servers gone, any broker that they named can take their place. */
static int reopen_bootstrap(struct session *session, struct error *error)
{
    int rc = open_bootstrap(session, error);
    for (size_t i = 0; rc < 0 && i < session->brokers.count; i++) {
        const struct session_broker *broker = &session->brokers.items[i];
        rc = open_client(session, broker->host, broker->port, &session->bootstrap, error);
    }
    return rc;
}

/* Gives the place where the node's connection is kept. */
static int reach(struct session *session, int32_t node_id, struct client ***slot,
                 struct error *error)
{
    struct session_broker *broker = find_broker(session, node_id);
    *slot = broker != NULL ? &broker->client : &session->bootstrap;
    if (**slot != NULL) {
        return 0;
    }
    if (broker == NULL) {
        return reopen_bootstrap(session, error);
    }
    int rc = open_client(session, broker->host, broker->port, *slot, error);
    if (rc < 0) {
        error_prefix(error, "reaching broker %d at the address that it advertises", node_id);
    }
    return rc;
}

/* Later versions take topic ids, or lists where these take one name. */
static int version_cap(const struct api *api)
{
    switch (api->key) {
    case API_PRODUCE:
    case API_FETCH:
        return 12;
    case API_OFFSET_COMMIT:
        return 9;
    case API_OFFSET_FETCH:
        return 7;
    case API_DELETE_TOPICS:
        return 5;
    case API_FIND_COORDINATOR:
        return 3;
    case API_LEAVE_GROUP:
        return 2;
    default:
        return api->max_version;
    }
}

static bool is_lost_connection(int rc)
{
    return rc == -ECONNRESET || rc == -ECONNREFUSED || rc == -ETIMEDOUT;
}

int session_exchange(struct session *session, int32_t node_id, const struct api *api,
                     const void *req, int32_t wait_ms, struct arena *arena, void *resp,
                     struct error *error)
{
    struct client **slot;
    int rc = reach(session, node_id, &slot, error);
    if (rc < 0) {
        return is_lost_connection(rc) ? -EAGAIN : rc;
    }
    int version = client_version(*slot, api, error);
    if (version < 0) {
        return version;
    }
    version = MIN(version, version_cap(api));
    rc = client_set_timeout(*slot, session->options.timeout_ms + wait_ms, error);
    if (rc == 0) {
        rc = resp != NULL ? client_call(*slot, api, version, req, arena, resp, error)
                          : client_send(*slot, api, version, req, error);
    }
    if (rc < 0) {
        client_close(*slot);
        *slot = NULL;
    }
    return is_lost_connection(rc) ? -EAGAIN : rc;
}

static bool is_passing(enum kafka_error verdict)
{
    switch (verdict) {
    case KAFKA_LEADER_NOT_AVAILABLE:
    case KAFKA_NOT_LEADER_OR_FOLLOWER:
    case KAFKA_REPLICA_NOT_AVAILABLE:
    case KAFKA_OFFSET_NOT_AVAILABLE:
    case KAFKA_REQUEST_TIMED_OUT:
    case KAFKA_NOT_ENOUGH_REPLICAS:
    case KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    case KAFKA_COORDINATOR_LOAD_IN_PROGRESS:
    case KAFKA_COORDINATOR_NOT_AVAILABLE:
    case KAFKA_NOT_COORDINATOR:
    case KAFKA_UNSTABLE_OFFSET_COMMIT:
    /* A leader may hear of a new topic after others do. If it is gone, the next try finds out. */
    case KAFKA_UNKNOWN_TOPIC_OR_PARTITION:
        return true;
    default:
        return false;
    }
}

int session_check(enum kafka_error verdict, struct str message, struct error *error,
                  const char *format, ...)
{
    if (verdict == KAFKA_NONE) {
        return 0;
    }
    va_list arguments;
    va_start(arguments, format);
    char *doing = xvformat(format, arguments);
    va_end(arguments);
    if (str_is(message, kafka_error_name(verdict))) {
        message = STR_NULL;
    }
    error_format(error, "%s: %s%s%.*s", doing, kafka_error_name(verdict),
                 message.size > 0 ? ": " : "", STR_ARG(message));
    free(doing);
    return is_passing(verdict) ? -EAGAIN : -EINVAL;
}

bool session_retries(struct session *session, struct retry *retry, int rc,
                     const struct error *error)
{
    if (rc != -EAGAIN) {
        return false;
    }
    if (retry->pause_ms == 0) {
        *retry = (struct retry){.started_ms = time_monotonic_ms(), .pause_ms = FIRST_PAUSE_MS};
    }
    int64_t spent_ms = time_monotonic_ms() - retry->started_ms;
    if (spent_ms >= session->options.timeout_ms) {
        return false;
    }
    if (spent_ms >= QUIET_RETRY_MS && !retry->was_reported) {
        output_note("%s; still trying", error->message);
        retry->was_reported = true;
    }
    uv_sleep((unsigned)retry->pause_ms);
    retry->pause_ms = MIN(2 * retry->pause_ms, LONGEST_PAUSE_MS);
    session_forget_topics(session);
    return true;
}

static int compare_topics(const void *a, const void *b)
{
    return str_compare(((const struct metadata_resp_topic *)a)->name,
                       ((const struct metadata_resp_topic *)b)->name);
}

static int compare_partitions(const void *a, const void *b)
{
    int32_t left = ((const struct metadata_resp_partition *)a)->index;
    int32_t right = ((const struct metadata_resp_partition *)b)->index;
    return (left > right) - (left < right);
}

static int ask_metadata(struct session *session, const struct metadata_req *req,
                        struct metadata_resp_topic_array *topics, struct error *error)
{
    struct metadata_resp resp = {0};
    int rc = session_call(session, SESSION_ANY_NODE, &metadata_api, req, &resp, error);
    if (rc < 0) {
        return rc;
    }
    session->controller_id = resp.controller_id;
    for (int32_t i = 0; i < resp.brokers.count; i++) {
        const struct metadata_resp_broker *broker = &resp.brokers.items[i];
        learn_broker(session, broker->node_id, broker->host, broker->port);
    }
    sort_items(resp.topics.items, (size_t)resp.topics.count, sizeof *resp.topics.items,
               compare_topics);
    for (int32_t i = 0; i < resp.topics.count; i++) {
        struct metadata_resp_topic *topic = &resp.topics.items[i];
        sort_items(topic->partitions.items, (size_t)topic->partitions.count,
                   sizeof *topic->partitions.items, compare_partitions);
        if (topic->error == KAFKA_NONE && topic->partitions.count > 0) {
            map_put(&session->topics, str_bytes(topic->name), topic);
        }
    }
    *topics = resp.topics;
    return 0;
}

int session_find_controller(struct session *session, struct error *error)
{
    struct metadata_req req = {.topics = metadata_req_topic_array(&session->arena, 0)};
    struct metadata_resp_topic_array none;
    return ask_metadata(session, &req, &none, error);
}

int session_all_topics(struct session *session, struct metadata_resp_topic_array *topics,
                       struct error *error)
{
    return ask_metadata(session, &(struct metadata_req){0}, topics, error);
}

int session_topic(struct session *session, struct str name, bool creates,
                  const struct metadata_resp_topic **topic, struct error *error)
{
    *topic = map_get(&session->topics, str_bytes(name));
    if (*topic != NULL) {
        return 0;
    }
    struct metadata_req req = {
        .topics = {&(struct metadata_req_topic){.name = name}, 1},
        .allow_auto_create = creates,
    };
    struct metadata_resp_topic_array topics;
    int rc = ask_metadata(session, &req, &topics, error);
    *topic = map_get(&session->topics, str_bytes(name));
    if (rc < 0 || *topic != NULL) {
        return rc;
    }
    enum kafka_error verdict = topics.count > 0 ? topics.items[0].error : KAFKA_NONE;
    if (verdict == KAFKA_UNKNOWN_TOPIC_OR_PARTITION) {
        /* Kafka gives this answer also while it creates the topic. */
        return error_set(error, creates ? -EAGAIN : -ENOENT, "topic %.*s does not exist",
                         STR_ARG(name));
    }
    verdict = verdict != KAFKA_NONE ? verdict : KAFKA_LEADER_NOT_AVAILABLE;
    rc = session_check(verdict, STR_NULL, error, "looking up topic %.*s", STR_ARG(name));
    ASSERT(rc < 0);
    return rc;
}

void session_forget_topics(struct session *session)
{
    map_fini(&session->topics);
}

int session_leader(struct session *session, struct str topic, int32_t partition,
                   struct error *error)
{
    const struct metadata_resp_topic *found;
    int rc = session_topic(session, topic, false, &found, error);
    if (rc < 0) {
        return rc;
    }
    if (partition < 0 || partition >= found->partitions.count) {
        return error_set(error, -ENOENT, "topic %.*s has no partition %d: its last is %d",
                         STR_ARG(topic), partition, found->partitions.count - 1);
    }
    int32_t leader_id = found->partitions.items[partition].leader_id;
    if (leader_id < 0 || find_broker(session, leader_id) == NULL) {
        return error_set(error, -EAGAIN, "partition %d of %.*s has no leader", partition,
                         STR_ARG(topic));
    }
    return leader_id;
}

int session_coordinator(struct session *session, struct str group, struct error *error)
{
    struct find_coordinator_req req = {.key = group};
    struct find_coordinator_resp resp = {0};
    int rc = session_call(session, SESSION_ANY_NODE, &find_coordinator_api, &req, &resp, error);
    if (rc == 0) {
        rc = session_check(resp.error, resp.error_message, error,
                           "finding the coordinator of group %.*s", STR_ARG(group));
    }
    if (rc < 0) {
        return rc;
    }
    learn_broker(session, resp.node_id, resp.host, resp.port);
    return MAX(resp.node_id, 0);
}
