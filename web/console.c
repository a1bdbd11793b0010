/* web/console.c: serves the console's files. */
#include "web/console.h"

#include "web/routes.h"

/* Only our own files run, nothing is loaded from elsewhere, and no string can become markup. */
#define CONTENT_POLICY                                                                  \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "         \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " \
    "require-trusted-types-for 'script'; trusted-types 'none'"

static const char *media_type_of(struct str name)
{
    if (str_has_suffix(name, STR(".js"))) {
        return "text/javascript; charset=utf-8";
    }
    if (str_has_suffix(name, STR(".css"))) {
        return "text/css; charset=utf-8";
    }
    return str_has_suffix(name, STR(".svg")) ? "image/svg+xml" : "text/html; charset=utf-8";
}

static void send_file(struct exchange *exchange, struct str name)
{
    for (const struct embedded_file *file = console_files; file->name != NULL; file++) {
        if (str_is(name, file->name)) {
            exchange_add_header(exchange, "Content-Security-Policy", STR(CONTENT_POLICY));
            exchange_reply(exchange, 200, media_type_of(name), file->contents);
            return;
        }
    }
    exchange_fail(exchange, 404, "the console has no file %s", name.data);
}

bool console_greet(struct exchange *exchange)
{
    struct str accepted = http_header(exchange->request, "accept");
    bool is_browser = accepted.size > 0 && memmem(accepted.data, accepted.size, "text/html",
                                                  strlen("text/html")) != NULL;

    exchange_add_header(exchange, "Vary", STR("Accept"));
    if (is_browser) {
        send_file(exchange, STR("index.html"));
    }
    return is_browser;
}

static void get_file(struct exchange *exchange)
{
    send_file(exchange, exchange_parameter(exchange, "file"));
}

static const struct route routes[] = {
    {"GET", "/console/{file...}", get_file},
};

const struct route_table console_routes = {ROUTES(routes), .access = ROUTE_FOR_USERS};
