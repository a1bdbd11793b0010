/* broker/security/ip_range.h: the addresses that ACLs and quotas name. */
#ifndef BROKER_SECURITY_IP_RANGE_H
#define BROKER_SECURITY_IP_RANGE_H

#include "base/bytes.h"

/* It has no padding, so its bytes can be a key. */
struct ip_range {
    uint8_t address[16];
    int64_t address_bits; /* 32 or 128. */
    int64_t prefix_bits;
};

/* "10.0.0.0/8". Without a slash, the range holds one address. */
bool ip_range_parse(struct str text, struct ip_range *range);

bool ip_range_holds(const struct ip_range *range, const struct ip_range *one);

#endif
