#include "protocol/header.h"

#include "protocol/messages/api_versions.h"
#include "protocol/wire.h"

static bool request_header_has_tags(const struct api *api, int16_t version)
{
    return version >= api->flexible_version;
}

/* A client must be able to read the answer to ApiVersions before it knows what the broker has. */
static bool response_header_has_tags(const struct api *api, int16_t version)
{
    return version >= api->flexible_version && api->key != API_API_VERSIONS;
}

static void skip_tags(struct wire_reader *reader)
{
    uint32_t count = wire_read_varint(reader);
    for (uint32_t i = 0; i < count && reader->fault == NULL; i++) {
        wire_read_varint(reader);
        wire_read_bytes(reader, wire_read_varint(reader));
    }
}

static int finish_reading(const struct wire_reader *reader, struct bytes *frame, const char *kind,
                          struct error *error)
{
    if (reader->fault != NULL) {
        return error_set(error, -EBADMSG, "%s header: %s", kind, reader->fault);
    }
    *frame = (struct bytes){reader->next, reader->left};
    return 0;
}

int request_header_decode(struct bytes *frame, struct request_header *header, struct error *error)
{
    struct wire_reader reader = wire_reader(*frame);
    header->key = wire_read_i16(&reader);
    header->version = wire_read_i16(&reader);
    header->correlation_id = wire_read_i32(&reader);
    header->client_id = STR_NULL;

    /* Two bytes even in flexible versions, so that any broker can tell who sent a request. */
    int16_t length = wire_read_i16(&reader);
    if (length >= 0) {
        header->client_id = bytes_str(wire_read_bytes(&reader, (size_t)length));
    } else if (length != WIRE_NULL_LENGTH) {
        wire_fail(&reader, "the client id's length is negative");
    }
    return finish_reading(&reader, frame, "request", error);
}

int request_header_finish(struct bytes *frame, const struct api *api, int16_t version,
                          struct error *error)
{
    struct wire_reader reader = wire_reader(*frame);
    if (request_header_has_tags(api, version)) {
        skip_tags(&reader);
    }
    return finish_reading(&reader, frame, "request", error);
}

int response_header_decode(struct bytes *frame, const struct api *api, int16_t version,
                           int32_t *correlation_id, struct error *error)
{
    struct wire_reader reader = wire_reader(*frame);
    *correlation_id = wire_read_i32(&reader);
    if (response_header_has_tags(api, version)) {
        skip_tags(&reader);
    }
    return finish_reading(&reader, frame, "response", error);
}

static size_t begin_frame(struct buffer *output)
{
    size_t start = output->size;
    buffer_extend(output, FRAME_SIZE_BYTES);
    return start;
}

static void end_frame(struct buffer *output, size_t start, size_t file_bytes)
{
    size_t size = output->size - start - FRAME_SIZE_BYTES + file_bytes;
    ASSERT(size <= INT32_MAX);
    store_be32(output->data + start, (int32_t)size);
}

bool request_frame_encode(const struct api *api, int16_t version, int32_t correlation_id,
                          struct str client_id, const void *request, struct buffer *output)
{
    size_t start = begin_frame(output);
    wire_write_i16(output, api->key);
    wire_write_i16(output, version);
    wire_write_i32(output, correlation_id);

    int16_t id_size = (int16_t)MIN(client_id.size, MESSAGE_MAX_STRING_BYTES);
    wire_write_i16(output, (int16_t)(client_id.data != NULL ? id_size : WIRE_NULL_LENGTH));
    buffer_append(output, client_id.data, (size_t)id_size);
    if (request_header_has_tags(api, version)) {
        wire_write_varint(output, 0);
    }

    bool is_whole = message_encode(&api->request, version, request, output, NULL);
    end_frame(output, start, 0);
    return is_whole && (size_t)id_size == client_id.size;
}

bool response_frame_encode(const struct api *api, int16_t version, int32_t correlation_id,
                           const void *response, struct buffer *output, struct file_ranges *ranges)
{
    size_t start = begin_frame(output);
    wire_write_i32(output, correlation_id);
    if (response_header_has_tags(api, version)) {
        wire_write_varint(output, 0);
    }

    size_t first_range = ranges != NULL ? ranges->count : 0;
    bool is_whole = message_encode(&api->response, version, response, output, ranges);

    size_t file_bytes = 0;
    for (size_t i = first_range; ranges != NULL && i < ranges->count; i++) {
        file_bytes += ranges->items[i].size;
    }
    end_frame(output, start, file_bytes);
    return is_whole;
}
