/* web/rest/settings.h: what a client chooses as it creates a consumer instance. */
#ifndef WEB_REST_SETTINGS_H
#define WEB_REST_SETTINGS_H

#include "web/rest/common.h"

#define NO_SEEK INT64_MIN

struct instance_settings {
    enum record_format format;
    /* Where to start without an offset: OFFSET_AT_START, OFFSET_AT_END, or NO_SEEK for an error. */
    int64_t reset_ms;
    bool commits_automatically;
    int64_t min_bytes;
    int64_t poll_ms;
};

/* `name` is empty if the body gives none. False if the exchange has failed. */
bool instance_settings_read(struct exchange *exchange, json_t *body, struct str *name,
                            struct instance_settings *settings);

#endif
