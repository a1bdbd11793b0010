/* protocol/generator/emit.h: writes descriptions as C, in the form that protocol/message.h gives.
 */
#ifndef PROTOCOL_GENERATOR_EMIT_H
#define PROTOCOL_GENERATOR_EMIT_H

#include "base/buffer.h"
#include "protocol/generator/description.h"

/* The structs. */
void emit_header(struct buffer *out, const struct description *description);

/* Their defaults and tables, for a file that lies beside the header. */
void emit_source(struct buffer *out, const struct description *description);

/* The lists of protocol/catalog.h, for a file that lies beside all the headers. */
void emit_catalog(struct buffer *out, const struct description *descriptions, size_t count);

#endif
