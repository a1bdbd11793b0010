/* schema/protobuf/link.c: names a file's declarations, resolves its types, and checks the rules
 * that the grammar does not. A tree that was read from a descriptor may have any shape at all. */
#include <ctype.h>

#include "schema/protobuf/wire.h"

enum {
    FIRST_PROTOBUF_OWN_NUMBER = 19000,
    LAST_PROTOBUF_OWN_NUMBER = 19999,
    MAP_ENTRY_OPTION = 7,
    MAX_RANGES = 2000, /* In one message or enum. */
};

struct node_vec VEC_OF(struct proto_node *);

static bool is_identifier(struct str name)
{
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        if (!isalpha(c) && c != '_' && (i == 0 || !isdigit(c))) {
            return false;
        }
    }
    return name.size > 0;
}

static bool define_package(struct proto_pool *pool, struct proto_node *file)
{
    struct str rest = file->full_name.size > 0 ? file->full_name : STR_NULL;
    struct str part;
    for (int count = 0; str_split(&rest, '.', &part); count++) {
        struct str name = {file->full_name.data,
                           (size_t)(part.data - file->full_name.data) + part.size};
        struct proto_node *package = map_get(&pool->symbols, str_bytes(name));
        if (!is_identifier(part) || count >= PROTO_MAX_NESTING ||
            name.size > PROTO_MAX_NAME_BYTES ||
            (package != NULL && package->kind != PROTO_PACKAGE)) {
            return proto_fail(pool, file, "a package cannot have this name");
        }
        if (package == NULL) {
            map_put(&pool->symbols, str_bytes(name), proto_add(pool, NULL, PROTO_PACKAGE, 0));
        }
    }
    return true;
}

static bool says_map_entry(struct bytes options)
{
    struct wire_field option;
    while (wire_take(&options, &option)) {
        if (option.number == MAP_ENTRY_OPTION && option.type == WIRE_VARINT) {
            return option.bits != 0;
        }
    }
    return false;
}

static bool define_children(struct proto_pool *pool, struct proto_node *parent)
{
    struct str scope = parent->kind == PROTO_ENUM ? parent->parent->full_name : parent->full_name;
    for (struct proto_node *node = parent->first_child; node != NULL; node = node->next) {
        if (node->kind < PROTO_MESSAGE || node->kind > PROTO_METHOD) {
            continue;
        }
        if (!is_identifier(node->name) || scope.size + node->name.size >= PROTO_MAX_NAME_BYTES) {
            return proto_fail(pool, parent, "a name is not an identifier, or is %d bytes long",
                              PROTO_MAX_NAME_BYTES);
        }
        node->full_name = arena_format(pool->arena, "%.*s%s%.*s", STR_ARG(scope),
                                       scope.size > 0 ? "." : "", STR_ARG(node->name));
        if (map_put(&pool->symbols, str_bytes(node->full_name), node) != NULL) {
            return proto_fail(pool, node, "the name is already taken%s",
                              node->kind == PROTO_VALUE ? "; values share their enum's scope" : "");
        }
        node->is_map_entry = node->kind == PROTO_MESSAGE && says_map_entry(node->options);
        if (!define_children(pool, node)) {
            return false;
        }
    }
    return true;
}

static void reveal(struct proto_node *file, const struct proto_node *user)
{
    if (file->seen_by != user) {
        file->seen_by = user;
        PROTO_FOR_EACH (file, PROTO_IMPORT, import) {
            if (file == user || import->number == IMPORT_PUBLIC) {
                reveal(import->output.node, user);
            }
        }
    }
}

static bool resolve(struct proto_pool *pool, const struct proto_node *node, struct proto_use *use,
                    bool allows_enum)
{
    struct proto_node *type = proto_look_up(pool, node->parent->full_name, use->name, true);
    if (type == NULL ||
        (type->kind != PROTO_MESSAGE && (type->kind != PROTO_ENUM || !allows_enum))) {
        return proto_fail(pool, node, "'%.*s' is not a %s of this file or its imports",
                          STR_ARG(use->name), allows_enum ? "type" : "message");
    }
    if (type->file->seen_by != node->file) {
        return proto_fail(pool, node, "'%.*s' is in %.*s, which is not imported",
                          STR_ARG(use->name), STR_ARG(type->file->name));
    }
    use->node = type;
    use->name = arena_format(pool->arena, ".%.*s", STR_ARG(type->full_name));
    return true;
}

static bool link_field_type(struct proto_pool *pool, struct proto_node *field)
{
    if (proto_type_name(field->type) != NULL) {
        field->output.name = STR_NULL;
        return true;
    }
    if (!resolve(pool, field, &field->output, field->type != TYPE_GROUP)) {
        return false;
    }
    struct proto_node *type = field->output.node;
    if (field->type == TYPE_GROUP || type->is_map_entry) {
        if (type->is_inline || type->parent != field->parent ||
            (type->is_map_entry && (field->label != LABEL_REPEATED || field->type == TYPE_GROUP))) {
            return proto_fail(pool, field, "a map entry or a group belongs to one field beside it");
        }
        type->is_inline = true;
    }
    if (field->type != TYPE_GROUP) {
        field->type = type->kind == PROTO_ENUM ? TYPE_ENUM : TYPE_MESSAGE;
    }
    return true;
}

static bool check_default(struct proto_pool *pool, const struct proto_node *field)
{
    if (field->default_value.data == NULL) {
        return true;
    }
    if (str_is(field->file->syntax, "proto3") || field->label == LABEL_REPEATED ||
        wire_type_of(field->type) == WIRE_GROUP || field->type == TYPE_MESSAGE) {
        return proto_fail(pool, field, "proto3, repeated and message fields have no default");
    }
    return field->type != TYPE_ENUM ||
           proto_member(pool, field->output.node, field->default_value) != NULL ||
           proto_fail(pool, field, "the default is not a value of the enum");
}

static bool link_field(struct proto_pool *pool, struct proto_node *field)
{
    bool is_extension = field->kind == PROTO_EXTENSION;
    if (!link_field_type(pool, field) || !check_default(pool, field) ||
        (is_extension && !resolve(pool, field, &field->input, false))) {
        return false;
    }
    if (field->number < 1 || field->number > PROTO_MAX_FIELD_NUMBER ||
        (field->number >= FIRST_PROTOBUF_OWN_NUMBER && field->number <= LAST_PROTOBUF_OWN_NUMBER)) {
        return proto_fail(pool, field, "a field's number is from 1 to %d, and not from %d to %d",
                          PROTO_MAX_FIELD_NUMBER, FIRST_PROTOBUF_OWN_NUMBER,
                          LAST_PROTOBUF_OWN_NUMBER);
    }
    if (field->file->syntax.data != NULL &&
        (field->label == LABEL_REQUIRED || field->type == TYPE_GROUP)) {
        return proto_fail(pool, field, "only proto2 has required fields and groups");
    }
    const struct proto_node *holder =
        proto_claim_number(pool, is_extension ? field->input.node : field->parent, field);
    if (holder != NULL) {
        return proto_fail(pool, field, "the number %d is taken by %.*s", field->number,
                          STR_ARG(holder->full_name));
    }
    if (field->json_name.data == NULL) {
        field->json_name = proto_camel_case(pool->arena, field->name, false);
    }
    return true;
}

static bool link_oneofs(struct proto_pool *pool, struct proto_node *message)
{
    struct node_vec oneofs = {0};
    bool is_valid = true;
    PROTO_FOR_EACH (message, PROTO_ONEOF, oneof) {
        VEC_PUSH(&oneofs, oneof);
    }
    PROTO_FOR_EACH (message, PROTO_FIELD, field) {
        if (field->oneof_index >= 0 && (size_t)field->oneof_index < oneofs.count) {
            struct proto_node *oneof = oneofs.items[field->oneof_index];
            field->oneof = field->is_proto3_optional ? NULL : oneof;
            oneof->number++;
        } else {
            is_valid &= field->oneof_index == -1;
        }
    }
    for (size_t i = 0; i < oneofs.count; i++) {
        is_valid &= oneofs.items[i]->number > 0;
    }
    VEC_FINI(&oneofs);
    return is_valid || proto_fail(pool, message, "a oneof is empty or missing");
}

static bool check_map_entry(struct proto_pool *pool, const struct proto_node *entry)
{
    const struct proto_node *key = proto_numbered(pool, entry, 1);
    const struct proto_node *value = proto_numbered(pool, entry, 2);
    if (key == NULL || value == NULL || value->type == TYPE_GROUP || proto_is_map(value) ||
        proto_type_name(key->type) == NULL || key->type <= TYPE_FLOAT || key->type == TYPE_BYTES) {
        return proto_fail(pool, entry, "a map needs a value, and an integer, bool or string key");
    }
    return true;
}

static bool check_reserved(struct proto_pool *pool, const struct proto_node *type)
{
    bool is_enum = type->kind == PROTO_ENUM;
    struct node_vec ranges = {0};
    const struct proto_node *misfit = NULL;
    bool is_valid = true;

    for (struct proto_node *node = type->first_child; node != NULL; node = node->next) {
        if (node->kind == PROTO_RESERVED_RANGE || node->kind == PROTO_EXTENSION_RANGE) {
            is_valid &=
                is_enum ? node->number <= node->end : node->number > 0 && node->number < node->end;
            VEC_PUSH(&ranges, node);
        } else if (node->kind == PROTO_RESERVED_NAME && misfit == NULL) {
            misfit = proto_member(pool, type, node->name);
            misfit = misfit != NULL && misfit->kind == (is_enum ? PROTO_VALUE : PROTO_FIELD)
                         ? misfit
                         : NULL;
        }
    }
    is_valid &= ranges.count <= MAX_RANGES;
    PROTO_FOR_EACH (type, is_enum ? PROTO_VALUE : PROTO_FIELD, member) {
        for (size_t i = 0; i < ranges.count && is_valid; i++) {
            int32_t last = ranges.items[i]->end - (is_enum ? 0 : 1);
            if (member->number >= ranges.items[i]->number && member->number <= last) {
                misfit = member;
            }
        }
    }
    VEC_FINI(&ranges);
    if (!is_valid) {
        return proto_fail(pool, type, "a range is empty, or there are more than %d", MAX_RANGES);
    }
    return misfit == NULL || proto_fail(pool, misfit, "its name or number is reserved");
}

static bool link_enum(struct proto_pool *pool, const struct proto_node *type)
{
    const struct proto_node *first = proto_seek(type->first_child, PROTO_VALUE);
    if (first == NULL || (first->number != 0 && str_is(type->file->syntax, "proto3"))) {
        return proto_fail(pool, type, "an enum needs a value, and in proto3 the first must be 0");
    }
    PROTO_FOR_EACH (type, PROTO_VALUE, value) {
        proto_claim_number(pool, type, value);
    }
    return check_reserved(pool, type);
}

static bool link_node(struct proto_pool *pool, struct proto_node *node)
{
    for (struct proto_node *child = node->first_child; child != NULL; child = child->next) {
        if (!link_node(pool, child)) {
            return false;
        }
    }
    switch (node->kind) {
    case PROTO_FIELD:
    case PROTO_EXTENSION:
        return link_field(pool, node);
    case PROTO_MESSAGE:
        return link_oneofs(pool, node) && check_reserved(pool, node) &&
               (!node->is_map_entry || check_map_entry(pool, node));
    case PROTO_ENUM:
        return link_enum(pool, node);
    case PROTO_METHOD:
        return resolve(pool, node, &node->input, false) &&
               resolve(pool, node, &node->output, false);
    default:
        return true;
    }
}

bool proto_link(struct proto_pool *pool, struct proto_node *file)
{
    reveal(file, file);
    return define_package(pool, file) && define_children(pool, file) && link_node(pool, file);
}
