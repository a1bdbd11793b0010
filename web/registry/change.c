/* web/registry/change.c: writes the registry's records.
 *
 * Compaction compares keys byte by byte, so their members must keep their order. */
#include "web/registry/change.h"

#include "web/registry/content.h"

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
