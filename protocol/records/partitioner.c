/* protocol/records/partitioner.c: MurmurHash2, with Kafka's seed. */
#include "protocol/records/partitioner.h"

static const uint32_t seed = 0x9747B28C;
static const uint32_t multiplier = 0x5BD1E995;

static uint32_t little_endian(const uint8_t *bytes, size_t size)
{
    uint32_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word |= (uint32_t)bytes[i] << (8 * i);
    }
    return word;
}

static uint32_t murmur2(struct bytes key)
{
    uint32_t hash = seed ^ (uint32_t)key.size;
    size_t at = 0;
    for (; key.size - at >= 4; at += 4) {
        uint32_t word = little_endian(key.data + at, 4) * multiplier;
        hash = (hash * multiplier) ^ ((word ^ word >> 24) * multiplier);
    }
    if (at < key.size) {
        hash = (hash ^ little_endian(key.data + at, key.size - at)) * multiplier;
    }
    hash = (hash ^ hash >> 13) * multiplier;
    return hash ^ hash >> 15;
}

int32_t partition_of_key(struct bytes key, int32_t partition_count)
{
    return (int32_t)(murmur2(key) & INT32_MAX) % partition_count;
}
