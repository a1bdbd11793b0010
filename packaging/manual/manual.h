/* packaging/manual/manual.h: the parts of the manual that are written from the code's tables. */
#ifndef PACKAGING_MANUAL_MANUAL_H
#define PACKAGING_MANUAL_MANUAL_H

#include "base/buffer.h"

/* Markdown: the APIs that are served, and the differences from Kafka. Run it in the top folder. */
void manual_write_compatibility(struct buffer *out);

/* Markdown: the profiles and every key. */
void manual_write_configuration(struct buffer *out);

/* Markdown: every command, with its options and examples. */
void manual_write_commands(struct buffer *out);

/* The same as a man page. */
void manual_write_man_page(struct buffer *out);

/* Appends plain text so that Markdown shows it as it is, also in a table. */
void manual_write_markdown_text(struct buffer *out, const char *text);

#endif
