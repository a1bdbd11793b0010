/* protocol/records/record.c: reads the records of a batch, and their headers. */
#include "protocol/records/record.h"

#include <inttypes.h>

#include "protocol/records/encoding.h"

int record_reader_init(struct record_reader *reader, const struct batch *batch,
                       struct codecs *codecs, struct error *error)
{
    struct bytes plain = BYTES("");
    int rc = 0;
    if (batch->header.record_count != 0) {
        rc = codecs_decompress(codecs, batch_codec(&batch->header), batch_payload(batch),
                               CODEC_MAX_PLAIN_BYTES, &plain, error);
    }
    record_reader_init_plain(reader, &batch->header, rc == 0 ? plain : BYTES(""));
    return rc;
}

void record_reader_init_plain(struct record_reader *reader, const struct batch_header *header,
                              struct bytes plain)
{
    *reader = (struct record_reader){*header, plain.data, plain.data + plain.size, 0};
}

bool record_next(struct record_reader *reader, struct record *record)
{
    const struct batch_header *header = &reader->header;
    const uint8_t *at = reader->next;
    struct bytes body;
    if (reader->index >= header->record_count || !take_field(&at, reader->end, &body) ||
        !parse_record_body(body, record)) {
        return false;
    }
    reader->next = at;
    reader->index++;
    record->offset = wrapping_add(header->base_offset, record->offset);
    record->timestamp_ms = batch_has_append_time(header)
                               ? header->max_timestamp_ms
                               : wrapping_add(header->base_timestamp_ms, record->timestamp_ms);
    return true;
}

int record_reader_finish(const struct record_reader *reader, struct error *error)
{
    int32_t count = reader->header.record_count;
    if (reader->index == count && reader->next == reader->end) {
        return 0;
    }
    if (reader->index == count) {
        return error_set(error, -EBADMSG, "%td bytes follow the last of %" PRId32 " records",
                         reader->end - reader->next, count);
    }
    return error_set(error, -EBADMSG, "record %" PRId32 " of %" PRId32 " is %s", reader->index,
                     count, reader->next == reader->end ? "missing" : "malformed");
}

bool record_headers_next(struct record_headers *rest, struct record_header *header)
{
    if (rest->count <= 0) {
        return false;
    }
    const uint8_t *at = rest->encoded.data;
    const uint8_t *end = at + rest->encoded.size;
    bool taken = take_header(&at, end, header);
    ASSERT(taken); /* record_next has checked them. */
    *rest = (struct record_headers){rest->count - 1, {at, (size_t)(end - at)}};
    return true;
}

struct record_headers record_headers_encode(const struct record_header *headers, int32_t count,
                                            struct buffer *storage)
{
    storage->size = 0;
    for (int32_t i = 0; i < count; i++) {
        struct bytes key = headers[i].key.data != NULL ? str_bytes(headers[i].key) : BYTES("");
        uint8_t *to = buffer_extend(storage, field_size(key) + field_size(headers[i].value));
        put_field(put_field(to, key), headers[i].value);
    }
    return (struct record_headers){count, buffer_bytes(storage)};
}
