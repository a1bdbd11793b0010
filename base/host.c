/* base/host.c: asks the system's resolver. */
#include "base/host.h"

#include <stdio.h>
#include <strings.h>

int host_look_up(const char *host, int port, struct addrinfo **addresses, struct error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    char service[sizeof "-2147483648"];
    (void)snprintf(service, sizeof service, "%d", port);

    int status = getaddrinfo(host, service, &hints, addresses);
    if (status != 0 && strcasecmp(host, "localhost") == 0) {
        status = getaddrinfo(NULL, service, &hints, addresses); /* No name means loopback. */
    }
    if (status != 0) {
        return error_set(error, -EHOSTUNREACH, "looking up %s: %s", host, gai_strerror(status));
    }
    return 0;
}
