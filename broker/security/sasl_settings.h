/* broker/security/sasl_settings.h: reads a listener's mechanisms, and their JAAS options. */
#ifndef BROKER_SECURITY_SASL_SETTINGS_H
#define BROKER_SECURITY_SASL_SETTINGS_H

#include "broker/security/security.h"

/* Refuses settings under which Kafka would check more than klamm can. */
int sasl_settings_read(struct broker *broker, const struct listener_config *config,
                       struct listener_security *listener, struct error *error);

#endif
