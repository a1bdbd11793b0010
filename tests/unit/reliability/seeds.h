/* tests/unit/reliability/seeds.h: how many seeds a test tries. */
#ifndef TESTS_UNIT_RELIABILITY_SEEDS_H
#define TESTS_UNIT_RELIABILITY_SEEDS_H

#include <stdlib.h>

#include "base/bytes.h"

/* The usual number, times the variable SEED_FACTOR if that is set. */
static inline uint64_t seed_count(uint64_t usual)
{
    int64_t factor;
    bool is_set = str_to_int64(str_from(getenv("SEED_FACTOR")), &factor) && factor > 0;
    return usual * (is_set ? (uint64_t)factor : 1);
}

#endif
