/* broker/control/surcharges.h: where a partition has records of more than one billing unit.
 *
 * Produce sees every record's size, and a fetch sees none. With this a fetch can be billed from its
 * offsets alone. */
#ifndef BROKER_CONTROL_SURCHARGES_H
#define BROKER_CONTROL_SURCHARGES_H

#include "base/vec.h"

/* Past this, neighbours are merged, and their units are spread evenly over their offsets. A reader
 * that passes over all of those is still billed exactly. */
enum { SURCHARGES_MAX = 1024 };

struct surcharge {
    int64_t base_offset;
    int64_t end_offset;
    int64_t units; /* Beyond one for each record. */
};

/* In order of offset. A zeroed one is empty; release it with VEC_FINI. */
struct surcharges VEC_OF(struct surcharge);

/* For each batch that is appended, even with no units: it may follow a truncation. */
void surcharges_append(struct surcharges *surcharges, struct surcharge batch);

/* Forgets those that end at or below `offset`. */
void surcharges_drop_before(struct surcharges *surcharges, int64_t offset);

int64_t surcharges_between(const struct surcharges *surcharges, int64_t offset, int64_t end_offset);

#endif
