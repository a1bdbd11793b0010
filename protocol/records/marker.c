/* protocol/records/marker.c: writes and reads transaction markers.
 *
 * A marker's key is a version and a type, its value a version and the coordinator's epoch. Later
 * versions may only add fields, so reading ignores what follows these. */
#include "protocol/records/marker.h"

#include "protocol/records/builder.h"

enum { VERSION_BYTES = 2, KEY_BYTES = 4, VALUE_BYTES = 6 };
enum { TYPE_ABORT = 0, TYPE_COMMIT = 1 };

struct batch marker_build(struct buffer *out, int64_t producer_id, int16_t producer_epoch,
                          struct marker marker, int64_t timestamp_ms)
{
    uint8_t key[KEY_BYTES] = {0};
    uint8_t value[VALUE_BYTES] = {0};
    store_be16(key + VERSION_BYTES, marker.commit ? TYPE_COMMIT : TYPE_ABORT);
    store_be32(value + VERSION_BYTES, marker.coordinator_epoch);

    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.producer.id = producer_id;
    options.producer.epoch = producer_epoch;
    options.flags = BATCH_TRANSACTIONAL | BATCH_CONTROL;

    struct batch_builder builder;
    batch_builder_init(&builder, out, options);
    batch_builder_add(&builder, timestamp_ms, (struct bytes){key, sizeof key},
                      (struct bytes){value, sizeof value});
    return batch_builder_finish(&builder, NULL);
}

bool marker_read(const struct batch *batch, struct marker *marker)
{
    if (!batch_is_control(&batch->header) || batch_codec(&batch->header) != CODEC_NONE) {
        return false;
    }
    struct record_reader reader;
    struct record record;
    record_reader_init_plain(&reader, &batch->header, batch_payload(batch));
    if (!record_next(&reader, &record) || record.key.size < KEY_BYTES ||
        record.value.size < VALUE_BYTES) {
        return false;
    }
    int16_t type = load_be16(record.key.data + VERSION_BYTES);
    if (type != TYPE_ABORT && type != TYPE_COMMIT) {
        return false;
    }
    *marker = (struct marker){type == TYPE_COMMIT, load_be32(record.value.data + VERSION_BYTES)};
    return true;
}
