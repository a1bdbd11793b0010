/* broker/net/holdings.c: adds up what connections hold, and picks whom to evict. */
#include "broker/net/holdings.h"

void holdings_init(struct holdings *holdings, int64_t limit_bytes, void (*evict)(struct holding *))
{
    *holdings = (struct holdings){.limit_bytes = (size_t)limit_bytes, .evict = evict};
    list_init(&holdings->all);
}

static struct holding *largest_but(struct holdings *holdings, const struct holding *spared)
{
    struct holding *largest = NULL;
    LIST_FOR_EACH (&holdings->all, struct holding, link, holding) {
        if (holding != spared && (largest == NULL || holding->size_bytes > largest->size_bytes)) {
            largest = holding;
        }
    }
    return largest;
}

void holdings_set(struct holdings *holdings, struct holding *holding, size_t size_bytes)
{
    size_t before = holding->size_bytes;
    holding->size_bytes = size_bytes > HOLDING_FREE_BYTES ? size_bytes : 0;
    if (holding->size_bytes == before) {
        return;
    }
    holdings->size_bytes = holdings->size_bytes - before + holding->size_bytes;
    list_remove(&holding->link);
    if (holding->size_bytes > 0) {
        list_append(&holdings->all, &holding->link);
    }

    struct holding *victim;
    while (holding->size_bytes > before && holdings->size_bytes > holdings->limit_bytes &&
           (victim = largest_but(holdings, holding)) != NULL) {
        holdings->evict(victim);
    }
}
