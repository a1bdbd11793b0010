/* base/base64.h: bytes as text, in the standard alphabet of RFC 4648. */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include "base/buffer.h"

/* Appends the text, with padding. */
void base64_encode(struct bytes bytes, struct buffer *out);

/* Appends the bytes. Padding is optional, and the URL-safe alphabet is read too. Anything else
 * returns false and leaves `out` as it was. */
bool base64_decode(struct str text, struct buffer *out);

#endif
