/* schema/schema.c: gathers a schema's imports within the limits, and picks its language. */
#include "schema/schema.h"

#include "base/endian.h"
#include "schema/format.h"

enum { FRAME_BYTES = 5 };

static const struct schema_format *const formats[SCHEMA_TYPE_COUNT] = {
    [SCHEMA_AVRO] = &avro_format,
    [SCHEMA_JSON] = &json_schema_format,
    [SCHEMA_PROTOBUF] = &protobuf_format,
};

const char *schema_type_name(enum schema_type type)
{
    return formats[type]->name;
}

bool schema_type_from_name(struct str name, enum schema_type *type)
{
    for (int candidate = 0; candidate < SCHEMA_TYPE_COUNT; candidate++) {
        if (str_is_folded(name, formats[candidate]->name)) {
            *type = (enum schema_type)candidate;
            return true;
        }
    }
    return false;
}

struct gathering {
    struct schema_closure closure;
    enum schema_type type;
    size_t total_bytes;
    struct error *error;
};

static int gather(struct gathering *gathering, struct schema_import import, int depth)
{
    struct schema_closure *closure = &gathering->closure;
    const struct schema_source *source = import.source;
    struct error *error = gathering->error;

    for (size_t i = 0; i < closure->count; i++) {
        if (closure->items[i].source == source && str_equal(closure->items[i].name, import.name)) {
            return 0;
        }
    }
    if (source->type != gathering->type) {
        return error_set(error, -EINVAL, "the reference %.*s is %s, not %s", STR_ARG(import.name),
                         schema_type_name(source->type), schema_type_name(gathering->type));
    }
    if (source->text.size > SCHEMA_MAX_BYTES) {
        return error_set(error, -E2BIG, "the schema has %zu bytes, and the limit is %d",
                         source->text.size, SCHEMA_MAX_BYTES);
    }
    gathering->total_bytes += source->text.size;
    if (gathering->total_bytes > SCHEMA_MAX_TOTAL_BYTES) {
        return error_set(error, -E2BIG, "the schema and its references have more than %d bytes",
                         SCHEMA_MAX_TOTAL_BYTES);
    }
    if (depth > SCHEMA_MAX_DEPTH || source->import_count >= SCHEMA_MAX_SOURCES ||
        closure->count >= SCHEMA_MAX_SOURCES) {
        return error_set(error, -E2BIG, "references are limited to %d schemas and %d levels",
                         SCHEMA_MAX_SOURCES, SCHEMA_MAX_DEPTH);
    }
    for (size_t i = 0; i < source->import_count; i++) {
        int rc = gather(gathering, source->imports[i], depth + 1);
        if (rc < 0) {
            return rc;
        }
    }
    VEC_PUSH(closure, import);
    return 0;
}

int schema_parse(const struct schema_source *source, enum schema_rigor rigor,
                 struct schema **schema, struct error *error)
{
    struct gathering gathering = {.type = source->type, .error = error};
    struct schema *parsed = NULL;

    int rc = gather(&gathering, (struct schema_import){STR(""), source}, 0);
    if (rc == 0) {
        parsed = NEW(struct schema);
        parsed->type = source->type;
        rc = formats[source->type]->parse(parsed, &gathering.closure, rigor, error);
    }
    /* What is stored is one of these, and it has to parse again. */
    if (rc == 0 && rigor == SCHEMA_IS_NEW &&
        MAX(parsed->canonical.size, parsed->normalized.size) > SCHEMA_MAX_BYTES) {
        rc = error_set(error, -E2BIG, "in canonical form, the schema has more than %d bytes",
                       SCHEMA_MAX_BYTES);
    }
    if (rc < 0) {
        schema_free(parsed);
        parsed = NULL;
    }
    VEC_FINI(&gathering.closure);
    *schema = parsed;
    return rc;
}

void schema_free(struct schema *schema)
{
    if (schema != NULL) {
        formats[schema->type]->release(schema);
        arena_fini(&schema->arena);
        free(schema);
    }
}

struct str schema_keep_text(struct schema *schema, struct buffer *text)
{
    struct str kept = arena_copy_str(&schema->arena, buffer_str(text));
    buffer_fini(text);
    return kept;
}

bool schema_can_read(const struct schema *reader, const struct schema *writer,
                     struct findings *findings)
{
    if (reader->type != writer->type) {
        return findings_add(findings, "SCHEMA_TYPE_CHANGED", "%s is %s, but %s is %s",
                            findings->reader, schema_type_name(reader->type), findings->writer,
                            schema_type_name(writer->type));
    }
    size_t before = findings->count;
    bool can_read = formats[reader->type]->can_read(reader, writer, findings);
    findings_forget_pairs(findings);
    if (findings->is_exhausted) {
        return false;
    }
    if (!can_read && findings->count == before) {
        findings_add(findings, "TYPE_MISMATCH", "%s cannot read a recursive type of %s",
                     findings->reader, findings->writer);
    }
    return can_read;
}

int schema_render(const struct schema *schema, struct buffer *out, struct error *error)
{
    return formats[schema->type]->render(schema, out, error);
}

bool schema_unframe(struct bytes record, int32_t *id, struct bytes *payload)
{
    if (record.size < FRAME_BYTES || record.data[0] != 0) {
        return false;
    }
    *id = load_be32(record.data + 1);
    *payload = bytes_slice(record, FRAME_BYTES, record.size - FRAME_BYTES);
    return true;
}

int schema_decode(const struct schema *schema, struct bytes payload, size_t *budget_bytes,
                  struct buffer *out, struct error *error)
{
    if (payload.size > *budget_bytes) {
        return error_set(error, -EINVAL, "the data is too large as JSON");
    }
    struct buffer decoded = {0};
    int rc = formats[schema->type]->decode(schema, payload, *budget_bytes,
                                           &(struct json){.out = &decoded}, error);
    if (rc == 0) {
        buffer_append(out, decoded.data, decoded.size);
    }
    *budget_bytes -= MIN(MAX(decoded.size, payload.size), *budget_bytes);
    buffer_fini(&decoded);
    return rc;
}
