/* protocol/message.h: the C types of message fields, and the tables that describe messages.
 *
 * The build turns each protocol/messages/NAME.msg into "protocol/messages/NAME.h". For every
 * struct X in it (produce_req, produce_req_topic, offset_value) that header has:
 *
 *     struct X                  the fields
 *     X_defaults                a constant to copy: `struct X x = X_defaults;`
 *     X_new(arena)              one in the arena, filled with defaults
 *     struct X_array            `items` and `count`
 *     X_array(arena, count)     that many in the arena, filled with defaults
 *
 * An API also has its key (API_PRODUCE) and a `struct api` (produce_api). A record has a
 * `struct message_layout` (offset_value_layout) and, if it is a key, its type (OFFSET_KEY_TYPE).
 *
 * Null is a NULL pointer; empty is any other pointer with a count or size of 0. A nullable struct
 * is a pointer. docs/protocol.md describes the notation. */
#ifndef PROTOCOL_MESSAGE_H
#define PROTOCOL_MESSAGE_H

#include "base/arena.h"
#include "base/uuid.h"
#include "protocol/errors.h"

/* Record batches: `size` bytes at `data`, or at `position` in `file`. Null has neither. */
struct records {
    const uint8_t *data;
    size_t size;
    void *file; /* Opaque here; whoever sends the message knows what it is. */
    int64_t position;
};

static inline struct records records_in_memory(struct bytes bytes)
{
    return (struct records){.data = bytes.data, .size = bytes.size};
}

static inline struct records records_in_file(void *file, int64_t position, size_t size)
{
    return (struct records){.file = file, .position = position, .size = size};
}

/* Decoded records are always in memory. */
static inline struct bytes records_bytes(struct records records)
{
    ASSERT(records.file == NULL);
    return (struct bytes){records.data, records.size};
}

enum field_type {
    FIELD_BOOL,
    FIELD_I8,
    FIELD_I16,
    FIELD_U16,
    FIELD_I32,
    FIELD_I64,
    FIELD_F64,
    FIELD_UUID,
    FIELD_ERROR,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_RECORDS,
    FIELD_STRUCT,
};

/* As the start of a range of versions: an empty range. As its end: an open one. */
enum { VERSION_NEVER = INT8_MAX };

enum { FIELD_UNTAGGED = -1 };

struct field {
    const char *name;
    const struct struct_layout *layout; /* Of a FIELD_STRUCT. */
    uint16_t offset;                    /* Of the member in its C struct. */
    uint8_t type;                       /* An enum field_type; of the items, for an array. */
    bool is_array : 1;
    bool is_secret : 1;
    int8_t min_version;
    int8_t max_version;
    int8_t nullable_version; /* The first in which it may be null. */
    int8_t tag;
};

struct struct_layout {
    const struct field *fields; /* In the order of the wire: untagged ones, then by tag. */
    const void *defaults;
    uint16_t size;
    uint8_t untagged_count;
    uint8_t field_count;
};

enum {
    MESSAGE_UNTYPED = -1,
    MESSAGE_MAX_DEPTH = 8, /* Of structs inside each other, with the message as the first. */
};

/* A request, a response or a record. */
struct message_layout {
    const char *name; /* That of its C struct. */
    const struct struct_layout *root;
    int16_t min_version;
    int16_t max_version;
    int16_t flexible_version; /* The first with compact lengths and tagged fields. */
    int16_t type;             /* What a stored key starts with, in place of a version. */
    bool is_extensible;       /* Later versions only add fields at the end. */
};

/* The versions are those that are described; the dispatch table says which are served. */
struct api {
    const char *name; /* Kafka's, such as "ListOffsets". */
    int16_t key;
    int16_t min_version;
    int16_t max_version;
    int16_t flexible_version;
    struct message_layout request;
    struct message_layout response;
};

/* `count` copies of the `size` bytes at `item`; never NULL. */
ALLOCATES void *message_items(struct arena *arena, int32_t count, const void *item, size_t size);

/* One message in the arena, filled with defaults. */
static inline void *message_new(const struct message_layout *layout, struct arena *arena)
{
    return message_items(arena, 1, layout->root->defaults, layout->root->size);
}

/* What the `items` of an empty array may point to. */
extern const max_align_t message_no_items;

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */

/* Defines `struct name` and a function `name` that fills one with copies of `*initial`. */
#define MESSAGE_ARRAY(name, type, initial)                                               \
    struct name {                                                                        \
        type *items;                                                                     \
        int32_t count;                                                                   \
    };                                                                                   \
    static inline struct name name(struct arena *arena, int32_t count)                   \
    {                                                                                    \
        return (struct name){message_items(arena, count, initial, sizeof(type)), count}; \
    }

/* Declares all that goes with `struct name`. */
#define MESSAGE_STRUCT(name)                                                   \
    extern const struct name name##_defaults;                                  \
    static inline struct name *name##_new(struct arena *arena)                 \
    {                                                                          \
        return message_items(arena, 1, &name##_defaults, sizeof(struct name)); \
    }                                                                          \
    MESSAGE_ARRAY(name##_array, struct name, &name##_defaults)

/* NOLINTEND(bugprone-macro-parentheses) */

MESSAGE_ARRAY(int8_array, int8_t, &(int8_t){0})
MESSAGE_ARRAY(int16_array, int16_t, &(int16_t){0})
MESSAGE_ARRAY(int32_array, int32_t, &(int32_t){0})
MESSAGE_ARRAY(int64_array, int64_t, &(int64_t){0})
MESSAGE_ARRAY(uuid_array, struct uuid, &(struct uuid){{0}})
MESSAGE_ARRAY(str_array, struct str, &STR(""))
MESSAGE_ARRAY(bytes_array, struct bytes, &BYTES(""))

#endif
