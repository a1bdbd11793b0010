/* schema/protobuf/pool.c: makes declarations, and finds them by name and by number. */
#include <ctype.h>

#include "schema/protobuf/proto.h"

static const char *const type_names[TYPE_COUNT] = {
    [TYPE_DOUBLE] = "double",   [TYPE_FLOAT] = "float",       [TYPE_INT64] = "int64",
    [TYPE_UINT64] = "uint64",   [TYPE_INT32] = "int32",       [TYPE_FIXED64] = "fixed64",
    [TYPE_FIXED32] = "fixed32", [TYPE_BOOL] = "bool",         [TYPE_STRING] = "string",
    [TYPE_BYTES] = "bytes",     [TYPE_UINT32] = "uint32",     [TYPE_SFIXED32] = "sfixed32",
    [TYPE_SINT32] = "sint32",   [TYPE_SFIXED64] = "sfixed64", [TYPE_SINT64] = "sint64",
};

struct number_key {
    const struct proto_node *type;
    intptr_t number;
};

void proto_pool_fini(struct proto_pool *pool)
{
    map_fini(&pool->files);
    map_fini(&pool->symbols);
    map_fini(&pool->numbers);
}

struct proto_node *proto_add(struct proto_pool *pool, struct proto_node *parent,
                             enum proto_kind kind, int line)
{
    struct proto_node *node = ARENA_NEW(pool->arena, struct proto_node);
    *node = (struct proto_node){.kind = kind, .line = line, .parent = parent, .oneof_index = -1};
    node->file = parent != NULL ? parent->file : node;
    if (parent != NULL) {
        *(parent->last_child != NULL ? &parent->last_child->next : &parent->first_child) = node;
        parent->last_child = node;
    }
    pool->declaration_count++;
    return node;
}

bool proto_fail(struct proto_pool *pool, const struct proto_node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *words = xvformat(format, arguments);
    va_end(arguments);
    error_format(pool->error, "%s", words);
    free(words);
    if (node->full_name.size > 0) {
        error_prefix(pool->error, "%.*s", STR_ARG(node->full_name));
    }
    if (node->line > 0) {
        error_prefix(pool->error, "line %d", node->line);
    }
    return false;
}

const char *proto_type_name(int32_t type)
{
    return type > 0 && type < TYPE_COUNT ? type_names[type] : NULL;
}

enum proto_type proto_type_from_name(struct str name)
{
    for (int type = 0; type < TYPE_COUNT; type++) {
        if (type_names[type] != NULL && str_is(name, type_names[type])) {
            return (enum proto_type)type;
        }
    }
    return TYPE_UNRESOLVED;
}

struct str proto_camel_case(struct arena *arena, struct str name, bool is_capitalized)
{
    char *text = arena_take(arena, name.size);
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] != '_') {
            text[size++] = is_capitalized ? toupper((unsigned char)name.data[i]) : name.data[i];
        }
        is_capitalized = name.data[i] == '_';
    }
    return (struct str){text, size};
}

static struct proto_node *find_in(const struct proto_pool *pool, struct str scope, struct str name)
{
    char text[PROTO_MAX_NAME_BYTES];
    size_t start = scope.size > 0 ? scope.size + 1 : 0;
    if (name.size == 0 || start + name.size > sizeof text) {
        return NULL;
    }
    if (scope.size > 0) {
        memcpy(text, scope.data, scope.size);
        text[scope.size] = '.';
    }
    memcpy(text + start, name.data, name.size);
    return map_get(&pool->symbols, str_bytes((struct str){text, start + name.size}));
}

struct proto_node *proto_look_up(const struct proto_pool *pool, struct str scope, struct str name,
                                 bool wants_type)
{
    struct str rest = name;
    struct str first;
    if (!str_split(&rest, '.', &first) || first.size == 0) {
        return find_in(pool, STR(""), rest);
    }
    /* The innermost scope that has the first part decides, even if it lacks the rest. */
    for (;;) {
        struct proto_node *node = find_in(pool, scope, first);
        bool is_type = node != NULL && (node->kind == PROTO_MESSAGE || node->kind == PROTO_ENUM);
        if (rest.data != NULL && (is_type || (node != NULL && node->kind == PROTO_PACKAGE))) {
            return find_in(pool, scope, name);
        }
        if (rest.data == NULL && node != NULL && (is_type || !wants_type)) {
            return node;
        }
        if (scope.size == 0) {
            return NULL;
        }
        const char *dot = memrchr(scope.data, '.', scope.size);
        scope.size = dot != NULL ? (size_t)(dot - scope.data) : 0;
    }
}

struct proto_node *proto_member(const struct proto_pool *pool, const struct proto_node *parent,
                                struct str name)
{
    /* As in C++, the values of an enum are named beside it. */
    const struct proto_node *scope = parent->kind == PROTO_ENUM ? parent->parent : parent;
    struct proto_node *node = find_in(pool, scope->full_name, name);
    return node != NULL && node->parent == parent ? node : NULL;
}

struct proto_node *proto_numbered(const struct proto_pool *pool, const struct proto_node *type,
                                  int64_t number)
{
    struct number_key key = {type, (intptr_t)number};
    return map_get(&pool->numbers, BYTES_OF(key));
}

struct proto_node *proto_claim_number(struct proto_pool *pool, const struct proto_node *type,
                                      struct proto_node *member)
{
    struct proto_node *holder = proto_numbered(pool, type, member->number);
    if (holder == NULL) {
        struct number_key *key = ARENA_NEW(pool->arena, struct number_key);
        *key = (struct number_key){type, member->number};
        map_put(&pool->numbers, BYTES_OF(*key), member);
    }
    return holder;
}
