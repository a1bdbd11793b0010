/* broker/security/ip_range.c: reads and compares ranges of either family. */
#include "broker/security/ip_range.h"

#include <arpa/inet.h>
#include <stdio.h>

bool ip_range_parse(struct str text, struct ip_range *range)
{
    char address[INET6_ADDRSTRLEN];
    struct str first = STR("");

    *range = (struct ip_range){0};
    str_split(&text, '/', &first);
    if (first.size >= sizeof address ||
        (size_t)snprintf(address, sizeof address, "%.*s", STR_ARG(first)) != first.size) {
        return false;
    }
    range->address_bits = inet_pton(AF_INET, address, range->address) == 1    ? 32
                          : inet_pton(AF_INET6, address, range->address) == 1 ? 128
                                                                              : 0;
    range->prefix_bits = range->address_bits;
    return range->address_bits > 0 &&
           (text.data == NULL || str_to_int64(text, &range->prefix_bits)) &&
           range->prefix_bits >= 0 && range->prefix_bits <= range->address_bits;
}

bool ip_range_holds(const struct ip_range *range, const struct ip_range *one)
{
    bool holds = range->address_bits == one->address_bits;
    for (int64_t bit = 0; holds && bit < range->prefix_bits; bit++) {
        holds = ((range->address[bit / 8] ^ one->address[bit / 8]) & (0x80 >> bit % 8)) == 0;
    }
    return holds;
}
