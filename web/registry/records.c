/* web/registry/records.c: parses the registry's records, and applies them to the catalog. */
#include "web/registry/records.h"

#include "web/registry/content.h"

static bool parse_version(const json_t *value, struct arena *arena, struct stored_record *record)
{
    struct version_entry *entry = &record->version;
    struct content *content = ARENA_NEW(arena, struct content);
    struct error ignored;

    entry->id = positive_member(value, "id");
    if (entry->subject.size == 0 || entry->number == 0 || entry->id == 0 ||
        content_read(value, arena, content, &ignored) < 0) {
        return false;
    }
    *content = content_copy(content, arena);
    entry->content = content;
    entry->is_deleted = json_is_true(json_object_get(value, "deleted"));
    entry->guid = record->digest = content_digest(content);
    guid_from_text(json_str(json_object_get(value, "guid")), &entry->guid);
    return true;
}

static bool parse(const json_t *key, const json_t *value, struct arena *arena,
                  struct stored_record *record)
{
    struct str type = json_str(json_object_get(key, "keytype"));
    struct str subject = json_str(json_object_get(key, "subject"));
    record->version.subject = subject.size > 0 ? arena_copy_str(arena, subject) : GLOBAL_SUBJECT;

    if (str_is(type, "SCHEMA")) {
        record->kind = value != NULL ? STORED_VERSION : STORED_ERASURE;
        record->version.number = positive_member(key, "version");
        return value == NULL || parse_version(value, arena, record);
    }
    if (str_is(type, "CONFIG")) {
        const json_t *normalize = json_object_get(value, "normalize");
        record->kind = STORED_CONFIG;
        record->policy.level =
            name_index(level_names, json_str(json_object_get(value, "compatibilityLevel")));
        if (json_is_boolean(normalize)) {
            record->policy.normalize = json_is_true(normalize) ? FLAG_ON : FLAG_OFF;
        }
    } else if (str_is(type, "MODE")) {
        record->kind = STORED_MODE;
        record->policy.mode = name_index(mode_names, json_str(json_object_get(value, "mode")));
    } else if (str_is(type, "DELETE_SUBJECT")) {
        record->kind = STORED_DELETION;
        record->version.number = positive_member(value, "version");
    } else if (str_is(type, "CLEAR_SUBJECT") && value != NULL) {
        record->kind = STORED_CLEARING;
    }
    return type.data != NULL;
}

static json_t *load(struct bytes text)
{
    struct error ignored;
    bool is_loadable = text.size > 0 && json_text_check_size(bytes_str(text), &ignored) == 0;
    return is_loadable ? json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, NULL)
                       : NULL;
}

bool stored_record_parse(struct bytes key, struct bytes value, struct arena *arena,
                         struct stored_record *record)
{
    json_t *parsed_key = load(key);
    json_t *parsed_value = load(value);
    *record = (struct stored_record){0};
    bool is_sound = (value.data == NULL || json_is_object(parsed_value)) &&
                    parse(parsed_key, parsed_value, arena, record);
    json_decref(parsed_key);
    json_decref(parsed_value);
    return is_sound;
}

/* Confluent's registry asks for this as it enters IMPORT mode: soft-deleted versions go for good.
 */
static void clear(struct catalog *catalog, struct str name)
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

void stored_record_apply(const struct stored_record *record, struct catalog *catalog)
{
    const struct version_entry *entry = &record->version;
    struct subject *subject = catalog_subject(catalog, entry->subject, true);
    struct version *version = subject_version(subject, entry->number, true);
    struct policy policy = catalog_own_policy(catalog, entry->subject);

    switch (record->kind) {
    case STORED_OTHER:
        break;
    case STORED_VERSION:
        catalog_put_version(catalog, entry, record->digest);
        break;
    case STORED_ERASURE:
        if (version != NULL) {
            catalog_remove_version(catalog, version);
        }
        break;
    case STORED_CONFIG:
        policy.level = record->policy.level;
        policy.normalize = record->policy.normalize;
        catalog_set_policy(catalog, entry->subject, policy);
        break;
    case STORED_MODE:
        policy.mode = record->policy.mode;
        catalog_set_policy(catalog, entry->subject, policy);
        break;
    case STORED_DELETION:
        for (size_t i = 0; subject != NULL && i < subject->versions.count; i++) {
            version = subject->versions.items[i];
            version->is_deleted |= version->number <= entry->number;
        }
        break;
    case STORED_CLEARING:
        clear(catalog, entry->subject);
        break;
    }
}
