/* broker/security/users.c: makes and keeps credentials. */
#include "broker/security/users.h"

#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/store.h"

static void credential_fini(struct credential_value *credential)
{
    bytes_free(&credential->salt);
    bytes_free(&credential->stored_key);
    bytes_free(&credential->server_key);
    credential->iterations = 0;
}

static void user_free(struct user *user)
{
    for (size_t i = 0; i < COUNT_OF(user->credentials); i++) {
        credential_fini(&user->credentials[i]);
    }
    str_free(&user->name);
    free(user);
}

void users_fini(struct users *users)
{
    MAP_FOR_EACH (&users->by_name, struct user, user) {
        user_free(user);
    }
    map_fini(&users->by_name);
}

void users_apply(struct users *users, const struct credential_key *key,
                 const struct credential_value *value)
{
    if (!scram_hash_is_known(key->mechanism)) {
        return; /* Of a later release. */
    }
    struct user *user = map_get(&users->by_name, str_bytes(key->user));
    if (user == NULL) {
        user = NEW(struct user);
        user->name = str_clone(key->user);
        map_put(&users->by_name, str_bytes(user->name), user);
    }
    struct credential_value *credential = &user->credentials[key->mechanism - SCRAM_SHA_256];
    credential_fini(credential);
    user->recent_password = (struct digest){0};

    if (value != NULL) {
        credential->iterations = value->iterations;
        credential->salt = bytes_clone(value->salt);
        credential->stored_key = bytes_clone(value->stored_key);
        credential->server_key = bytes_clone(value->server_key);
    } else if (user->credentials[0].iterations == 0 && user->credentials[1].iterations == 0) {
        user_free(map_remove(&users->by_name, str_bytes(key->user)));
    }
}

enum kafka_error users_store(struct broker *broker, const struct credential_key *key,
                             const struct credential_value *value)
{
    enum kafka_error refusal = metadata_log_store(
        broker->store->cluster->metadata,
        (struct metadata_record){&credential_key_layout, key, &credential_value_layout, value});
    if (refusal == KAFKA_NONE) {
        users_apply(&broker->store->access->users, key, value);
    }
    return refusal;
}

struct user *users_find(const struct broker *broker, struct str name)
{
    return map_get(&broker->store->access->users.by_name, str_bytes(name));
}

const struct credential_value *user_credential(const struct user *user, enum scram_hash hash)
{
    const struct credential_value *credential =
        user != NULL ? &user->credentials[hash - SCRAM_SHA_256] : NULL;
    return credential != NULL && credential->iterations > 0 ? credential : NULL;
}

struct credential_value credential_derive(enum scram_hash hash, struct bytes salt,
                                          int32_t iterations, struct bytes salted_password,
                                          struct arena *arena)
{
    struct scram_keys keys = scram_derive_keys(hash, salted_password);
    return (struct credential_value){
        .iterations = iterations,
        .salt = arena_copy_bytes(arena, salt),
        .stored_key = arena_copy_bytes(arena, digest_bytes(&keys.stored)),
        .server_key = arena_copy_bytes(arena, digest_bytes(&keys.server)),
    };
}

struct credential_value credential_from_password(enum scram_hash hash, struct str password,
                                                 struct arena *arena)
{
    uint8_t salt[SCRAM_SALT_BYTES];
    secret_fill(salt, sizeof salt);
    struct digest salted =
        scram_salt_password(hash, password, BYTES_OF(salt), SCRAM_MIN_ITERATIONS);
    return credential_derive(hash, BYTES_OF(salt), SCRAM_MIN_ITERATIONS, digest_bytes(&salted),
                             arena);
}
