/* base/spelling.c: the edit distance between words. */
#include "base/spelling.h"

enum { MAX_TYPED_BYTES = 96 };

/* How many characters must be added, dropped or replaced. */
static size_t edit_distance(struct str typed, const char *word)
{
    size_t costs[MAX_TYPED_BYTES + 1];
    for (size_t i = 0; i <= typed.size; i++) {
        costs[i] = i;
    }
    for (; *word != '\0'; word++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= typed.size; i++) {
            size_t replaced = diagonal + (typed.data[i - 1] != *word);
            size_t shifted = MIN(costs[i], costs[i - 1]) + 1;
            diagonal = costs[i];
            costs[i] = MIN(replaced, shifted);
        }
    }
    return costs[typed.size];
}

void spelling_offer(struct spelling *spelling, const char *word)
{
    if (spelling->typed.size > MAX_TYPED_BYTES) {
        return;
    }
    size_t distance = edit_distance(spelling->typed, word);
    /* Two swapped letters count twice, and are the usual slip in a short word. */
    size_t tolerated = MAX(spelling->typed.size / 3, spelling->typed.size > 3 ? 2 : 1);
    if (distance <= tolerated && (spelling->nearest == NULL || distance < spelling->distance)) {
        spelling->nearest = word;
        spelling->distance = distance;
    }
}
