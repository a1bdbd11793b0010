/* schema/json/parse.c: checks the keywords of a JSON Schema and resolves its references.
 *
 * A $ref is only ever looked up among the schema's own documents. Nothing is fetched. */
#include <ctype.h>

#include "schema/json/json_schema.h"

enum { URI_MAX_BYTES = 2000 };

enum shape {
    SHAPE_SCHEMA,
    SHAPE_SCHEMAS,
    SHAPE_SCHEMA_OR_SCHEMAS,
    SHAPE_SCHEMAS_BY_NAME,
    SHAPE_DEPENDENCIES,
    SHAPE_TYPES,
    SHAPE_NAMES,
    SHAPE_ARRAY,
    SHAPE_TEXT,
    SHAPE_BOOLEAN,
    SHAPE_NUMBER,
    SHAPE_POSITIVE,
    SHAPE_COUNT,
    SHAPE_NUMBER_OR_BOOLEAN,
};

static const struct {
    const char *words;
    const char *keywords;
} shapes[] = {
    [SHAPE_SCHEMA] = {"a schema", "additionalItems additionalProperties contains else if not "
                                  "propertyNames then unevaluatedItems unevaluatedProperties"},
    [SHAPE_SCHEMAS] = {"an array of schemas", "allOf anyOf oneOf prefixItems"},
    [SHAPE_SCHEMA_OR_SCHEMAS] = {"a schema or an array of schemas", "items"},
    [SHAPE_SCHEMAS_BY_NAME] = {"an object of schemas",
                               "$defs definitions dependentSchemas patternProperties properties"},
    [SHAPE_DEPENDENCIES] = {"an object of schemas or arrays of names",
                            "dependencies dependentRequired"},
    [SHAPE_TYPES] = {"one or more of null, boolean, integer, number, string, array and object",
                     "type"},
    [SHAPE_NAMES] = {"an array of property names", "required"},
    [SHAPE_ARRAY] = {"an array", "enum"},
    [SHAPE_TEXT] = {"a string", "$anchor $id $ref $schema pattern"},
    [SHAPE_BOOLEAN] = {"true or false", "uniqueItems"},
    [SHAPE_NUMBER] = {"a number", "maximum minimum"},
    [SHAPE_POSITIVE] = {"a number above zero", "multipleOf"},
    [SHAPE_COUNT] = {"a number that is not negative",
                     "maxItems maxLength maxProperties minItems minLength minProperties"},
    [SHAPE_NUMBER_OR_BOOLEAN] = {"a number", "exclusiveMaximum exclusiveMinimum"},
};

static const struct {
    const char *name;
    unsigned kinds;
} kind_names[] = {
    {"null", KIND_NULL},     {"boolean", KIND_BOOLEAN}, {"integer", KIND_INTEGER},
    {"number", KIND_NUMBER}, {"string", KIND_STRING},   {"array", KIND_ARRAY},
    {"object", KIND_OBJECT},
};

/* A document, or a subschema with an $id: what a reference is relative to. */
struct resource {
    struct str uri;
    json_t *root;
    json_t *anchors;
    const struct resource *document;
};

struct link {
    json_t *node;
    json_t *target;
    const struct resource *resource;
};

struct parser {
    struct json_schema *model;
    struct arena *arena;
    struct map shapes;    /* By keyword. */
    struct map resources; /* By URI, and by the name of a reference. */
    struct map visited;
    VEC(struct link *) links;
    struct buffer path;
    struct error *error;
};

static int walk(struct parser *parser, json_t *node, const struct resource *resource, int depth);

unsigned json_schema_kinds_named(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(kind_names); i++) {
        if (str_is(name, kind_names[i].name)) {
            return kind_names[i].kinds;
        }
    }
    return 0;
}

const char *json_schema_kind_name(unsigned kinds)
{
    if ((kinds & KIND_FRACTION) != 0) {
        kinds &= ~(unsigned)KIND_INTEGER;
    }
    size_t i = 0;
    while (i + 1 < COUNT_OF(kind_names) && (kind_names[i].kinds & kinds) == 0) {
        i++;
    }
    return kind_names[i].name;
}

json_t *json_schema_target(const struct json_schema *schema, const json_t *node)
{
    uintptr_t address = (uintptr_t)node;
    const struct link *link = map_get(&schema->links, BYTES_OF(address));
    return link != NULL ? link->target : NULL;
}

static int invalid(struct parser *parser, const char *expected)
{
    return error_set(parser->error, -EINVAL, "%.300s must be %s", buffer_text(&parser->path),
                     expected);
}

/* Enough of RFC 3986 for the names that schemas give each other. */
static struct str resolve_uri(struct arena *arena, struct str base, struct str uri)
{
    if (memchr(uri.data, ':', uri.size) != NULL) {
        return uri;
    }
    const char *scheme = memmem(base.data, base.size, "://", 3);
    size_t floor = scheme != NULL ? (size_t)(scheme - base.data) + 3 : 0;
    while (scheme != NULL && floor < base.size && base.data[floor] != '/') {
        floor++;
    }
    if (str_has_prefix(uri, STR("/"))) {
        return arena_format(arena, "%.*s%.*s", (int)floor, base.data, STR_ARG(uri));
    }
    size_t end = base.size;
    for (bool climbs = true; climbs;) {
        while (end > floor && base.data[--end] != '/') {
        }
        while (str_has_prefix(uri, STR("./"))) {
            uri = str_slice(uri, 2, uri.size - 2);
        }
        climbs = end > floor && str_has_prefix(uri, STR("../"));
        uri = climbs ? str_slice(uri, 3, uri.size - 3) : uri;
    }
    return arena_format(arena, "%.*s%s%.*s", (int)end, base.data, end > 0 ? "/" : "", STR_ARG(uri));
}

static struct resource *add_resource(struct parser *parser, struct str uri, json_t *root)
{
    struct resource *resource = ARENA_NEW(parser->arena, struct resource);
    *resource = (struct resource){uri, root, json_object(), resource};
    VEC_PUSH(&parser->model->documents, resource->anchors);
    map_put(&parser->resources, str_bytes(uri), resource);
    return resource;
}

/* Notes the names that a subschema gives itself. Draft 4 has "id" for "$id". */
static const struct resource *identify(struct parser *parser, json_t *node,
                                       const struct resource *resource)
{
    struct str anchor = json_str(json_object_get(node, "$id"));
    struct str uri = STR_NULL;
    anchor = anchor.data != NULL ? anchor : json_str(json_object_get(node, "id"));
    str_split(&anchor, '#', &uri);
    if (uri.size > 0 && uri.size + resource->uri.size <= URI_MAX_BYTES) {
        struct resource *inner =
            add_resource(parser, resolve_uri(parser->arena, resource->uri, uri), node);
        inner->document = resource->document;
        if (resource->root == node) {
            inner->anchors = resource->anchors;
        }
        resource = inner;
    }
    anchor = anchor.size > 0 ? anchor : json_str(json_object_get(node, "$anchor"));
    anchor = anchor.size > 0 ? anchor : json_str(json_object_get(node, "$dynamicAnchor"));
    if (anchor.size > 0) {
        json_object_setn(resource->anchors, anchor.data, anchor.size, node);
    }
    return resource;
}

static bool are_strings(const json_t *array, bool are_types)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!json_is_string(item) || (are_types && json_schema_kinds_named(json_str(item)) == 0)) {
            return false;
        }
    }
    return json_is_array(array);
}

static bool has_shape(const json_t *value, enum shape shape)
{
    switch (shape) {
    case SHAPE_SCHEMA:
    case SHAPE_SCHEMA_OR_SCHEMAS:
        return true; /* Left to walk. */
    case SHAPE_SCHEMAS:
    case SHAPE_ARRAY:
        return json_is_array(value);
    case SHAPE_SCHEMAS_BY_NAME:
    case SHAPE_DEPENDENCIES:
        return json_is_object(value);
    case SHAPE_TYPES:
        return are_strings(value, true) || json_schema_kinds_named(json_str(value)) != 0;
    case SHAPE_NAMES:
        return are_strings(value, false);
    case SHAPE_TEXT:
        return json_is_string(value);
    case SHAPE_BOOLEAN:
        return json_is_boolean(value);
    case SHAPE_NUMBER:
        return json_is_number(value);
    case SHAPE_POSITIVE:
        return json_number_value(value) > 0;
    case SHAPE_COUNT:
        return json_is_number(value) && json_number_value(value) >= 0;
    case SHAPE_NUMBER_OR_BOOLEAN:
        return json_is_number(value) || json_is_boolean(value);
    }
    UNREACHABLE();
}

static int walk_keyword(struct parser *parser, json_t *value, enum shape shape,
                        const struct resource *resource, int depth)
{
    if (!has_shape(value, shape)) {
        return invalid(parser, shapes[shape].words);
    }
    if (shape > SHAPE_DEPENDENCIES) {
        return 0;
    }
    if (shape == SHAPE_SCHEMA || (shape == SHAPE_SCHEMA_OR_SCHEMAS && !json_is_array(value))) {
        return walk(parser, value, resource, depth);
    }
    size_t mark = parser->path.size;
    int rc = 0;
    for (size_t i = 0; i < json_array_size(value) && rc == 0; i++) {
        buffer_format(&parser->path, "/%zu", i);
        rc = walk(parser, json_array_get(value, i), resource, depth);
        parser->path.size = mark;
    }
    for (void *at = json_object_iter(value); at != NULL && rc == 0;
         at = json_object_iter_next(value, at)) {
        json_t *member = json_object_iter_value(at);
        if (shape != SHAPE_DEPENDENCIES || !are_strings(member, false)) {
            buffer_format(&parser->path, "/%s", json_object_iter_key(at));
            rc = walk(parser, member, resource, depth);
            parser->path.size = mark;
        }
    }
    return rc;
}

/* Null if the subschema refers to none. */
static struct str reference_of(const json_t *node)
{
    static const char *const keywords[] = {"$ref", "$dynamicRef", "$recursiveRef"};
    struct str reference = STR_NULL;
    for (size_t i = 0; i < COUNT_OF(keywords) && reference.data == NULL; i++) {
        reference = json_str(json_object_get(node, keywords[i]));
    }
    return reference;
}

static int walk(struct parser *parser, json_t *node, const struct resource *resource, int depth)
{
    if (!json_is_object(node)) {
        return json_is_boolean(node) ? 0 : invalid(parser, "a schema: an object, true or false");
    }
    if (depth > SCHEMA_MAX_DEPTH) {
        return error_set(parser->error, -EINVAL, "schemas are nested more than %d deep",
                         SCHEMA_MAX_DEPTH);
    }
    if (parser->arena->used_bytes > 16 * (size_t)SCHEMA_MAX_TOTAL_BYTES) {
        return error_set(parser->error, -E2BIG, "the schema's ids take too much memory");
    }
    struct link *link = ARENA_NEW(parser->arena, struct link);
    link->node = node;
    struct bytes address = {(const uint8_t *)&link->node, sizeof(uintptr_t)};
    if (map_put(&parser->visited, address, link) != NULL) {
        return 0;
    }
    link->resource = identify(parser, node, resource);
    if (reference_of(node).data != NULL) {
        map_put(&parser->model->links, address, link);
        VEC_PUSH(&parser->links, link);
    }

    size_t mark = parser->path.size;
    int rc = 0;
    for (void *at = json_object_iter(node); at != NULL && rc == 0;
         at = json_object_iter_next(node, at)) {
        const char *keyword = json_object_iter_key(at);
        const enum shape *shape = map_get(&parser->shapes, str_bytes(str_from(keyword)));
        if (shape != NULL) {
            buffer_format(&parser->path, "/%s", keyword);
            rc =
                walk_keyword(parser, json_object_iter_value(at), *shape, link->resource, depth + 1);
            parser->path.size = mark;
        }
    }
    return rc;
}

static json_t *follow_step(json_t *node, struct str step)
{
    struct buffer name = {0};
    for (size_t i = 0; i < step.size; i++) {
        char c = step.data[i];
        if (c == '~' && i + 1 < step.size) {
            c = step.data[++i] == '1' ? '/' : '~';
        } else if (c == '%' && i + 2 < step.size && isxdigit((unsigned char)step.data[i + 1]) &&
                   isxdigit((unsigned char)step.data[i + 2])) {
            c = (char)strtol((char[]){step.data[i + 1], step.data[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        buffer_append(&name, &c, 1);
    }
    int64_t index;
    json_t *next = json_is_array(node) && str_to_int64(step, &index)
                       ? json_array_get(node, (size_t)index)
                       : json_object_getn(node, buffer_str(&name).data, name.size);
    buffer_fini(&name);
    return next;
}

static json_t *follow_fragment(const struct resource *resource, struct str fragment)
{
    if (fragment.size > 0 && fragment.data[0] != '/') {
        return json_object_getn(resource->anchors, fragment.data, fragment.size);
    }
    json_t *node = resource->root;
    struct str step;
    str_split(&fragment, '/', &step);
    while (node != NULL && str_split(&fragment, '/', &step)) {
        node = follow_step(node, step);
    }
    return node;
}

static const struct resource *find_resource(struct parser *parser, const struct resource *from,
                                            struct str uri)
{
    struct arena scratch = {0};
    struct str spellings[] = {
        resolve_uri(&scratch, from->uri, uri),
        uri,
        resolve_uri(&scratch, STR(""), uri),
    };
    const struct resource *found = uri.size == 0 ? from : NULL;
    for (size_t i = 0; i < COUNT_OF(spellings) && found == NULL; i++) {
        found = map_get(&parser->resources, str_bytes(spellings[i]));
    }
    arena_fini(&scratch);
    return found;
}

static int resolve(struct parser *parser, struct link *link)
{
    struct str reference = reference_of(link->node);
    struct str fragment = reference;
    struct str uri;
    str_split(&fragment, '#', &uri);

    const struct resource *resource = find_resource(parser, link->resource, uri);
    if (resource != NULL) {
        link->target = follow_fragment(resource, fragment);
        /* Generators give subschemas an $id, and still point from the top of the document. */
        if (link->target == NULL && uri.size == 0) {
            resource = resource->document;
            link->target = follow_fragment(resource, fragment);
        }
    } else if (str_has_prefix(uri, STR("http://json-schema.org/")) ||
               str_has_prefix(uri, STR("https://json-schema.org/"))) {
        link->target = json_true();
        return 0;
    }
    if (link->target == NULL && json_object_get(link->node, "$ref") == NULL) {
        return 0; /* What a dynamic one means may be up to a schema that uses this one. */
    }
    if (link->target == NULL) {
        return error_set(parser->error, -EINVAL, "the $ref \"%.*s\" leads nowhere%s",
                         STR_ARG(reference),
                         resource == NULL ? ": add a reference with that name" : "");
    }
    /* The target may lie under a keyword that has no meaning, and so has not been checked. */
    parser->path.size = 0;
    buffer_append(&parser->path, reference.data, reference.size);
    return walk(parser, link->target, resource, 0);
}

static int parse_document(struct parser *parser, struct schema_import import)
{
    json_t *root = json_text_load(import.source->text, JSON_IS_TYPED, parser->error);
    if (root == NULL) {
        return -EINVAL;
    }
    VEC_PUSH(&parser->model->documents, root);
    parser->model->root = root;
    parser->path.size = 0;
    buffer_format(&parser->path, "%.*s#", STR_ARG(import.name));
    return walk(parser, root, add_resource(parser, import.name, root), 0);
}

static void index_shapes(struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        enum shape *shape = ARENA_NEW(parser->arena, enum shape);
        struct str rest = str_from(shapes[i].keywords);
        struct str keyword;
        *shape = (enum shape)i;
        while (str_split(&rest, ' ', &keyword)) {
            map_put(&parser->shapes, str_bytes(keyword), shape);
        }
    }
}

static int json_schema_parse(struct schema *schema, const struct schema_closure *closure,
                             enum schema_rigor rigor, struct error *error)
{
    struct json_schema *model = ARENA_NEW(&schema->arena, struct json_schema);
    struct parser parser = {.model = model, .arena = &schema->arena, .error = error};
    int rc = 0;

    (void)rigor;
    schema->model = model;
    index_shapes(&parser);
    for (size_t i = 0; i < closure->count && rc == 0; i++) {
        rc = parse_document(&parser, closure->items[i]);
    }
    for (size_t i = 0; i < parser.links.count && rc == 0; i++) {
        rc = resolve(&parser, parser.links.items[i]);
    }
    if (rc == 0) {
        struct buffer text = {0};
        json_text_compact(VEC_LAST(closure).source->text, &text);
        schema->canonical = schema_keep_text(schema, &text);
        json_put_tree(&(struct json){.out = &text}, NULL, model->root, true);
        schema->normalized = schema_keep_text(schema, &text);
    }
    map_fini(&parser.shapes);
    map_fini(&parser.resources);
    map_fini(&parser.visited);
    VEC_FINI(&parser.links);
    buffer_fini(&parser.path);
    return rc;
}

static void json_schema_release(struct schema *schema)
{
    struct json_schema *model = schema->model;
    for (size_t i = 0; i < model->documents.count; i++) {
        json_decref(model->documents.items[i]);
    }
    VEC_FINI(&model->documents);
    map_fini(&model->links);
}

/* The payload is JSON already. Like Confluent's deserializers by default, this does not validate.
 */
static int json_schema_decode(const struct schema *schema, struct bytes payload, size_t max_bytes,
                              struct json *out, struct error *error)
{
    (void)schema;
    (void)max_bytes; /* The text only shrinks. */
    json_t *value = json_text_load(bytes_str(payload), JSON_IS_STRICT, error);
    if (value == NULL) {
        return -EINVAL;
    }
    json_decref(value);
    json_text_compact(bytes_str(payload), out->out);
    return 0;
}

const struct schema_format json_schema_format = {
    .name = "JSON",
    .parse = json_schema_parse,
    .release = json_schema_release,
    .can_read = json_schema_can_read,
    .decode = json_schema_decode,
};
