/* config/listeners.h: turns the listener settings into the listeners to open. */
#ifndef CONFIG_LISTENERS_H
#define CONFIG_LISTENERS_H

#include "config/broker_config.h"

/* Reads HOST:PORT, [IPV6]:PORT or :PORT. `host` points into `text`, without brackets. */
bool address_parse(struct str text, struct str *host, int32_t *port);

/* Like address_parse, but the host is needed and the port is not: it is 0 if absent. */
bool address_parse_host(struct str text, struct str *host, int32_t *port);

/* Fills the config's listeners from its settings. Returns 0, or -EINVAL with the origin and the
 * cause. A listener whose protocol cannot be served is an error: it is never opened as plaintext.
 */
int listeners_resolve(struct broker_config *config, struct error *error);

#endif
