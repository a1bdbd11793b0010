/* SaslHandshake (key 17), where no login is due. broker/security/login.c serves the others. */
#include "protocol/messages/sasl_handshake.h"

#include "broker/api/handlers.h"

void handle_sasl_handshake(struct request *request, const struct sasl_handshake_req *req,
                           struct sasl_handshake_resp *resp)
{
    fail_sasl_handshake(request, req, resp, KAFKA_ILLEGAL_SASL_STATE);
}

void fail_sasl_handshake(struct request *request, const struct sasl_handshake_req *req,
                         struct sasl_handshake_resp *resp, enum kafka_error error)
{
    (void)request, (void)req;
    resp->error = error;
}
