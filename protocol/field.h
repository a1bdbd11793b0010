/* protocol/field.h: for code that walks messages by their tables.
 *
 * Such code does not know the C type of a member, so it reads and writes members with memcpy. */
#ifndef PROTOCOL_FIELD_H
#define PROTOCOL_FIELD_H

#include "protocol/message.h"

/* The shape of every `struct X_array`. */
struct any_array {
    void *items;
    int32_t count;
};

static inline bool layout_has_version(const struct message_layout *layout, int16_t version)
{
    return version >= layout->min_version && version <= layout->max_version;
}

static inline bool field_is_in(const struct field *field, int16_t version)
{
    return version >= field->min_version && version <= field->max_version;
}

static inline bool field_may_be_null(const struct field *field, int16_t version)
{
    return version >= field->nullable_version;
}

/* A struct that may be null in any version is held by pointer. */
static inline bool field_is_pointer(const struct field *field)
{
    return field->type == FIELD_STRUCT && !field->is_array &&
           field->nullable_version != VERSION_NEVER;
}

/* The size in memory of one value of the field's type: of one item, for an array. */
static inline size_t field_value_size(const struct field *field)
{
    static const uint8_t sizes[] = {
        [FIELD_BOOL] = sizeof(bool),
        [FIELD_I8] = sizeof(int8_t),
        [FIELD_I16] = sizeof(int16_t),
        [FIELD_U16] = sizeof(uint16_t),
        [FIELD_I32] = sizeof(int32_t),
        [FIELD_I64] = sizeof(int64_t),
        [FIELD_F64] = sizeof(double),
        [FIELD_UUID] = sizeof(struct uuid),
        [FIELD_ERROR] = sizeof(enum kafka_error),
        [FIELD_STRING] = sizeof(struct str),
        [FIELD_BYTES] = sizeof(struct bytes),
        [FIELD_RECORDS] = sizeof(struct records),
    };
    return field->type == FIELD_STRUCT ? field->layout->size : sizes[field->type];
}

/* These copy an object, or a compound literal, from and to a member. */
#define MEMBER_LOAD(type, member) (*(type *)memcpy(&(type){0}, member, sizeof(type)))
#define MEMBER_STORE(type, member, ...) memcpy(member, &(type){__VA_ARGS__}, sizeof(type))

#endif
