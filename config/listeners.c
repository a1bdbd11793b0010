/* config/listeners.c: reads listeners, their protocols and their advertised addresses. */
#include "config/listeners.h"

#include <ctype.h>

#include "config/layers.h"

enum { MAX_PORT = 65535, MAX_HOST_BYTES = 255, MAX_NAME_BYTES = 255 };

struct endpoint {
    struct str name; /* In upper case, and terminated like the host. */
    struct str host;
    int32_t port;
};

static bool consists_of(struct str text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (!isalnum(c) && (c == '\0' || strchr(punctuation, c) == NULL)) {
            return false;
        }
    }
    return true;
}

static bool host_parse(struct str text, struct str *host)
{
    bool has_brackets = str_has_prefix(text, STR("[")) && str_has_suffix(text, STR("]"));
    *host = has_brackets ? str_slice(text, 1, text.size - 2) : text;
    return host->size <= MAX_HOST_BYTES && consists_of(*host, "-._:%");
}

bool address_parse(struct str text, struct str *host, int32_t *port)
{
    size_t digits_at = text.size;
    while (digits_at > 0 && isdigit((unsigned char)text.data[digits_at - 1])) {
        digits_at--;
    }
    int64_t number;
    if (digits_at == 0 || text.data[digits_at - 1] != ':' ||
        !str_to_int64(str_slice(text, digits_at, text.size - digits_at), &number) ||
        number > MAX_PORT) {
        return false;
    }
    *port = (int32_t)number;
    return host_parse(str_slice(text, 0, digits_at - 1), host);
}

bool address_parse_host(struct str text, struct str *host, int32_t *port)
{
    *port = 0;
    bool has_port =
        text.size > 0 && memchr(text.data, ':', text.size) && !str_has_suffix(text, STR("]"));
    return (has_port ? address_parse(text, host, port) : host_parse(text, host)) && host->size > 0;
}

static struct str upper_copy(struct arena *arena, struct str text)
{
    char *copy = arena_alloc(arena, text.size + 1, 1);
    for (size_t i = 0; i < text.size; i++) {
        copy[i] = (char)toupper((unsigned char)text.data[i]);
    }
    return (struct str){copy, text.size};
}

static int endpoint_parse(struct arena *arena, const char *key, struct str text,
                          struct endpoint *endpoint, struct error *error)
{
    struct str rest = text;
    struct str name;
    struct str host;
    str_split(&rest, ':', &name);
    if (name.size == 0 || name.size > MAX_NAME_BYTES || !consists_of(name, "-_.") ||
        !str_has_prefix(rest, STR("//")) ||
        !address_parse(str_slice(rest, 2, rest.size - 2), &host, &endpoint->port)) {
        return error_set(error, -EINVAL,
                         "%s cannot hold \"%.*s\": each entry must be NAME://HOST:PORT, with a "
                         "port from 0 to %d",
                         key, STR_ARG(text), MAX_PORT);
    }
    endpoint->name = upper_copy(arena, name);
    endpoint->host = arena_copy_str(arena, host);
    return 0;
}

static bool list_has(struct str list, struct str name)
{
    struct str item;
    for (struct str rest = key_list(list); key_list_next(&rest, &item);) {
        if (str_is_folded(item, name.data)) {
            return true;
        }
    }
    return false;
}

/* Null if the map does not name the listener. */
static struct str mapped_protocol(struct str map, struct str name)
{
    struct str entry;
    for (struct str rest = key_list(map); key_list_next(&rest, &entry);) {
        struct str entry_name;
        str_split(&entry, ':', &entry_name);
        if (entry.data != NULL && str_is_folded(str_trim(entry_name), name.data)) {
            return str_trim(entry);
        }
    }
    return STR_NULL;
}

/* A listener that the map leaves out may be named after its protocol. */
static int read_protocol(struct str map, struct listener_config *listener, struct error *error)
{
    struct str mapped = mapped_protocol(map, listener->name);
    struct str protocol = mapped.data != NULL ? mapped : listener->name;
    bool has_both = str_is_folded(protocol, "SASL_SSL");

    listener->has_tls = has_both || str_is_folded(protocol, "SSL");
    listener->has_sasl = has_both || str_is_folded(protocol, "SASL_PLAINTEXT");
    if (listener->has_tls || listener->has_sasl || str_is_folded(protocol, "PLAINTEXT")) {
        return 0;
    }
    if (mapped.data == NULL) {
        return error_set(error, -EINVAL,
                         "listener %s has no protocol: add %s:PLAINTEXT to "
                         "listener.security.protocol.map",
                         listener->name.data, listener->name.data);
    }
    return error_set(error, -EINVAL,
                     "listener %s asks for %.*s: choose PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                     listener->name.data, STR_ARG(protocol));
}

static struct listener_config *find_listener(struct broker_config *config, struct str name)
{
    for (int32_t i = 0; i < config->listener_count; i++) {
        if (str_equal(config->listeners[i].name, name)) {
            return &config->listeners[i];
        }
    }
    return NULL;
}

static int check_ports(const struct broker_config *config, const struct endpoint *endpoint,
                       struct error *error)
{
    if (endpoint->port > MAX_PORT - (config->brokers - 1)) {
        return error_set(error, -EINVAL, "%d brokers from port %d up would pass port %d",
                         config->brokers, endpoint->port, MAX_PORT);
    }
    return 0;
}

static int check_overlap(const struct broker_config *config, const struct endpoint *endpoint,
                         struct error *error)
{
    for (int32_t i = 0; endpoint->port != 0 && i < config->listener_count; i++) {
        const struct listener_config *other = &config->listeners[i];
        if (other->port != 0 && abs(other->port - endpoint->port) < config->brokers &&
            str_equal(other->host, endpoint->host)) {
            return error_set(error, -EINVAL,
                             "listeners %s and %s would share port %d: keep their ports at least "
                             "%d apart",
                             other->name.data, endpoint->name.data,
                             MAX(other->port, endpoint->port), config->brokers);
        }
    }
    return 0;
}

static int add_listener(struct broker_config *config, const struct endpoint *endpoint,
                        struct error *error)
{
    if (find_listener(config, endpoint->name) != NULL) {
        return error_set(error, -EINVAL, "listeners names %s twice", endpoint->name.data);
    }
    struct str map = layers_resolve_named(config, "listener.security.protocol.map").value.text;
    struct listener_config listener = {
        .name = endpoint->name,
        .host = endpoint->host,
        .port = endpoint->port,
    };
    if (read_protocol(map, &listener, error) < 0 || check_ports(config, endpoint, error) < 0 ||
        check_overlap(config, endpoint, error) < 0) {
        return -EINVAL;
    }
    config->listeners[config->listener_count++] = listener;
    return 0;
}

/* `is_stale` says that the listeners were replaced after these addresses were written. */
static int advertise(struct broker_config *config, const struct endpoint *endpoint, bool is_stale,
                     struct error *error)
{
    struct listener_config *listener = find_listener(config, endpoint->name);
    if (listener == NULL) {
        return is_stale ? 0
                        : error_set(error, -EINVAL,
                                    "advertised.listeners names %s, which is not among listeners",
                                    endpoint->name.data);
    }
    if (str_is(endpoint->host, "0.0.0.0") || str_is(endpoint->host, "::")) {
        return error_set(error, -EINVAL,
                         "clients cannot connect to the advertised address %s: advertise a name "
                         "or address at which they reach this machine",
                         endpoint->host.data);
    }
    listener->advertised_host = endpoint->host.size > 0 ? endpoint->host : STR_NULL;
    listener->advertised_port = endpoint->port;
    return check_ports(config, endpoint, error);
}

/* Leaves out the controllers. `endpoints` has room for CONFIG_MAX_LISTENERS. */
static int read_endpoints(struct broker_config *config, const char *key,
                          const struct resolved *list, struct endpoint *endpoints, size_t *count,
                          struct error *error)
{
    struct str controllers = layers_resolve_named(config, "controller.listener.names").value.text;
    *count = 0;
    struct str item;
    for (struct str rest = key_list(list->value.text); key_list_next(&rest, &item);) {
        struct endpoint endpoint;
        if (item.size == 0) {
            continue;
        }
        if (endpoint_parse(&config->arena, key, item, &endpoint, error) < 0) {
            return -EINVAL;
        }
        if (list_has(controllers, endpoint.name)) {
            continue;
        }
        if (*count == CONFIG_MAX_LISTENERS) {
            return error_set(error, -EINVAL, "%s has more than %d entries", key,
                             CONFIG_MAX_LISTENERS);
        }
        endpoints[(*count)++] = endpoint;
    }
    return 0;
}

static int resolve_bound(struct broker_config *config, const struct resolved *bound,
                         struct error *error)
{
    struct endpoint endpoints[CONFIG_MAX_LISTENERS];
    size_t count;
    int rc = read_endpoints(config, "listeners", bound, endpoints, &count, error);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        rc = add_listener(config, &endpoints[i], error);
    }
    if (rc == 0 && count == 0) {
        error_format(error,
                     "listeners has none for clients: add one such as PLAINTEXT://localhost:9092");
        rc = -EINVAL;
    }
    return rc < 0 ? setting_blame(&bound->setting, error) : 0;
}

static int resolve_advertised(struct broker_config *config, const struct resolved *bound,
                              struct error *error)
{
    struct resolved list = layers_resolve_named(config, "advertised.listeners");
    struct resolved first = layers_resolve_named(config, "klamm.advertise");
    bool replaces_first = first.has_value && first.setting.source >= list.setting.source;
    struct endpoint replacement = {.name = config->listeners[0].name};

    struct endpoint endpoints[CONFIG_MAX_LISTENERS];
    size_t count;
    int rc = read_endpoints(config, "advertised.listeners", &list, endpoints, &count, error);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        if (!replaces_first || !str_equal(endpoints[i].name, replacement.name)) {
            rc = advertise(config, &endpoints[i], list.setting.source < bound->setting.source,
                           error);
        }
    }
    if (rc < 0) {
        return setting_blame(&list.setting, error);
    }
    if (!replaces_first) {
        return 0;
    }
    ASSERT(address_parse_host(first.value.text, &replacement.host, &replacement.port));
    replacement.host = arena_copy_str(&config->arena, replacement.host);
    rc = advertise(config, &replacement, false, error);
    return rc < 0 ? setting_blame(&first.setting, error) : 0;
}

static int resolve_allowed_hosts(struct broker_config *config, struct error *error)
{
    struct resolved allowed = layers_resolve_named(config, "klamm.http.allowed.hosts");
    struct http_config *http = &config->http;
    struct str host;

    size_t count = 0;
    for (struct str rest = key_list(allowed.value.text); key_list_next(&rest, &host);) {
        count++;
    }
    http->allowed_hosts = ARENA_ARRAY(&config->arena, struct str, count);
    for (struct str rest = key_list(allowed.value.text); key_list_next(&rest, &host);) {
        if (!str_is(host, "*") && !consists_of(host, "-._")) {
            error_format(error,
                         "klamm.http.allowed.hosts cannot hold \"%.*s\": each entry must be a name "
                         "without a port, a domain that starts with a dot, or *",
                         STR_ARG(host));
            return setting_blame(&allowed.setting, error);
        }
        http->allowed_hosts[http->allowed_host_count++] = arena_copy_str(&config->arena, host);
    }
    return 0;
}

static int resolve_http(struct broker_config *config, struct error *error)
{
    struct resolved address = layers_resolve_named(config, "klamm.http");
    struct http_config *http = &config->http;
    http->is_default = address.setting.source == SETTING_DEFAULT;
    http->is_enabled = address_parse(address.value.text, &http->host, &http->port);
    http->host = arena_copy_str(&config->arena, http->host);
    http->schemas_topic = arena_copy_str(
        &config->arena, layers_resolve_named(config, "klamm.schemas.topic").value.text);
    return resolve_allowed_hosts(config, error);
}

int listeners_resolve(struct broker_config *config, struct error *error)
{
    int rc = resolve_http(config, error);
    if (rc < 0) {
        return rc;
    }
    struct resolved bound = layers_resolve_named(config, "listeners");
    rc = resolve_bound(config, &bound, error);
    return rc < 0 ? rc : resolve_advertised(config, &bound, error);
}
