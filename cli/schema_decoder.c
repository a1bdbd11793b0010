/* cli/schema_decoder.c: fetches schemas with their references, and keeps them parsed. */
#include "cli/schema_decoder.h"

#include <inttypes.h>

#include "web/registry/content.h"

enum { MAX_NOTES = 10, GUID_HEADER_BYTES = 1 + sizeof(struct uuid) };

/* What a path of the registry holds. */
struct fetched {
    const struct schema_source *source; /* NULL if there is nothing, or while it is fetched. */
    struct schema *schema;              /* NULL until a record needs it. */
};

struct schema_decoder {
    struct remote remote;
    struct map fetched; /* By path. */
    struct buffer key;
    struct buffer value;
    int note_count;
};

struct schema_decoder *schema_decoder_new(const struct invocation *invocation)
{
    struct schema_decoder *decoder = NEW(struct schema_decoder);
    remote_init(&decoder->remote, invocation);
    return decoder;
}

void schema_decoder_free(struct schema_decoder *decoder)
{
    if (decoder != NULL) {
        MAP_FOR_EACH (&decoder->fetched, struct fetched, fetched) {
            schema_free(fetched->schema);
        }
        map_fini(&decoder->fetched);
        buffer_fini(&decoder->key);
        buffer_fini(&decoder->value);
        remote_fini(&decoder->remote);
        free(decoder);
    }
}

static int fetch(struct schema_decoder *decoder, const char *path, int depth,
                 struct fetched **fetched, struct error *error)
{
    struct remote *remote = &decoder->remote;
    struct arena *arena = &remote->arena;
    struct content content;

    *fetched = map_get(&decoder->fetched, str_bytes(str_from(path)));
    if (*fetched != NULL) {
        return 0;
    }
    *fetched = ARENA_NEW(arena, struct fetched);
    map_put(&decoder->fetched, str_bytes(arena_copy_str(arena, str_from(path))), *fetched);
    int rc = remote_call(remote, error, "GET", "%s", path);
    rc = rc < 0 ? rc : content_read(remote->reply, arena, &content, error);
    if (rc < 0) {
        return remote->status == 404 ? 0 : rc;
    }

    content = content_copy(&content, arena);
    struct schema_import *imports =
        ARENA_ARRAY(arena, struct schema_import, content.reference_count);
    for (size_t i = 0; i < content.reference_count; i++) {
        const struct reference *reference = &content.references[i];
        struct str target =
            arena_format(arena, "/subjects/%s/versions/%d?deleted=true",
                         remote_quote(remote, reference->subject.data), reference->version);
        struct fetched *import = NULL;
        rc = depth < SCHEMA_MAX_DEPTH ? fetch(decoder, target.data, depth + 1, &import, error) : 0;
        if (rc < 0 || import == NULL || import->source == NULL) {
            return rc;
        }
        imports[i] = (struct schema_import){reference->name, import->source};
    }
    struct schema_source *source = ARENA_NEW(arena, struct schema_source);
    *source = (struct schema_source){content.type, content.text, imports, content.reference_count};
    (*fetched)->source = source;
    return 0;
}

/* The path of the schema that a header or the data's own start names; NULL if neither does. */
static char *unframe(const struct record *record, bool is_key, struct buffer *payload)
{
    struct bytes data = is_key ? record->key : record->value;
    struct record_headers rest = record->headers;
    for (struct record_header header; data.data != NULL && record_headers_next(&rest, &header);) {
        if (str_is(header.key, is_key ? "__key_schema_id" : "__value_schema_id") &&
            header.value.size >= GUID_HEADER_BYTES && header.value.data[0] == 1) {
            struct uuid guid;
            memcpy(guid.bytes, header.value.data + 1, sizeof guid.bytes);
            /* Protobuf's message indexes follow the GUID. */
            buffer_append(payload, header.value.data + GUID_HEADER_BYTES,
                          header.value.size - GUID_HEADER_BYTES);
            buffer_append(payload, data.data, data.size);
            return xformat("/schemas/guids/%s", uuid_hex(guid).text);
        }
    }
    int32_t id;
    if (!schema_unframe(data, &id, &data) || id <= 0) {
        return NULL;
    }
    buffer_append(payload, data.data, data.size);
    return xformat("/schemas/ids/%d", id);
}

static int decode(struct schema_decoder *decoder, int32_t partition, const struct record *record,
                  bool is_key, struct bytes *json, struct error *error)
{
    struct buffer *out = is_key ? &decoder->key : &decoder->value;
    struct buffer payload = {0};
    char *path = unframe(record, is_key, &payload);
    struct fetched *fetched = NULL;
    int rc = path != NULL ? fetch(decoder, path, 0, &fetched, error) : 0;

    if (rc == 0 && path != NULL) {
        struct error problem = {"the registry has no such schema, or lacks a reference of it"};
        if (fetched->source != NULL && fetched->schema == NULL) {
            schema_parse(fetched->source, SCHEMA_IS_STORED, &fetched->schema, &problem);
        }
        out->size = 0;
        if (fetched->schema != NULL &&
            schema_decode(fetched->schema, buffer_bytes(&payload),
                          &(size_t){SCHEMA_MAX_DECODED_BYTES}, out, &problem) == 0) {
            *json = buffer_bytes(out);
        } else if (decoder->note_count++ < MAX_NOTES) {
            output_note("the %s at offset %" PRId64 " of partition %d is not decoded: %s: %s%s",
                        is_key ? "key" : "value", record->offset, partition, path, problem.message,
                        decoder->note_count == MAX_NOTES ? " (no more of these are shown)" : "");
        }
    }
    buffer_fini(&payload);
    free(path);
    return rc;
}

int schema_decoder_run(struct schema_decoder *decoder, int32_t partition,
                       const struct record *record, bool wants_key, struct decoded_record *decoded,
                       struct error *error)
{
    *decoded = (struct decoded_record){0};
    int rc = wants_key ? decode(decoder, partition, record, true, &decoded->key, error) : 0;
    return rc < 0 ? rc : decode(decoder, partition, record, false, &decoded->value, error);
}

void decoded_record_write(struct json *json, const struct decoded_record *decoded)
{
    if (decoded->key.data != NULL) {
        json_put_raw(json, "decoded_key", bytes_str(decoded->key));
    }
    if (decoded->value.data != NULL) {
        json_put_raw(json, "decoded_value", bytes_str(decoded->value));
    }
}
