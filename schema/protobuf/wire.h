/* schema/protobuf/wire.h: Protobuf's binary encoding. */
#ifndef SCHEMA_PROTOBUF_WIRE_H
#define SCHEMA_PROTOBUF_WIRE_H

#include "schema/protobuf/proto.h"
#include "schema/varint.h"

enum wire_type {
    WIRE_VARINT,
    WIRE_FIXED64,
    WIRE_SIZED,
    WIRE_GROUP,
    WIRE_GROUP_END,
    WIRE_FIXED32,
};

struct wire_field {
    int32_t number;
    enum wire_type type;
    uint64_t bits;
    struct bytes bytes; /* The inside of a sized field or a group. */
    size_t order;
};

struct wire_fields VEC_OF(struct wire_field);

enum wire_type wire_type_of(int32_t type);

/* Returns false if `rest` does not start with a whole field. */
bool wire_take(struct bytes *rest, struct wire_field *field);

/* Lists a message's values by number, and those of one number in their order. Numbers of `type`
 * that are unknown or wrongly encoded are left out, packed values are listed one by one, and zigzag
 * is undone. Returns false for a malformed message. */
bool wire_split(const struct proto_pool *pool, const struct proto_node *type, struct bytes message,
                struct wire_fields *fields);

/* How many of `fields`, from `start` on, have the same number. */
size_t wire_run(const struct wire_fields *fields, size_t start);

/* The value of a field that is not repeated: the last, or for a message all of them merged in
 * `memory`. */
struct wire_field wire_merge(const struct proto_node *field, const struct wire_field *values,
                             size_t count, struct buffer *memory);

void wire_append_number(struct buffer *out, int32_t number, enum wire_type type, uint64_t bits);
void wire_append_bytes(struct buffer *out, int32_t number, enum wire_type type, struct bytes bytes);

#endif
