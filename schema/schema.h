/* schema/schema.h: Avro, JSON Schema and Protobuf schemas: parsing, comparing, and decoding data.
 *
 * Nothing here does I/O or keeps shared state, so any thread may use a schema of its own. */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "base/arena.h"
#include "base/error.h"
#include "base/json.h"
#include "schema/findings.h"

enum {
    SCHEMA_MAX_BYTES = 4 * 1024 * 1024,
    SCHEMA_MAX_TOTAL_BYTES = 16 * 1024 * 1024, /* With all that it refers to. */
    SCHEMA_MAX_SOURCES = 1000,                 /* Itself and all that it refers to. */
    SCHEMA_MAX_DEPTH = 200,                    /* Of nesting, of references and of decoded data. */
    SCHEMA_MAX_DECODED_BYTES = 256 * 1024 * 1024,
};

enum schema_type { SCHEMA_AVRO, SCHEMA_JSON, SCHEMA_PROTOBUF, SCHEMA_TYPE_COUNT };

/* "AVRO", "JSON" and "PROTOBUF". Names are read in any case. */
const char *schema_type_name(enum schema_type type);
bool schema_type_from_name(struct str name, enum schema_type *type);

struct schema_import {
    struct str name; /* A Protobuf import path, the target of a $ref, or an Avro name. */
    const struct schema_source *source;
};

/* Sources that are imported more than once should be shared, so that they are parsed once. */
struct schema_source {
    enum schema_type type;
    struct str text; /* Protobuf is .proto text, or a FileDescriptorProto in base64. */
    const struct schema_import *imports;
    size_t import_count;
};

struct schema {
    enum schema_type type;
    /* Without the source's layout and comments, and in the source's order. */
    struct str canonical;
    /* Also in a fixed order wherever order has no meaning. */
    struct str normalized;
    /* Protobuf only: the serialized FileDescriptorProto. */
    struct bytes descriptor;

    struct arena arena;
    void *model;
};

/* A schema that is already in use must stay readable, even if a laxer parser let it in. */
enum schema_rigor { SCHEMA_IS_NEW, SCHEMA_IS_STORED };

/* The schema keeps no pointer into `source`. Returns 0, -EINVAL, or -E2BIG for a size limit. */
int schema_parse(const struct schema_source *source, enum schema_rigor rigor,
                 struct schema **schema, struct error *error);

/* Accepts NULL. */
void schema_free(struct schema *schema);

/* Whether `reader` can read all data that `writer` allows. If not, `findings` has gained at least
 * one reason or is exhausted. */
bool schema_can_read(const struct schema *reader, const struct schema *writer,
                     struct findings *findings);

/* Appends the language's second form: for Protobuf the descriptor in base64, and for Avro the text
 * with the types of its references written into it. JSON Schema has none, and must not be asked.
 * Returns 0 or -E2BIG. */
int schema_render(const struct schema *schema, struct buffer *out, struct error *error);

/* Splits a record in the registry's framing: a zero byte, a schema id, and the payload. */
bool schema_unframe(struct bytes record, int32_t *id, struct bytes *payload);

/* Appends a payload as JSON: Avro in its JSON encoding, and Protobuf, which starts with its message
 * indexes, in its JSON mapping. Returns 0, or -EINVAL and leaves `out` as it was.
 *
 * A few bytes can stand for much JSON. So it gives up at `*budget_bytes`, and takes from that what
 * it has read or written, even in vain. */
int schema_decode(const struct schema *schema, struct bytes payload, size_t *budget_bytes,
                  struct buffer *out, struct error *error);

#endif
