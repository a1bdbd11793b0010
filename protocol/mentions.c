/* protocol/mentions.c: walks a message by its tables, keeping track of what each part is about. */
#include "protocol/mentions.h"

#include "protocol/field.h"

enum role { ROLE_NONE, ROLE_TOPIC, ROLE_PARTITION, ROLE_RESOURCE };

enum { RESOURCE_TYPE_OF_TOPIC = 2 };

struct walk {
    int16_t version;
    void (*visit)(void *context, const struct mention *mention);
    void *context;
};

static bool is_named(const struct field *field, const char *name)
{
    return strcmp(field->name, name) == 0;
}

/* What the items of an array are, given what the struct that holds it is. */
static enum role role_of(const struct field *field, enum role holder)
{
    if (holder == ROLE_TOPIC) {
        return is_named(field, "partitions") ? ROLE_PARTITION : ROLE_NONE;
    }
    if (is_named(field, "topics") || is_named(field, "topic_names") || is_named(field, "names")) {
        return ROLE_TOPIC;
    }
    return is_named(field, "resources") ? ROLE_RESOURCE : ROLE_NONE;
}

static enum role role_of_resource(const struct struct_layout *layout, const uint8_t *object)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        if (field->type == FIELD_I8 && is_named(field, "type") &&
            MEMBER_LOAD(int8_t, object + field->offset) == RESOURCE_TYPE_OF_TOPIC) {
            return ROLE_TOPIC;
        }
    }
    return ROLE_NONE;
}

/* Returns whether the member adds something. */
static bool take_scalar(const struct field *field, enum role role, const uint8_t *member,
                        struct mention *mention)
{
    if (field->type == FIELD_ERROR && is_named(field, "error")) {
        mention->error = (enum kafka_error *)(void *)member;
    } else if (field->type == FIELD_UUID && role == ROLE_TOPIC && is_named(field, "id")) {
        mention->topic_id = MEMBER_LOAD(struct uuid, member);
    } else if (field->type == FIELD_I32 && role == ROLE_PARTITION && is_named(field, "index")) {
        mention->partition = MEMBER_LOAD(int32_t, member);
    } else if (field->type == FIELD_STRING && role == ROLE_TOPIC && is_named(field, "name")) {
        mention->topic = MEMBER_LOAD(struct str, member);
    } else if (field->type == FIELD_STRING && is_named(field, "group_id")) {
        mention->group = MEMBER_LOAD(struct str, member);
    } else if (field->type == FIELD_STRING && is_named(field, "error_message")) {
        mention->error_message = MEMBER_LOAD(struct str, member);
    } else {
        return false;
    }
    return true;
}

static void visit_item(const struct walk *walk, const struct field *field, enum role role,
                       const uint8_t *item, struct mention mention)
{
    if (field->type == FIELD_I32 && role == ROLE_PARTITION) {
        mention.partition = MEMBER_LOAD(int32_t, item);
    } else if (field->type == FIELD_STRING && role == ROLE_TOPIC) {
        mention.topic = MEMBER_LOAD(struct str, item);
    } else if (field->type == FIELD_STRING && is_named(field, "group_ids")) {
        mention.group = MEMBER_LOAD(struct str, item);
    } else {
        return;
    }
    walk->visit(walk->context, &mention);
}

/* NOLINTNEXTLINE(misc-no-recursion): descriptions nest no deeper than MESSAGE_MAX_DEPTH. */
static void visit_struct(const struct walk *walk, const struct struct_layout *layout,
                         enum role role, const uint8_t *object, struct mention mention)
{
    const struct field *end = layout->fields + layout->field_count;
    bool adds = false;
    role = role == ROLE_RESOURCE ? role_of_resource(layout, object) : role;
    for (const struct field *field = layout->fields; field < end; field++) {
        if (!field->is_array && field_is_in(field, walk->version)) {
            adds |= take_scalar(field, role, object + field->offset, &mention);
        }
    }
    if (adds) {
        walk->visit(walk->context, &mention);
    }
    mention.error = NULL;
    mention.error_message = STR_NULL;

    for (const struct field *field = layout->fields; field < end; field++) {
        if (!field->is_array || !field_is_in(field, walk->version)) {
            continue;
        }
        struct any_array array = MEMBER_LOAD(struct any_array, object + field->offset);
        enum role inner = array.count > 0 ? role_of(field, role) : ROLE_NONE;
        for (size_t i = 0; i < (size_t)array.count; i++) {
            const uint8_t *item = (const uint8_t *)array.items + i * field_value_size(field);
            if (field->type == FIELD_STRUCT) {
                visit_struct(walk, field->layout, inner, item, mention);
            } else {
                visit_item(walk, field, inner, item, mention);
            }
        }
    }
}

void message_visit(const struct message_layout *layout, int16_t version, const void *message,
                   void (*visit)(void *context, const struct mention *mention), void *context)
{
    visit_struct(&(struct walk){version, visit, context}, layout->root, ROLE_NONE, message,
                 (struct mention){.partition = NO_PARTITION});
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static unsigned struct_mentions(const struct struct_layout *layout, enum role role)
{
    unsigned found = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        enum role inner = field->is_array ? role_of(field, role) : ROLE_NONE;
        found |= inner == ROLE_TOPIC || inner == ROLE_RESOURCE ? MENTIONS_TOPICS : 0;
        found |= inner == ROLE_PARTITION ? MENTIONS_PARTITIONS : 0;
        found |= is_named(field, "group_id") || is_named(field, "group_ids") ? MENTIONS_GROUPS : 0;
        if (field->is_array && field->type == FIELD_STRUCT) {
            found |= struct_mentions(field->layout, inner);
        }
    }
    return found;
}

unsigned layout_mentions(const struct message_layout *layout)
{
    return struct_mentions(layout->root, ROLE_NONE);
}
