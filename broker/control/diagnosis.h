/* broker/control/diagnosis.h: works out from requests and replies why a client may be stuck. */
#ifndef BROKER_CONTROL_DIAGNOSIS_H
#define BROKER_CONTROL_DIAGNOSIS_H

#include "broker/control/clients.h"
#include "protocol/mentions.h"

struct early_expiry;

enum {
    DIAGNOSIS_ABSENCE_MS = 5000, /* For a client to turn up at the advertised address. */
    DIAGNOSIS_BLOCKED_MS = 3000, /* For an open transaction to be more than a passing one. */
};

void diagnose_request(struct visitor *visitor, const struct request *request);
void diagnose_reply(struct visitor *visitor, const struct request *request);

/* For each error in a reply. */
void diagnose_error(const struct request *request, const struct mention *mention);

/* The listener of storage_report_early_expiry. Its context is the broker. */
void diagnose_early_expiry(void *context, const struct early_expiry *expiry);

#endif
