/* tests/fuzz/schemas.h: what the targets of the three schema languages share.
 *
 * An input is a schema, a second one and a payload, separated by the byte 1. */
#ifndef TESTS_FUZZ_SCHEMAS_H
#define TESTS_FUZZ_SCHEMAS_H

#include "schema/schema.h"
#include "tests/fuzz/fuzz.h"

void fuzz_schemas(enum schema_type type, struct bytes input);

/* Each ' in the schemas stands for ". A Protobuf schema is also seeded as a descriptor. */
void seed_schemas(enum schema_type type, const char *first, const char *second,
                  struct bytes payload);

#endif
