/* DescribeUserScramCredentials (key 50): lists users with their mechanisms, never their keys. */
#include "protocol/messages/describe_user_scram_credentials.h"

#include "broker/api/handlers.h"
#include "broker/security/access.h"
#include "broker/store.h"

static void describe(const struct user *user, struct arena *arena,
                     struct describe_user_scram_credentials_resp_result *result)
{
    result->user = arena_copy_str(arena, user->name);
    result->credentials.items =
        describe_user_scram_credentials_resp_credential_array(arena, COUNT_OF(user->credentials))
            .items;
    for (enum scram_hash hash = SCRAM_SHA_256; hash <= SCRAM_SHA_512; hash++) {
        const struct credential_value *credential = user_credential(user, hash);
        if (credential != NULL) {
            result->credentials.items[result->credentials.count++] =
                (struct describe_user_scram_credentials_resp_credential){(int8_t)hash,
                                                                         credential->iterations};
        }
    }
}

static void describe_named(struct request *request,
                           const struct describe_user_scram_credentials_req *req,
                           struct describe_user_scram_credentials_resp *resp)
{
    struct map seen = {0};

    for (int32_t i = 0; i < req->users.count; i++) {
        struct str name = req->users.items[i].name;
        struct describe_user_scram_credentials_resp_result *result =
            map_get(&seen, str_bytes(name));
        if (result != NULL) {
            *result = (struct describe_user_scram_credentials_resp_result){
                name, KAFKA_DUPLICATE_RESOURCE, STR("the request names the user twice")};
            continue;
        }
        result = &resp->results.items[resp->results.count++];
        map_put(&seen, str_bytes(name), result);

        const struct user *user = users_find(request->broker, name);
        if (user != NULL) {
            describe(user, request->arena, result);
        } else {
            *result = (struct describe_user_scram_credentials_resp_result){
                name, KAFKA_RESOURCE_NOT_FOUND, STR("there is no such user")};
        }
    }
    map_fini(&seen);
}

void handle_describe_user_scram_credentials(struct request *request,
                                            const struct describe_user_scram_credentials_req *req,
                                            struct describe_user_scram_credentials_resp *resp)
{
    const struct map *users = &request->broker->store->access->users.by_name;
    int32_t most = req->users.count > 0 ? req->users.count : (int32_t)users->count;

    resp->results.items =
        describe_user_scram_credentials_resp_result_array(request->arena, most).items;
    if (req->users.count > 0) {
        describe_named(request, req, resp);
        return;
    }
    MAP_FOR_EACH (users, struct user, user) {
        describe(user, request->arena, &resp->results.items[resp->results.count++]);
    }
}

void fail_describe_user_scram_credentials(struct request *request,
                                          const struct describe_user_scram_credentials_req *req,
                                          struct describe_user_scram_credentials_resp *resp,
                                          enum kafka_error error)
{
    resp->error = error;
    resp->error_message = STR_NULL;
    resp->results =
        describe_user_scram_credentials_resp_result_array(request->arena, req->users.count);
    for (int32_t i = 0; i < req->users.count; i++) {
        resp->results.items[i].error = error;
        resp->results.items[i].error_message = STR_NULL;
    }
}
