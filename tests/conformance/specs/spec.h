/* One of Kafka's JSON message specifications, and how a description differs from it. */
#ifndef TESTS_CONFORMANCE_SPECS_SPEC_H
#define TESTS_CONFORMANCE_SPECS_SPEC_H

#include <jansson.h>

#include "base/buffer.h"
#include "protocol/message.h"

/* Reads $SPECS/release/name.json, where `release` is "current" or "old". Fails the test if it
 * cannot. Release it with json_decref. */
json_t *spec_load(const char *release, const char *name);

/* Whether the range under `key`, such as "0-3", "2+" or "none", holds `version`. */
bool spec_range_has(const json_t *object, const char *key, int version);

/* Appends a line to `differences` for each way in which one version of `layout` departs from it:
 * in the order, names, types, tags, nullability or defaults of its fields. */
void spec_compare(const json_t *spec, const struct message_layout *layout, int16_t version,
                  struct buffer *differences);

#endif
