/* schema/avro/avro.h: an Avro schema as a graph of types. */
#ifndef SCHEMA_AVRO_AVRO_H
#define SCHEMA_AVRO_AVRO_H

#include "schema/format.h"
#include "schema/json_text.h"

enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING, /* The last primitive. */
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_FIXED,
    AVRO_UNION,
};

extern const char *const avro_kind_names[];

struct avro_field {
    struct str name;
    struct avro_type *type;
    json_t *node;
};

struct avro_type {
    enum avro_kind kind;
    json_t *node; /* Its definition, which holds docs, symbols, defaults and properties. */

    /* Records, enums and fixed */
    struct str full_name;
    struct str name;
    struct str space;
    struct str *aliases; /* Full names. */
    size_t alias_count;
    const struct schema_source *origin; /* Only compared, and only while parsing. */

    size_t count; /* Of fields, symbols, branches, or a fixed type's bytes. */
    struct avro_field *fields;
    struct avro_type **branches;
    struct avro_type *item; /* Of an array or a map. */
    struct map members;     /* A record's fields or an enum's symbols, by name. */
};

struct avro_schema {
    struct avro_type *root;
    VEC(struct avro_type *) named;
    VEC(json_t *) documents;
};

static inline bool avro_is_named(const struct avro_type *type)
{
    return type->kind >= AVRO_RECORD && type->kind <= AVRO_FIXED;
}

/* The name that tells a union's branches apart. */
static inline struct str avro_label(const struct avro_type *type)
{
    return avro_is_named(type) ? type->full_name : str_from(avro_kind_names[type->kind]);
}

static inline struct str avro_symbol(const struct avro_type *type, size_t index)
{
    return json_str(json_array_get(json_object_get(type->node, "symbols"), index));
}

/* Checks every field's default against its type. */
int avro_check_defaults(const struct avro_schema *schema, struct error *error);

/* Writes attributes in Apache Avro's order, and types that `origin` does not define by name.
 * Without an `origin`, each is defined where it is first used. Returns false, with `out` of no use,
 * if that gets too long or too deep. */
bool avro_print(const struct avro_type *root, const struct schema_source *origin, bool is_sorted,
                struct buffer *out);

bool avro_can_read(const struct schema *reader, const struct schema *writer,
                   struct findings *findings);
int avro_decode(const struct schema *schema, struct bytes payload, size_t max_bytes,
                struct json *out, struct error *error);

#endif
