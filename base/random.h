/* base/random.h: a seeded generator, so that ids and jitter repeat in tests. Not for secrets. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

/* `{seed}` is ready for use. */
struct random {
    uint64_t state;
};

/* A generator seeded by the system. */
struct random random_from_system(void);

uint64_t random_next(struct random *random);

/* From 0 to `bound` - 1. The bound must be positive. */
uint64_t random_below(struct random *random, uint64_t bound);

#endif
