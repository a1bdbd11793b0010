/* web/http/client.h: one blocking HTTP request on a connection of its own, for commands. */
#ifndef WEB_HTTP_CLIENT_H
#define WEB_HTTP_CLIENT_H

#include "web/http/parser.h"

enum { HTTP_CLIENT_MAX_BODY_BYTES = 512 << 20 };

struct tls_options;

struct http_call {
    const char *url;               /* "[http[s]://][user:password@]host[:port][/prefix]". */
    const struct tls_options *tls; /* For HTTPS; NULL to trust what the system does. */
    struct str credentials;        /* "user:password", unless the URL has them; may be null. */
    const char *method;
    const char *target; /* Encoded. It follows the URL's prefix. */
    struct bytes body;  /* JSON; may be null. */
    int64_t timeout_ms; /* The longest wait for any progress; 0 for no limit. */

    /* May be NULL. Sees the body of a 2xx response as it grows, and may take from its front.
     * Anything but 0 ends the call with that result. */
    int (*on_body)(void *context, struct buffer *body, struct error *error);
    void *context;
};

/* Any status is a success, and then the caller frees `*response`. Failures are negative errnos:
 * -EINVAL for the URL, -ECONNREFUSED, -ETIMEDOUT, -EBADMSG for what is not HTTP, and so on. */
int http_call(const struct http_call *call, struct http_message **response, struct error *error);

#endif
