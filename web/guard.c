/* web/guard.c: the checks of Host, Origin and Sec-Fetch-Site. */
#include "web/guard.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "web/http/url.h"

/* Reserved for private use. They cover Docker's, Kubernetes' and mDNS's names. */
static const char *const private_domains[] = {".localhost", ".internal", ".local", ".test", ".svc"};

void guard_allow(struct guard *guard, struct str host)
{
    if (host.size > 0) {
        VEC_PUSH(&guard->hosts, str_clone(host));
    }
}

void guard_fini(struct guard *guard)
{
    for (size_t i = 0; i < guard->hosts.count; i++) {
        str_free(&guard->hosts.items[i]);
    }
    VEC_FINI(&guard->hosts);
}

static bool is_address(struct str host)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr address;
    return (size_t)snprintf(text, sizeof text, "%.*s", STR_ARG(host)) < sizeof text &&
           (inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1);
}

static bool matches(struct str host, const char *pattern)
{
    size_t size = strlen(pattern);
    if (pattern[0] == '.' && host.size > size) {
        host = str_slice(host, host.size - size, size);
    }
    return strcmp(pattern, "*") == 0 || str_is_folded(host, pattern);
}

static bool is_allowed(const struct guard *guard, struct str host)
{
    /* A name without a dot is localhost, or a container or machine on the user's own network. */
    if (memchr(host.data, '.', host.size) == NULL || is_address(host)) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(private_domains); i++) {
        if (matches(host, private_domains[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < guard->hosts.count; i++) {
        if (matches(host, guard->hosts.items[i].data)) {
            return true;
        }
    }
    return false;
}

static int check_host(const struct guard *guard, const struct http_message *request,
                      struct error *error)
{
    size_t count = http_header_count(request, "Host");
    if (count == 0 && request->is_http_1_0) {
        return 0; /* No browser. */
    }
    if (count != 1) {
        return error_set(error, 400, "a request needs exactly one Host header");
    }
    struct str host = http_header(request, "Host");
    struct url_authority authority;
    if (!url_parse_authority(host, &authority) || authority.host.size == 0) {
        return error_set(error, 400, "the Host header is not a host and port: %s", host.data);
    }
    if (!is_allowed(guard, authority.host)) {
        return error_set(error, 403,
                         "klamm does not answer to the name %.*s; if it is yours, add it to "
                         "klamm.http.allowed.hosts",
                         STR_ARG(authority.host));
    }
    return 0;
}

/* Either scheme will do, as a proxy in front may have ended TLS. */
static bool is_own_origin(struct str origin, struct str host)
{
    struct str scheme = str_has_prefix(origin, STR("https://")) ? STR("https://") : STR("http://");
    return host.data != NULL && str_has_prefix(origin, scheme) &&
           str_is_folded(str_slice(origin, scheme.size, origin.size - scheme.size), host.data);
}

/* A page that embeds a URL, as an image for one, sends no Origin. Following a link is fine. */
static bool is_embedded_elsewhere(const struct http_message *request)
{
    struct str site = http_header(request, "Sec-Fetch-Site");
    bool is_link = str_is(request->method, "GET") &&
                   str_is(http_header(request, "Sec-Fetch-Dest"), "document");
    return (str_is(site, "cross-site") || str_is(site, "same-site")) && !is_link;
}

int guard_check(const struct guard *guard, const struct http_message *request, struct error *error)
{
    int status = check_host(guard, request, error);
    if (status != 0) {
        return status;
    }
    struct str origin = http_header(request, "Origin");
    if (origin.data != NULL && !is_own_origin(origin, http_header(request, "Host"))) {
        return error_set(error, 403, "only klamm's own pages may call it, and the Origin is %s",
                         origin.data);
    }
    if (is_embedded_elsewhere(request)) {
        return error_set(error, 403, "only klamm's own pages may call it, and this is another's");
    }
    return 0;
}
