/* Fuzzes the routes that read records, schemas and Kafka messages from their bodies.
 *
 * Each line of the input is a request: a byte for its route, a byte for its media type, and a body
 * or, after "?", a query. The framing is always sound, as the target `http` covers that. */
#include "web/routes.h"

#include "tests/fuzz/fuzz.h"
#include "tests/support/test_broker.h"
#include "web/session.h"

enum { PATIENCE_MS = 200, MAX_REQUESTS = 16, FIRST_PRINTABLE = ' ' };

static const struct route_table *const tables[] = {
    &kafka_routes,        &record_routes,        &registry_routes, &rest_topic_routes,
    &rest_produce_routes, &rest_consumer_routes, &ovh_routes,      NULL,
};

static const char *const media_types[] = {
    "application/json",
    "application/vnd.kafka.json.v2+json",
    "application/vnd.kafka.binary.v2+json",
    "application/x-ndjson",
};

static const char *const kafka_apis[] = {"metadata?version=12", "create_topics?version=7",
                                         "list_offsets?version=7", "offset_commit?version=8"};

/* NULL past the last. */
static const struct route *route_at(size_t index)
{
    const struct route_table *const *table = tables;
    for (; *table != NULL && index >= (*table)->count; table++) {
        index -= (*table)->count;
    }
    return *table != NULL ? &(*table)->routes[index] : NULL;
}

/* Everything that has a name is called "t". */
static void put_path(struct buffer *out, const char *path, size_t variant)
{
    struct str rest = str_from(path + 1);
    for (struct str segment; str_split(&rest, '/', &segment);) {
        if (str_is(segment, "{api}")) {
            segment = str_from(kafka_apis[variant % COUNT_OF(kafka_apis)]);
        } else if (str_is(segment, "{partition}")) {
            segment = STR("0");
        } else if (str_is(segment, "{version}") || str_is(segment, "{id}")) {
            segment = STR("1");
        } else if (str_has_prefix(segment, STR("{"))) {
            segment = STR("t");
        }
        buffer_format(out, "/%.*s", STR_ARG(segment));
    }
}

static void ignore(struct session *session)
{
    (void)session;
}

static void ask(struct test_broker *t, struct site *site, struct bytes line)
{
    const struct route *route = route_at((uint8_t)(take_byte(&line) - FIRST_PRINTABLE));
    size_t variant = take_byte(&line);
    if (route == NULL) {
        return;
    }
    struct buffer request = {0};
    buffer_format(&request, "%s ", route->method);
    put_path(&request, route->path, variant / COUNT_OF(media_types));
    if (line.size > 0 && line.data[0] == '?') {
        buffer_append(&request, line.data, line.size);
        line.size = 0;
    }
    buffer_format(&request,
                  " HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %zu\r\n\r\n",
                  media_types[variant % COUNT_OF(media_types)], line.size);
    buffer_append(&request, line.data, line.size);

    struct session session;
    session_init(&session, site, (struct peer){STR("/127.0.0.1"), STR("127.0.0.1")}, ignore);
    session_receive(&session, buffer_bytes(&request));
    test_broker_pass(t, PATIENCE_MS);
    session_fini(&session);
    buffer_fini(&request);
}

void fuzz_one(struct bytes input)
{
    struct test_broker *t = test_broker_new("dev");
    struct site site;
    struct str rest = bytes_str(input);
    struct str line;

    test_create_topic(t, "t", 2);
    site_init(&site, t->broker, NULL, tables);
    for (int i = 0; i < MAX_REQUESTS && str_split(&rest, '\n', &line); i++) {
        ask(t, &site, str_bytes(line));
    }
    site_fini(&site);
    test_broker_free(t);
}

static const char *const bodies[] = {
    "{'name':'t','auto.offset.reset':'earliest','format':'json'}",
    "{'records':[{'key':'YQ==','value':'Yg==','partition':0}]}",
    "{'schema':'{\\'type\\':\\'record\\',\\'name\\':\\'a\\',\\'fields\\':[]}','references':[]}",
    "{'key':'a','value':{'b':1.5},'headers':[{'key':'h','value':'v'}],'timestamp':1}",
    "{'topics':['t']}",
    "{'partitions':[{'topic':'t','partition':0}]}",
    "{'offsets':[{'topic':'t','partition':0,'offset':0}]}",
    "{'topics':[{'name':'u','partition_count':1,'replication_factor':1}]}",
    "{'compatibility':'FULL','mode':'IMPORT'}",
    "?offset=0&limit=5&search=a&decode=true",
};

static void put_line(struct buffer *seed, size_t route, size_t body)
{
    put_byte(seed, FIRST_PRINTABLE + route);
    put_byte(seed, '@' + body);
    for (const char *c = bodies[body]; *c != '\0'; c++) {
        put_byte(seed, *c == '\'' ? '"' : (unsigned char)*c);
    }
    put_byte(seed, '\n');
}

static size_t find_post(const char *path)
{
    size_t index = 0;
    while (strcmp(route_at(index)->path, path) != 0 ||
           strcmp(route_at(index)->method, "POST") != 0) {
        index++;
    }
    return index;
}

/* Each makes a consumer, a record and a schema, and then tries the bodies on one route. */
void fuzz_write_seeds(void)
{
    for (size_t route = 0; route_at(route) != NULL; route++) {
        struct buffer seed = {0};
        put_line(&seed, find_post("/consumers/{group}"), 0);
        put_line(&seed, find_post("/topics/{topic}"), 1);
        put_line(&seed, find_post("/subjects/{subject}/versions"), 2);
        for (size_t body = 0; body < COUNT_OF(bodies); body++) {
            put_line(&seed, route, body);
        }
        fuzz_seed(&seed);
    }
}
