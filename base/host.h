/* base/host.h: finds the addresses at which a client reaches a host. */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include <netdb.h>

#include "base/error.h"

/* Gives at least one TCP address, for the caller to pass to freeaddrinfo. "localhost" is found even
 * on a system without a hosts file, as the broker listens there too. Blocks.
 *
 * Returns 0, or -EHOSTUNREACH. */
int host_look_up(const char *host, int port, struct addrinfo **addresses, struct error *error);

#endif
