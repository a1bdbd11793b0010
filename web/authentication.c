/* web/authentication.c: Basic authentication (RFC 7617), and the rule for super users. */
#include "web/authentication.h"

#include "base/base64.h"
#include "broker/security/authorizer.h"
#include "broker/security/security.h"
#include "config/security.h"

enum { MAX_QUOTED_BYTES = 100 };

#define WRONG_LOGIN "the user is unknown or the password is wrong"

/* Lives in the exchange's arena. */
struct admission {
    struct exchange *exchange;
    enum route_access access;
    void (*on_admitted)(struct exchange *exchange);
    struct str name;
    struct password_check check;
    struct timer wake;
};

/* False unless the header has a name and a password. Both live in the arena. */
static bool read_basic(struct str header, struct arena *arena, struct str *name,
                       struct str *password)
{
    struct buffer decoded = {0};
    struct str scheme;

    bool is_basic = str_split(&header, ' ', &scheme) && str_is_folded(scheme, "Basic") &&
                    base64_decode(str_trim(header), &decoded);
    *password = arena_copy_str(arena, buffer_str(&decoded));
    buffer_fini(&decoded);
    return is_basic && str_split(password, ':', name) && password->size > 0 &&
           memchr(name->data, '\0', name->size) == NULL;
}

static void challenge(struct exchange *exchange, const char *message)
{
    exchange_add_header(exchange, "WWW-Authenticate",
                        STR("Basic realm=\"klamm\", charset=\"UTF-8\""));
    exchange_fail(exchange, 401, "%s", message);
}

/* Replies with 403 if not. */
static bool may_use(struct exchange *exchange, enum route_access access)
{
    const struct broker *broker = exchange->site->broker;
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

static void follow_verdict(const struct admission *admission)
{
    struct exchange *exchange = admission->exchange;
    struct str name = admission->name;

    if (admission->check.verdict != PASSWORD_RIGHT) {
        logger_warn(exchange->site->runtime->logger,
                    "an HTTP login as \"%.*s\" from %s has failed: " WRONG_LOGIN,
                    (int)MIN(name.size, MAX_QUOTED_BYTES), name.data,
                    exchange->peer.client_host.data + 1);
        challenge(exchange, WRONG_LOGIN);
        return;
    }
    exchange->principal = arena_format(exchange->arena, "User:%.*s", STR_ARG(name));
    if (may_use(exchange, admission->access)) {
        admission->on_admitted(exchange);
    }
}

static void on_verdict(struct timer *timer)
{
    struct admission *admission = CONTAINER_OF(timer, struct admission, wake);
    struct exchange *exchange = admission->exchange;

    exchange->state = NULL;
    exchange->on_gone = NULL;
    follow_verdict(admission);
    exchange_release(exchange);
}

static void on_gone(struct exchange *exchange)
{
    struct admission *admission = exchange->state;
    password_check_fini(&admission->check);
    timer_stop(&admission->wake);
    exchange_release(exchange);
}

static void identify(struct exchange *exchange, enum route_access access,
                     void (*on_admitted)(struct exchange *exchange))
{
    struct str header = http_header(exchange->request, "Authorization");
    struct admission *admission = ARENA_NEW(exchange->arena, struct admission);
    struct str password;

    *admission = (struct admission){exchange, access, on_admitted, .check = {&admission->wake}};
    if (header.data == NULL) {
        challenge(exchange, "this broker needs a user and a password, by Basic authentication");
        return;
    }
    if (!read_basic(header, exchange->arena, &admission->name, &password)) {
        challenge(exchange, WRONG_LOGIN);
        return;
    }
    timer_init(&admission->wake, exchange->site->runtime->scheduler, on_verdict);
    password_check_start(&admission->check, exchange->site->broker, NULL, admission->name,
                         password);
    if (admission->check.verdict != PASSWORD_PENDING) {
        follow_verdict(admission);
        return;
    }
    exchange->state = admission;
    exchange->on_gone = on_gone;
    exchange_hold(exchange);
}

void authentication_admit(struct exchange *exchange, enum route_access access,
                          void (*on_admitted)(struct exchange *exchange))
{
    const struct broker_config *config = exchange->site->broker->config;

    if (access != ROUTE_FOR_ANYONE && config_needs_credentials(config)) {
        identify(exchange, access, on_admitted);
    } else if (access == ROUTE_FOR_ANYONE || !config->has_authorizer || may_use(exchange, access)) {
        on_admitted(exchange);
    }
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
