#include "tests/fuzz/checksums.h"

#include <zlib.h>

#include "protocol/records/crc32c.h"
#include "protocol/records/legacy.h"

enum { MESSAGE_AT_CRC = 12 };

void checksums_repair(struct buffer *records)
{
    struct bytes rest = buffer_bytes(records);
    for (struct bytes entry; legacy_next_entry(&rest, &entry) == BATCH_OK;) {
        uint8_t *start = records->data + (entry.data - records->data);
        if (start[BATCH_AT_MAGIC] < BATCH_MAGIC) {
            uLong crc = crc32_z(0, start + BATCH_AT_MAGIC, entry.size - BATCH_AT_MAGIC);
            store_be32(start + MESSAGE_AT_CRC, (int32_t)crc);
        } else if (entry.size >= BATCH_HEADER_BYTES) {
            struct bytes covered =
                bytes_slice(entry, BATCH_AT_ATTRIBUTES, entry.size - BATCH_AT_ATTRIBUTES);
            store_be32(start + BATCH_AT_CRC, (int32_t)crc32c(covered));
        }
    }
}
