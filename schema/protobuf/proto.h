/* schema/protobuf/proto.h: Protobuf files as trees of declarations, and the steps between a tree,
 * its .proto text and its serialized descriptor.
 *
 * A tree has the shape of a descriptor: a map is a repeated field of a nested entry message, and a
 * member of a oneof is a field of the message. */
#ifndef SCHEMA_PROTOBUF_PROTO_H
#define SCHEMA_PROTOBUF_PROTO_H

#include "schema/format.h"

enum {
    PROTO_MAX_NESTING = 32, /* As in protoc. */
    PROTO_MAX_NAME_BYTES = 1000,
    PROTO_MAX_DECLARATIONS = 250 * 1000,
    PROTO_MAX_FIELD_NUMBER = (1 << 29) - 1,
    PROTO_EDITION_2023 = 1000, /* Later editions count up from it. */
};

enum proto_kind {
    PROTO_FILE,
    PROTO_PACKAGE,
    PROTO_IMPORT,
    PROTO_MESSAGE,
    PROTO_FIELD,
    PROTO_EXTENSION,
    PROTO_ONEOF,
    PROTO_ENUM,
    PROTO_VALUE,
    PROTO_SERVICE,
    PROTO_METHOD,
    PROTO_EXTENSION_RANGE,
    PROTO_RESERVED_RANGE,
    PROTO_RESERVED_NAME,
    PROTO_KIND_COUNT,
};

/* These two have descriptor.proto's numbers. */
enum proto_type {
    TYPE_UNRESOLVED,
    TYPE_DOUBLE,
    TYPE_FLOAT,
    TYPE_INT64,
    TYPE_UINT64,
    TYPE_INT32,
    TYPE_FIXED64,
    TYPE_FIXED32,
    TYPE_BOOL,
    TYPE_STRING,
    TYPE_GROUP,
    TYPE_MESSAGE,
    TYPE_BYTES,
    TYPE_UINT32,
    TYPE_ENUM,
    TYPE_SFIXED32,
    TYPE_SFIXED64,
    TYPE_SINT32,
    TYPE_SINT64,
    TYPE_COUNT,
};
enum proto_label { LABEL_OPTIONAL = 1, LABEL_REQUIRED, LABEL_REPEATED };

enum proto_import_mode { IMPORT_PLAIN, IMPORT_PUBLIC, IMPORT_WEAK };

/* An option in a .proto text. Its meaning depends on types that are only known after linking. */
struct proto_option {
    struct str text; /* From its name to the end of its value. */
    int line;
    bool is_unknown; /* No import defines it, so it stays in the text and out of the descriptor. */
    struct proto_option *next;
};

/* A use of a type. */
struct proto_use {
    struct str name; /* As written; after linking, the full name with a leading dot. */
    struct proto_node *node;
    int32_t is_stream;
};

/* Flags and enums are int32_t, as that is how a descriptor's numbers are read and written. */
struct proto_node {
    enum proto_kind kind;
    struct str name;
    struct str full_name; /* Of a file: its package. */
    int line;             /* 0 in a descriptor. */
    struct proto_node *file;
    struct proto_node *parent;
    struct proto_node *first_child;
    struct proto_node *last_child;
    struct proto_node *next;

    struct bytes options; /* Serialized; null for none. */
    struct proto_option *written_options;

    int32_t number; /* Also the start of a range, a file's edition, and an import's mode. */
    int32_t end;    /* Of a range: exclusive in a message, inclusive in an enum. */
    int32_t label;
    int32_t type;
    int32_t oneof_index; /* -1 for none. */
    int32_t is_proto3_optional;
    struct proto_node *oneof; /* NULL for one that only stands for `optional`. */
    struct proto_use input;   /* What an extension extends, and what a method takes. */
    struct proto_use output;  /* A field's type, a method's result, and an import's file. */
    struct str default_value;
    struct str json_name;
    bool is_map_entry;
    bool is_inline; /* A map entry or a group: the text declares it with its field. */

    struct str syntax;                /* Of a file: null for proto2, "proto3" or "editions". */
    const struct proto_node *seen_by; /* Of a file: the file being linked, if that may use it. */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared. */
#define PROTO_FOR_EACH(parent, wanted, child)                                         \
    for (struct proto_node *child = proto_seek((parent)->first_child, wanted); child; \
         child = proto_seek(child->next, wanted))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct proto_node *proto_seek(struct proto_node *node, enum proto_kind kind)
{
    while (node != NULL && node->kind != kind) {
        node = node->next;
    }
    return node;
}

static inline bool proto_is_map(const struct proto_node *field)
{
    return field->label == LABEL_REPEATED && field->output.node != NULL &&
           field->output.node->is_map_entry;
}

/* pool.c: a file and all that it imports. Functions that return false have filled `error`. */

struct proto_pool {
    struct arena *arena;
    struct error *error;
    struct map files;
    struct map symbols; /* By full name. */
    struct map numbers; /* Fields, extensions and enum values, by their type and number. */
    size_t declaration_count;
    struct proto_node *root;
};

void proto_pool_fini(struct proto_pool *pool);

/* Adds a last child; `parent` is NULL for a file. */
struct proto_node *proto_add(struct proto_pool *pool, struct proto_node *parent,
                             enum proto_kind kind, int line);

bool proto_fail(struct proto_pool *pool, const struct proto_node *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The keyword of a scalar type, and the other way round; TYPE_UNRESOLVED for any other word. */
const char *proto_type_name(int32_t type);
enum proto_type proto_type_from_name(struct str name);

/* A field's name in lowerCamelCase, or with the first letter in upper case too. */
struct str proto_camel_case(struct arena *arena, struct str name, bool is_capitalized);

/* What `name` means inside `scope`, searching outwards; NULL if nothing. */
struct proto_node *proto_look_up(const struct proto_pool *pool, struct str scope, struct str name,
                                 bool wants_type);

/* A direct member of a message, an enum, a service or a package; NULL if there is none. */
struct proto_node *proto_member(const struct proto_pool *pool, const struct proto_node *parent,
                                struct str name);
struct proto_node *proto_numbered(const struct proto_pool *pool, const struct proto_node *type,
                                  int64_t number);

/* Returns the member that has the number already, if any. */
struct proto_node *proto_claim_number(struct proto_pool *pool, const struct proto_node *type,
                                      struct proto_node *member);

/* The steps, each in a file of its own */

bool proto_parse_text(struct proto_pool *pool, struct proto_node *file, struct str text);
bool proto_read_descriptor(struct proto_pool *pool, struct proto_node *file, struct bytes bytes);

/* Defines and checks a file's declarations, and resolves its types. Its imports are loaded. */
bool proto_link(struct proto_pool *pool, struct proto_node *file);

/* Serializes the written options of a linked node and all below it. descriptor.proto is loaded. */
bool proto_interpret_options(struct proto_pool *pool, struct proto_node *node);

/* The message that holds the options of such a node; NULL if descriptor.proto lacks it. */
struct proto_node *proto_options_type(const struct proto_pool *pool, const struct proto_node *node);

/* Appends each option as `before`, "name = value" and `after`. */
void proto_print_options(const struct proto_pool *pool, const struct proto_node *node,
                         const char *before, const char *after, struct buffer *out);

void proto_print(const struct proto_pool *pool, const struct proto_node *file, struct buffer *out);
void proto_write_descriptor(const struct proto_node *node, struct buffer *out);

/* The text of a well-known import, appended to `out`; false if `name` is not one. */
bool proto_builtin(struct str name, struct buffer *out);

bool proto_can_read(const struct schema *reader, const struct schema *writer,
                    struct findings *findings);
int proto_decode(const struct schema *schema, struct bytes payload, size_t max_bytes,
                 struct json *out, struct error *error);

#endif
