/* broker/net/exposure.h: tells the user of ports that other machines can use without a login. */
#ifndef BROKER_NET_EXPOSURE_H
#define BROKER_NET_EXPOSURE_H

#include "broker/broker.h"

/* Logs at most one warning, which names them all. */
void warn_of_exposure(const struct broker *broker, bool serves_http);

#endif
