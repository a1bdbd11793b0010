/* broker/pattern.h: clients' regular expressions, matched against whole names.
 *
 * Kafka uses RE2/J. What PCRE2 has beyond that (back-references, look-around, atomic groups and
 * the like) is refused, so that a pattern which works here works there. */
#ifndef BROKER_PATTERN_H
#define BROKER_PATTERN_H

#include "base/bytes.h"
#include "base/error.h"

enum {
    PATTERN_MATCH_LIMIT = 100000, /* Steps of backtracking for one name. */
    PATTERN_HEAP_LIMIT_KIB = 8192,
};

struct pattern;

/* Returns 0, or -EINVAL with what is wrong and where. */
int pattern_new(struct str text, struct pattern **pattern, struct error *error);

/* Accepts NULL. */
void pattern_free(struct pattern *pattern);

enum pattern_result { PATTERN_MISSES, PATTERN_MATCHES, PATTERN_EXCEEDS_LIMIT };

enum pattern_result pattern_match(struct pattern *pattern, struct str name);

#endif
