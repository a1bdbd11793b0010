/* AlterUserScramCredentials (key 51): sets and deletes credentials, one for each user. */
#include "protocol/messages/alter_user_scram_credentials.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/store.h"
#include "protocol/security/openssl.h"

/* A deletion, or with `upsertion` one of those. */
struct change {
    struct credential_key key;
    const struct alter_user_scram_credentials_req_upsertion *upsertion;
    bool is_repeated;
};

/* One for each user, in the order of their results, which get the names. */
static struct change *list_changes(struct arena *arena,
                                   const struct alter_user_scram_credentials_req *req,
                                   struct alter_user_scram_credentials_resp *resp)
{
    int32_t count = req->deletions.count + req->upsertions.count;
    struct change *changes = ARENA_ARRAY(arena, struct change, count);
    struct map seen = {0};

    resp->results.items = alter_user_scram_credentials_resp_result_array(arena, count).items;
    for (int32_t i = 0; i < count; i++) {
        struct change change = {0};
        if (i < req->deletions.count) {
            change.key.user = req->deletions.items[i].name;
            change.key.mechanism = req->deletions.items[i].mechanism;
        } else {
            change.upsertion = &req->upsertions.items[i - req->deletions.count];
            change.key =
                (struct credential_key){change.upsertion->name, change.upsertion->mechanism};
        }
        struct change *earlier = map_get(&seen, str_bytes(change.key.user));
        if (earlier != NULL) {
            earlier->is_repeated = true;
        } else {
            changes[resp->results.count] = change;
            map_put(&seen, str_bytes(change.key.user), &changes[resp->results.count]);
            resp->results.items[resp->results.count++].user = change.key.user;
        }
    }
    map_fini(&seen);
    return changes;
}

static enum kafka_error check(const struct broker *broker, const struct change *change,
                              struct error *why)
{
    const struct alter_user_scram_credentials_req_upsertion *upsertion = change->upsertion;
    const struct user *user = users_find(broker, change->key.user);

    if (change->is_repeated) {
        return error_set(why, KAFKA_DUPLICATE_RESOURCE, "one request can change a user only once");
    }
    if (change->key.user.size == 0) {
        return error_set(why, KAFKA_UNACCEPTABLE_CREDENTIAL, "the user's name is empty");
    }
    if (!scram_hash_is_known(change->key.mechanism)) {
        return error_set(why, KAFKA_UNSUPPORTED_SASL_MECHANISM, "the SCRAM mechanism is unknown");
    }
    if (upsertion == NULL) {
        return user_credential(user, (enum scram_hash)change->key.mechanism) != NULL
                   ? KAFKA_NONE
                   : error_set(why, KAFKA_RESOURCE_NOT_FOUND, "there is no such credential");
    }
    if (upsertion->iterations < SCRAM_MIN_ITERATIONS ||
        upsertion->iterations > SCRAM_MAX_ITERATIONS ||
        upsertion->salt.size > USER_MAX_SALT_BYTES) {
        return error_set(why, KAFKA_UNACCEPTABLE_CREDENTIAL,
                         "a credential needs %d to %d iterations, and at most %d bytes of salt",
                         SCRAM_MIN_ITERATIONS, SCRAM_MAX_ITERATIONS, USER_MAX_SALT_BYTES);
    }
    if (user == NULL && broker->store->access->users.by_name.count >= USERS_MAX) {
        return error_set(why, KAFKA_POLICY_VIOLATION, "there are %d users already", USERS_MAX);
    }
    return openssl_load(why) == 0 ? KAFKA_NONE : KAFKA_UNKNOWN_SERVER_ERROR;
}

static enum kafka_error store(struct request *request, const struct change *change)
{
    const struct alter_user_scram_credentials_req_upsertion *upsertion = change->upsertion;
    if (upsertion == NULL) {
        return users_store(request->broker, &change->key, NULL);
    }
    struct credential_value credential =
        credential_derive((enum scram_hash)upsertion->mechanism, upsertion->salt,
                          upsertion->iterations, upsertion->salted_password, request->arena);
    return users_store(request->broker, &change->key, &credential);
}

void handle_alter_user_scram_credentials(struct request *request,
                                         const struct alter_user_scram_credentials_req *req,
                                         struct alter_user_scram_credentials_resp *resp)
{
    const struct change *changes = list_changes(request->arena, req, resp);

    for (int32_t i = 0; i < resp->results.count; i++) {
        struct alter_user_scram_credentials_resp_result *result = &resp->results.items[i];
        struct error why;
        result->error = check(request->broker, &changes[i], &why);
        if (result->error != KAFKA_NONE) {
            result->error_message = arena_copy_str(request->arena, str_from(why.message));
        } else {
            result->error_message = STR_NULL;
            result->error = store(request, &changes[i]);
            request_await_metadata(request, &result->error);
        }
    }
}

void fail_alter_user_scram_credentials(struct request *request,
                                       const struct alter_user_scram_credentials_req *req,
                                       struct alter_user_scram_credentials_resp *resp,
                                       enum kafka_error error)
{
    list_changes(request->arena, req, resp);
    for (int32_t i = 0; i < resp->results.count; i++) {
        resp->results.items[i].error = error;
        resp->results.items[i].error_message = wording_of_code(error);
    }
}
