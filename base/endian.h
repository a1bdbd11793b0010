/* base/endian.h: big-endian integers at any alignment, as on the wire and on disk. */
#ifndef BASE_ENDIAN_H
#define BASE_ENDIAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline int16_t load_be16(const void *from)
{
    uint16_t raw;
    memcpy(&raw, from, sizeof raw);
    return (int16_t)be16toh(raw);
}

static inline void store_be16(void *to, int16_t value)
{
    uint16_t raw = htobe16((uint16_t)value);
    memcpy(to, &raw, sizeof raw);
}

static inline int32_t load_be32(const void *from)
{
    uint32_t raw;
    memcpy(&raw, from, sizeof raw);
    return (int32_t)be32toh(raw);
}

static inline void store_be32(void *to, int32_t value)
{
    uint32_t raw = htobe32((uint32_t)value);
    memcpy(to, &raw, sizeof raw);
}

static inline int64_t load_be64(const void *from)
{
    uint64_t raw;
    memcpy(&raw, from, sizeof raw);
    return (int64_t)be64toh(raw);
}

static inline void store_be64(void *to, int64_t value)
{
    uint64_t raw = htobe64((uint64_t)value);
    memcpy(to, &raw, sizeof raw);
}

#endif
