#include "protocol/generator/emit.h"

#include <ctype.h>
#include <inttypes.h>

static void emit_upper_case(struct buffer *out, const char *name)
{
    for (; *name != '\0'; name++) {
        buffer_format(out, "%c", toupper((unsigned char)*name));
    }
}

static void emit_camel_case(struct buffer *out, const char *name)
{
    for (size_t i = 0; name[i] != '\0'; i++) {
        if (name[i] != '_') {
            bool starts_word = i == 0 || name[i - 1] == '_';
            buffer_format(out, "%c", starts_word ? toupper((unsigned char)name[i]) : name[i]);
        }
    }
}

static void emit_notice(struct buffer *out, const char *source)
{
    buffer_format(out, "/* Generated from %s. Do not edit. */\n", source);
}

static void emit_member(struct buffer *out, const struct described_field *field)
{
    if (field->type != FIELD_STRUCT) {
        const struct primitive *primitive = &primitives[field->type];
        buffer_format(out, "    %s%s ", field->is_array ? "struct " : "",
                      field->is_array ? primitive->c_array : primitive->c_type);
    } else if (field->is_array) {
        buffer_format(out, "    struct %s_array ", field->target->name);
    } else {
        buffer_format(out, "    struct %s %s", field->target->name, field->starts_null ? "*" : "");
    }
    buffer_format(out, "%s;\n", field->name);
}

static void emit_declarations(struct buffer *out, const struct description *description)
{
    if (description->api_name != NULL) {
        buffer_format(out, "enum { API_");
        emit_upper_case(out, description->api_name);
        buffer_format(out, " = %d };\n", description->api_key);
        buffer_format(out, "extern const struct api %s_api;\n\n", description->api_name);
    }
    for (int i = 0; i < description->record_count; i++) {
        const struct described_message *record = &description->records[i];
        if (record->type != MESSAGE_UNTYPED) {
            buffer_format(out, "enum { ");
            emit_upper_case(out, record->root->name);
            buffer_format(out, "_TYPE = %d };\n", record->type);
        }
        buffer_format(out, "extern const struct message_layout %s_layout;\n\n", record->root->name);
    }
}

void emit_header(struct buffer *out, const struct description *description)
{
    emit_notice(out, description->path);
    buffer_format(out, "#ifndef MESSAGES_");
    emit_upper_case(out, description->stem);
    buffer_format(out, "_H\n#define MESSAGES_");
    emit_upper_case(out, description->stem);
    buffer_format(out, "_H\n\n#include \"protocol/codec.h\"\n\n");

    for (int s = 0; s < description->struct_count; s++) {
        const struct described_struct *described = description->structs[s];
        buffer_format(out, "struct %s {\n", described->name);
        for (int f = 0; f < described->field_count; f++) {
            emit_member(out, &described->fields[f]);
        }
        buffer_format(out, "};\nMESSAGE_STRUCT(%s)\n\n", described->name);
    }
    emit_declarations(out, description);
    buffer_format(out, "#endif\n");
}

/* Designates the members whose default is not all zeros. Returns whether there were any. */
static bool emit_initializers(struct buffer *out, const struct described_struct *described,
                              const char *parent)
{
    size_t size_before = out->size;
    for (int f = 0; f < described->field_count; f++) {
        const struct described_field *field = &described->fields[f];
        if (field->starts_null) {
            continue;
        }

        char *member = xformat("%s.%s", parent, field->name);
        if (field->is_array) {
            buffer_format(out, "    %s = {(void *)&message_no_items, 0},\n", member);
        } else if (field->type == FIELD_STRUCT) {
            emit_initializers(out, field->target, member);
        } else if (primitives[field->type].c_empty != NULL) {
            buffer_format(out, "    %s = %s,\n", member, primitives[field->type].c_empty);
        } else if (field->initial != 0) {
            buffer_format(out, "    %s = %" PRId64 ",\n", member, field->initial);
        }
        free(member);
    }
    return out->size > size_before;
}

static void emit_defaults(struct buffer *out, const struct described_struct *described)
{
    buffer_format(out, "const struct %s %s_defaults = {\n", described->name, described->name);
    if (!emit_initializers(out, described, "")) {
        buffer_format(out, "    0,\n");
    }
    buffer_format(out, "};\n");
}

static void emit_field(struct buffer *out, const struct described_struct *parent,
                       const struct described_field *field)
{
    buffer_format(out, "    {.name = \"%s\", .offset = offsetof(struct %s, %s),\n", field->name,
                  parent->name, field->name);
    if (field->type == FIELD_STRUCT) {
        buffer_format(out, "     .type = FIELD_STRUCT, .layout = &%s_struct,", field->target->name);
    } else {
        buffer_format(out, "     .type = %s,", primitives[field->type].constant);
    }
    buffer_format(out, "%s%s\n", field->is_array ? " .is_array = true," : "",
                  field->is_secret ? " .is_secret = true," : "");
    buffer_format(
        out, "     .min_version = %d, .max_version = %d, .nullable_version = %d, .tag = %d},\n",
        field->versions.min, field->versions.max, field->nullable_version, field->tag);
}

/* Returns how many fields have that tag. */
static int emit_fields_with_tag(struct buffer *out, const struct described_struct *described,
                                int tag)
{
    int count = 0;
    for (int f = 0; f < described->field_count; f++) {
        if (described->fields[f].tag == tag) {
            emit_field(out, described, &described->fields[f]);
            count++;
        }
    }
    return count;
}

static void emit_struct_layout(struct buffer *out, const struct described_struct *described)
{
    const char *name = described->name;
    buffer_format(out, "_Static_assert(sizeof(struct %s) <= UINT16_MAX, \"too big\");\n", name);
    buffer_format(out, "static const struct field %s_fields[] = {\n", name);
    int untagged_count = emit_fields_with_tag(out, described, FIELD_UNTAGGED);
    for (int tag = 0; tag <= INT8_MAX; tag++) {
        emit_fields_with_tag(out, described, tag);
    }
    buffer_format(out,
                  "};\n"
                  "static const struct struct_layout %s_struct = {\n"
                  "    .fields = %s_fields, .untagged_count = %d, .field_count = %d,\n"
                  "    .defaults = &%s_defaults, .size = sizeof(struct %s),\n"
                  "};\n\n",
                  name, name, untagged_count, described->field_count, name, name);
}

static void emit_versions(struct buffer *out, const struct described_message *message)
{
    buffer_format(out, "    .min_version = %d, .max_version = %d, .flexible_version = %d,\n",
                  message->versions.min, message->versions.max, message->flexible_version);
}

static void emit_message_layout(struct buffer *out, const struct described_message *message)
{
    buffer_format(out, "{\n    .name = \"%s\", .root = &%s_struct,\n", message->root->name,
                  message->root->name);
    emit_versions(out, message);
    buffer_format(out, "    .type = %d, .is_extensible = %s,\n}", message->type,
                  message->is_extensible ? "true" : "false");
}

static void emit_api(struct buffer *out, const struct description *description)
{
    buffer_format(out, "const struct api %s_api = {\n    .name = \"", description->api_name);
    emit_camel_case(out, description->api_name);
    buffer_format(out, "\", .key = %d,\n", description->api_key);
    emit_versions(out, &description->request);
    buffer_format(out, ".request = ");
    emit_message_layout(out, &description->request);
    buffer_format(out, ", .response = ");
    emit_message_layout(out, &description->response);
    buffer_format(out, "};\n");
}

void emit_source(struct buffer *out, const struct description *description)
{
    emit_notice(out, description->path);
    buffer_format(out, "#include \"%s.h\"\n\n", description->stem);

    for (int i = 0; i < description->struct_count; i++) {
        emit_defaults(out, description->structs[i]);
        emit_struct_layout(out, description->structs[i]);
    }
    if (description->api_name != NULL) {
        emit_api(out, description);
    }
    for (int i = 0; i < description->record_count; i++) {
        const struct described_message *record = &description->records[i];
        buffer_format(out, "const struct message_layout %s_layout = ", record->root->name);
        emit_message_layout(out, record);
        buffer_format(out, ";\n");
    }
}

void emit_catalog(struct buffer *out, const struct description *descriptions, size_t count)
{
    emit_notice(out, "the message descriptions");
    buffer_format(out, "#include \"protocol/catalog.h\"\n\n");
    for (size_t d = 0; d < count; d++) {
        buffer_format(out, "#include \"%s.h\"\n", descriptions[d].stem);
    }

    buffer_format(out, "\nconst struct api *const catalog_apis[] = {\n");
    for (size_t d = 0; d < count; d++) {
        if (descriptions[d].api_name != NULL) {
            buffer_format(out, "    &%s_api,\n", descriptions[d].api_name);
        }
    }

    buffer_format(out,
                  "    NULL,\n};\n\nconst struct message_layout *const catalog_records[] = {\n");
    for (size_t d = 0; d < count; d++) {
        for (int r = 0; r < descriptions[d].record_count; r++) {
            buffer_format(out, "    &%s_layout,\n", descriptions[d].records[r].root->name);
        }
    }
    buffer_format(out, "    NULL,\n};\n");
}
