/* web/http/response.h: writes the pieces of an HTTP/1.1 response. */
#ifndef WEB_HTTP_RESPONSE_H
#define WEB_HTTP_RESPONSE_H

#include "base/buffer.h"

/* The status line and the Date header. */
void http_write_status(struct buffer *out, int status, int64_t wall_ms);

/* Control characters in `value` are percent-encoded, so no text can start another header. */
void http_write_header(struct buffer *out, const char *name, struct str value);

/* An empty chunk ends the body. */
void http_write_chunk(struct buffer *out, struct bytes data);

#endif
