/* protocol/security/tls_context.h: what tls.c and tls_context.c share. */
#ifndef PROTOCOL_SECURITY_TLS_CONTEXT_H
#define PROTOCOL_SECURITY_TLS_CONTEXT_H

#include "protocol/security/openssl.h"
#include "protocol/security/tls.h"

struct tls_context {
    SSL_CTX *shared;
    BIO_METHOD *queueing;
    struct buffer spare; /* A queue that no connection needs just now. */
    bool ignores_host_name;
};

/* The kind of BIO that writes into a connection's queue. */
BIO_METHOD *tls_queueing_new(void);

#endif
