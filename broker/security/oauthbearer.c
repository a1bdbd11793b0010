/* broker/security/oauthbearer.c: OAUTHBEARER (RFC 7628), with Kafka's unsigned development tokens.
 */
#include <jansson.h>

#include "base/base64.h"
#include "broker/security/mechanism.h"

#define INVALID_TOKEN "{\"status\":\"invalid_token\"}"

/* "\1key=value\1...\1\1", of which only `auth` matters. */
static bool find_token(struct str pairs, struct str *token)
{
    struct str pair;
    struct str key;
    struct str scheme;

    if (!str_has_prefix(pairs, STR("\1")) || !str_has_suffix(pairs, STR("\1\1"))) {
        return false;
    }
    while (str_split(&pairs, '\1', &pair)) {
        if (str_split(&pair, '=', &key) && str_is(key, "auth") && str_split(&pair, ' ', &scheme)) {
            *token = str_trim(pair);
            return str_is_folded(scheme, "bearer") && token->size > 0;
        }
    }
    return false;
}

/* NULL unless the next part of the token is JSON. */
static json_t *take_json(struct str *token)
{
    struct buffer text = {0};
    struct str part;
    json_t *json = str_split(token, '.', &part) && base64_decode(part, &text)
                       ? json_loadb(buffer_text(&text), text.size, 0, NULL)
                       : NULL;
    buffer_fini(&text);
    return json;
}

static struct str text_of(const json_t *json)
{
    return (struct str){json_string_value(json), json_string_length(json)};
}

static bool lists_word(struct str words, struct str wanted)
{
    for (struct str word; str_split(&words, ' ', &word);) {
        if (str_equal(word, wanted)) {
            return true;
        }
    }
    return false;
}

static bool has_scope(const json_t *scope, struct str required)
{
    for (struct str wanted; str_split(&required, ' ', &wanted);) {
        bool is_there = wanted.size == 0 || lists_word(text_of(scope), wanted);
        for (size_t i = 0; !is_there && i < json_array_size(scope); i++) {
            is_there = str_equal(str_trim(text_of(json_array_get(scope, i))), wanted);
        }
        if (!is_there) {
            return false;
        }
    }
    return true;
}

/* Returns what is wrong, or NULL. */
static const char *check_times(struct attempt *attempt, const json_t *claims)
{
    const json_t *expiry = json_object_get(claims, "exp");
    const json_t *issue = json_object_get(claims, "iat");
    double now_ms = (double)clock_wall_ms(attempt->broker->runtime->clock);
    double skew_ms = (double)attempt->listener->token_rules.clock_skew_ms;
    double expires_ms = json_number_value(expiry) * 1000;
    double issued_ms = json_number_value(issue) * 1000;

    if (!json_is_number(expiry) || (issue != NULL && !json_is_number(issue))) {
        return "its token's exp is missing, or its exp or iat is no number";
    }
    if (now_ms - skew_ms >= expires_ms) {
        return "its token has expired";
    }
    if (issue != NULL && (now_ms + skew_ms < issued_ms || expires_ms <= issued_ms)) {
        return "its token's iat is in the future";
    }
    attempt->expires_ms = expires_ms < 1      ? 1
                          : expires_ms < 1e18 ? (int64_t)(expires_ms + 0.5)
                                              : INT64_MAX;
    return NULL;
}

/* Sets the cause and the reply if the token will not do. */
static void check_token(struct attempt *attempt, struct str token)
{
    const struct token_rules *rules = &attempt->listener->token_rules;
    json_t *header = take_json(&token);
    json_t *claims = take_json(&token);
    struct str user = str_trim(text_of(json_object_get(claims, rules->principal_claim.data)));

    buffer_append(&attempt->user, user.data, user.size);
    if (!str_is(text_of(json_object_get(header, "alg")), "none") || token.size > 0) {
        attempt->cause = "its token is not an unsigned JWT";
    } else if (user.size == 0) {
        attempt->cause = "its token names no user";
    } else {
        attempt->cause = check_times(attempt, claims);
    }

    if (attempt->cause != NULL) {
        buffer_format(&attempt->reply, INVALID_TOKEN);
    } else if (!has_scope(json_object_get(claims, rules->scope_claim.data),
                          rules->required_scope)) {
        attempt->cause = "its token lacks the required scope";
        buffer_format(&attempt->reply, "{\"status\":\"insufficient_scope\", \"scope\":\"[%s]\"}",
                      rules->required_scope.data);
    }
    json_decref(header);
    json_decref(claims);
}

/* A bad token is answered with a challenge that says so. The attempt fails once the client has
 * acknowledged that. */
enum attempt_result oauthbearer_step(struct attempt *attempt, struct str message)
{
    struct str identity;
    struct str token;

    if (attempt->step > 0) {
        return attempt_fail(attempt, attempt->cause, buffer_text(&attempt->expected));
    }
    if (!take_gs2_header(&message, &identity) || !find_token(message, &token)) {
        return attempt_fail(attempt, "its message is malformed", NULL);
    }
    check_token(attempt, token);
    if (attempt->cause != NULL) {
        buffer_append(&attempt->expected, attempt->reply.data, attempt->reply.size);
        return ATTEMPT_CONTINUES;
    }
    return attempt_check_identity(attempt, identity, ATTEMPT_SUCCEEDS);
}
