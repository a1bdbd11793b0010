/* schema/json/json_schema.h: a JSON Schema of any draft from 4 on: its documents, and where each
 * $ref leads. Every keyword that holds subschemas is known to have the right shape. */
#ifndef SCHEMA_JSON_JSON_SCHEMA_H
#define SCHEMA_JSON_JSON_SCHEMA_H

#include "schema/format.h"
#include "schema/json_text.h"

/* Sets of the kinds of JSON value. A "number" is a whole one or a fraction. */
enum {
    KIND_NULL = 1 << 0,
    KIND_BOOLEAN = 1 << 1,
    KIND_INTEGER = 1 << 2,
    KIND_FRACTION = 1 << 3,
    KIND_STRING = 1 << 4,
    KIND_ARRAY = 1 << 5,
    KIND_OBJECT = 1 << 6,
    KIND_NUMBER = KIND_INTEGER | KIND_FRACTION,
    KIND_ANY = (1 << 7) - 1,
};

struct json_schema {
    json_t *root;
    VEC(json_t *) documents;
    struct map links; /* From the address of a subschema with a $ref. */
};

/* The subschema that the $ref of `node` names; NULL if it has none. A $dynamicRef or $recursiveRef
 * leads where a $ref with its text would. */
json_t *json_schema_target(const struct json_schema *schema, const json_t *node);

/* The set that a name in "type" stands for; 0 for an unknown one. */
unsigned json_schema_kinds_named(struct str name);

/* The name in "type" for the first of `kinds`. */
const char *json_schema_kind_name(unsigned kinds);

struct json_comparison {
    const struct json_schema *reader;
    const struct json_schema *writer;
    struct findings *findings;
};

/* compare.c */

/* Whether `reader` accepts every value of these kinds that `writer` does. NULL accepts anything. */
bool json_schema_accepts(struct json_comparison *comparison, json_t *reader, json_t *writer,
                         unsigned kinds);

/* The same, without noting a reason. */
bool json_schema_accepts_quietly(struct json_comparison *comparison, json_t *reader, json_t *writer,
                                 unsigned kinds);

bool json_schema_can_read(const struct schema *reader, const struct schema *writer,
                          struct findings *findings);

/* keywords.c */

/* The kinds of value that the type, enum and const of `node` allow. */
unsigned json_schema_kinds(struct findings *findings, const json_t *node);

/* As json_schema_accepts, leaving aside the reader's $ref, allOf, anyOf and oneOf. The functions
 * below that compare are its parts. */
bool json_schema_keywords_accept(struct json_comparison *comparison, json_t *reader, json_t *writer,
                                 unsigned kinds);

/* The schemas of an array's first items, and that of the others. Either may be NULL. */
const json_t *json_schema_tuple(const json_t *node);
json_t *json_schema_later_items(const json_t *node);

/* objects.c */

bool json_schema_objects_accept(struct json_comparison *comparison, json_t *reader, json_t *writer);

/* conditions.c */

bool json_schema_negation_accepts(struct json_comparison *comparison, json_t *reader,
                                  json_t *writer);
bool json_schema_condition_accepts(struct json_comparison *comparison, json_t *reader,
                                   json_t *writer, unsigned kinds);
bool json_schema_contains_accepts(struct json_comparison *comparison, json_t *reader,
                                  json_t *writer);

/* unevaluated.c */

/* Whether `node` combines no other schemas. Then its "unevaluated" keywords mean the same as the
 * "additional" ones, and are compared with those. */
bool json_schema_stands_alone(const struct json_schema *schema, const json_t *node);

/* `kind` is KIND_OBJECT or KIND_ARRAY. */
bool json_schema_unevaluated_accepts(struct json_comparison *comparison, json_t *reader,
                                     json_t *writer, unsigned kind);

#endif
