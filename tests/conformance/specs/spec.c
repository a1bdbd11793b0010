#include "tests/conformance/specs/spec.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>

#include "protocol/field.h"
#include "tests/conformance/specs/names.h"

struct comparison {
    const json_t *spec;
    const struct message_layout *layout;
    int16_t version;
    struct buffer *differences;
};

static const char *const type_names[FIELD_STRUCT] = {
    [FIELD_BOOL] = "bool",     [FIELD_I8] = "int8",     [FIELD_I16] = "int16",
    [FIELD_U16] = "uint16",    [FIELD_I32] = "int32",   [FIELD_I64] = "int64",
    [FIELD_F64] = "float64",   [FIELD_UUID] = "uuid",   [FIELD_ERROR] = "int16",
    [FIELD_STRING] = "string", [FIELD_BYTES] = "bytes", [FIELD_RECORDS] = "records",
};

json_t *spec_load(const char *release, const char *name)
{
    const char *folder = getenv("SPECS");
    cr_assert_not_null(folder, "SPECS is not set; run `make conformance-specs`");
    char *path = xformat("%s/%s/%s.json", folder, release, name);
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "%s: %s", path, strerror(errno));

    /* The files are JSON but for lines of comment. */
    struct buffer text = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        struct str trimmed = str_trim(str_from(line));
        if (!str_has_prefix(trimmed, STR("//"))) {
            buffer_format(&text, "%.*s ", STR_ARG(trimmed));
        }
    }

    json_error_t error;
    json_t *spec = json_loads(buffer_text(&text), 0, &error);
    cr_assert_not_null(spec, "%s: %s", path, error.text);
    fclose(file);
    free(line);
    free(path);
    buffer_fini(&text);
    return spec;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

/* Kafka writes numbers and truth values both bare and as text. */
static int64_t number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value)) {
        const char *text = json_string_value(value);
        return strcmp(text, "true") == 0 ? 1 : strtoll(text, NULL, 0);
    }
    return json_is_true(value) ? 1 : json_integer_value(value);
}

bool spec_range_has(const json_t *object, const char *key, int version)
{
    const char *range = text_of(object, key);
    char *rest;
    long first = strtol(range, &rest, 10);
    if (rest == range || version < first) {
        return false;
    }
    return *rest == '+' || version <= (*rest == '-' ? strtol(rest + 1, NULL, 10) : first);
}

static bool is_present(const json_t *field, int version)
{
    bool has_versions = json_object_get(field, "versions") != NULL;
    return spec_range_has(field, has_versions ? "versions" : "taggedVersions", version);
}

static int64_t tag_of(const json_t *field, int version)
{
    return spec_range_has(field, "taggedVersions", version) ? number_of(field, "tag")
                                                            : FIELD_UNTAGGED;
}

/* The fields of a struct type, which stand in place or among the common structs. */
static const json_t *members_of(const json_t *spec, const json_t *field, const char *type)
{
    const json_t *common = json_object_get(spec, "commonStructs");
    for (size_t i = 0; i < json_array_size(common); i++) {
        if (strcmp(text_of(json_array_get(common, i), "name"), type) == 0) {
            return json_object_get(json_array_get(common, i), "fields");
        }
    }
    return json_object_get(field, "fields");
}

static int64_t our_number(const struct field *field, const uint8_t *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        return MEMBER_LOAD(bool, member);
    case FIELD_I8:
        return MEMBER_LOAD(int8_t, member);
    case FIELD_I16:
        return MEMBER_LOAD(int16_t, member);
    case FIELD_U16:
        return MEMBER_LOAD(uint16_t, member);
    case FIELD_I32:
    case FIELD_ERROR:
        return MEMBER_LOAD(int32_t, member);
    default:
        return MEMBER_LOAD(int64_t, member);
    }
}

static bool defaults_agree(const struct comparison *comparison, const struct field *ours,
                           const uint8_t *member, const json_t *theirs)
{
    if (ours->type == FIELD_RECORDS) {
        /* Kafka starts them as null, but sends them empty, as librdkafka needs. */
        bool is_fetched = strcmp(comparison->layout->name, "fetch_resp") == 0;
        return (MEMBER_LOAD(void *, member) != NULL) == is_fetched;
    }
    if (ours->is_array || ours->type == FIELD_STRING || ours->type == FIELD_BYTES ||
        field_is_pointer(ours)) {
        const char *text = text_of(theirs, "default");
        bool starts_null =
            strcmp(text, "null") == 0 || json_is_null(json_object_get(theirs, "default"));
        return (MEMBER_LOAD(void *, member) == NULL) == starts_null &&
               (starts_null || *text == '\0');
    }
    return ours->type == FIELD_STRUCT || our_number(ours, member) == number_of(theirs, "default");
}

static void compare_structs(const struct comparison *comparison, const char *path,
                            const struct struct_layout *ours, const json_t *theirs);

static void compare_fields(const struct comparison *comparison, const char *path,
                           const struct struct_layout *parent, const struct field *ours,
                           const json_t *theirs)
{
    const char *name = text_of(theirs, "name");
    const char *type = text_of(theirs, "type");
    bool is_array = strncmp(type, "[]", 2) == 0;
    type += is_array ? 2 : 0;
    const json_t *members = members_of(comparison->spec, theirs, type);
    bool is_same_type =
        ours->type == FIELD_STRUCT ? members != NULL : strcmp(type, type_names[ours->type]) == 0;
    bool is_error = str_has_suffix(str_from(name), STR("ErrorCode"));

    const char *difference = NULL;
    if (!is_same_type || ours->is_array != is_array || (ours->type == FIELD_ERROR) != is_error) {
        difference = "type";
    } else if (!names_agree(ours->name, name)) {
        difference = "name";
    } else if (field_may_be_null(ours, comparison->version) !=
               spec_range_has(theirs, "nullableVersions", comparison->version)) {
        difference = "nullability";
    } else if (!defaults_agree(comparison, ours, (const uint8_t *)parent->defaults + ours->offset,
                               theirs)) {
        difference = "default";
    } else if (json_object_get(theirs, "flexibleVersions") != NULL) {
        difference = "flexibility";
    }

    char *inner_path = xformat("%s.%s", path, ours->name);
    if (difference != NULL) {
        buffer_format(comparison->differences, "%s differs from %s in its %s\n", inner_path, name,
                      difference);
    } else if (ours->type == FIELD_STRUCT) {
        compare_structs(comparison, inner_path, ours->layout, members);
    }
    free(inner_path);
}

/* The next field from `*index` on that the version has, with this tag or without one. */
static const struct field *next_field(const struct struct_layout *layout, int16_t version,
                                      int64_t tag, size_t *index)
{
    while (*index < layout->field_count) {
        const struct field *field = &layout->fields[(*index)++];
        if (field_is_in(field, version) && field->tag == tag) {
            return field;
        }
    }
    return NULL;
}

static void compare_structs(const struct comparison *comparison, const char *path,
                            const struct struct_layout *ours, const json_t *theirs)
{
    int16_t version = comparison->version;
    size_t next_untagged = 0;
    size_t matched = 0;

    for (size_t i = 0; i < json_array_size(theirs); i++) {
        const json_t *wanted = json_array_get(theirs, i);
        if (!is_present(wanted, version)) {
            continue;
        }
        int64_t tag = tag_of(wanted, version);
        const struct field *field =
            next_field(ours, version, tag, tag == FIELD_UNTAGGED ? &next_untagged : &(size_t){0});
        if (field == NULL) {
            buffer_format(comparison->differences, "%s lacks %s\n", path, text_of(wanted, "name"));
        } else {
            compare_fields(comparison, path, ours, field, wanted);
            matched++;
        }
    }

    size_t present = 0;
    for (size_t i = 0; i < ours->field_count; i++) {
        present += field_is_in(&ours->fields[i], version);
    }
    if (present > matched) {
        buffer_format(comparison->differences, "%s has too many fields\n", path);
    }
}

void spec_compare(const json_t *spec, const struct message_layout *layout, int16_t version,
                  struct buffer *differences)
{
    char *path = xformat("v%d %s", version, layout->name);
    if ((version >= layout->flexible_version) !=
        spec_range_has(spec, "flexibleVersions", version)) {
        buffer_format(differences, "%s differs in its flexibility\n", path);
    }
    struct comparison comparison = {spec, layout, version, differences};
    compare_structs(&comparison, path, layout->root, json_object_get(spec, "fields"));
    free(path);
}
