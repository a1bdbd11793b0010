/* schema/avro/print.c: the canonical text of an Avro schema.
 *
 * This is not Avro's Parsing Canonical Form, which drops defaults, docs and logical types: schemas
 * that differ in those must not share an id. */
#include "schema/avro/avro.h"

struct printer {
    struct json json;
    const struct schema_source *origin;
    bool is_sorted;
    int depth;
    bool is_cut_short;
    struct map printed;
};

/* The attributes that are printed by name. All others are properties. */
static const char *const field_attributes[] = {"name",  "type",    "doc", "default",
                                               "order", "aliases", NULL};
static const char *const *const type_attributes[] = {
    [AVRO_NULL] = (const char *const[]){"type", NULL},
    [AVRO_ARRAY] = (const char *const[]){"type", "items", NULL},
    [AVRO_MAP] = (const char *const[]){"type", "values", NULL},
    [AVRO_RECORD] =
        (const char *const[]){"type", "name", "namespace", "doc", "aliases", "fields", NULL},
    [AVRO_ENUM] = (const char *const[]){"type", "name", "namespace", "doc", "aliases", "symbols",
                                        "default", NULL},
    [AVRO_FIXED] =
        (const char *const[]){"type", "name", "namespace", "doc", "aliases", "size", NULL},
};

static void print_type(struct printer *printer, const char *key, const struct avro_type *type,
                       struct str space);

static bool is_property(const void *attributes, const char *name)
{
    for (const char *const *attribute = attributes; *attribute != NULL; attribute++) {
        if (strcmp(*attribute, name) == 0) {
            return false;
        }
    }
    return true;
}

static void copy_attribute(struct printer *printer, const json_t *node, const char *name)
{
    json_t *value = json_object_get(node, name);
    if (value != NULL) {
        json_put_tree(&printer->json, name, value, printer->is_sorted);
    }
}

static void copy_text(struct printer *printer, const json_t *node, const char *name)
{
    if (json_is_string(json_object_get(node, name))) {
        copy_attribute(printer, node, name);
    }
}

/* As briefly as it can be written inside the namespace `space`. */
static void print_name(struct printer *printer, const char *key, struct str full_name,
                       struct str space, bool marks_no_space)
{
    const char *dot = memrchr(full_name.data, '.', full_name.size);
    size_t start = dot != NULL ? (size_t)(dot - full_name.data) + 1 : 0;
    if (start > 0 && str_equal(str_slice(full_name, 0, start - 1), space)) {
        json_put_str(&printer->json, key, str_slice(full_name, start, full_name.size - start));
    } else if (start == 0 && space.size > 0 && marks_no_space) {
        char *marked = xformat(".%.*s", STR_ARG(full_name));
        json_put_text(&printer->json, key, marked);
        free(marked);
    } else {
        json_put_str(&printer->json, key, full_name);
    }
}

static void print_field(struct printer *printer, const struct avro_field *field, struct str space)
{
    struct json *json = &printer->json;
    json_begin_object(json, NULL);
    json_put_str(json, "name", field->name);
    print_type(printer, "type", field->type, space);
    copy_text(printer, field->node, "doc");
    copy_attribute(printer, field->node, "default");
    if (!str_is_folded(json_str(json_object_get(field->node, "order")), "ascending")) {
        copy_text(printer, field->node, "order");
    }
    if (json_array_size(json_object_get(field->node, "aliases")) > 0) {
        copy_attribute(printer, field->node, "aliases");
    }
    json_put_members(json, field->node, printer->is_sorted, is_property, field_attributes);
    json_end_object(json);
}

static void print_definition(struct printer *printer, const struct avro_type *type,
                             struct str space)
{
    struct json *json = &printer->json;
    json_put_str(json, "name", type->name);
    if (!str_equal(type->space, space)) {
        json_put_str(json, "namespace", type->space);
    }
    copy_text(printer, type->node, "doc");
    if (type->kind == AVRO_RECORD) {
        json_begin_array(json, "fields");
        for (size_t i = 0; i < type->count; i++) {
            print_field(printer, &type->fields[i], type->space);
        }
        json_end_array(json);
    } else if (type->kind == AVRO_ENUM) {
        copy_attribute(printer, type->node, "symbols");
        copy_text(printer, type->node, "default");
    } else {
        copy_attribute(printer, type->node, "size");
    }
}

static void print_object(struct printer *printer, const char *key, const struct avro_type *type,
                         struct str space)
{
    struct json *json = &printer->json;
    json_begin_object(json, key);
    copy_attribute(printer, type->node, "type");
    if (avro_is_named(type)) {
        print_definition(printer, type, space);
    } else if (type->item != NULL) {
        print_type(printer, type->kind == AVRO_ARRAY ? "items" : "values", type->item, space);
    }
    json_put_members(json, type->node, printer->is_sorted, is_property,
                     type_attributes[type->kind > AVRO_STRING ? type->kind : AVRO_NULL]);
    if (type->alias_count > 0) {
        json_begin_array(json, "aliases");
        for (size_t i = 0; i < type->alias_count; i++) {
            print_name(printer, NULL, type->aliases[i], type->space, true);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void print_type(struct printer *printer, const char *key, const struct avro_type *type,
                       struct str space)
{
    /* Names can grow as they are printed, and types of references can lead to one another. */
    if (printer->depth++ > SCHEMA_MAX_DEPTH || printer->json.out->size > SCHEMA_MAX_TOTAL_BYTES) {
        printer->is_cut_short = true;
        json_put_null(&printer->json, key);
    } else if (type->kind == AVRO_UNION) {
        json_begin_array(&printer->json, key);
        for (size_t i = 0; i < type->count; i++) {
            print_type(printer, NULL, type->branches[i], space);
        }
        json_end_array(&printer->json);
    } else if (type->kind <= AVRO_STRING && json_object_size(type->node) <= 1) {
        json_put_text(&printer->json, key, avro_kind_names[type->kind]);
    } else if (avro_is_named(type) &&
               ((printer->origin != NULL && type->origin != printer->origin) ||
                map_put(&printer->printed, str_bytes(type->full_name), printer) != NULL)) {
        print_name(printer, key, type->full_name, space, false);
    } else {
        print_object(printer, key, type, space);
    }
    printer->depth--;
}

bool avro_print(const struct avro_type *root, const struct schema_source *origin, bool is_sorted,
                struct buffer *out)
{
    struct printer printer = {.json = {.out = out}, .origin = origin, .is_sorted = is_sorted};
    print_type(&printer, NULL, root, STR(""));
    map_fini(&printer.printed);
    return !printer.is_cut_short;
}
