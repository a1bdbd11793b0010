/* broker/security/password.c: the queue of checks, and the job that salts for the first of them. */
#include "broker/security/password.h"

#include "broker/security/security.h"
#include "broker/security/users.h"

/* Copies, since the client may leave and the user change while the worker runs. */
struct salting {
    struct job job;
    struct str password;
    struct credential_value credentials[SCRAM_HASH_COUNT];
    struct arena arena;

    int opened;               /* The index of the credential that the password opens, or -1. */
    struct digest opened_key; /* Its stored key. */
};

struct passwords {
    struct broker *broker;
    uint8_t key[32];
    struct list waiting;
    struct password_check *current; /* Whom the salting is for; NULL once it has been given up. */
    struct salting salting;
    bool is_salting;
    struct timer turn; /* Verdicts wait for it, as a job may end while the store is closed. */
};

struct digest password_fingerprint(const struct passwords *passwords, struct str password)
{
    return scram_hmac(SCRAM_SHA_256, BYTES_OF(passwords->key), str_bytes(password));
}

static bool is_fingerprint_of(const struct passwords *passwords, const struct digest *known,
                              struct str password)
{
    struct digest given = password_fingerprint(passwords, password);
    return known != NULL && secrets_equal(digest_bytes(&given), digest_bytes(known));
}

static bool is_of_jaas_user(const struct broker *broker, const struct listener_security *listener,
                            struct str name, struct str password)
{
    for (int32_t i = 0; i < broker->config->listener_count; i++) {
        const struct listener_security *each = &broker->security->listeners[i];
        if ((listener == NULL || listener == each) &&
            is_fingerprint_of(broker->security->passwords,
                              map_get(&each->plain_users, str_bytes(name)), password)) {
            return true;
        }
    }
    return false;
}

static bool is_remembered(const struct passwords *passwords, struct str name, struct str password)
{
    const struct user *user = users_find(passwords->broker, name);
    return is_fingerprint_of(passwords, user != NULL ? &user->recent_password : NULL, password);
}

static enum scram_hash hash_at(int index)
{
    return (enum scram_hash)(SCRAM_SHA_256 + index);
}

static void salt(struct job *job)
{
    struct salting *salting = CONTAINER_OF(job, struct salting, job);

    for (int i = 0; i < SCRAM_HASH_COUNT && salting->opened < 0; i++) {
        const struct credential_value *credential = &salting->credentials[i];
        struct digest salted = scram_salt_password(hash_at(i), salting->password, credential->salt,
                                                   credential->iterations);
        struct scram_keys keys = scram_derive_keys(hash_at(i), digest_bytes(&salted));
        if (secrets_equal(digest_bytes(&keys.stored), credential->stored_key)) {
            salting->opened = i;
            salting->opened_key = keys.stored;
        }
    }
}

static void on_salted(struct job *job)
{
    struct passwords *passwords = CONTAINER_OF(job, struct passwords, salting.job);
    passwords->is_salting = false;
    arena_fini(&passwords->salting.arena);
    timer_start(&passwords->turn, 0);
}

/* A credential that the user lacks is stood in for by one that nothing opens. */
static void start_salting(struct passwords *passwords, struct password_check *check)
{
    struct user *user = users_find(passwords->broker, check->name);
    struct salting *salting = &passwords->salting;

    *salting = (struct salting){.job = {salt, on_salted}, .opened = -1};
    salting->password = arena_copy_str(&salting->arena, check->password);
    for (int i = 0; i < SCRAM_HASH_COUNT; i++) {
        const struct credential_value *own = user_credential(user, hash_at(i));
        struct credential_value *copy = &salting->credentials[i];
        copy->iterations = SCRAM_MIN_ITERATIONS;
        if (own != NULL) {
            copy->iterations = own->iterations;
            copy->salt = arena_copy_bytes(&salting->arena, own->salt);
            copy->stored_key = arena_copy_bytes(&salting->arena, own->stored_key);
        }
    }
    passwords->current = check;
    passwords->is_salting = true;
    executor_submit(passwords->broker->runtime->executor, LANE_SYNC, &salting->job);
}

static void conclude(struct password_check *check, enum password_verdict verdict)
{
    password_check_fini(check);
    check->verdict = verdict;
    if (check->wake != NULL) {
        timer_start(check->wake, 0);
    }
}

/* The credential that was opened must still be the user's. */
static enum password_verdict judge(struct passwords *passwords, const struct password_check *check)
{
    const struct salting *salting = &passwords->salting;
    struct user *user = users_find(passwords->broker, check->name);
    const struct credential_value *credential =
        salting->opened >= 0 ? user_credential(user, hash_at(salting->opened)) : NULL;

    if (credential == NULL ||
        !secrets_equal(credential->stored_key, digest_bytes(&salting->opened_key))) {
        return PASSWORD_WRONG;
    }
    user->recent_password = password_fingerprint(passwords, check->password);
    return PASSWORD_RIGHT;
}

/* Clients tend to come in crowds with one password, which is then salted once. */
static void take_turn(struct timer *timer)
{
    struct passwords *passwords = CONTAINER_OF(timer, struct passwords, turn);
    if (passwords->current != NULL) {
        conclude(passwords->current, judge(passwords, passwords->current));
    }
    for (struct password_check *check;
         (check = LIST_POP(&passwords->waiting, struct password_check, link)) != NULL;) {
        if (!is_remembered(passwords, check->name, check->password)) {
            start_salting(passwords, check);
            return;
        }
        conclude(check, PASSWORD_RIGHT);
    }
}

void password_check_start(struct password_check *check, const struct broker *broker,
                          const struct listener_security *listener, struct str name,
                          struct str password)
{
    struct passwords *passwords = broker->security->passwords;
    if (is_of_jaas_user(broker, listener, name, password) ||
        is_remembered(passwords, name, password)) {
        check->verdict = PASSWORD_RIGHT;
        return;
    }
    check->verdict = PASSWORD_PENDING;
    check->passwords = passwords;
    check->name = str_clone(name);
    check->password = str_clone(password);
    list_append(&passwords->waiting, &check->link);
    if (!passwords->is_salting) {
        timer_start(&passwords->turn, 0);
    }
}

void password_check_fini(struct password_check *check)
{
    if (check->verdict != PASSWORD_PENDING) {
        return;
    }
    if (check->passwords->current == check) {
        check->passwords->current = NULL;
    }
    check->verdict = PASSWORD_UNCHECKED;
    list_remove(&check->link);
    str_free(&check->name);
    str_free(&check->password);
}

struct passwords *passwords_new(struct broker *broker)
{
    struct passwords *passwords = NEW(struct passwords);
    passwords->broker = broker;
    secret_fill(passwords->key, sizeof passwords->key);
    list_init(&passwords->waiting);
    timer_init(&passwords->turn, broker->runtime->scheduler, take_turn);
    return passwords;
}

void passwords_free(struct passwords *passwords)
{
    if (passwords == NULL) {
        return;
    }
    ASSERT(passwords->current == NULL && list_is_empty(&passwords->waiting));
    while (passwords->is_salting) {
        ASSERT(executor_wait(passwords->broker->runtime->executor));
    }
    timer_stop(&passwords->turn);
    free(passwords);
}
