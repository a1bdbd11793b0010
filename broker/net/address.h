/* broker/net/address.h: socket addresses of either family. */
#ifndef BROKER_NET_ADDRESS_H
#define BROKER_NET_ADDRESS_H

#include <netinet/in.h>

#include "base/error.h"

enum { ADDRESS_MAX_RESOLVED = 8 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Returned by value, so that `address_host(&address).text` can be an argument. */
struct address_text {
    char text[INET6_ADDRSTRLEN];
};

/* False unless `host` is an address in numbers. */
bool address_from_literal(const char *host, union address *address);

/* The addresses to listen on for `host`: every interface if it is empty, and both loopback
 * addresses for "localhost". Returns how many, or a negative errno. May block on a name. */
int address_resolve(const char *host, union address found[static ADDRESS_MAX_RESOLVED],
                    struct error *error);

/* A socket's own end and its peer's. False if the socket has been reset meanwhile. */
bool address_of_socket(int socket, union address *address);
bool address_of_peer(int socket, union address *address);

socklen_t address_size(const union address *address);
uint16_t address_port(const union address *address);
void address_set_port(union address *address, uint16_t port);
bool address_is_loopback(const union address *address);

/* "127.0.0.1" or "::1". */
struct address_text address_host(const union address *address);

/* As Java writes it, with no zeros left out: "0:0:0:0:0:0:0:1". */
struct address_text address_host_in_full(const union address *address);

/* "host:port", with brackets around an IPv6 host. The caller frees it. */
char *address_join(const char *host, int port);

#endif
