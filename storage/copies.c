/* storage/copies.c: one block of memory, and a count of who uses it. */
#include "storage/copies.h"

#include "base/alloc.h"
#include "base/macros.h"

void copies_fini(struct copies *copies)
{
    ASSERT(copies->count == 0);
    free(copies->memory);
    *copies = (struct copies){0};
}

uint8_t *copies_next(struct copies *copies, size_t size)
{
    if (size > MIN(COPY_MAX_BYTES, COPIES_MAX_BYTES - copies->used_bytes)) {
        return NULL;
    }
    if (copies->memory == NULL) {
        copies->memory = xmalloc(COPIES_MAX_BYTES); /* Resident only as far as it is used. */
    }
    return copies->memory + copies->used_bytes;
}

const uint8_t *copies_keep(struct copies *copies, size_t size)
{
    const uint8_t *copy = copies->memory + copies->used_bytes;
    copies->used_bytes += size;
    copies->count++;
    return copy;
}

void copies_release(struct copies *copies)
{
    if (--copies->count == 0) {
        copies->used_bytes = 0;
    }
}
