/* cli/schema_decoder.h: turns records in the registry's framing into JSON, for `consume --decode`.
 */
#ifndef CLI_SCHEMA_DECODER_H
#define CLI_SCHEMA_DECODER_H

#include "cli/remote.h"
#include "protocol/records/record.h"

/* Each is JSON, or null where the record's own is not framed. */
struct decoded_record {
    struct bytes key;
    struct bytes value;
};

/* For a command with remote_options. Each schema is fetched once, when a record needs it. */
struct schema_decoder *schema_decoder_new(const struct invocation *invocation);

/* Accepts NULL. */
void schema_decoder_free(struct schema_decoder *decoder);

/* The result lasts until the next call. Bytes that only look framed, as a big-endian number does,
 * are left alone with a note. Fails if the registry cannot be asked. */
int schema_decoder_run(struct schema_decoder *decoder, int32_t partition,
                       const struct record *record, bool wants_key, struct decoded_record *decoded,
                       struct error *error);

/* Adds "decoded_key" and "decoded_value" to an exported record, where there are such. */
void decoded_record_write(struct json *json, const struct decoded_record *decoded);

#endif
