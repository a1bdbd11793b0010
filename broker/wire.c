/* broker/wire.c: checks a frame's header against what is served, and decodes its message. */
#include "broker/wire.h"

#include "base/endian.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/produce.h"

bool wire_is_produce(struct bytes frame)
{
    return frame.size >= sizeof(int16_t) && load_be16(frame.data) == API_PRODUCE;
}

/* The reply may have to wait for longer than the frame lasts. */
static void copy_names(struct produce_req *req, struct arena *arena)
{
    req->transactional_id = arena_copy_str(arena, req->transactional_id);
    for (int32_t i = 0; i < req->topics.count; i++) {
        req->topics.items[i].name = arena_copy_str(arena, req->topics.items[i].name);
    }
}

static int decode_message(struct request *request, struct bytes rest, struct error *error)
{
    const struct api *schema = request->api->schema;
    int16_t min_version = api_min_version(request->api, request->broker->config);
    void *req = message_new(&schema->request, request->arena);

    request->req = req;
    if (request->version < min_version || request->version > request->api->max_version) {
        if (schema->key == API_API_VERSIONS) {
            request->version = 0; /* Every client can read that, and then asks again. */
            request->refusal = KAFKA_UNSUPPORTED_VERSION;
            return 0;
        }
        return error_set(error, -ENOTSUP, "only versions %d to %d are served", min_version,
                         request->api->max_version);
    }

    int rc = request_header_finish(&rest, schema, request->version, error);
    if (rc < 0) {
        return rc;
    }
    bool is_produce = schema->key == API_PRODUCE;
    rc = message_decode_request(schema, request->version,
                                is_produce ? rest : arena_copy_bytes(request->arena, rest),
                                request->arena, req, error);
    if (rc == 0 && is_produce) {
        copy_names(req, request->arena);
    }
    return rc;
}

struct request *wire_decode(struct broker *broker, const struct origin *origin, struct bytes frame,
                            struct error *error)
{
    size_t size_bytes = frame.size;
    struct request_header header;
    if (request_header_decode(&frame, &header, error) < 0) {
        return NULL;
    }
    const struct served_api *api = api_find(header.key);
    if (api == NULL) {
        error_format(error, "API key %d is not served", header.key);
        return NULL;
    }

    struct request *request = request_new(broker, origin);
    request->api = api;
    request->version = header.version;
    request->size_bytes = size_bytes;
    request->correlation_id = header.correlation_id;
    if (header.client_id.size > 0) {
        request->client_id = arena_copy_str(request->arena, header.client_id);
    }
    if (decode_message(request, frame, error) < 0) {
        error_prefix(error, "%s v%d", api->schema->name, header.version);
        request_free(request);
        return NULL;
    }
    return request;
}

void wire_encode(const struct request *request, struct buffer *output, struct file_ranges *ranges)
{
    /* Only a message that quotes a client's longest strings can be cut, and that does no harm. */
    (void)response_frame_encode(request->api->schema, request->version, request->correlation_id,
                                request->resp, output, ranges);
}
