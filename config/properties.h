/* config/properties.h: reads Java properties files, such as Kafka's server.properties. */
#ifndef CONFIG_PROPERTIES_H
#define CONFIG_PROPERTIES_H

#include "config/settings.h"

enum { PROPERTIES_MAX_BYTES = 4 << 20 };

/* Adds each property to `settings`, with "`name`:LINE" as its origin. The text is UTF-8, UTF-16
 * with a byte-order mark, or else Latin-1.
 *
 * Returns 0, or -EINVAL with the name, the line and the cause. Earlier lines have been added. */
int properties_parse(struct bytes contents, const char *name, struct settings *settings,
                     struct error *error);

/* The same for a file, which may be a pipe. Also fails with -EFBIG and the system's errors. */
int properties_read(const char *path, struct settings *settings, struct error *error);

/* For a file that may also be librdkafka's, which has no escapes: a backslash is an ordinary
 * character in the values of `verbatim_keys`, which end with NULL. */
int properties_read_mixed(const char *path, const char *const *verbatim_keys,
                          struct settings *settings, struct error *error);

#endif
