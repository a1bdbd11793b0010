#include "protocol/errors.h"

enum { FIRST_CODE = KAFKA_UNKNOWN_SERVER_ERROR };

#define NAME_ROW(name, code) [(code)-FIRST_CODE] = #name,
static const char *const names[] = {KAFKA_ERRORS(NAME_ROW)};

enum { LAST_CODE = FIRST_CODE + (int)COUNT_OF(names) - 1 };

const char *kafka_error_name(enum kafka_error error)
{
    int code = error;
    if (code < FIRST_CODE || code > LAST_CODE) {
        return "UNKNOWN_ERROR_CODE";
    }
    /* The one name that already has our prefix in Kafka. */
    if (error == KAFKA_STORAGE_ERROR) {
        return "KAFKA_STORAGE_ERROR";
    }
    return names[code - FIRST_CODE];
}

bool kafka_error_from_name(struct str name, enum kafka_error *error)
{
    for (int code = FIRST_CODE; code <= LAST_CODE; code++) {
        if (str_is_folded(name, kafka_error_name(code))) {
            *error = code;
            return true;
        }
    }
    return false;
}
