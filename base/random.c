/* base/random.c: the SplitMix64 generator. */
#include "base/random.h"

#include <uv.h>

#include "base/macros.h"

struct random random_from_system(void)
{
    struct random random;
    if (uv_random(NULL, NULL, &random.state, sizeof random.state, 0, NULL) < 0) {
        random.state = uv_hrtime() ^ (uint64_t)uv_os_getpid() << 32;
    }
    return random;
}

uint64_t random_next(struct random *random)
{
    random->state += 0x9e3779b97f4a7c15;
    uint64_t mixed = random->state;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound)
{
    ASSERT(bound > 0);
    return (uint64_t)((__uint128_t)random_next(random) * bound >> 64);
}
