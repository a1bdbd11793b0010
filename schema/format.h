/* schema/format.h: what each schema language provides to schema.c. */
#ifndef SCHEMA_FORMAT_H
#define SCHEMA_FORMAT_H

#include "base/vec.h"
#include "schema/schema.h"

/* A schema and all that it imports, each after its own imports. The last is the schema itself. A
 * source appears once for every name under which it is imported. */
struct schema_closure VEC_OF(struct schema_import);

struct schema_format {
    const char *name;
    /* Sets the schema's model and texts. `release` is called after a failure too. */
    int (*parse)(struct schema *schema, const struct schema_closure *closure,
                 enum schema_rigor rigor, struct error *error);
    void (*release)(struct schema *schema);
    bool (*can_read)(const struct schema *reader, const struct schema *writer,
                     struct findings *findings);
    int (*render)(const struct schema *schema, struct buffer *out, struct error *error);
    /* Gives up soon after `out` has `max_bytes`. */
    int (*decode)(const struct schema *schema, struct bytes payload, size_t max_bytes,
                  struct json *out, struct error *error);
};

extern const struct schema_format avro_format;
extern const struct schema_format json_schema_format;
extern const struct schema_format protobuf_format;

/* Moves what `text` holds into the schema's arena. */
struct str schema_keep_text(struct schema *schema, struct buffer *text);

#endif
