/* IncrementalAlterConfigs (key 44): changes single configs of topics, brokers and groups. */
#include "protocol/messages/incremental_alter_configs.h"

#include "broker/admin/alteration.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"

void handle_incremental_alter_configs(struct request *request,
                                      const struct incremental_alter_configs_req *req,
                                      struct incremental_alter_configs_resp *resp)
{
    struct alteration *alterations =
        ARENA_ARRAY(request->arena, struct alteration, req->resources.count);

    fail_incremental_alter_configs(request, req, resp, KAFKA_NONE);
    for (int32_t r = 0; r < req->resources.count; r++) {
        const struct incremental_alter_configs_req_resource *ask = &req->resources.items[r];
        alterations[r] = (struct alteration){
            .type = ask->type,
            .name = ask->name,
            .changes = ARENA_ARRAY(request->arena, struct config_change, ask->configs.count),
            .change_count = ask->configs.count,
            .error = &resp->resources.items[r].error,
            .error_message = &resp->resources.items[r].error_message,
        };
        for (int32_t c = 0; c < ask->configs.count; c++) {
            const struct incremental_alter_configs_req_config *config = &ask->configs.items[c];
            alterations[r].changes[c] =
                (struct config_change){config->name, config->operation, config->value};
        }
    }
    alterations_apply(request, alterations, req->resources.count, ALTERATION_AMENDS,
                      req->validate_only);
}

void fail_incremental_alter_configs(struct request *request,
                                    const struct incremental_alter_configs_req *req,
                                    struct incremental_alter_configs_resp *resp,
                                    enum kafka_error error)
{
    resp->resources =
        incremental_alter_configs_resp_resource_array(request->arena, req->resources.count);
    for (int32_t i = 0; i < req->resources.count; i++) {
        const struct incremental_alter_configs_req_resource *ask = &req->resources.items[i];
        resp->resources.items[i] = (struct incremental_alter_configs_resp_resource){
            error, wording_of_code(error), ask->type, ask->name};
    }
}
