/* protocol/records/record.h: reads the records of a batch.
 *
 *     struct record_reader reader;
 *     int rc = record_reader_init(&reader, &batch, codecs, error);
 *     for (struct record record; rc == 0 && record_next(&reader, &record);) { ... }
 *     if (rc == 0) { rc = record_reader_finish(&reader, error); }
 */
#ifndef PROTOCOL_RECORDS_RECORD_H
#define PROTOCOL_RECORDS_RECORD_H

#include "protocol/records/batch.h"

/* Headers in their wire form, so that a record can be copied without taking them apart. */
struct record_headers {
    int32_t count;
    struct bytes encoded;
};

struct record_header {
    struct str key;
    struct bytes value; /* May be null. */
};

struct record {
    int64_t offset;
    int64_t timestamp_ms; /* The append time, if the batch has one. */
    struct bytes key;     /* May be null. */
    struct bytes value;   /* Null in a tombstone. */
    struct record_headers headers;
};

struct record_reader {
    struct batch_header header;
    const uint8_t *next;
    const uint8_t *end;
    int32_t index; /* Of the next record. */
};

/* Decompresses the batch if need be. The records point into the batch, or else into `codecs` until
 * it next decompresses. Does not check the CRC. Returns 0, -EBADMSG or -EMSGSIZE. */
int record_reader_init(struct record_reader *reader, const struct batch *batch,
                       struct codecs *codecs, struct error *error);

/* The same for records that are already decompressed. */
void record_reader_init_plain(struct record_reader *reader, const struct batch_header *header,
                              struct bytes plain);

/* False after the last record and at a malformed one. */
bool record_next(struct record_reader *reader, struct record *record);

/* Once record_next has returned false: 0 if the batch held exactly the records that it announced,
 * else -EBADMSG. */
int record_reader_finish(const struct record_reader *reader, struct error *error);

/* Takes the first header off `rest`, a copy of a record's headers. False when none is left. */
bool record_headers_next(struct record_headers *rest, struct record_header *header);

/* Encodes headers for a record that is to be built. The result points into `storage`, whose
 * contents it replaces. */
struct record_headers record_headers_encode(const struct record_header *headers, int32_t count,
                                            struct buffer *storage);

#endif
