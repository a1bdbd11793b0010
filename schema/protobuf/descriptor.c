/* schema/protobuf/descriptor.c: reads and writes a FileDescriptorProto, from one table. */
#include "schema/protobuf/wire.h"

enum slot_type {
    SLOT_END,
    SLOT_TEXT,     /* Written unless null. Options are such a slot too. */
    SLOT_NUMBER,   /* Always written. */
    SLOT_NONZERO,  /* Written unless 0. */
    SLOT_INDEX,    /* Written unless -1. */
    SLOT_CHILDREN, /* A message for each child of a kind. */
    SLOT_NAMES,    /* A string for each child of a kind. */
    SLOT_IMPORTS,  /* The index of each import with a mode. */
};

struct slot {
    int32_t number;
    enum slot_type type;
    size_t what; /* The offset of a member of the node, a kind, or a mode. */
};

#define AT(member) offsetof(struct proto_node, member)
#define SLOTS(...) ((const struct slot[]){__VA_ARGS__, {0}})

static const struct slot field_slots[] = {
    {1, SLOT_TEXT, AT(name)},
    {2, SLOT_TEXT, AT(input.name)},
    {3, SLOT_NUMBER, AT(number)},
    {4, SLOT_NUMBER, AT(label)},
    {5, SLOT_NUMBER, AT(type)},
    {6, SLOT_TEXT, AT(output.name)},
    {7, SLOT_TEXT, AT(default_value)},
    {8, SLOT_TEXT, AT(options)},
    {9, SLOT_INDEX, AT(oneof_index)},
    {10, SLOT_TEXT, AT(json_name)},
    {17, SLOT_NONZERO, AT(is_proto3_optional)},
    {0},
};

static const struct slot range_slots[] = {
    {1, SLOT_NUMBER, AT(number)},
    {2, SLOT_NUMBER, AT(end)},
    {3, SLOT_TEXT, AT(options)},
    {0},
};

static const struct slot *const slots_of[PROTO_KIND_COUNT] = {
    [PROTO_FILE] = SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_TEXT, AT(full_name)},
                         {3, SLOT_NAMES, PROTO_IMPORT}, {4, SLOT_CHILDREN, PROTO_MESSAGE},
                         {5, SLOT_CHILDREN, PROTO_ENUM}, {6, SLOT_CHILDREN, PROTO_SERVICE},
                         {7, SLOT_CHILDREN, PROTO_EXTENSION}, {8, SLOT_TEXT, AT(options)},
                         {10, SLOT_IMPORTS, IMPORT_PUBLIC}, {11, SLOT_IMPORTS, IMPORT_WEAK},
                         {12, SLOT_TEXT, AT(syntax)}, {14, SLOT_NONZERO, AT(number)}),
    [PROTO_MESSAGE] =
        SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_CHILDREN, PROTO_FIELD},
              {3, SLOT_CHILDREN, PROTO_MESSAGE}, {4, SLOT_CHILDREN, PROTO_ENUM},
              {5, SLOT_CHILDREN, PROTO_EXTENSION_RANGE}, {6, SLOT_CHILDREN, PROTO_EXTENSION},
              {7, SLOT_TEXT, AT(options)}, {8, SLOT_CHILDREN, PROTO_ONEOF},
              {9, SLOT_CHILDREN, PROTO_RESERVED_RANGE}, {10, SLOT_NAMES, PROTO_RESERVED_NAME}),
    [PROTO_FIELD] = field_slots,
    [PROTO_EXTENSION] = field_slots,
    [PROTO_ONEOF] = SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_TEXT, AT(options)}),
    [PROTO_ENUM] = SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_CHILDREN, PROTO_VALUE},
                         {3, SLOT_TEXT, AT(options)}, {4, SLOT_CHILDREN, PROTO_RESERVED_RANGE},
                         {5, SLOT_NAMES, PROTO_RESERVED_NAME}),
    [PROTO_VALUE] =
        SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_NUMBER, AT(number)}, {3, SLOT_TEXT, AT(options)}),
    [PROTO_SERVICE] = SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_CHILDREN, PROTO_METHOD},
                            {3, SLOT_TEXT, AT(options)}),
    [PROTO_METHOD] =
        SLOTS({1, SLOT_TEXT, AT(name)}, {2, SLOT_TEXT, AT(input.name)},
              {3, SLOT_TEXT, AT(output.name)}, {4, SLOT_TEXT, AT(options)},
              {5, SLOT_NONZERO, AT(input.is_stream)}, {6, SLOT_NONZERO, AT(output.is_stream)}),
    [PROTO_EXTENSION_RANGE] = range_slots,
    [PROTO_RESERVED_RANGE] = range_slots,
};

static bool read_node(struct proto_pool *pool, struct proto_node *node, struct bytes bytes,
                      int depth);

static bool set_import_mode(struct proto_node *file, uint64_t index, size_t mode)
{
    uint64_t position = 0;
    PROTO_FOR_EACH (file, PROTO_IMPORT, import) {
        if (position++ == index) {
            import->number = (int32_t)mode;
            return true;
        }
    }
    return false;
}

static bool read_slot(struct proto_pool *pool, struct proto_node *node, const struct slot *slot,
                      struct wire_field field, int depth)
{
    int32_t number = (int32_t)field.bits;
    switch (slot->type) {
    case SLOT_TEXT:
        memcpy((char *)node + slot->what, &field.bytes, sizeof field.bytes);
        return field.type == WIRE_SIZED;
    case SLOT_CHILDREN:
        return field.type == WIRE_SIZED &&
               read_node(pool, proto_add(pool, node, slot->what, 0), field.bytes, depth + 1);
    case SLOT_NAMES:
        proto_add(pool, node, slot->what, 0)->name = bytes_str(field.bytes);
        return field.type == WIRE_SIZED;
    case SLOT_IMPORTS:
        /* Finding the import is a walk, so each counts as many declarations. */
        pool->declaration_count += PROTO_MAX_DECLARATIONS / SCHEMA_MAX_SOURCES;
        return field.type == WIRE_VARINT && set_import_mode(node, field.bits, slot->what);
    default:
        memcpy((char *)node + slot->what, &number, sizeof number);
        return field.type == WIRE_VARINT;
    }
}

static bool read_node(struct proto_pool *pool, struct proto_node *node, struct bytes bytes,
                      int depth)
{
    while (bytes.size > 0) {
        struct wire_field field;
        if (depth > PROTO_MAX_NESTING + 2 || pool->declaration_count > PROTO_MAX_DECLARATIONS ||
            !wire_take(&bytes, &field)) {
            return false;
        }
        const struct slot *slot = slots_of[node->kind];
        while (slot->type != SLOT_END && slot->number != field.number) {
            slot++;
        }
        if (slot->type != SLOT_END && !read_slot(pool, node, slot, field, depth)) {
            return false;
        }
    }
    return true;
}

bool proto_read_descriptor(struct proto_pool *pool, struct proto_node *file, struct bytes bytes)
{
    if (!read_node(pool, file, arena_copy_bytes(pool->arena, bytes), 0)) {
        return error_set(pool->error, false,
                         "the text is base64, but not a FileDescriptorProto within the limits");
    }
    if (file->syntax.size == 0 || str_is(file->syntax, "proto2")) {
        file->syntax = STR_NULL;
    }
    return true;
}

static void write_children(const struct proto_node *node, const struct slot *slot,
                           struct buffer *out)
{
    struct buffer inside = {0};
    uint64_t index = 0;
    PROTO_FOR_EACH (node, slot->type == SLOT_IMPORTS ? PROTO_IMPORT : slot->what, child) {
        if (slot->type == SLOT_NAMES) {
            wire_append_bytes(out, slot->number, WIRE_SIZED, str_bytes(child->name));
        } else if (slot->type == SLOT_CHILDREN) {
            inside.size = 0;
            proto_write_descriptor(child, &inside);
            wire_append_bytes(out, slot->number, WIRE_SIZED, buffer_bytes(&inside));
        } else if ((size_t)child->number == slot->what) {
            wire_append_number(out, slot->number, WIRE_VARINT, index);
        }
        index++;
    }
    buffer_fini(&inside);
}

void proto_write_descriptor(const struct proto_node *node, struct buffer *out)
{
    for (const struct slot *slot = slots_of[node->kind]; slot->type != SLOT_END; slot++) {
        if (slot->type >= SLOT_CHILDREN) {
            write_children(node, slot, out);
        } else if (slot->type == SLOT_TEXT) {
            struct bytes text;
            memcpy(&text, (const char *)node + slot->what, sizeof text);
            if (text.data != NULL) {
                wire_append_bytes(out, slot->number, WIRE_SIZED, text);
            }
        } else {
            int32_t number;
            memcpy(&number, (const char *)node + slot->what, sizeof number);
            if (slot->type == SLOT_NUMBER || number != (slot->type == SLOT_INDEX ? -1 : 0)) {
                wire_append_number(out, slot->number, WIRE_VARINT, (uint64_t)(int64_t)number);
            }
        }
    }
}
