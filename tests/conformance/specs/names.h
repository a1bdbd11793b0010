/* Our field names are shorter than Kafka's. Matching them still catches two fields of one type in
 * the wrong order. */
#ifndef TESTS_CONFORMANCE_SPECS_NAMES_H
#define TESTS_CONFORMANCE_SPECS_NAMES_H

#include <stdbool.h>

/* Whether each word of `ours`, in the singular, is part of `theirs`, or the pair is a known
 * renaming. */
bool names_agree(const char *ours, const char *theirs);

#endif
