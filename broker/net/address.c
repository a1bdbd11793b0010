/* broker/net/address.c: resolving and printing socket addresses. */
#include "broker/net/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/endian.h"

bool address_from_literal(const char *host, union address *address)
{
    *address = (union address){.v6 = {.sin6_family = AF_INET6}};
    if (inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1) {
        return true;
    }
    *address = (union address){.v6 = {0}};
    address->v4.sin_family = AF_INET;
    return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
}

static bool is_among(const union address *address, const union address *others, int count)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(address_host(address).text, address_host(&others[i]).text) == 0) {
            return true;
        }
    }
    return false;
}

static int look_up(const char *host, union address found[static ADDRESS_MAX_RESOLVED],
                   struct error *error)
{
    struct addrinfo *results;
    int rc = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &results);
    if (rc != 0) {
        return error_set(error, -EADDRNOTAVAIL, "%s", gai_strerror(rc));
    }
    int count = 0;
    for (struct addrinfo *r = results; r != NULL && count < ADDRESS_MAX_RESOLVED; r = r->ai_next) {
        memcpy(&found[count], r->ai_addr, MIN(r->ai_addrlen, sizeof found[count]));
        if (!is_among(&found[count], found, count)) {
            count++;
        }
    }
    freeaddrinfo(results);
    return count;
}

int address_resolve(const char *host, union address found[static ADDRESS_MAX_RESOLVED],
                    struct error *error)
{
    /* The resolver takes longer to load than the rest of the broker takes to start. */
    bool is_everywhere = host[0] == '\0' || strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    if (is_everywhere || strcasecmp(host, "localhost") == 0) {
        address_from_literal(is_everywhere ? "0.0.0.0" : "127.0.0.1", &found[0]);
        address_from_literal(is_everywhere ? "::" : "::1", &found[1]);
        return 2;
    }
    return address_from_literal(host, &found[0]) ? 1 : look_up(host, found, error);
}

bool address_of_socket(int socket, union address *address)
{
    socklen_t size = sizeof *address;
    return getsockname(socket, &address->any, &size) == 0;
}

bool address_of_peer(int socket, union address *address)
{
    socklen_t size = sizeof *address;
    return getpeername(socket, &address->any, &size) == 0;
}

static bool is_v4(const union address *address)
{
    return address->any.sa_family == AF_INET;
}

socklen_t address_size(const union address *address)
{
    return is_v4(address) ? sizeof address->v4 : sizeof address->v6;
}

uint16_t address_port(const union address *address)
{
    return ntohs(is_v4(address) ? address->v4.sin_port : address->v6.sin6_port);
}

void address_set_port(union address *address, uint16_t port)
{
    *(is_v4(address) ? &address->v4.sin_port : &address->v6.sin6_port) = htons(port);
}

bool address_is_loopback(const union address *address)
{
    return is_v4(address) ? ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                          : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

struct address_text address_host(const union address *address)
{
    struct address_text out = {0};
    const void *host =
        is_v4(address) ? (const void *)&address->v4.sin_addr : (const void *)&address->v6.sin6_addr;
    inet_ntop(address->any.sa_family, host, out.text, sizeof out.text);
    return out;
}

struct address_text address_host_in_full(const union address *address)
{
    if (is_v4(address)) {
        return address_host(address);
    }
    struct address_text out;
    size_t size = 0;
    for (size_t i = 0; i < sizeof address->v6.sin6_addr; i += 2) {
        uint16_t group = (uint16_t)load_be16(&address->v6.sin6_addr.s6_addr[i]);
        size += (size_t)snprintf(out.text + size, sizeof ":ffff", i > 0 ? ":%x" : "%x", group);
    }
    return out;
}

char *address_join(const char *host, int port)
{
    return strchr(host, ':') != NULL ? xformat("[%s]:%d", host, port)
                                     : xformat("%s:%d", host, port);
}
