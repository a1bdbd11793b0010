/* cli/remote.h: for the commands that steer a running klamm through its HTTP API.
 *
 *     struct remote remote;
 *     remote_init(&remote, invocation);
 *     json_begin_object(&remote.json, NULL);      // Only for a request with a body.
 *     ...
 *     int rc = remote_call(&remote, error, "PUT", "/api/v1/x/%s", remote_quote(&remote, name));
 *     rc = rc < 0 ? rc : remote_print(&remote, "items", columns, error);
 *     remote_fini(&remote);
 *
 * Results are a command's: a refusal is a negative errno with the server's words in `error`, and
 * COMMAND_MISUSED if its status is 400. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include <jansson.h>

#include "cli/output.h"

/* --url. */
extern const struct command_option remote_options[];

/* Must not move after remote_init. */
struct remote {
    const struct invocation *invocation;
    const char *url; /* From --url, KLAMM_URL or the default. */
    bool has_default_url;
    int64_t timeout_ms; /* The longest silence that is put up with; 0 for any. */
    struct arena arena;
    struct json json; /* Writes the body of the next call. */
    struct buffer body;

    /* Of the latest call. */
    int status;    /* 0 if there was no answer. */
    json_t *reply; /* NULL if it was not JSON. */
};

void remote_init(struct remote *remote, const struct invocation *invocation);
void remote_fini(struct remote *remote);

/* Calls `act` between the two above. */
int remote_run(const struct invocation *invocation,
               int (*act)(struct remote *remote, struct error *error), struct error *error);

/* Defines `name`, for a command's `run`. */
#define REMOTE_COMMAND(name, act)                                             \
    static int name(const struct invocation *invocation, struct error *error) \
    {                                                                         \
        return remote_run(invocation, act, error);                            \
    }

/* `text` as one segment of a path or one value of a query. Lasts as long as `remote`. */
const char *remote_quote(struct remote *remote, const char *text);

static inline const char *remote_operand(struct remote *remote, size_t index)
{
    return remote_quote(remote, remote->invocation->operands.items[index]);
}

/* Both pass on those of the options in `names`, which ends in NULL, that were given, with `_` for
 * `-` in their names: as strings in the open object of the body, or as "a=1&b=2&". */
void remote_put_options(struct remote *remote, const char *const *names);
const char *remote_query(struct remote *remote, const char *const *names);

/* Succeeds only with a status of 2xx. */
int remote_call(struct remote *remote, struct error *error, const char *method, const char *format,
                ...) PRINTF_LIKE(4, 5);

/* GETs any body, and hands it over as it arrives; see struct http_call. */
int remote_download(struct remote *remote, const char *target,
                    int (*on_body)(void *context, struct buffer *body, struct error *error),
                    void *context, struct error *error);

/* GETs JSON Lines, and hands over each as it arrives, as text and parsed, until the stream ends or
 * `on_line` returns anything but 0, which is then the result. */
int remote_stream(struct remote *remote, const char *target,
                  int (*on_line)(void *context, struct str text, const json_t *line,
                                 struct error *error),
                  void *context, struct error *error);

struct remote_column {
    const char *heading;
    const char *member;
};

#define REMOTE_COLUMNS(...) ((const struct remote_column[]){__VA_ARGS__, {0}})

/* For commands with output_options. Prints the reply as it is with --output json, and otherwise a
 * table: a row for each item of its member `list`, or with NULL one for the reply itself. */
int remote_print(struct remote *remote, const char *list, const struct remote_column *columns,
                 struct error *error);

/* Likewise, but a line of text takes the table's place. */
int remote_say(struct remote *remote, struct error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A value as a person reads it: null is empty, and an array's items are joined by commas. Lasts as
 * long as `remote`. */
const char *remote_text(struct remote *remote, const json_t *value);

static inline const char *remote_member(struct remote *remote, const char *name)
{
    return remote_text(remote, json_object_get(remote->reply, name));
}

#endif
