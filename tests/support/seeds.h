/* tests/support/seeds.h: how many seeds a test tries. */
#ifndef TESTS_SUPPORT_SEEDS_H
#define TESTS_SUPPORT_SEEDS_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* The usual number, times the variable SEED_FACTOR if that is set, and rounded up. */
static inline uint64_t seed_count(uint64_t usual)
{
    const char *text = getenv("SEED_FACTOR");
    double factor = text == NULL ? 0 : strtod(text, NULL);
    return factor > 0 ? (uint64_t)ceil((double)usual * factor) : usual;
}

#endif
