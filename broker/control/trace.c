/* broker/control/trace.c: the lines of a trace. */
#include "broker/control/trace.h"

#include "base/map.h"
#include "broker/control/faults.h"
#include "protocol/print.h"

enum { IS_REQUEST = -1 };

struct naming {
    struct json *json;
    const struct broker *broker;
    struct map named;
};

static void name_topic(void *context, const struct mention *mention)
{
    struct naming *naming = context;
    struct str topic = mentioned_topic(naming->broker, mention);
    if (topic.size > 0 && naming->named.count < PRINT_MAX_ITEMS &&
        map_put(&naming->named, str_bytes(topic), naming) == NULL) {
        json_put_str(naming->json, NULL, topic);
    }
}

/* Newer versions give topics by id alone, so their names stand beside the message. */
static void write_message(struct json *json, const struct request *request,
                          const struct message_layout *layout, const void *message)
{
    struct naming naming = {json, request->broker};
    json_begin_array(json, "topics");
    message_visit(layout, request->version, message, name_topic, &naming);
    json_end_array(json);
    map_fini(&naming.named);
    message_print(json, "message", layout, request->version, message);
}

static const char *type_of(const struct request *request, int64_t duration_ns)
{
    static const char *const outcomes[] = {
        [REQUEST_REPLIES] = "response",
        [REQUEST_IS_SILENT] = "no-response",
        [REQUEST_HANGS_UP] = "disconnect",
    };
    return duration_ns == IS_REQUEST ? "request" : outcomes[request->outcome];
}

static void write_line(struct buffer *line, const struct request *request, int64_t duration_ns)
{
    const struct api *api = request->api->schema;
    struct json json = {.out = line};
    json_begin_object(&json, NULL);
    json_put_text(&json, "type", type_of(request, duration_ns));
    json_put_int(&json, "time_ms", clock_wall_ms(request->broker->runtime->clock));
    json_put_int(&json, "connection", request->tally.connection_id);
    json_put_int(&json, "broker", request->origin.node->id);
    json_put_str(&json, "client_id", request->client_id);
    json_put_text(&json, "api", api->name);
    json_put_int(&json, "version", request->version);
    json_put_int(&json, "correlation_id", request->correlation_id);

    if (duration_ns == IS_REQUEST) {
        write_message(&json, request, &api->request, request->req);
    } else {
        json_put_int(&json, "duration_us", duration_ns / 1000);
        if (request->fault != NULL) {
            json_put_int(&json, "fault", fault_hit_id(request->fault));
        }
        if (request->outcome == REQUEST_REPLIES) {
            write_message(&json, request, &api->response, request->resp);
        } else if (request->outcome == REQUEST_HANGS_UP) {
            json_put_str(&json, "reason", request->hang_up_reason);
        }
    }
    json_end_object(&json);
    json_end_line(&json);
}

static void trace(const struct list *tracers, const struct request *request, int64_t duration_ns)
{
    struct buffer line = {0};
    LIST_FOR_EACH (tracers, struct tracer, link, tracer) {
        if (duration_ns == IS_REQUEST ? !selector_matches(&tracer->selector, request)
                                      : !selector_matches_reply(&tracer->selector, request)) {
            continue;
        }
        if (!tracer->has_room(tracer)) {
            tracer->dropped++;
            continue;
        }
        if (line.size == 0) {
            write_line(&line, request, duration_ns);
        }
        tracer->write(tracer, buffer_bytes(&line));
    }
    buffer_fini(&line);
}

void trace_request(const struct list *tracers, const struct request *request)
{
    trace(tracers, request, IS_REQUEST);
}

void trace_reply(const struct list *tracers, const struct request *request, int64_t duration_ns)
{
    trace(tracers, request, duration_ns);
}
