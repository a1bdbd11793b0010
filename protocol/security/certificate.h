/* protocol/security/certificate.h: makes keys and certificates, for development. */
#ifndef PROTOCOL_SECURITY_CERTIFICATE_H
#define PROTOCOL_SECURITY_CERTIFICATE_H

#include "protocol/security/keystore.h"

struct certificate_order {
    const char *common_name;
    /* Host names and addresses, ending in NULL; may be NULL. One that a certificate cannot hold is
     * left out. */
    const char *const *hosts;
    int32_t valid_days;
    const struct keystore *issuer; /* NULL makes an authority, which signs for itself. */
};

/* A new P-256 key with its certificate, good for servers and clients. Needs openssl_load. */
struct keystore certificate_make(const struct certificate_order *order);

/* Whether the store holds a key and its certificate, and that has not expired. */
bool certificate_is_usable(const struct keystore *store);

#endif
