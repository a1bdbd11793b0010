/* schema/avro/parse.c: builds the types that Avro's JSON notation describes. */
#include <ctype.h>

#include "schema/avro/avro.h"

enum { NAME_MAX_BYTES = 1000 };

const char *const avro_kind_names[] = {
    "null",   "boolean", "int", "long",   "float", "double", "bytes",
    "string", "array",   "map", "record", "enum",  "fixed",  "union",
};

struct parser {
    struct avro_schema *model;
    struct arena *arena;
    const struct schema_source *source;
    enum schema_rigor rigor;
    struct map names;
    int depth;
    bool has_place; /* The error already names a field. */
    struct error *error;
};

static int parse_type(struct parser *parser, json_t *node, struct str space,
                      struct avro_type **type);

#define INVALID(parser, ...) error_set((parser)->error, -EINVAL, __VA_ARGS__)

static bool kind_from_name(struct str name, enum avro_kind *kind)
{
    for (int candidate = 0; candidate < AVRO_UNION; candidate++) {
        if (str_is(name, avro_kind_names[candidate])) {
            *kind = (enum avro_kind)candidate;
            return true;
        }
    }
    *kind = AVRO_RECORD;
    return str_is(name, "error");
}

/* As in Apache Avro, letters need not be ASCII. */
static int check_name(struct parser *parser, struct str name, const char *what)
{
    if (name.size == 0 || name.size > NAME_MAX_BYTES) {
        return INVALID(parser, "%s must be a string of 1 to %d bytes", what, NAME_MAX_BYTES);
    }
    for (size_t i = 0; i < name.size && parser->rigor == SCHEMA_IS_NEW; i++) {
        unsigned char c = (unsigned char)name.data[i];
        if (!isalpha(c) && c != '_' && c < 0x80 && (i == 0 || !isdigit(c))) {
            return INVALID(parser,
                           "'%.*s' cannot be %s: use letters, digits and _, and no digit first",
                           STR_ARG(name), what);
        }
    }
    return 0;
}

static struct str qualify(struct parser *parser, struct str name, struct str space)
{
    if (str_has_prefix(name, STR(".")) && memchr(name.data + 1, '.', name.size - 1) == NULL) {
        return str_slice(name, 1, name.size - 1);
    }
    if (space.size == 0 || memchr(name.data, '.', name.size) != NULL) {
        return name;
    }
    return arena_format(parser->arena, "%.*s.%.*s", STR_ARG(space), STR_ARG(name));
}

static int check_aliases(struct parser *parser, const json_t *node)
{
    const json_t *aliases = json_object_get(node, "aliases");
    bool is_valid = aliases == NULL || json_is_array(aliases);
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        is_valid &= json_string_length(json_array_get(aliases, i)) > 0;
    }
    return is_valid ? 0 : INVALID(parser, "\"aliases\" must be an array of names");
}

static int name_type(struct parser *parser, struct avro_type *type, struct str space)
{
    struct str name = json_str(json_object_get(type->node, "name"));
    struct str own_space = json_str(json_object_get(type->node, "namespace"));
    if (name.size == 0) {
        return INVALID(parser, "every %s needs a \"name\"", avro_kind_names[type->kind]);
    }
    type->full_name = qualify(parser, name, own_space.data != NULL ? own_space : space);
    if (type->full_name.size > NAME_MAX_BYTES) {
        return INVALID(parser, "a full name is limited to %d bytes", NAME_MAX_BYTES);
    }
    const char *dot = memrchr(type->full_name.data, '.', type->full_name.size);
    size_t start = dot != NULL ? (size_t)(dot - type->full_name.data) + 1 : 0;
    type->space = str_slice(type->full_name, 0, start > 0 ? start - 1 : 0);
    type->name = str_slice(type->full_name, start, type->full_name.size - start);

    int rc = check_name(parser, type->name, "the name of a type");
    struct str rest = start > 0 ? type->space : STR_NULL;
    struct str part;
    while (rc == 0 && str_split(&rest, '.', &part)) {
        rc = check_name(parser, part, "a part of a namespace");
    }
    enum avro_kind kind;
    if (rc == 0 && kind_from_name(type->name, &kind) && kind <= AVRO_STRING) {
        return INVALID(parser, "a type cannot be named '%.*s'", STR_ARG(type->name));
    }
    return rc;
}

static int define(struct parser *parser, struct avro_type *type, struct str space)
{
    int rc = name_type(parser, type, space);
    if (rc < 0 || (rc = check_aliases(parser, type->node)) < 0) {
        return rc;
    }
    const json_t *aliases = json_object_get(type->node, "aliases");
    type->alias_count = json_array_size(aliases);
    type->aliases = ARENA_ARRAY(parser->arena, struct str, type->alias_count);
    for (size_t i = 0; i < type->alias_count; i++) {
        type->aliases[i] = qualify(parser, json_str(json_array_get(aliases, i)), type->space);
    }
    if (parser->arena->used_bytes > 16 * (size_t)SCHEMA_MAX_TOTAL_BYTES) {
        return error_set(parser->error, -E2BIG, "the schema's full names take too much memory");
    }
    type->origin = parser->source;
    VEC_PUSH(&parser->model->named, type);
    /* References often spell out the same type, and clients paste them into the schema. */
    const struct avro_type *earlier = map_put(&parser->names, str_bytes(type->full_name), type);
    if (earlier != NULL && earlier->origin == type->origin) {
        return INVALID(parser, "'%.*s' is defined twice", STR_ARG(type->full_name));
    }
    return 0;
}

static int parse_field(struct parser *parser, struct avro_type *record, struct avro_field *field)
{
    field->name = json_str(json_object_get(field->node, "name"));
    int rc = check_name(parser, field->name, "the name of a field");
    if (rc < 0 || (rc = check_aliases(parser, field->node)) < 0) {
        return rc;
    }
    if (map_put(&record->members, str_bytes(field->name), field) != NULL) {
        return INVALID(parser, "two fields have this name");
    }
    const json_t *order = json_object_get(field->node, "order");
    if (order != NULL && !str_is_folded(json_str(order), "ascending") &&
        !str_is_folded(json_str(order), "descending") &&
        !str_is_folded(json_str(order), "ignore")) {
        return INVALID(parser, "\"order\" must be ascending, descending or ignore");
    }
    return parse_type(parser, json_object_get(field->node, "type"), record->space, &field->type);
}

static int parse_record(struct parser *parser, struct avro_type *type)
{
    const json_t *fields = json_object_get(type->node, "fields");
    if (!json_is_array(fields)) {
        return INVALID(parser, "the record %.*s needs an array of \"fields\"", STR_ARG(type->name));
    }
    type->count = json_array_size(fields);
    type->fields = ARENA_ARRAY(parser->arena, struct avro_field, type->count);
    for (size_t i = 0; i < type->count; i++) {
        struct avro_field *field = &type->fields[i];
        field->node = json_array_get(fields, i);
        int rc = parse_field(parser, type, field);
        if (rc < 0) {
            if (!parser->has_place) {
                error_prefix(parser->error, "field %.*s.%.*s", STR_ARG(type->name),
                             STR_ARG(field->name));
            }
            parser->has_place = true;
            return rc;
        }
    }
    return 0;
}

static int parse_enum(struct parser *parser, struct avro_type *type)
{
    const json_t *symbols = json_object_get(type->node, "symbols");
    if (!json_is_array(symbols)) {
        return INVALID(parser, "the enum %.*s needs an array of \"symbols\"", STR_ARG(type->name));
    }
    type->count = json_array_size(symbols);
    for (size_t i = 0; i < type->count; i++) {
        struct str symbol = avro_symbol(type, i);
        int rc = check_name(parser, symbol, "a symbol");
        if (rc < 0) {
            return rc;
        }
        if (map_put(&type->members, str_bytes(symbol), type) != NULL) {
            return INVALID(parser, "the symbol %.*s appears twice", STR_ARG(symbol));
        }
    }
    struct str fallback = json_str(json_object_get(type->node, "default"));
    if (fallback.data != NULL && map_get(&type->members, str_bytes(fallback)) == NULL) {
        return INVALID(parser, "the default of the enum %.*s is not among its symbols",
                       STR_ARG(type->name));
    }
    return 0;
}

static int parse_fixed(struct parser *parser, struct avro_type *type)
{
    const json_t *size = json_object_get(type->node, "size");
    if (!json_is_integer(size) || json_integer_value(size) < 0 ||
        json_integer_value(size) > INT32_MAX) {
        return INVALID(parser, "the fixed type %.*s needs a \"size\" in bytes",
                       STR_ARG(type->name));
    }
    type->count = (size_t)json_integer_value(size);
    return 0;
}

static int parse_union(struct parser *parser, struct avro_type *type, struct str space)
{
    struct map labels = {0};
    int rc = 0;

    type->count = json_array_size(type->node);
    type->branches = ARENA_ARRAY(parser->arena, struct avro_type *, type->count);
    for (size_t i = 0; i < type->count && rc == 0; i++) {
        rc = parse_type(parser, json_array_get(type->node, i), space, &type->branches[i]);
        if (rc < 0) {
            break;
        }
        struct str label = avro_label(type->branches[i]);
        if (type->branches[i]->kind == AVRO_UNION) {
            rc = INVALID(parser, "a union cannot directly hold another union");
        } else if (map_put(&labels, str_bytes(label), type) != NULL) {
            rc = INVALID(parser, "a union holds %.*s twice", STR_ARG(label));
        }
    }
    map_fini(&labels);
    return rc;
}

static int look_up(struct parser *parser, struct str name, struct str space,
                   struct avro_type **type)
{
    struct buffer full_name = {0};
    if (space.size > 0 && memchr(name.data, '.', name.size) == NULL) {
        buffer_format(&full_name, "%.*s.%.*s", STR_ARG(space), STR_ARG(name));
    }
    *type = map_get(&parser->names, buffer_bytes(&full_name));
    buffer_fini(&full_name);
    if (*type == NULL) {
        *type = map_get(&parser->names, str_bytes(qualify(parser, name, STR(""))));
    }
    if (*type == NULL) {
        return INVALID(parser, "'%.*s' is not a type: define it first, or add a reference to it",
                       STR_ARG(name));
    }
    return 0;
}

static int parse_parts(struct parser *parser, struct avro_type *type, struct str space)
{
    int rc = avro_is_named(type) ? define(parser, type, space) : 0;
    if (rc < 0) {
        return rc;
    }
    const char *key = type->kind == AVRO_ARRAY ? "items" : "values";
    switch (type->kind) {
    case AVRO_ARRAY:
    case AVRO_MAP:
        if (json_object_get(type->node, key) == NULL) {
            return INVALID(parser, "every %s needs \"%s\"", avro_kind_names[type->kind], key);
        }
        return parse_type(parser, json_object_get(type->node, key), space, &type->item);
    case AVRO_RECORD:
        return parse_record(parser, type);
    case AVRO_ENUM:
        return parse_enum(parser, type);
    case AVRO_FIXED:
        return parse_fixed(parser, type);
    case AVRO_UNION:
        return parse_union(parser, type, space);
    default:
        return 0;
    }
}

static int parse_type(struct parser *parser, json_t *node, struct str space,
                      struct avro_type **type)
{
    enum avro_kind kind = AVRO_UNION;
    if (!json_is_array(node)) {
        struct str name = json_str(json_is_object(node) ? json_object_get(node, "type") : node);
        if (name.data == NULL) {
            return INVALID(parser, "a type is a name, an array, or an object whose \"type\" is a "
                                   "name");
        }
        if (!kind_from_name(name, &kind) || (json_is_string(node) && kind > AVRO_STRING)) {
            return look_up(parser, name, space, type);
        }
    }
    if (parser->depth >= SCHEMA_MAX_DEPTH) {
        return INVALID(parser, "types are nested more than %d deep", SCHEMA_MAX_DEPTH);
    }
    *type = ARENA_NEW(parser->arena, struct avro_type);
    (*type)->kind = kind;
    (*type)->node = node;
    parser->depth++;
    int rc = parse_parts(parser, *type, space);
    parser->depth--;
    return rc;
}

static int parse_source(struct parser *parser)
{
    json_t *document = json_text_load(parser->source->text, JSON_IS_TYPED, parser->error);
    if (document == NULL) {
        return -EINVAL;
    }
    VEC_PUSH(&parser->model->documents, document);
    return parse_type(parser, document, STR(""), &parser->model->root);
}

static bool is_repeat(const struct schema_closure *closure, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (closure->items[i].source == closure->items[index].source) {
            return true;
        }
    }
    return false;
}

static int avro_parse(struct schema *schema, const struct schema_closure *closure,
                      enum schema_rigor rigor, struct error *error)
{
    struct avro_schema *model = ARENA_NEW(&schema->arena, struct avro_schema);
    struct parser parser = {.model = model, .arena = &schema->arena, .error = error};
    int rc = 0;

    schema->model = model;
    for (size_t i = 0; i < closure->count && rc == 0; i++) {
        bool is_import = i + 1 < closure->count;
        parser.source = closure->items[i].source;
        parser.rigor = is_import ? SCHEMA_IS_STORED : rigor;
        rc = is_repeat(closure, i) ? 0 : parse_source(&parser);
        if (rc < 0 && is_import) {
            error_prefix(error, "in the reference %.*s", STR_ARG(closure->items[i].name));
        }
    }
    map_fini(&parser.names);
    if (rc == 0 && rigor == SCHEMA_IS_NEW) {
        rc = avro_check_defaults(model, error);
    }
    if (rc == 0) {
        struct buffer text = {0};
        /* A text that is cut short is too long as well, and is refused for that. */
        (void)avro_print(model->root, parser.source, false, &text);
        schema->canonical = schema_keep_text(schema, &text);
        (void)avro_print(model->root, parser.source, true, &text);
        schema->normalized = schema_keep_text(schema, &text);
    }
    return rc;
}

static void avro_release(struct schema *schema)
{
    struct avro_schema *model = schema->model;
    for (size_t i = 0; i < model->named.count; i++) {
        map_fini(&model->named.items[i]->members);
    }
    for (size_t i = 0; i < model->documents.count; i++) {
        json_decref(model->documents.items[i]);
    }
    VEC_FINI(&model->named);
    VEC_FINI(&model->documents);
}

static int avro_render(const struct schema *schema, struct buffer *out, struct error *error)
{
    const struct avro_schema *model = schema->model;
    if (!avro_print(model->root, NULL, false, out)) {
        return error_set(error, -E2BIG,
                         "with its references written into it, the schema has more than %d bytes "
                         "or %d levels",
                         SCHEMA_MAX_TOTAL_BYTES, SCHEMA_MAX_DEPTH);
    }
    return 0;
}

const struct schema_format avro_format = {
    .name = "AVRO",
    .parse = avro_parse,
    .release = avro_release,
    .can_read = avro_can_read,
    .render = avro_render,
    .decode = avro_decode,
};
