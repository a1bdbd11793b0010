/* storage/copies.h: memory for the small ranges that were read in order to find their end.
 *
 * It is handed out from the front, and starts there again once all of it has come back. A reader
 * that stalls can only use it up, and then ranges are read when they are sent, as large ones are.
 */
#ifndef STORAGE_COPIES_H
#define STORAGE_COPIES_H

#include <stddef.h>
#include <stdint.h>

enum {
    COPY_MAX_BYTES = 17 << 10, /* A range of 16 KiB, and the header after it. */
    COPIES_MAX_BYTES = 8 << 20,
};

/* A zeroed one is empty. */
struct copies {
    uint8_t *memory;
    size_t used_bytes;
    size_t count;
};

/* Every copy must have been released. */
void copies_fini(struct copies *copies);

/* Where the next copy goes, or NULL if one of that size is too large or has no room. */
uint8_t *copies_next(struct copies *copies, size_t size);

/* Makes a copy of the first `size` bytes there, which lasts until it is released. */
const uint8_t *copies_keep(struct copies *copies, size_t size);
void copies_release(struct copies *copies);

#endif
