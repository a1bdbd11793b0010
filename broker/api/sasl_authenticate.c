/* SaslAuthenticate (key 36), where no login is due. broker/security/login.c serves the others. */
#include "protocol/messages/sasl_authenticate.h"

#include "broker/api/handlers.h"

void handle_sasl_authenticate(struct request *request, const struct sasl_authenticate_req *req,
                              struct sasl_authenticate_resp *resp)
{
    fail_sasl_authenticate(request, req, resp, KAFKA_ILLEGAL_SASL_STATE);
    resp->error_message = STR("no login is in progress on this connection");
}

void fail_sasl_authenticate(struct request *request, const struct sasl_authenticate_req *req,
                            struct sasl_authenticate_resp *resp, enum kafka_error error)
{
    (void)request, (void)req;
    resp->error = error;
}
