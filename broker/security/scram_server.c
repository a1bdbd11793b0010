/* broker/security/scram_server.c: SCRAM-SHA-256 and SCRAM-SHA-512 (RFC 5802). */
#include "base/base64.h"
#include "broker/security/mechanism.h"
#include "broker/security/users.h"

enum { NONCE_LENGTH = 26 };

static const struct credential_value *credential_of(const struct attempt *attempt)
{
    return user_credential(users_find(attempt->broker, buffer_str(&attempt->user)),
                           (enum scram_hash)attempt->mechanism);
}

static bool is_nonce(struct str text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~') {
            return false;
        }
    }
    return text.size > 0;
}

/* `expected` becomes how the client's last message must begin, up to the nonce's end. */
static enum attempt_result challenge(struct attempt *attempt, struct str message)
{
    struct str bare = message;
    struct str identity;
    struct str name;
    struct str nonce;

    bool has_header = take_gs2_header(&bare, &identity);
    struct str rest = bare;
    if (!has_header || !scram_take_attribute(&rest, 'n', &name) ||
        !scram_take_attribute(&rest, 'r', &nonce) || !is_nonce(nonce) ||
        !scram_unescape_name(name, &attempt->user)) {
        return attempt_fail(attempt, "its first message is malformed", NULL);
    }
    const struct credential_value *credential = credential_of(attempt);
    if (credential == NULL) {
        return attempt_fail(attempt, "the user has no credential for this mechanism", NULL);
    }

    buffer_format(&attempt->reply, "r=%.*s", STR_ARG(nonce));
    secret_append_text(&attempt->reply, NONCE_LENGTH);
    buffer_format(&attempt->expected, "c=");
    base64_encode(str_bytes(str_slice(message, 0, message.size - bare.size)), &attempt->expected);
    buffer_format(&attempt->expected, ",%s", buffer_text(&attempt->reply));

    buffer_format(&attempt->reply, ",s=");
    base64_encode(credential->salt, &attempt->reply);
    buffer_format(&attempt->reply, ",i=%d", credential->iterations);
    buffer_append(&attempt->exchange, bare.data, bare.size);
    buffer_format(&attempt->exchange, ",%s,", buffer_text(&attempt->reply));
    return attempt_check_identity(attempt, identity, ATTEMPT_CONTINUES);
}

/* librdkafka before 2.6.1 puts its own nonce once more before the whole one. Kafka allows that. */
static bool repeats_challenge(const struct attempt *attempt, struct str message)
{
    struct str expected = buffer_str(&attempt->expected);
    struct str binding;
    struct str nonce;
    struct str own_binding;
    struct str own_nonce;

    return scram_take_attribute(&expected, 'c', &own_binding) &&
           scram_take_attribute(&expected, 'r', &own_nonce) &&
           scram_take_attribute(&message, 'c', &binding) && str_equal(binding, own_binding) &&
           scram_take_attribute(&message, 'r', &nonce) && str_has_suffix(nonce, own_nonce);
}

static bool is_proof(const struct attempt *attempt, const struct credential_value *credential,
                     struct str text)
{
    enum scram_hash hash = (enum scram_hash)attempt->mechanism;
    struct buffer proof = {0};

    bool is_right = base64_decode(text, &proof) && proof.size == scram_digest(hash, BYTES("")).size;
    if (is_right) {
        struct digest client_key = scram_mask(hash, buffer_bytes(&proof), credential->stored_key,
                                              buffer_bytes(&attempt->exchange));
        struct digest stored_key = scram_digest(hash, digest_bytes(&client_key));
        is_right = secrets_equal(digest_bytes(&stored_key), credential->stored_key);
    }
    buffer_fini(&proof);
    return is_right;
}

static enum attempt_result verify(struct attempt *attempt, struct str message)
{
    const char *comma = message.size > 0 ? memrchr(message.data, ',', message.size) : NULL;
    size_t signed_size = comma != NULL ? (size_t)(comma - message.data) : 0;
    struct str rest = comma != NULL
                          ? str_slice(message, signed_size + 1, message.size - signed_size - 1)
                          : STR("");
    struct str proof;

    if (!scram_take_attribute(&rest, 'p', &proof) || !repeats_challenge(attempt, message)) {
        return attempt_fail(attempt, "its last message does not answer the challenge", NULL);
    }
    buffer_append(&attempt->exchange, message.data, signed_size);
    const struct credential_value *credential = credential_of(attempt);
    if (credential == NULL || !is_proof(attempt, credential, proof)) {
        return attempt_fail(attempt, "the password is wrong", NULL);
    }
    struct digest signature = scram_hmac((enum scram_hash)attempt->mechanism,
                                         credential->server_key, buffer_bytes(&attempt->exchange));
    buffer_format(&attempt->reply, "v=");
    base64_encode(digest_bytes(&signature), &attempt->reply);
    return ATTEMPT_SUCCEEDS;
}

enum attempt_result scram_step(struct attempt *attempt, struct str message)
{
    return attempt->step == 0 ? challenge(attempt, message) : verify(attempt, message);
}
