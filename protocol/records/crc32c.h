/* protocol/records/crc32c.h: the Castagnoli checksum, which guards record batches.
 *
 * Needs no set-up, and may be called from any thread. */
#ifndef PROTOCOL_RECORDS_CRC32C_H
#define PROTOCOL_RECORDS_CRC32C_H

#include "base/bytes.h"

/* The checksum of the bytes that gave `crc`, followed by `more`. That of no bytes is 0. */
uint32_t crc32c_extend(uint32_t crc, struct bytes more);

static inline uint32_t crc32c(struct bytes bytes)
{
    return crc32c_extend(0, bytes);
}

/* The ways to compute it, slowest first. crc32c_extend takes the last that the processor has. */
enum crc32c_engine {
    CRC32C_TABLE,
    CRC32C_INSTRUCTION, /* SSE4.2 or ARMv8, on three streams at once. */
    CRC32C_HYBRID,      /* Those streams beside AVX2 carry-less multiplication. */
    CRC32C_FOLDING,     /* AVX-512 carry-less multiplication. */
    CRC32C_ENGINE_COUNT,
};

bool crc32c_has_engine(enum crc32c_engine engine);

/* For comparing the engines. The processor must have this one. */
uint32_t crc32c_extend_with(enum crc32c_engine engine, uint32_t crc, struct bytes more);

#endif
