/* tests/fuzz/draw.h: makes a well-formed message out of any bytes, by the codec's tables.
 *
 * Each field takes a byte that chooses its value. 0 chooses the usual one: what an earlier response
 * said for a field of that name, or else what a client would send. So a run of zeros is a
 * conversation that works, and each other byte departs from it in one place. */
#ifndef TESTS_FUZZ_DRAW_H
#define TESTS_FUZZ_DRAW_H

#include "base/map.h"
#include "protocol/message.h"
#include "protocol/records/compression.h"

/* Fill in the first three members, and leave the rest zeroed. */
struct drawer {
    struct bytes choices;
    struct arena *arena;
    int64_t now_ms;

    struct map heard; /* From a field's name to its member in a response. */
    struct codecs codecs;
    int32_t next_sequence;
    int32_t items_left;
};

void drawer_fini(struct drawer *drawer);

/* The message lives in the arena. */
void *draw_message(struct drawer *drawer, const struct message_layout *layout, int16_t version);

/* Appends a valid record batch. */
void draw_batch(struct drawer *drawer, int64_t base_offset, struct buffer *out);

/* Takes note of the ids and epochs in a response, which must live as long as the drawer. */
void drawer_hear(struct drawer *drawer, const struct message_layout *layout, const void *response);

#endif
