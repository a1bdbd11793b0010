/* web/http/url.h: the parts of URLs and of request targets. */
#ifndef WEB_HTTP_URL_H
#define WEB_HTTP_URL_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum { URL_MAX_SEGMENTS = 32, URL_MAX_QUERY_PARAMETERS = 256 };

struct url_parameter {
    struct str name;
    struct str value; /* Empty if there was no "=". */
};

/* Segments and parameters are decoded and terminated. They may hold any byte but NUL. */
struct url_target {
    struct str path; /* As it was sent. */
    struct str *segments;
    size_t segment_count;
    struct url_parameter *query;
    size_t query_count;
};

/* Splits before it decodes, so that a segment may hold "%2F". Empty segments are dropped, and so
 * are the scheme and authority of a whole URL. Fails only with -EINVAL. */
int url_parse_target(struct str text, struct arena *arena, struct url_target *target,
                     struct error *error);

struct url_authority {
    struct str host; /* An IPv6 address loses its brackets. */
    int32_t port;    /* -1 if there is none. */
};

/* Parses "host", "host:port" or "[address]:port". The host may be empty, and points into `text`. */
bool url_parse_authority(struct str text, struct url_authority *authority);

/* Undoes percent-encoding, into terminated text. Fails only with -EINVAL. */
int url_decode(struct str text, struct arena *arena, struct str *decoded, struct error *error);

/* Appends `text` so that it can stand as one segment, or as a name or value in a query. */
void url_encode(struct buffer *out, struct str text);

#endif
