/* web/registry/content.c: reads and writes the members that make up a schema. */
#include "web/registry/content.h"

#include <ctype.h>

static bool is_name(struct str name)
{
    return name.size > 0 && name.size <= REGISTRY_MAX_NAME_BYTES;
}

int32_t positive_member(const json_t *object, const char *name)
{
    json_int_t number = json_integer_value(json_object_get(object, name));
    return number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
}

static bool is_absent(const json_t *value)
{
    return value == NULL || json_is_null(value);
}

static int read_references(const json_t *array, struct arena *arena, struct content *content,
                           struct error *error)
{
    content->reference_count = json_array_size(array);
    if ((!is_absent(array) && !json_is_array(array)) ||
        content->reference_count >= SCHEMA_MAX_SOURCES) {
        return error_set(error, -EINVAL, "\"references\" must be an array of fewer than %d",
                         SCHEMA_MAX_SOURCES);
    }
    content->references = ARENA_ARRAY(arena, struct reference, content->reference_count);
    for (size_t i = 0; i < content->reference_count; i++) {
        const json_t *item = json_array_get(array, i);
        struct reference *reference = &content->references[i];
        reference->name = json_str(json_object_get(item, "name"));
        reference->subject = json_str(json_object_get(item, "subject"));
        reference->version = json_integer_value(json_object_get(item, "version")) == VERSION_LATEST
                                 ? VERSION_LATEST
                                 : positive_member(item, "version");
        if (!is_name(reference->name) || !is_name(reference->subject) || reference->version == 0) {
            return error_set(error, -EINVAL,
                             "reference %zu needs a name and a subject of 1 to %d bytes, and a "
                             "version: a number from 1 up, or -1 for the latest",
                             i + 1, REGISTRY_MAX_NAME_BYTES);
        }
    }
    return 0;
}

static int read_opaque(const json_t *object, const char *name, struct arena *arena,
                       struct str *kept, struct error *error)
{
    json_t *value = json_object_get(object, name);
    if (is_absent(value)) {
        return 0;
    }
    struct buffer text = {0};
    json_put_tree(&(struct json){.out = &text}, NULL, value, true);
    *kept = arena_copy_str(arena, buffer_str(&text));
    buffer_fini(&text);
    if (!json_is_object(value) || kept->size > REGISTRY_MAX_METADATA_BYTES) {
        return error_set(error, -EINVAL, "\"%s\" must be an object of at most %d bytes", name,
                         REGISTRY_MAX_METADATA_BYTES);
    }
    return 0;
}

int content_read(const json_t *object, struct arena *arena, struct content *content,
                 struct error *error)
{
    const json_t *type = json_object_get(object, "schemaType");
    *content = (struct content){SCHEMA_AVRO, json_str(json_object_get(object, "schema"))};
    if (content->text.size == 0) {
        return error_set(error, -EINVAL, "\"schema\" must be a string that holds the schema");
    }
    if (!is_absent(type) && !schema_type_from_name(json_str(type), &content->type)) {
        return error_set(error, -EINVAL, "\"schemaType\" must be AVRO, JSON or PROTOBUF");
    }
    int rc = read_references(json_object_get(object, "references"), arena, content, error);
    rc = rc < 0 ? rc : read_opaque(object, "metadata", arena, &content->metadata, error);
    return rc < 0 ? rc : read_opaque(object, "ruleSet", arena, &content->rule_set, error);
}

void content_write(struct json *json, const struct content *content)
{
    json_put_text(json, "schemaType", schema_type_name(content->type));
    if (content->reference_count > 0) {
        json_begin_array(json, "references");
        for (size_t i = 0; i < content->reference_count; i++) {
            json_begin_object(json, NULL);
            json_put_str(json, "name", content->references[i].name);
            json_put_str(json, "subject", content->references[i].subject);
            json_put_int(json, "version", content->references[i].version);
            json_end_object(json);
        }
        json_end_array(json);
    }
    if (content->metadata.data != NULL) {
        json_put_raw(json, "metadata", content->metadata);
    }
    if (content->rule_set.data != NULL) {
        json_put_raw(json, "ruleSet", content->rule_set);
    }
    json_put_str(json, "schema", content->text);
}

bool guid_from_text(struct str text, struct uuid *guid)
{
    struct uuid parsed = {0};
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        int c = tolower((unsigned char)text.data[i]);
        if (isxdigit(c) && count < 2 * sizeof parsed.bytes) {
            int digit = isdigit(c) ? c - '0' : c - 'a' + 10;
            parsed.bytes[count / 2] |= count % 2 == 0 ? digit << 4 : digit;
            count++;
        } else if (c != '-') {
            return false;
        }
    }
    if (count == 2 * sizeof parsed.bytes) {
        *guid = parsed;
    }
    return count == 2 * sizeof parsed.bytes;
}
