/* web/registry/records.c: reads and writes the registry's records.
 *
 * Compaction compares keys byte by byte, so their members must keep their order. */
#include "web/registry/records.h"

#include <ctype.h>

static bool is_name(struct str name)
{
    return name.size > 0 && name.size <= REGISTRY_MAX_NAME_BYTES;
}

/* 0 unless the member is a positive 32-bit number. */
static int32_t positive_member(const json_t *object, const char *name)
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

static bool apply_schema(struct catalog *catalog, struct str subject, int32_t number,
                         const json_t *value)
{
    if (value == NULL) {
        struct version *version =
            subject_version(catalog_subject(catalog, subject, true), number, true);
        if (version != NULL) {
            catalog_remove_version(catalog, version);
        }
        return true;
    }
    struct arena arena = {0};
    struct content content;
    struct error ignored;
    struct version_entry entry = {
        .subject = subject,
        .number = number,
        .id = positive_member(value, "id"),
        .content = &content,
        .is_deleted = json_is_true(json_object_get(value, "deleted")),
    };
    guid_from_text(json_str(json_object_get(value, "guid")), &entry.guid);
    bool is_sound = subject.size > 0 && number > 0 && entry.id > 0 &&
                    content_read(value, &arena, &content, &ignored) == 0;
    if (is_sound) {
        catalog_put_version(catalog, &entry);
    }
    arena_fini(&arena);
    return is_sound;
}

static void apply_deletion(struct subject *subject, int32_t last)
{
    for (size_t i = 0; subject != NULL && i < subject->versions.count; i++) {
        subject->versions.items[i]->is_deleted |= subject->versions.items[i]->number <= last;
    }
}

/* Confluent's registry writes this when it enters IMPORT mode: soft-deleted versions go for good.
 */
static void apply_clearing(struct catalog *catalog, struct str name)
{
    MAP_FOR_EACH (&catalog->subjects, struct subject, subject) {
        bool is_meant = name.size == 0 || str_equal(subject->name, name);
        for (size_t i = is_meant ? subject->versions.count : 0; i-- > 0;) {
            if (subject->versions.items[i]->is_deleted) {
                catalog_remove_version(catalog, subject->versions.items[i]);
            }
        }
    }
}

static bool apply(struct catalog *catalog, const json_t *key, const json_t *value)
{
    struct str type = json_str(json_object_get(key, "keytype"));
    struct str subject = json_str(json_object_get(key, "subject"));
    subject = subject.data != NULL ? subject : GLOBAL_SUBJECT;
    struct policy policy = catalog_own_policy(catalog, subject);

    if (str_is(type, "SCHEMA")) {
        return apply_schema(catalog, subject, positive_member(key, "version"), value);
    }
    if (str_is(type, "CONFIG")) {
        const json_t *normalize = json_object_get(value, "normalize");
        policy.level =
            name_index(level_names, json_str(json_object_get(value, "compatibilityLevel")));
        policy.normalize = json_is_false(normalize) ? FLAG_OFF : FLAG_UNSET;
        policy.normalize = json_is_true(normalize) ? FLAG_ON : policy.normalize;
        catalog_set_policy(catalog, subject, policy);
    } else if (str_is(type, "MODE")) {
        policy.mode = name_index(mode_names, json_str(json_object_get(value, "mode")));
        catalog_set_policy(catalog, subject, policy);
    } else if (str_is(type, "DELETE_SUBJECT")) {
        apply_deletion(catalog_subject(catalog, subject, true), positive_member(value, "version"));
    } else if (str_is(type, "CLEAR_SUBJECT") && value != NULL) {
        apply_clearing(catalog, subject);
    }
    return type.data != NULL;
}

static json_t *load(struct bytes text)
{
    return text.size > 0 ? json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, NULL)
                         : NULL;
}

bool catalog_apply_record(struct catalog *catalog, struct bytes key, struct bytes value)
{
    json_t *parsed_key = load(key);
    json_t *parsed_value = load(value);
    bool is_sound = (value.data == NULL || json_is_object(parsed_value)) &&
                    apply(catalog, parsed_key, parsed_value);
    json_decref(parsed_key);
    json_decref(parsed_value);
    return is_sound;
}

/* Takes over `value`, an object that is still open, or nothing for a tombstone. Only the key of a
 * schema has a version. */
static void add(struct change *change, const char *type, struct str subject, int32_t version,
                struct json *value)
{
    struct buffer key = {0};
    struct json json = {.out = &key};
    json_begin_object(&json, NULL);
    json_put_text(&json, "keytype", type);
    json_put_str(&json, "subject", subject.size > 0 ? subject : STR_NULL);
    if (version > 0) {
        json_put_int(&json, "version", version);
    }
    json_put_int(&json, "magic", version > 0);
    json_end_object(&json);

    if (change->batch.size == 0) {
        batch_builder_init(&change->builder, &change->batch, BATCH_OPTIONS_PLAIN);
    }
    if (value != NULL) {
        json_end_object(value);
    }
    batch_builder_add(&change->builder, change->timestamp_ms, buffer_bytes(&key),
                      value != NULL ? buffer_bytes(value->out) : BYTES_NULL);
    buffer_fini(&key);
    if (value != NULL) {
        buffer_fini(value->out);
    }
}

static struct json begin_value(struct buffer *memory, struct str subject)
{
    struct json json = {.out = memory};
    json_begin_object(&json, NULL);
    if (subject.size > 0) {
        json_put_str(&json, "subject", subject);
    }
    return json;
}

void change_put_version(struct change *change, const struct version_entry *entry)
{
    struct json value = begin_value(&(struct buffer){0}, entry->subject);
    json_put_int(&value, "version", entry->number);
    json_put_int(&value, "id", entry->id);
    json_put_text(&value, "guid", uuid_hex(entry->guid).text);
    content_write(&value, entry->content);
    json_put_bool(&value, "deleted", entry->is_deleted);
    add(change, "SCHEMA", entry->subject, entry->number, &value);
}

void change_erase_version(struct change *change, const struct version *version)
{
    add(change, "SCHEMA", version->subject->name, version->number, NULL);
}

void change_delete_subject(struct change *change, struct str subject, int32_t last)
{
    struct json value = begin_value(&(struct buffer){0}, subject);
    json_put_int(&value, "version", last);
    add(change, "DELETE_SUBJECT", subject, 0, &value);
}

void change_put_config(struct change *change, struct str subject, struct policy policy)
{
    if (policy.level == LEVEL_UNSET && policy.normalize == FLAG_UNSET) {
        add(change, "CONFIG", subject, 0, NULL);
        return;
    }
    struct json value = begin_value(&(struct buffer){0}, subject);
    if (policy.normalize != FLAG_UNSET) {
        json_put_bool(&value, "normalize", policy.normalize == FLAG_ON);
    }
    if (policy.level != LEVEL_UNSET) {
        json_put_text(&value, "compatibilityLevel", level_names[policy.level]);
    }
    add(change, "CONFIG", subject, 0, &value);
}

void change_put_mode(struct change *change, struct str subject, enum mode mode)
{
    if (mode == MODE_UNSET) {
        add(change, "MODE", subject, 0, NULL);
        return;
    }
    struct json value = begin_value(&(struct buffer){0}, subject);
    json_put_text(&value, "mode", mode_names[mode]);
    add(change, "MODE", subject, 0, &value);
}
