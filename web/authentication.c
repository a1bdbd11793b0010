/* web/authentication.c: Basic authentication (RFC 7617), and the rule for super users. */
#include "web/authentication.h"

#include "base/base64.h"
#include "broker/security/authorizer.h"
#include "broker/security/security.h"
#include "config/security.h"

enum { MAX_QUOTED_BYTES = 100 };

static bool check_basic(struct exchange *exchange, struct str header)
{
    const struct broker *broker = exchange->site->broker;
    struct buffer decoded = {0};
    struct str scheme;
    struct str name = STR("");

    bool is_basic = str_split(&header, ' ', &scheme) && str_is_folded(scheme, "Basic") &&
                    base64_decode(str_trim(header), &decoded);
    struct str password = buffer_str(&decoded);
    bool has_both = is_basic && str_split(&password, ':', &name) && password.size > 0;
    bool is_known = has_both && security_check_password(broker, NULL, name, password);

    if (is_known) {
        exchange->principal = arena_format(exchange->arena, "User:%.*s", STR_ARG(name));
    } else if (has_both) {
        logger_warn(broker->runtime->logger,
                    "an HTTP login as \"%.*s\" from %s has failed: the user is unknown or the "
                    "password is wrong",
                    (int)MIN(name.size, MAX_QUOTED_BYTES), name.data,
                    exchange->peer.client_host.data + 1);
    }
    bool is_whole_name = memchr(name.data, '\0', name.size) == NULL;
    buffer_fini(&decoded);
    return is_known && is_whole_name;
}

static bool identify(struct exchange *exchange)
{
    struct str header = http_header(exchange->request, "Authorization");
    if (header.data != NULL && check_basic(exchange, header)) {
        return true;
    }
    exchange_add_header(exchange, "WWW-Authenticate",
                        STR("Basic realm=\"klamm\", charset=\"UTF-8\""));
    exchange_fail(exchange, 401, "%s",
                  header.data != NULL
                      ? "the user is unknown or the password is wrong"
                      : "this broker needs a user and a password, by Basic authentication");
    return false;
}

bool authentication_admit(struct exchange *exchange, enum route_access access)
{
    const struct broker *broker = exchange->site->broker;
    bool needs_login = config_needs_credentials(broker->config);

    if (access == ROUTE_FOR_ANYONE || (!needs_login && !broker->config->has_authorizer)) {
        return true;
    }
    if (needs_login && !identify(exchange)) {
        return false;
    }
    if (access == ROUTE_FOR_USERS ||
        security_is_super_user(broker->security, exchange->principal)) {
        return true;
    }
    logger_info(broker->runtime->logger, "%s is denied %.*s on %.*s, which is for super users",
                exchange->principal.data, STR_ARG(exchange->request->method),
                STR_ARG(exchange->target.path));
    exchange_fail(exchange, 403, "this is for super users, and super.users does not list %s",
                  exchange->principal.data);
    return false;
}

bool exchange_may(struct exchange *exchange, enum acl_operation operation,
                  enum acl_resource resource, struct str name)
{
    const struct broker *broker = exchange->site->broker;
    const struct origin origin = {
        .principal = exchange->principal,
        .client_host = exchange->peer.client_host,
    };
    if (!broker->config->has_authorizer || origin_may(broker, &origin, operation, resource, name)) {
        return true;
    }
    struct str denial =
        arena_format(exchange->arena, "%s is denied %s on %s %.*s", exchange->principal.data,
                     acl_word(ACL_OPERATIONS, (int)operation),
                     acl_word(ACL_RESOURCES, (int)resource), STR_ARG(name));
    logger_info(broker->runtime->logger, "%s, over HTTP", denial.data);
    exchange_fail(exchange, 403, "%s", denial.data);
    return false;
}
