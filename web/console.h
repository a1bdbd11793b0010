/* web/console.h: the console, whose files the build embeds from web/console/. */
#ifndef WEB_CONSOLE_H
#define WEB_CONSOLE_H

#include "web/exchange.h"

struct embedded_file {
    const char *name;
    struct bytes contents;
};

/* Ends with one without a name. */
extern const struct embedded_file console_files[];

/* For GET /: replies with the console and returns true, if a browser asks. */
bool console_greet(struct exchange *exchange);

#endif
