/* tests/fuzz/checksums.h: gets mutated records past their checksums, as any sender can. */
#ifndef TESTS_FUZZ_CHECKSUMS_H
#define TESTS_FUZZ_CHECKSUMS_H

#include "base/buffer.h"

/* Rewrites the checksum of each whole batch or old-format message from the start of `records`. */
void checksums_repair(struct buffer *records);

#endif
