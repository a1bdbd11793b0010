/* broker/admin/wording.h: the messages that go with error codes in replies. */
#ifndef BROKER_ADMIN_WORDING_H
#define BROKER_ADMIN_WORDING_H

#include "broker/request.h"

/* For a failure that has no words of its own: the name of the code, or null for KAFKA_NONE. */
static inline struct str wording_of_code(enum kafka_error code)
{
    return code == KAFKA_NONE ? STR_NULL : str_from(kafka_error_name(code));
}

/* A copy of the message that lives as long as the request. Null if none was written. */
static inline struct str wording_of(struct request *request, const struct error *error)
{
    return error->message[0] == '\0' ? STR_NULL
                                     : arena_copy_str(request->arena, str_from(error->message));
}

#define WORDING_OF_FAULT "A rule of klamm fault has hit this."
#define WORDING_OF_DENIAL "The ACLs do not allow this."
#define WORDING_OF_REPEATED_TOPIC "The request names this topic more than once."
#define WORDING_OF_METADATA_FAILURE \
    "The change could not be stored, and was not made. The broker's log has the cause."

#endif
