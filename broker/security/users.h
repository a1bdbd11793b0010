/* broker/security/users.h: the users that can log in, each with salted SCRAM credentials. */
#ifndef BROKER_SECURITY_USERS_H
#define BROKER_SECURITY_USERS_H

#include "base/map.h"
#include "broker/broker.h"
#include "protocol/messages/security_records.h"
#include "protocol/security/scram.h"

enum { USERS_MAX = 100000, USER_MAX_SALT_BYTES = 1024 };

struct user {
    struct str name;
    struct credential_value credentials[SCRAM_HASH_COUNT]; /* 0 iterations for none. */
    struct digest recent_password; /* The password_fingerprint of one that was right. */
};

/* A zeroed set is empty. */
struct users {
    struct map by_name;
};

void users_fini(struct users *users);

/* Copies what it keeps. A NULL value deletes the credential. */
void users_apply(struct users *users, const struct credential_key *key,
                 const struct credential_value *value);

/* Stores and applies a change. Fails only with KAFKA_STORAGE_ERROR. */
enum kafka_error users_store(struct broker *broker, const struct credential_key *key,
                             const struct credential_value *value);

/* Both give NULL if there is none. `user` may be NULL. */
struct user *users_find(const struct broker *broker, struct str name);
const struct credential_value *user_credential(const struct user *user, enum scram_hash hash);

/* What is kept of a salted password. It lives in `arena`. These two need openssl_load. */
struct credential_value credential_derive(enum scram_hash hash, struct bytes salt,
                                          int32_t iterations, struct bytes salted_password,
                                          struct arena *arena);
struct credential_value credential_from_password(enum scram_hash hash, struct str password,
                                                 struct arena *arena);

#endif
