/* base/spelling.h: finds what a mistyped word was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/bytes.h"

/* Start with `{typed}`, and offer every word that exists. */
struct spelling {
    struct str typed;
    const char *nearest; /* NULL while nothing is near enough. */
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *word);

#endif
