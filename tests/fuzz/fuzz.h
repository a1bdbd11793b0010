/* tests/fuzz/fuzz.h: what a file in targets/ provides, to become a libFuzzer program.
 *
 * A target reports a finding by failing an ASSERT, or through the sanitizers. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/buffer.h"

/* Runs one input. It must behave the same way each time, and leave nothing behind. */
void fuzz_one(struct bytes input);

/* Calls fuzz_seed with inputs that reach deep into the code under test. */
void fuzz_write_seeds(void);

/* Adds what `seed` holds to the corpus, and empties it. */
void fuzz_seed(struct buffer *seed);

static inline void put_byte(struct buffer *buffer, unsigned value)
{
    *buffer_extend(buffer, 1) = (uint8_t)value;
}

/* An input is used up from the front. Past its end, all bytes are 0. */

static inline uint8_t take_byte(struct bytes *input)
{
    if (input->size == 0) {
        return 0;
    }
    input->size--;
    return *input->data++;
}

/* Up to `size` bytes. */
static inline struct bytes take_bytes(struct bytes *input, size_t size)
{
    struct bytes taken = bytes_slice(*input, 0, MIN(size, input->size));
    *input = bytes_slice(*input, taken.size, input->size - taken.size);
    return taken;
}

#define TAKE_ONE_OF(input, array) ((array)[take_byte(input) % COUNT_OF(array)])

#endif
