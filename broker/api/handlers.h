/* broker/api/handlers.h: the two functions that each API's file defines.
 *
 * handle_NAME gets the decoded request and a response full of defaults. The reply leaves once it
 * has returned and every hold on the request is released.
 *
 * fail_NAME fills such a response so that it reports `error` for everything that was asked, as
 * Kafka's error responses do. It changes nothing else. */
#ifndef BROKER_API_HANDLERS_H
#define BROKER_API_HANDLERS_H

#include "broker/api/table.h"
#include "broker/request.h"

#define DECLARE_HANDLERS(name, key, old_version, min_version, max_version)    \
    struct name##_req;                                                        \
    struct name##_resp;                                                       \
    void handle_##name(struct request *request, const struct name##_req *req, \
                       struct name##_resp *resp);                             \
    void fail_##name(struct request *request, const struct name##_req *req,   \
                     struct name##_resp *resp, enum kafka_error error);

API_TABLE(DECLARE_HANDLERS)

#undef DECLARE_HANDLERS

#endif
