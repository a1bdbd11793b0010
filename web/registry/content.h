/* web/registry/content.h: a schema's content as JSON, which requests, replies and the records of
 * the schemas topic all spell alike. Any thread may call these. */
#ifndef WEB_REGISTRY_CONTENT_H
#define WEB_REGISTRY_CONTENT_H

#include "schema/json_text.h"
#include "web/registry/catalog.h"

enum { REGISTRY_MAX_NAME_BYTES = 1000, REGISTRY_MAX_METADATA_BYTES = 1024 * 1024 };

/* The result points into `object` and `arena`. Returns 0 or -EINVAL. */
int content_read(const json_t *object, struct arena *arena, struct content *content,
                 struct error *error);

/* As members of the object that is being written. */
void content_write(struct json *json, const struct content *content);

bool guid_from_text(struct str text, struct uuid *guid);

/* 0 unless the member is a positive 32-bit number. */
int32_t positive_member(const json_t *object, const char *name);

#endif
