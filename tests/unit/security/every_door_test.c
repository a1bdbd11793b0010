/* Every API and every HTTP route, tried without a login and then without permission. */
#include "base/base64.h"
#include "broker/dispatch.h"
#include "config/catalog.h"
#include "protocol/messages/all.h"
#include "tests/support/http.h"
#include "tests/unit/security/fixture.h"
#include "web/routes.h"

#define TOPIC KAFKA_TOPIC_AUTHORIZATION_FAILED
#define GROUP KAFKA_GROUP_AUTHORIZATION_FAILED
#define CLUSTER KAFKA_CLUSTER_AUTHORIZATION_FAILED
#define TRANSACTION KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED

#define SCHEMA "{\"schema\":\"\\\"int\\\"\"}"
#define REST_JSON "Content-Type: application/vnd.kafka.json.v2+json\r\n"

/* The versions are the last that name topics. */
static const struct api_door {
    int16_t key;
    int16_t version;
    enum kafka_error refusal;
} api_doors[] = {
    {API_PRODUCE, 12, TOPIC},
    {API_FETCH, 12, TOPIC},
    {API_LIST_OFFSETS, 11, TOPIC},
    {API_METADATA, 9, TOPIC},
    {API_OFFSET_COMMIT, 9, GROUP},
    {API_OFFSET_FETCH, 9, GROUP},
    {API_FIND_COORDINATOR, 6, TRANSACTION}, /* Key type 1. */
    {API_JOIN_GROUP, 9, GROUP},
    {API_HEARTBEAT, 4, GROUP},
    {API_LEAVE_GROUP, 5, GROUP},
    {API_SYNC_GROUP, 5, GROUP},
    {API_DESCRIBE_GROUPS, 6, GROUP},
    {API_LIST_GROUPS, 5, KAFKA_NONE}, /* Lists are filtered; a test below shows it. */
    {API_SASL_HANDSHAKE, 1, KAFKA_ILLEGAL_SASL_STATE},
    {API_API_VERSIONS, 2, KAFKA_NONE},
    {API_CREATE_TOPICS, 7, TOPIC},
    {API_DELETE_TOPICS, 5, TOPIC},
    {API_DELETE_RECORDS, 2, TOPIC},
    {API_INIT_PRODUCER_ID, 5, TRANSACTION},
    {API_OFFSET_FOR_LEADER_EPOCH, 4, TOPIC},
    {API_ADD_PARTITIONS_TO_TXN, 3, TRANSACTION},
    {API_ADD_OFFSETS_TO_TXN, 4, TRANSACTION},
    {API_END_TXN, 5, TRANSACTION},
    {API_WRITE_TXN_MARKERS, 2, CLUSTER},
    {API_TXN_OFFSET_COMMIT, 5, TRANSACTION},
    {API_DESCRIBE_ACLS, 3, CLUSTER},
    {API_CREATE_ACLS, 3, CLUSTER},
    {API_DELETE_ACLS, 3, CLUSTER},
    {API_DESCRIBE_CONFIGS, 4, TOPIC},
    {API_ALTER_CONFIGS, 2, TOPIC},
    {API_DESCRIBE_LOG_DIRS, 5, CLUSTER},
    {API_SASL_AUTHENTICATE, 2, KAFKA_ILLEGAL_SASL_STATE},
    {API_CREATE_PARTITIONS, 3, TOPIC},
    {API_DELETE_GROUPS, 3, GROUP},
    {API_ELECT_LEADERS, 2, CLUSTER},
    {API_INCREMENTAL_ALTER_CONFIGS, 1, TOPIC},
    {API_ALTER_PARTITION_REASSIGNMENTS, 1, CLUSTER},
    {API_LIST_PARTITION_REASSIGNMENTS, 0, CLUSTER},
    {API_OFFSET_DELETE, 0, GROUP},
    {API_DESCRIBE_CLIENT_QUOTAS, 1, CLUSTER},
    {API_ALTER_CLIENT_QUOTAS, 1, CLUSTER},
    {API_DESCRIBE_USER_SCRAM_CREDENTIALS, 0, CLUSTER},
    {API_ALTER_USER_SCRAM_CREDENTIALS, 0, CLUSTER},
    {API_DESCRIBE_QUORUM, 2, CLUSTER},
    {API_DESCRIBE_CLUSTER, 2, KAFKA_NONE},
    {API_DESCRIBE_PRODUCERS, 0, TOPIC},
    {API_DESCRIBE_TRANSACTIONS, 0, TRANSACTION},
    {API_LIST_TRANSACTIONS, 2, KAFKA_NONE},
    {API_CONSUMER_GROUP_HEARTBEAT, 1, GROUP},
    {API_CONSUMER_GROUP_DESCRIBE, 1, GROUP},
    {API_LIST_CONFIG_RESOURCES, 1, CLUSTER},
    {API_DESCRIBE_TOPIC_PARTITIONS, 0, TOPIC},
};

/* What a user without permissions gets. Without a login, all but /health answer 401. A pattern is a
 * method and a path, and may end in a star; the first that fits counts. */
static const struct route_door {
    const char *pattern;
    int status;
    const char *body;
} route_doors[] = {
    {"GET /health", 200},

    /* For super users, by any method. */
    {"/metrics", 403},
    {"/api/v1/advertised*", 403},
    {"/api/v1/brokers*", 403},
    {"/api/v1/clients*", 403},
    {"/api/v1/clock*", 403},
    {"/api/v1/faults*", 403},
    {"/api/v1/hints*", 403},
    {"/api/v1/reset*", 403},
    {"/api/v1/snapshots*", 403},
    {"/api/v1/stats*", 403},
    {"/api/v1/topics/{topic}/compact*", 403},
    {"/api/v1/totals*", 403},
    {"/api/v1/trace*", 403},
    {"/api/v1/usage*", 403},
    {"/api/v1/wait*", 403},

    /* What the console adds. There is no API or file x; the ACLs on Kafka calls are tried above. */
    {"/api/v1/topics/*", 403},
    {"GET /api/v1/profile", 200},
    {"POST /api/v1/kafka/*", 404},
    {"GET /console/*", 404},

    /* Any user may read the schema registry, which is empty here. */
    {"GET /", 200},
    {"GET /v1/metadata/*", 200},
    {"GET /associations/*", 200},
    {"GET /contexts", 200},
    {"GET /schemas", 200},
    {"GET /schemas/types", 200},
    {"GET /schemas/*", 404},
    {"GET /subjects", 200},
    {"GET /subjects/*", 404},
    {"POST /subjects/{subject}", 404, SCHEMA},
    {"POST /compatibility/subjects/{subject}/versions", 200, SCHEMA},
    {"POST /compatibility/*", 404, SCHEMA},
    {"GET /config", 200},
    {"GET /config/*", 404},
    {"GET /mode", 200},
    {"GET /mode/*", 404},
    {"/subjects/*", 403, SCHEMA},
    {"/config*", 403, "{\"compatibility\":\"NONE\"}"},
    {"/mode*", 403, "{\"mode\":\"READONLY\"}"},

    /* The REST proxy. The consumer instance x is another user's. */
    {"GET /brokers", 200},
    {"GET /topics", 200},
    {"GET /topics/*", 403},
    {"POST /topics/*", 403, "{\"records\":[{\"value\":1}]}"},
    {"POST /consumers/{group}", 200, "{}"},
    {"/consumers/*", 404, "{}"},
    {"GET /dbaas/queue/{application}/topic", 200},
    {"/dbaas/*", 403, "{\"id\":\"y\",\"partitions\":2,\"replicationFactor\":1}"},
};

static const struct sasl_credentials nobody = {SASL_SCRAM_SHA_256, "nobody", "secret"};

static struct live_broker *start(void)
{
    return live_http_broker("--user", "nobody:secret", "--user", "root:secret", "--set",
                            "super.users=User:root", "--set", WITH_AUTHORIZER, "--topic", "x");
}

/* Gives each list one item and each name the value "x". */
static void fill(const struct struct_layout *layout, char *message, struct arena *arena)
{
    for (const struct field *field = layout->fields; field < layout->fields + layout->field_count;
         field++) {
        void *member = message + field->offset;
        if (field->is_array && field->type == FIELD_STRUCT) {
            char *item = message_items(arena, 1, field->layout->defaults, field->layout->size);
            fill(field->layout, item, arena);
            *(struct int8_array *)member = (struct int8_array){(int8_t *)item, 1};
        } else if (field->is_array) {
            struct str *item = ARENA_NEW(arena, struct str);
            *item = field->type == FIELD_STRING ? STR("x") : STR_NULL;
            *(struct str_array *)member = (struct str_array){item, 1};
        } else if (field->type == FIELD_STRING && field->nullable_version > 0) {
            *(struct str *)member = STR("x");
        } else if (strcmp(field->name, "type") == 0) {
            *(int8_t *)member = 2; /* A topic, as the resource of configs. */
        } else if (strcmp(field->name, "key_type") == 0) {
            *(int8_t *)member = 1;
        } else if (strcmp(field->name, "acks") == 0) {
            *(int16_t *)member = 1;
        } else if (strcmp(field->name, "replica_id") == 0) {
            *(int32_t *)member = -1;
        }
    }
}

static enum kafka_error first_error(const struct struct_layout *layout, const char *message)
{
    enum kafka_error error = KAFKA_NONE;
    for (const struct field *field = layout->fields;
         error == KAFKA_NONE && field < layout->fields + layout->field_count; field++) {
        const void *member = message + field->offset;
        if (field->type == FIELD_ERROR) {
            error = *(const enum kafka_error *)member;
        } else if (field->is_array && field->type == FIELD_STRUCT) {
            const struct int8_array *list = member;
            error = list->count > 0 ? first_error(field->layout, (char *)list->items) : error;
        }
    }
    return error;
}

/* The first error in the response, or a negative errno times 1000. */
static int knock(const struct live_broker *broker, const struct sasl_credentials *user,
                 const struct api *api, int16_t version)
{
    struct arena arena = {0};
    struct error error;
    struct client *client = try_connect(broker, NULL, user, &error);
    void *req = message_new(&api->request, &arena);
    void *resp = message_new(&api->response, &arena);

    cr_assert_not_null(client, "%s", error.message);
    fill(api->request.root, req, &arena);
    int rc = client_call(client, api, version, req, &arena, resp, &error);
    rc = rc < 0 ? rc * 1000 : (int)first_error(api->response.root, resp);
    client_close(client);
    arena_fini(&arena);
    return rc;
}

Test(every_door, of_the_kafka_protocol_is_shut)
{
    struct live_broker *broker = start();
    size_t tried = 0;

    for (const struct served_api *served = api_next(NULL); served != NULL;
         served = api_next(served), tried++) {
        const struct api *api = served->schema;
        const struct api_door *door = api_doors;
        while (door < api_doors + COUNT_OF(api_doors) && door->key != api->key) {
            door++;
        }
        cr_assert(door < api_doors + COUNT_OF(api_doors), "%s has no row", api->name);

        /* The client has had its one ApiVersions already. */
        int outcome = knock(broker, NULL, api, door->version);
        cr_expect_eq(outcome,
                     api->key == API_SASL_HANDSHAKE ? KAFKA_UNSUPPORTED_SASL_MECHANISM
                                                    : -ECONNRESET * 1000,
                     "%s without a login: %d", api->name, outcome);
        outcome = knock(broker, &nobody, api, door->version);
        cr_expect_eq(outcome, (int)door->refusal, "%s without permission: %d", api->name, outcome);
    }
    cr_expect_eq(tried, COUNT_OF(api_doors));
    live_broker_await_log(broker,
                          "User:nobody at 127.0.0.1 is denied WRITE on TOPIC x, in Produce");
    live_broker_free(broker);
}

Test(every_door, lists_leave_out_what_the_user_may_not_see)
{
    struct live_broker *broker = start();
    const struct sasl_credentials root = {SASL_PLAIN, "root", "secret"};
    struct arena arena = {0};
    struct error error;

    struct client *client = try_connect(broker, NULL, &root, &error);
    struct find_coordinator_resp found;
    struct init_producer_id_resp producer;
    struct init_producer_id_req claim = {STR("x"), 1000, -1, -1};
    for (int8_t type = 0; type <= 1; type++) {
        cr_assert_eq(client_call(client, &find_coordinator_api, 3,
                                 &(struct find_coordinator_req){.key = STR("x"), .key_type = type},
                                 &arena, &found, &error),
                     0);
    }
    cr_assert_eq(client_call(client, &init_producer_id_api, 4, &claim, &arena, &producer, &error),
                 0);
    struct offset_commit_req *commit = offset_commit_req_new(&arena);
    struct offset_commit_resp committed;
    fill(offset_commit_api.request.root, (char *)commit, &arena);
    commit->member_id = STR("");
    commit->instance_id = STR_NULL;
    cr_assert_eq(client_call(client, &offset_commit_api, 9, commit, &arena, &committed, &error), 0);
    client_close(client);

    for (int32_t sees = 0; sees <= 1; sees++) {
        struct metadata_resp topics;
        struct describe_topic_partitions_resp pages;
        struct list_groups_resp groups;
        struct list_transactions_resp transactions;
        client = try_connect(broker, NULL, sees ? &root : &nobody, &error);
        cr_assert(client_call(client, &metadata_api, 12, &(struct metadata_req){0}, &arena, &topics,
                              &error) == 0 &&
                  client_call(client, &describe_topic_partitions_api, 0,
                              &describe_topic_partitions_req_defaults, &arena, &pages,
                              &error) == 0 &&
                  client_call(client, &list_groups_api, 5, &list_groups_req_defaults, &arena,
                              &groups, &error) == 0 &&
                  client_call(client, &list_transactions_api, 1, &list_transactions_req_defaults,
                              &arena, &transactions, &error) == 0);
        cr_expect_eq(topics.topics.count, 3 * sees); /* With the two internal ones. */
        cr_expect_eq(pages.topics.count, 3 * sees);
        cr_expect_eq(groups.groups.count, sees);
        cr_expect_eq(transactions.transactions.count, sees);
        client_close(client);
    }
    arena_fini(&arena);
    live_broker_free(broker);
}

/* With a value for each parameter: 1 for numbers, and otherwise x. */
static const char *target_of(const char *path)
{
    struct buffer target = {0};
    struct str segment;

    for (struct str rest = str_from(path + 1); str_split(&rest, '/', &segment);) {
        bool is_number = str_is(segment, "{id}") || str_is(segment, "{version}") ||
                         str_is(segment, "{partition}");
        struct str value = !str_has_prefix(segment, STR("{")) ? segment
                           : is_number                        ? STR("1")
                                                              : STR("x");
        buffer_format(&target, "/%.*s", STR_ARG(value));
    }
    const char *text = scratch_format("%s", buffer_text(&target));
    buffer_fini(&target);
    return text;
}

static const char *basic(const char *user_and_password)
{
    struct buffer text = {0};
    base64_encode(str_bytes(str_from(user_and_password)), &text);
    const char *header = scratch_format("Authorization: Basic %s\r\n", buffer_text(&text));
    buffer_fini(&text);
    return header;
}

static struct reply ask_as(const struct live_broker *broker, const char *user, const char *method,
                           const char *target, const char *body)
{
    const char *headers =
        scratch_format("%s%s", user != NULL ? basic(scratch_format("%s:secret", user)) : "",
                       body != NULL ? REST_JSON : "");
    return http_ask_with(broker, method, target, headers,
                         str_bytes(str_from(body != NULL ? body : "")));
}

static const struct route_door *try_route(const struct live_broker *broker,
                                          const struct route *route)
{
    const char *name = scratch_format("%s %s", route->method, route->path);
    const struct route_door *door = route_doors;
    while (door < route_doors + COUNT_OF(route_doors) &&
           !catalog_pattern_matches(door->pattern,
                                    str_from(door->pattern[0] == '/' ? route->path : name))) {
        door++;
    }
    cr_assert(door < route_doors + COUNT_OF(route_doors), "%s has no row", name);

    const char *target = target_of(route->path);
    struct reply reply = ask_as(broker, NULL, route->method, target, door->body);
    cr_expect_eq(reply.status, door == route_doors ? 200 : 401, "%s without a login: %d %s", name,
                 reply.status, reply.body);
    reply = ask_as(broker, "nobody", route->method, target, door->body);
    cr_expect_eq(reply.status, door->status, "%s without permission: %d %s", name, reply.status,
                 reply.body);
    return door;
}

Test(every_door, of_http_is_shut)
{
    struct live_broker *broker = start();
    bool is_used[COUNT_OF(route_doors)] = {0};
    cr_assert_eq(ask_as(broker, "root", "POST", "/consumers/x", "{\"name\":\"x\"}").status, 200);

    for (const struct route_table *const *table = all_routes; *table != NULL; table++) {
        for (size_t i = 0; i < (*table)->count; i++) {
            is_used[try_route(broker, &(*table)->routes[i]) - route_doors] = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(route_doors); i++) {
        cr_expect(is_used[i], "no route fits %s", route_doors[i].pattern);
    }
    live_broker_free(broker);
}

Test(every_door, http_shows_a_user_only_what_its_acls_allow)
{
    struct live_broker *broker = start();
    cr_assert_eq(
        ask_as(broker, "root", "POST", "/topics/x", "{\"records\":[{\"value\":\"hush\"}]}").status,
        200);

    for (int sees = 0; sees <= 1; sees++) {
        const char *user = sees ? "root" : "nobody";
        const char *instance = scratch_format("/consumers/g/instances/%s", user);
        const char *settings = scratch_format(
            "{\"name\":\"%s\",\"format\":\"json\",\"auto.offset.reset\":\"earliest\"}", user);
        cr_expect_str_eq(reply_at(ask_as(broker, user, "GET", "/topics", NULL), "0"),
                         sees ? "x" : "(absent)");
        cr_assert_eq(ask_as(broker, user, "POST", "/consumers/g", settings).status, 200);
        (void)ask_as(broker, user, "POST", scratch_format("%s/assignments", instance),
                     "{\"partitions\":[{\"topic\":\"x\",\"partition\":0}]}");
        struct reply reply = ask_as(
            broker, user, "GET",
            scratch_format("%s/records?timeout=%d", instance, sees ? PATIENCE_MS / 2 : 500), NULL);
        cr_expect_eq(strstr(reply.body, "hush") != NULL, sees, "%s: %d %s", user, reply.status,
                     reply.body);
    }
    live_broker_free(broker);
}

Test(every_door, http_takes_only_a_right_password)
{
    struct live_broker *broker = start();
    const char *const wrong[] = {basic("root:Secret"),
                                 basic("root:"),
                                 basic("root"),
                                 basic(":secret"),
                                 basic("who:secret"),
                                 "Authorization: Basic !\r\n",
                                 "Authorization: Bearer cm9vdDpzZWNyZXQ=\r\n",
                                 "Authorization:\r\n"};

    cr_expect_eq(
        http_ask_with(broker, "GET", "/api/v1/brokers", basic("root:secret"), BYTES("")).status,
        200);
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct reply reply = http_ask_with(broker, "GET", "/api/v1/brokers", wrong[i], BYTES(""));
        cr_expect_eq(reply.status, 401, "%s", wrong[i]);
        EXPECT_IN(reply.headers, "WWW-Authenticate: Basic");
    }

    /* The password that was just right must not outlast its change. */
    cr_assert_eq(
        klamm_at(broker, "user", "set", "root", "--password", "new", "--user", "root:secret")
            .status,
        0);
    cr_expect_eq(
        http_ask_with(broker, "GET", "/api/v1/brokers", basic("root:secret"), BYTES("")).status,
        401);
    cr_expect_eq(klamm_steer(broker, "broker", "list", "--user", "root:new").status, 0);
    live_broker_free(broker);
}

Test(every_door, acls_without_users_still_guard_the_controls)
{
    struct live_broker *broker = live_http_broker("--set", WITH_AUTHORIZER);
    struct reply reply = http_ask(broker, "POST", "/api/v1/brokers/1/stop", NULL);
    cr_expect_eq(reply.status, 403);
    EXPECT_IN(reply.body, "super.users does not list User:ANONYMOUS");
    live_broker_free(broker);
}
