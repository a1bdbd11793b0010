/* web/input.h: typed values from a request's query and JSON body.
 *
 * Whatever here returns false or NULL has answered the request with a 4xx that names the cause, so
 * a handler can chain these with || and just return. A value that is absent leaves the caller's
 * default in place. */
#ifndef WEB_INPUT_H
#define WEB_INPUT_H

#include <jansson.h>

#include "web/exchange.h"

bool input_query_int(struct exchange *exchange, const char *name, int64_t min, int64_t max,
                     int64_t *value);

/* "true" or "false" in any case. A bare name means true. */
bool input_query_bool(struct exchange *exchange, const char *name, bool *value);

/* The body, which must be a JSON object; no body counts as an empty one. Any Content-Type will do,
 * as `curl -d` sends a form's. The result and its strings last as long as the exchange. */
json_t *input_body(struct exchange *exchange);

enum presence { INPUT_OPTIONAL, INPUT_REQUIRED }; /* A member that is null counts as absent. */

/* Also takes digits in a string, since JavaScript cannot write every 64-bit number. */
bool input_int(struct exchange *exchange, const json_t *object, const char *name,
               enum presence presence, int64_t min, int64_t max, int64_t *value);
bool input_double(struct exchange *exchange, const json_t *object, const char *name,
                  enum presence presence, double min, double max, double *value);
bool input_str(struct exchange *exchange, const json_t *object, const char *name,
               enum presence presence, struct str *value);

/* Refuses any member that is not among `names`, which are separated by spaces. */
bool input_has_only(struct exchange *exchange, json_t *object, const char *names);

/* Likewise for the query. */
bool input_query_has_only(struct exchange *exchange, const char *names);

#endif
