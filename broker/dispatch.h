/* broker/dispatch.h: the one door to the request handlers, for sockets and callers in process. */
#ifndef BROKER_DISPATCH_H
#define BROKER_DISPATCH_H

#include "broker/request.h"

struct served_api {
    const struct api *schema;
    int16_t old_version; /* The lowest, where versions from before Kafka 4 are served. */
    int16_t min_version;
    int16_t max_version;
    void (*handle)(struct request *request);
    void (*fail)(struct request *request, enum kafka_error error);
};

/* NULL if the API is not served. */
const struct served_api *api_find(int16_t key);

/* Walks the served APIs in order of key: start with NULL, end at NULL. */
const struct served_api *api_next(const struct served_api *previous);

int16_t api_min_version(const struct served_api *api, const struct broker_config *config);

/* Runs a request whose `api`, `version` and `req` are set. Its `on_complete` is called exactly
 * once, possibly before this returns. A Produce only stages its batches: follow the last of a
 * run with cluster_commit. */
void dispatch(struct request *request);

/* For start-up and for the broker's own needs: runs one request and blocks until it is complete,
 * which is at once unless a flush setting makes it wait for the disk. It must not be one that
 * waits for clients or for time. `req` is borrowed. Free the result with request_free. */
struct request *dispatch_now(struct broker *broker, const struct origin *origin, int16_t key,
                             int16_t version, const void *req);

#endif
