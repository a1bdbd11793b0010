/* broker/security/gate.h: the permissions that a request needs as a whole. */
#ifndef BROKER_SECURITY_GATE_H
#define BROKER_SECURITY_GATE_H

#include "broker/security/authorizer.h"

/* KAFKA_NONE, or the error for all that it asks. Its handler checks what differs by item. */
enum kafka_error gate_check(const struct request *request);

#endif
