/* schema/protobuf/load.c: takes a Protobuf schema and its imports through all the steps. */
#include "base/base64.h"
#include "schema/protobuf/proto.h"

#define DESCRIPTOR_PROTO STR("google/protobuf/descriptor.proto")

struct loader {
    struct proto_pool *pool;
    const struct schema_closure *closure;
    int depth;
    bool has_place; /* The error already names a file. */
};

static struct proto_node *import_file(struct loader *loader, const struct proto_node *import,
                                      struct str name);

static bool has_options(const struct proto_node *node)
{
    bool has_any = node->written_options != NULL || (node->options.size > 0 && !node->is_map_entry);
    for (const struct proto_node *child = node->first_child; child && !has_any;
         child = child->next) {
        has_any = has_options(child);
    }
    return has_any;
}

/* Any .proto text with a declaration has a character that base64 lacks. */
static bool decode_descriptor(struct str text, struct buffer *descriptor)
{
    text = str_trim(text);
    return text.size > 0 && base64_decode(text, descriptor);
}

static bool load_file(struct loader *loader, struct proto_node *file, struct str text)
{
    struct proto_pool *pool = loader->pool;
    struct buffer descriptor = {0};
    struct str name = file->name;

    bool is_loaded = decode_descriptor(text, &descriptor)
                         ? proto_read_descriptor(pool, file, buffer_bytes(&descriptor))
                         : proto_parse_text(pool, file, text);
    buffer_fini(&descriptor);
    file->name = name;
    PROTO_FOR_EACH (file, PROTO_IMPORT, import) {
        is_loaded = is_loaded && (import->output.node = import_file(loader, import, import->name));
    }
    if (!is_loaded || !proto_link(pool, file)) {
        return false;
    }
    if (has_options(file) && proto_options_type(pool, file) == NULL &&
        import_file(loader, file, DESCRIPTOR_PROTO) == NULL) {
        return false;
    }
    return proto_interpret_options(pool, file);
}

/* A schema's own reference comes before a built-in file, and before a reference's reference. */
static struct str find_text(const struct loader *loader, struct str name, struct buffer *memory)
{
    const struct schema_closure *closure = loader->closure;
    for (size_t i = closure->count; i-- > 0;) {
        const struct schema_source *source = closure->items[i].source;
        for (size_t j = 0; j < source->import_count; j++) {
            if (str_equal(source->imports[j].name, name)) {
                return source->imports[j].source->text;
            }
        }
    }
    return proto_builtin(name, memory) ? buffer_str(memory) : STR_NULL;
}

static struct proto_node *import_file(struct loader *loader, const struct proto_node *import,
                                      struct str name)
{
    struct proto_pool *pool = loader->pool;
    struct proto_node *file = map_get(&pool->files, str_bytes(name));
    if (file != NULL && file->seen_by != NULL) {
        return file;
    }
    if (file != NULL || loader->depth >= SCHEMA_MAX_DEPTH) {
        proto_fail(pool, import, "the imports of %.*s go in a circle", STR_ARG(name));
        return NULL;
    }
    struct buffer memory = {0};
    struct str text = find_text(loader, name, &memory);
    if (text.data == NULL) {
        proto_fail(pool, import, "the import \"%.*s\" needs a reference with that name",
                   STR_ARG(name));
        return NULL;
    }
    file = proto_add(pool, NULL, PROTO_FILE, 0);
    file->name = name;
    map_put(&pool->files, str_bytes(name), file);
    loader->depth++;
    bool is_loaded = load_file(loader, file, text);
    loader->depth--;
    buffer_fini(&memory);
    if (!is_loaded && !loader->has_place) {
        error_prefix(pool->error, "in %.*s", STR_ARG(name));
        loader->has_place = true;
    }
    return is_loaded ? file : NULL;
}

static bool load_root(struct proto_pool *pool, const struct schema_closure *closure,
                      struct str text)
{
    struct loader loader = {.pool = pool, .closure = closure};
    pool->root = proto_add(pool, NULL, PROTO_FILE, 0);
    pool->root->name = STR("default"); /* What Confluent's registry calls it. */
    return load_file(&loader, pool->root, text);
}

/* A descriptor is stored as text, so it is only accepted as the text that it prints as. */
static bool descriptor_to_text(const struct schema_closure *closure, struct str base64,
                               struct buffer *text, struct error *error)
{
    struct arena arena = {0};
    struct proto_pool pool = {.arena = &arena, .error = error};
    bool is_loaded = load_root(&pool, closure, base64);
    if (is_loaded) {
        proto_print(&pool, pool.root, text);
    }
    proto_pool_fini(&pool);
    arena_fini(&arena);
    return is_loaded;
}

static int protobuf_parse(struct schema *schema, const struct schema_closure *closure,
                          enum schema_rigor rigor, struct error *error)
{
    struct proto_pool *pool = ARENA_NEW(&schema->arena, struct proto_pool);
    struct str text = VEC_LAST(closure).source->text;
    struct buffer memory = {0};
    bool is_loaded = true;

    (void)rigor;
    *pool = (struct proto_pool){.arena = &schema->arena, .error = error};
    schema->model = pool;
    if (str_trim(text).size == 0) {
        return error_set(error, -EINVAL, "the schema is empty");
    }
    if (decode_descriptor(text, &memory)) {
        memory.size = 0;
        is_loaded = descriptor_to_text(closure, text, &memory, error);
        text = buffer_str(&memory);
    }
    is_loaded = is_loaded && load_root(pool, closure, text);
    buffer_fini(&memory);
    pool->error = NULL;
    if (!is_loaded) {
        return -EINVAL;
    }
    proto_print(pool, pool->root, &memory);
    schema->canonical = schema->normalized = schema_keep_text(schema, &memory);
    proto_write_descriptor(pool->root, &memory);
    schema->descriptor = str_bytes(schema_keep_text(schema, &memory));
    return 0;
}

static void protobuf_release(struct schema *schema)
{
    proto_pool_fini(schema->model);
}

static int protobuf_render(const struct schema *schema, struct buffer *out, struct error *error)
{
    (void)error;
    base64_encode(schema->descriptor, out);
    return 0;
}

const struct schema_format protobuf_format = {
    .name = "PROTOBUF",
    .parse = protobuf_parse,
    .release = protobuf_release,
    .can_read = proto_can_read,
    .render = protobuf_render,
    .decode = proto_decode,
};
