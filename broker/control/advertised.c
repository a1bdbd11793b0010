/* broker/control/advertised.c: keeps the replacements. */
#include "broker/control/advertised.h"

const struct advertisement *advertised_find(const struct advertised *advertised,
                                            const struct node *node, size_t listener)
{
    for (size_t i = 0; i < advertised->replacements.count; i++) {
        const struct advertisement *found = &advertised->replacements.items[i];
        if (found->node == node && found->listener == listener) {
            return found;
        }
    }
    return NULL;
}

void advertised_set(struct advertised *advertised, struct advertisement advertisement)
{
    const struct advertisement *old =
        advertised_find(advertised, advertisement.node, advertisement.listener);
    advertisement.host = str_clone(advertisement.host);
    if (old != NULL) {
        size_t index = (size_t)(old - advertised->replacements.items);
        str_free(&advertised->replacements.items[index].host);
        advertised->replacements.items[index] = advertisement;
    } else {
        VEC_PUSH(&advertised->replacements, advertisement);
    }
}

void advertised_clear(struct advertised *advertised)
{
    for (size_t i = 0; i < advertised->replacements.count; i++) {
        str_free(&advertised->replacements.items[i].host);
    }
    VEC_FINI(&advertised->replacements);
}
