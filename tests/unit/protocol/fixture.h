/* What the tests of the protocol share. Criterion runs each test in a process of its own. */
#ifndef TESTS_UNIT_PROTOCOL_FIXTURE_H
#define TESTS_UNIT_PROTOCOL_FIXTURE_H

#include <criterion/criterion.h>

#include "protocol/codec.h"

extern struct arena scratch;
extern struct error failure;

/* For `.fini`. */
void release_scratch(void);

/* Bytes from pairs of digits; spaces are ignored. */
struct bytes from_hex(const char *hex);

void expect_bytes(struct bytes actual, const char *hex);
void expect_failure_says(const char *words);

/* The result lives in `scratch`. */
struct bytes encode(const struct message_layout *layout, int16_t version, const void *message);

int decode_hex(const struct message_layout *layout, int16_t version, const char *hex,
               void *message);

#endif
