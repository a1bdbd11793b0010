/* web/rest/instances.c: the routes under /consumers. */
#include "base/times.h"
#include "base/uuid.h"
#include "web/rest/consumer.h"
#include "web/rest/rest.h"
#include "web/routes.h"

enum {
    MAX_INSTANCES = 10 * 1000,
    MAX_ITEMS = 100 * 1000, /* Topics or partitions in one request. */
    SHORTEST_POLL_MS = 100, /* Finding what is there already takes a few turns of the loop. */
    LONGEST_POLL_MS = 5 * 60 * 1000,
    MAX_POLL_BYTES = 64 * 1024 * 1024,
};

static void reply_empty(struct exchange *exchange)
{
    exchange_reply(exchange, 204, NULL, BYTES_NULL);
}

/* From the Host header, so that it holds behind a mapped port. */
static void put_base_uri(struct exchange *exchange, struct str group, struct str name)
{
    struct str host = http_header(exchange->request, "Host");
    struct buffer uri = {0};
    buffer_format(&uri, "%s://%.*s/consumers/",
                  exchange->site->broker->config->secure ? "https" : "http", STR_ARG(host));
    url_encode(&uri, group);
    buffer_format(&uri, "/instances/");
    url_encode(&uri, name);
    json_put_str(&exchange->json, "base_uri", buffer_str(&uri));
    buffer_fini(&uri);
}

static void create_instance(struct exchange *exchange, json_t *body)
{
    struct str group = exchange_parameter(exchange, "group");
    struct instance_settings settings;
    struct str name;
    rest_choose_media_type(exchange, FORMAT_UNSTATED);
    if (!instance_settings_read(exchange, body, &name, &settings)) {
        return;
    }
    if (exchange->site->rest->consumers.count >= MAX_INSTANCES) {
        exchange_fail(exchange, REST_TOO_MANY, "there are %d instances; delete some",
                      MAX_INSTANCES);
        return;
    }
    if (name.size == 0) {
        name = arena_format(exchange->arena, "rest-consumer-%s",
                            uuid_hex(uuid_random(exchange->site->runtime->random)).text);
    }
    struct consumer *consumer = consumer_new(exchange, group, name);
    if (consumer == NULL) {
        exchange_fail(exchange, REST_NAME_IS_TAKEN, "the group has an instance %.*s already",
                      STR_ARG(name));
        return;
    }
    consumer->format = settings.format;
    consumer->reset_ms = settings.reset_ms;
    consumer->commits_automatically = settings.commits_automatically;
    consumer->min_bytes = (int32_t)settings.min_bytes;
    consumer->poll_ms = settings.poll_ms;

    json_begin_object(&exchange->json, NULL);
    json_put_str(&exchange->json, "instance_id", name);
    put_base_uri(exchange, group, name);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void delete_instance(struct exchange *exchange)
{
    struct consumer *consumer = consumer_find(exchange);
    if (consumer != NULL) {
        consumer_delete(consumer);
        task_add(consumer, exchange, REST_TIMEOUT_MS, task_acknowledge);
    }
}

/* Subscriptions and assignments */

static bool take_interest(struct exchange *exchange, struct consumer *consumer,
                          enum interest interest)
{
    if (consumer->must_leave ||
        (consumer->interest != INTEREST_NONE && consumer->interest != interest)) {
        exchange_fail(exchange, REST_ILLEGAL_STATE,
                      "topics, a pattern and partitions exclude each other; DELETE the "
                      "subscription first");
        return false;
    }
    consumer->interest = interest;
    consumer->must_join = interest != INTEREST_PARTITIONS;
    consumer->has_metadata = false;
    consumer_interrupt(consumer);
    return true;
}

static void unsubscribe(struct exchange *exchange)
{
    struct consumer *consumer = consumer_find(exchange);
    if (consumer != NULL) {
        consumer->interest = INTEREST_NONE;
        consumer->must_join = false;
        consumer->must_leave = true;
        consumer_set_topics(consumer, NULL, 0);
        pattern_free(consumer->pattern);
        consumer->pattern = NULL;
        consumer_interrupt(consumer);
        task_add(consumer, exchange, REST_TIMEOUT_MS, task_acknowledge);
    }
}

static void subscribe_to_pattern(struct exchange *exchange, struct consumer *consumer,
                                 struct str text)
{
    struct pattern *pattern;
    struct error error;
    if (pattern_new(text, &pattern, &error) < 0) {
        exchange_fail(exchange, REST_INVALID_BODY, "topic_pattern: %s", error.message);
    } else if (take_interest(exchange, consumer, INTEREST_PATTERN)) {
        pattern_free(consumer->pattern);
        consumer->pattern = pattern;
        reply_empty(exchange);
    } else {
        pattern_free(pattern);
    }
}

static void subscribe(struct exchange *exchange, json_t *body)
{
    struct consumer *consumer = consumer_find(exchange);
    struct str pattern = STR_NULL;
    if (consumer == NULL || !input_str(exchange, body, "topic_pattern", INPUT_OPTIONAL, &pattern)) {
        return;
    }
    const json_t *names = json_object_get(body, "topics");
    size_t count = json_array_size(names);
    bool is_valid = count > 0 && count <= MAX_ITEMS;
    struct str *topics = ARENA_ARRAY(exchange->arena, struct str, is_valid ? count : 0);
    for (size_t i = 0; is_valid && i < count; i++) {
        topics[i] = json_str(json_array_get(names, i));
        is_valid &= topics[i].size > 0 && topics[i].size <= REST_MAX_NAME_BYTES;
    }
    if (pattern.data != NULL && count > 0) {
        exchange_fail(exchange, REST_CONFLICTING_SUBSCRIPTION,
                      "give \"topics\" or \"topic_pattern\", and not both");
    } else if (pattern.data != NULL) {
        subscribe_to_pattern(exchange, consumer, pattern);
    } else if (!is_valid) {
        exchange_fail(exchange, REST_INVALID_BODY, "\"topics\" must be an array of 1 to %d names",
                      MAX_ITEMS);
    } else if (take_interest(exchange, consumer, INTEREST_TOPICS)) {
        consumer_set_topics(consumer, topics, count);
        reply_empty(exchange);
    }
}

static void get_subscription(struct exchange *exchange)
{
    const struct consumer *consumer = consumer_find(exchange);
    struct json *json = &exchange->json;
    if (consumer == NULL) {
        return;
    }
    json_begin_object(json, NULL);
    json_begin_array(json, "topics");
    for (size_t i = 0; consumer->interest != INTEREST_PARTITIONS && i < consumer->topics.count;
         i++) {
        json_put_str(json, NULL, consumer->topics.items[i]);
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

/* A member of the body that lists partitions, each with an "offset" if `with_offsets`. */
static bool read_cursors(struct exchange *exchange, const json_t *body, const char *name,
                         bool with_offsets, struct cursor **cursors, size_t *count)
{
    *count = json_array_size(json_object_get(body, name));
    if (*count > MAX_ITEMS) {
        exchange_fail(exchange, REST_INVALID_BODY, "\"%s\" has more than %d items", name,
                      MAX_ITEMS);
        return false;
    }
    const json_t *items = json_object_get(body, name);
    if (!rest_are_objects(items)) {
        exchange_fail(exchange, REST_INVALID_BODY, "\"%s\" must be an array of objects", name);
        return false;
    }
    *cursors = ARENA_ARRAY(exchange->arena, struct cursor, *count);
    for (size_t i = 0; i < *count; i++) {
        const json_t *item = json_array_get(items, i);
        struct cursor *cursor = &(*cursors)[i];
        int64_t partition;
        *cursor = (struct cursor){.offset = NO_OFFSET, .seek_ms = NO_SEEK, .metadata = STR("")};
        if (!input_str(exchange, item, "topic", INPUT_REQUIRED, &cursor->topic) ||
            !input_int(exchange, item, "partition", INPUT_REQUIRED, 0, INT32_MAX, &partition) ||
            !input_str(exchange, item, "metadata", INPUT_OPTIONAL, &cursor->metadata) ||
            (with_offsets && !input_int(exchange, item, "offset", INPUT_REQUIRED, 0, INT64_MAX - 1,
                                        &cursor->offset))) {
            return false;
        }
        cursor->partition = (int32_t)partition;
    }
    return true;
}

static void assign_partitions(struct exchange *exchange, json_t *body)
{
    struct consumer *consumer = consumer_find(exchange);
    struct cursor *cursors;
    size_t count;
    if (consumer == NULL || !read_cursors(exchange, body, "partitions", false, &cursors, &count) ||
        !take_interest(exchange, consumer, INTEREST_PARTITIONS)) {
        return;
    }
    struct str *topics = ARENA_ARRAY(exchange->arena, struct str, count);
    for (size_t i = 0; i < count; i++) {
        topics[i] = cursors[i].topic;
    }
    consumer_set_topics(consumer, topics, count);
    consumer_assign(consumer, cursors, count);
    consumer->interest = count > 0 ? INTEREST_PARTITIONS : INTEREST_NONE;
    reply_empty(exchange);
}

static void get_assignments(struct exchange *exchange)
{
    const struct consumer *consumer = consumer_find(exchange);
    struct json *json = &exchange->json;
    if (consumer == NULL) {
        return;
    }
    json_begin_object(json, NULL);
    json_begin_array(json, "partitions");
    for (size_t i = 0; i < consumer->cursors.count; i++) {
        json_begin_object(json, NULL);
        json_put_str(json, "topic", consumer->cursors.items[i].topic);
        json_put_int(json, "partition", consumer->cursors.items[i].partition);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

/* Positions and offsets */

static bool are_assigned(struct exchange *exchange, const struct consumer *consumer,
                         const struct cursor *cursors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (consumer_cursor(consumer, cursors[i].topic, cursors[i].partition) == NULL) {
            exchange_fail(exchange, REST_ILLEGAL_STATE,
                          "partition %d of %.*s is not assigned to the instance; a subscription "
                          "gets its partitions when records are asked for",
                          cursors[i].partition, STR_ARG(cursors[i].topic));
            return false;
        }
    }
    return true;
}

static void move(struct consumer *consumer, const struct cursor *targets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct cursor *cursor = consumer_cursor(consumer, targets[i].topic, targets[i].partition);
        cursor->offset = targets[i].offset;
        cursor->seek_ms = targets[i].seek_ms;
    }
    consumer_interrupt(consumer);
}

static bool read_times(struct exchange *exchange, const json_t *items, struct cursor *cursors)
{
    int64_t now_ms = clock_wall_ms(exchange->site->runtime->clock);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *time = json_object_get(json_array_get(items, i), "timestamp");
        int64_t *time_ms = &cursors[i].seek_ms;
        *time_ms = json_is_integer(time) ? json_integer_value(time) : -1;
        if ((json_is_string(time) && !moment_parse(json_str(time), now_ms, time_ms)) ||
            *time_ms < 0) {
            exchange_fail(exchange, REST_INVALID_BODY,
                          "\"timestamp\" must be in ISO 8601, or milliseconds since 1970");
            return false;
        }
    }
    return true;
}

static void seek(struct exchange *exchange, json_t *body)
{
    struct consumer *consumer = consumer_find(exchange);
    const json_t *times = json_object_get(body, "timestamps");
    struct cursor *by_offset = NULL;
    struct cursor *by_time = NULL;
    size_t offset_count = 0;
    size_t time_count = 0;

    bool has_offsets =
        json_array_size(times) == 0 || json_array_size(json_object_get(body, "offsets")) > 0;
    if (consumer != NULL &&
        (!has_offsets ||
         read_cursors(exchange, body, "offsets", true, &by_offset, &offset_count)) &&
        (json_array_size(times) == 0 ||
         (read_cursors(exchange, body, "timestamps", false, &by_time, &time_count) &&
          read_times(exchange, times, by_time))) &&
        are_assigned(exchange, consumer, by_offset, offset_count) &&
        are_assigned(exchange, consumer, by_time, time_count)) {
        move(consumer, by_offset, offset_count);
        move(consumer, by_time, time_count);
        reply_empty(exchange);
    }
}

static void seek_to_edge(struct exchange *exchange, const json_t *body, int64_t edge)
{
    struct consumer *consumer = consumer_find(exchange);
    struct cursor *cursors;
    size_t count;
    if (consumer == NULL || !read_cursors(exchange, body, "partitions", false, &cursors, &count) ||
        !are_assigned(exchange, consumer, cursors, count)) {
        return;
    }
    /* As in Kafka's consumer, no partitions mean all. */
    if (count == 0) {
        cursors = consumer->cursors.items;
        count = consumer->cursors.count;
    }
    for (size_t i = 0; i < count; i++) {
        cursors[i].offset = NO_OFFSET;
        cursors[i].seek_ms = edge;
    }
    move(consumer, cursors, count);
    reply_empty(exchange);
}

static void seek_to_beginning(struct exchange *exchange, json_t *body)
{
    seek_to_edge(exchange, body, OFFSET_AT_START);
}

static void seek_to_end(struct exchange *exchange, json_t *body)
{
    seek_to_edge(exchange, body, OFFSET_AT_END);
}

/* Clients name the last offset that they consumed, and the group stores the next. */
static void commit_offsets(struct exchange *exchange, json_t *body)
{
    struct consumer *consumer = consumer_find(exchange);
    struct cursor *cursors = NULL;
    size_t count = 0;
    if (consumer == NULL || (json_object_size(body) > 0 &&
                             !read_cursors(exchange, body, "offsets", true, &cursors, &count))) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        cursors[i].offset++;
    }
    struct task *task = task_add(consumer, exchange, REST_TIMEOUT_MS, task_commit);
    task->cursors = cursors;
    task->cursor_count = count;
}

static void get_committed(struct exchange *exchange, json_t *body)
{
    struct consumer *consumer = consumer_find(exchange);
    struct cursor *cursors;
    size_t count;
    if (consumer != NULL && read_cursors(exchange, body, "partitions", false, &cursors, &count)) {
        struct task *task = task_add(consumer, exchange, REST_TIMEOUT_MS, task_read_committed);
        task->cursors = cursors;
        task->cursor_count = count;
    }
}

/* Records */

static void start_poll(struct exchange *exchange, struct consumer *consumer)
{
    enum record_format accepted = format_in_header(exchange, "Accept");
    int64_t timeout_ms = -1;
    int64_t max_bytes = -1;

    if (accepted != FORMAT_UNSTATED && accepted != consumer->format) {
        exchange_fail(exchange, REST_WRONG_FORMAT,
                      "Accept names another format than the instance's, which is %s",
                      consumer->format == FORMAT_JSON ? "json" : "binary");
    } else if (input_query_int(exchange, "timeout", -1, INT64_MAX, &timeout_ms) &&
               input_query_int(exchange, "max_bytes", -1, INT64_MAX, &max_bytes)) {
        timeout_ms = timeout_ms >= 0 ? timeout_ms : consumer->poll_ms;
        timeout_ms = MIN(MAX(timeout_ms, SHORTEST_POLL_MS), LONGEST_POLL_MS);
        rest_choose_media_type(exchange, consumer->format);
        struct task *task = task_add(consumer, exchange, timeout_ms, task_poll);
        task->is_poll = true;
        task->deadline_ms = clock_monotonic_ms(exchange->site->runtime->clock) + timeout_ms;
        task->max_bytes = max_bytes > 0 ? MIN(max_bytes, MAX_POLL_BYTES) : MAX_POLL_BYTES;
    }
}

static void get_records(struct exchange *exchange)
{
    struct consumer *consumer = consumer_find(exchange);
    if (consumer != NULL) {
        start_poll(exchange, consumer);
    }
}

/* v1: reading a topic subscribes to it. */
static void get_records_of_topic(struct exchange *exchange)
{
    struct consumer *consumer = consumer_find(exchange);
    struct str topic = exchange_parameter(exchange, "topic");
    if (consumer == NULL) {
        return;
    }
    if (consumer->interest == INTEREST_NONE) {
        if (!take_interest(exchange, consumer, INTEREST_TOPICS)) {
            return;
        }
        consumer_set_topics(consumer, &topic, 1);
    }
    if (consumer->topics.count == 1 && str_equal(consumer->topics.items[0], topic)) {
        start_poll(exchange, consumer);
    } else {
        exchange_fail(exchange, REST_CONFLICTING_SUBSCRIPTION,
                      "the instance reads another topic; create one for each");
    }
}

BODY_HANDLER(post_instance, create_instance)
BODY_HANDLER(post_subscription, subscribe)
BODY_HANDLER(post_assignments, assign_partitions)
BODY_HANDLER(post_positions, seek)
BODY_HANDLER(post_beginning, seek_to_beginning)
BODY_HANDLER(post_end, seek_to_end)
BODY_HANDLER(post_offsets, commit_offsets)
BODY_HANDLER(get_offsets, get_committed)

#define INSTANCE "/consumers/{group}/instances/{instance}"

static const struct route routes[] = {
    {"POST", "/consumers/{group}", post_instance},
    {"DELETE", INSTANCE, delete_instance},
    {"POST", INSTANCE "/subscription", post_subscription},
    {"GET", INSTANCE "/subscription", get_subscription},
    {"DELETE", INSTANCE "/subscription", unsubscribe},
    {"POST", INSTANCE "/assignments", post_assignments},
    {"GET", INSTANCE "/assignments", get_assignments},
    {"POST", INSTANCE "/positions", post_positions},
    {"POST", INSTANCE "/positions/beginning", post_beginning},
    {"POST", INSTANCE "/positions/end", post_end},
    {"POST", INSTANCE "/offsets", post_offsets},
    {"GET", INSTANCE "/offsets", get_offsets},
    {"GET", INSTANCE "/records", get_records},
    {"GET", INSTANCE "/topics/{topic}", get_records_of_topic},
};

const struct route_table rest_consumer_routes = {
    ROUTES(routes),
    .json_type = MEDIA_V2,
    .ignores_unknown_query = true,
    .access = ROUTE_FOR_USERS,
};
