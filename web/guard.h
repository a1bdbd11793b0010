/* web/guard.h: keeps web pages from using the server through their visitors' browsers.
 *
 * A page can send a request to any address, and then its Origin gives it away. It can also have
 * its own name resolve to our address, and then its Host does. So the Host must be one that a
 * stranger cannot own: an address, a name outside the public DNS, or one that the user listed. */
#ifndef WEB_GUARD_H
#define WEB_GUARD_H

#include "web/http/parser.h"

/* A zeroed guard knows no further names. */
struct guard {
    VEC(struct str) hosts;
};

/* Allows a name, every name below ".example.com", or with "*" all. The text is copied. */
void guard_allow(struct guard *guard, struct str host);
void guard_fini(struct guard *guard);

/* Returns 0, or the status to refuse the request with. */
int guard_check(const struct guard *guard, const struct http_message *request, struct error *error);

#endif
