/* web/records/decoding.h: keys and values in the schema registry's framing, as JSON. */
#ifndef WEB_RECORDS_DECODING_H
#define WEB_RECORDS_DECODING_H

#include "base/map.h"
#include "web/registry/catalog.h"

/* It runs on the loop, so it parses no more schema text than this, writes no more JSON than that,
 * and leaves the rest undecoded. */
enum { DECODER_MAX_SCHEMA_BYTES = 256 << 10, DECODER_MAX_JSON_BYTES = 4 << 20 };

/* For one turn of the loop. Start with `{catalog}`; a NULL catalog decodes nothing. */
struct decoder {
    const struct catalog *catalog;
    struct map schemas;
    size_t parsed_bytes;
    size_t decoded_bytes;
};

void decoder_fini(struct decoder *decoder);

/* Appends the JSON and returns the schema's id, or leaves `out` alone and returns -1. */
int32_t decoder_decode(struct decoder *decoder, struct bytes framed, struct buffer *out);

#endif
