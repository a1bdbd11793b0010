/* cli/seed.h: prepares a broker whose ports are not open yet, through its request handlers. */
#ifndef CLI_SEED_H
#define CLI_SEED_H

#include "broker/broker.h"
#include "config/topic_spec.h"

/* dispatch_now, for the user who starts the broker: the rules of the profile hold. */
struct request *seed_ask(struct broker *broker, int16_t key, int16_t version, const void *req);

/* Creates the topics that are missing. One that exists is left as it is, with a warning if it
 * differs. Returns 0, or -EINVAL with the first refusal. */
int seed_topics(struct broker *broker, const struct topic_specs *topics, struct error *error);

#endif
