/* web/records/export.h: a record as one line of JSON, without loss. docs/commands.md has the form.
 */
#ifndef WEB_RECORDS_EXPORT_H
#define WEB_RECORDS_EXPORT_H

#include "base/arena.h"
#include "base/json.h"
#include "protocol/records/record.h"

/* Writes the members of a record into an object that the caller has begun. */
void export_write(struct json *json, struct str topic, int32_t partition,
                  const struct record *record);

/* Reads a line over `*record` and `*partition`, which keep what the line does not give. What is
 * read lives in `arena`. Returns 0, or -EINVAL with the cause. */
int export_read(struct str line, struct arena *arena, struct record *record, int32_t *partition,
                struct error *error);

#endif
