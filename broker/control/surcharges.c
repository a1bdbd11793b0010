/* broker/control/surcharges.c: a short, sorted list of ranges of offsets. */
#include "broker/control/surcharges.h"

/* The index of the first that ends past `offset`. */
static size_t find(const struct surcharges *surcharges, int64_t offset)
{
    size_t low = 0;
    for (size_t high = surcharges->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (surcharges->items[middle].end_offset <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int64_t units_below(struct surcharge surcharge, int64_t offset)
{
    if (offset >= surcharge.end_offset) {
        return surcharge.units;
    }
    double share = (double)MAX(offset - surcharge.base_offset, 0) /
                   (double)(surcharge.end_offset - surcharge.base_offset);
    return (int64_t)(share * (double)surcharge.units + 0.5);
}

static void truncate_at(struct surcharges *surcharges, int64_t offset)
{
    size_t index = find(surcharges, offset);
    if (index < surcharges->count && surcharges->items[index].base_offset < offset) {
        struct surcharge *cut = &surcharges->items[index++];
        *cut = (struct surcharge){cut->base_offset, offset, units_below(*cut, offset)};
    }
    surcharges->count = index;
}

/* The older half goes down to a quarter, as readers are mostly near the end. */
static void thin_out(struct surcharges *surcharges)
{
    const size_t pairs = SURCHARGES_MAX / 4;
    for (size_t i = 0; i < pairs; i++) {
        struct surcharge first = surcharges->items[2 * i];
        struct surcharge second = surcharges->items[2 * i + 1];
        surcharges->items[i] =
            (struct surcharge){first.base_offset, second.end_offset, first.units + second.units};
    }
    VEC_REMOVE(surcharges, pairs, pairs);
}

void surcharges_append(struct surcharges *surcharges, struct surcharge batch)
{
    if (surcharges->count > 0 && VEC_LAST(surcharges).end_offset > batch.base_offset) {
        truncate_at(surcharges, batch.base_offset);
    }
    if (batch.units > 0) {
        if (surcharges->count >= SURCHARGES_MAX) {
            thin_out(surcharges);
        }
        VEC_PUSH(surcharges, batch);
    }
}

void surcharges_drop_before(struct surcharges *surcharges, int64_t offset)
{
    size_t count = find(surcharges, offset);
    if (count > 0) {
        VEC_REMOVE(surcharges, 0, count);
    }
}

int64_t surcharges_between(const struct surcharges *surcharges, int64_t offset, int64_t end_offset)
{
    int64_t units = 0;
    for (size_t i = find(surcharges, offset);
         i < surcharges->count && surcharges->items[i].base_offset < end_offset; i++) {
        struct surcharge surcharge = surcharges->items[i];
        units += units_below(surcharge, end_offset) - units_below(surcharge, offset);
    }
    return units;
}
