/* web/registry/requests.h: the registry's handlers, and what they have in common.
 *
 * Whatever here returns false or NULL has failed the exchange. */
#ifndef WEB_REGISTRY_REQUESTS_H
#define WEB_REGISTRY_REQUESTS_H

#include "web/input.h"
#include "web/registry/content.h"
#include "web/registry/operation.h"

/* Confluent's codes. */
enum {
    ERROR_NO_SUBJECT = 40401,
    ERROR_NO_VERSION = 40402,
    ERROR_NO_SCHEMA = 40403,
    ERROR_SUBJECT_IS_DELETED = 40404,
    ERROR_SUBJECT_IS_LIVE = 40405,
    ERROR_VERSION_IS_DELETED = 40406,
    ERROR_VERSION_IS_LIVE = 40407,
    ERROR_NO_CONFIG = 40408,
    ERROR_NO_MODE = 40409,
    ERROR_INCOMPATIBLE = 409,
    ERROR_INVALID_SCHEMA = 42201,
    ERROR_INVALID_VERSION = 42202,
    ERROR_INVALID_LEVEL = 42203,
    ERROR_INVALID_MODE = 42204,
    ERROR_NOT_PERMITTED = 42205,
    ERROR_IS_REFERENCED = 42206,
    ERROR_INVALID_SUBJECT = 42208,
    ERROR_TOO_LARGE = 42209,
    ERROR_STORE = 50001,
};

/* The {subject} of the path, which something is about to be stored under. */
bool request_new_subject(struct exchange *exchange, struct str *name);

/* The {version} of the path: a number from 1 up, or VERSION_LATEST. */
bool request_version_number(struct exchange *exchange, int32_t *number);

struct subject *request_subject(struct exchange *exchange, const struct catalog *catalog,
                                bool with_deleted);
struct version *request_version(struct exchange *exchange, const struct catalog *catalog,
                                bool with_deleted);

/* Whether the mode lets the subject change. */
bool request_may_change(struct exchange *exchange, const struct catalog *catalog,
                        struct str subject);

/* Whether ?format asks for this content as schema_render gives it. */
bool request_format(struct exchange *exchange, const struct content *content, bool *is_rendered);

/* Null if the route has no such parameter. */
struct str request_parameter(const struct exchange *exchange, const char *name);

/* The {id} or {guid} of the path. */
struct definition *request_definition(struct exchange *exchange, const struct catalog *catalog);

struct version_entry entry_of(const struct version *version);

/* As members of the object that is being written. Without a subject, only the schema is described.
 * A `text` that is not null replaces its own. */
void entry_write(struct json *json, const struct version_entry *entry, struct str text);

/* The first steps of operations */

/* lists.c */
void list_subjects(struct operation *operation);
void list_versions(struct operation *operation);
void list_schemas(struct operation *operation);
void list_versions_of_id(struct operation *operation);
void list_subjects_of_id(struct operation *operation);
void list_ids_of_guid(struct operation *operation);
void list_referrers(struct operation *operation);

/* get.c */
void get_schema(struct operation *operation);

/* register.c. The context is what proposal_read has returned, as `prepare` of body_read. */
void *proposal_read(struct exchange *exchange, const json_t *body);
void register_schema(struct operation *operation);
void look_up_schema(struct operation *operation);
void check_schema(struct operation *operation);

/* delete.c */
void delete_subject(struct operation *operation);
void delete_version(struct operation *operation);

/* policy.c. The context of a put is the body. */
void get_config(struct operation *operation);
void put_config(struct operation *operation);
void delete_config(struct operation *operation);
void get_mode(struct operation *operation);
void put_mode(struct operation *operation);
void delete_mode(struct operation *operation);

#endif
