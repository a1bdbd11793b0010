/* cli/remote.c: calls the HTTP API, and turns its answers into a command's output and errors. */
#include "cli/remote.h"

#include "cli/client_config.h"
#include "web/http/client.h"
#include "web/http/url.h"

#define DEFAULT_URL "http://localhost:8081"
#define DEFAULT_TLS_URL "https://localhost:8081"

enum { DEFAULT_TIMEOUT_MS = 120000, MAX_COLUMNS = 16 };

const struct command_option remote_options[] = {
    {"url", "URL", "Where klamm serves HTTP. Default: KLAMM_URL, or " DEFAULT_URL "."},
    CLIENT_CONFIG_OPTIONS,
    {0},
};

void remote_init(struct remote *remote, const struct invocation *invocation)
{
    const char *url = option_value(invocation, "url");
    url = url != NULL ? url : getenv("KLAMM_URL");
    *remote = (struct remote){
        .invocation = invocation,
        .url = url != NULL && url[0] != '\0' ? url : DEFAULT_URL,
        .has_default_url = url == NULL || url[0] == '\0',
        .timeout_ms = DEFAULT_TIMEOUT_MS,
        .json = {.out = &remote->body},
    };
}

void remote_fini(struct remote *remote)
{
    json_decref(remote->reply);
    buffer_fini(&remote->body);
    arena_fini(&remote->arena);
}

int remote_run(const struct invocation *invocation,
               int (*act)(struct remote *remote, struct error *error), struct error *error)
{
    /* In a path it would name the whole collection: `fault remove "$unset"` would clear them. */
    for (size_t i = 0; i < invocation->operands.count; i++) {
        if (invocation->operands.items[i][0] == '\0') {
            return usage_error(error, "an argument is empty; %s takes %s",
                               invocation->command->name, invocation->command->operands);
        }
    }
    struct remote remote;
    remote_init(&remote, invocation);
    int rc = act(&remote, error);
    remote_fini(&remote);
    return rc;
}

static const char *keep(struct remote *remote, struct buffer *text)
{
    const char *kept = arena_copy_str(&remote->arena, buffer_str(text)).data;
    buffer_fini(text);
    return kept;
}

const char *remote_quote(struct remote *remote, const char *text)
{
    struct buffer quoted = {0};
    url_encode(&quoted, str_from(text));
    return keep(remote, &quoted);
}

static const char *member_for(struct remote *remote, const char *option)
{
    struct buffer name = {0};
    for (; *option != '\0'; option++) {
        buffer_append(&name, *option == '-' ? "_" : option, 1);
    }
    return keep(remote, &name);
}

void remote_put_options(struct remote *remote, const char *const *names)
{
    for (; *names != NULL; names++) {
        const char *value = option_value(remote->invocation, *names);
        if (value != NULL) {
            json_put_text(&remote->json, member_for(remote, *names), value);
        }
    }
}

const char *remote_query(struct remote *remote, const char *const *names)
{
    struct buffer query = {0};
    for (; *names != NULL; names++) {
        const char *value = option_value(remote->invocation, *names);
        if (value != NULL) {
            buffer_format(&query, "%s=%s&", member_for(remote, *names),
                          remote_quote(remote, value));
        }
    }
    return keep(remote, &query);
}

static json_t *parse(struct str text)
{
    return json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static int explain_refusal(const struct remote *remote, struct error *error)
{
    const char *message = json_string_value(json_object_get(remote->reply, "message"));
    if (message == NULL) {
        return error_set(error, -EBADMSG, "the server answered with status %d; is it klamm?",
                         remote->status);
    }
    return error_set(error, remote->status == 400 ? COMMAND_MISUSED : -EIO, "%s", message);
}

/* A broker whose clients need TLS was most likely started with --secure, and then HTTP has it too.
 */
static int call_with_config(struct remote *remote, struct http_call call,
                            struct http_message **response, struct error *error)
{
    struct client_config config;
    int rc = client_config_read(remote->invocation, &config, error);
    if (config.has_tls && remote->has_default_url) {
        call.url = DEFAULT_TLS_URL;
    }
    if (config.sasl.user != NULL && config.sasl.password != NULL) {
        call.credentials =
            arena_format(&remote->arena, "%s:%s", config.sasl.user, config.sasl.password);
    }
    call.tls = &config.tls;
    *response = NULL;
    rc = rc < 0 ? rc : http_call(&call, response, error);
    client_config_fini(&config);
    return rc;
}

static int perform(struct remote *remote, struct http_call call, struct error *error)
{
    call.url = remote->url;
    call.body = buffer_bytes(&remote->body);
    call.timeout_ms = remote->timeout_ms;

    struct http_message *response;
    int rc = call_with_config(remote, call, &response, error);
    remote->body.size = 0;
    remote->json = (struct json){.out = &remote->body};
    json_decref(remote->reply);
    remote->reply = response != NULL ? parse(buffer_str(&response->body)) : NULL;
    remote->status = response != NULL ? response->status : 0;
    http_message_free(response);

    if (rc == -ECONNREFUSED) {
        struct error cause = *error;
        return error_set(error, rc, "%s; start klamm, or name it with --url or KLAMM_URL",
                         cause.message);
    }
    if (rc != 0) {
        return rc == -EINVAL ? COMMAND_MISUSED : rc;
    }
    return remote->status / 100 == 2 ? 0 : explain_refusal(remote, error);
}

int remote_call(struct remote *remote, struct error *error, const char *method, const char *format,
                ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str target = arena_vformat(&remote->arena, format, arguments);
    va_end(arguments);

    int rc = perform(remote, (struct http_call){.method = method, .target = target.data}, error);
    if (rc == 0 && remote->reply == NULL && remote->status != 204) {
        return error_set(error, -EBADMSG, "the server did not answer in JSON; is it klamm?");
    }
    return rc;
}

int remote_download(struct remote *remote, const char *target,
                    int (*on_body)(void *context, struct buffer *body, struct error *error),
                    void *context, struct error *error)
{
    const struct http_call call = {
        .method = "GET", .target = target, .on_body = on_body, .context = context};
    return perform(remote, call, error);
}

struct line_reader {
    int (*on_line)(void *context, struct str text, const json_t *line, struct error *error);
    void *context;
};

static int read_line(const struct line_reader *reader, struct str text, struct error *error)
{
    json_t *line = parse(text);
    const char *failure = json_string_value(json_object_get(line, "message"));
    int rc;
    if (line == NULL) {
        rc = error_set(error, -EBADMSG, "the server did not answer in JSON; is it klamm?");
    } else if (failure != NULL && json_object_get(line, "error_code") != NULL) {
        rc = error_set(error, -EIO, "%s", failure);
    } else {
        rc = reader->on_line(reader->context, text, line, error);
    }
    json_decref(line);
    return rc;
}

static int read_lines(void *context, struct buffer *body, struct error *error)
{
    struct str rest = buffer_str(body);
    int rc = 0;
    for (const char *end; rc == 0 && (end = memchr(rest.data, '\n', rest.size)) != NULL;) {
        size_t size = (size_t)(end - rest.data);
        rc = read_line(context, str_slice(rest, 0, size), error);
        rest = str_slice(rest, size + 1, rest.size - size - 1);
    }
    if (rest.size < body->size) {
        buffer_consume(body, body->size - rest.size);
    }
    return rc;
}

int remote_stream(struct remote *remote, const char *target,
                  int (*on_line)(void *context, struct str text, const json_t *line,
                                 struct error *error),
                  void *context, struct error *error)
{
    struct line_reader reader = {on_line, context};
    return remote_download(remote, target, read_lines, &reader, error);
}

static int append_dumped(const char *data, size_t size, void *out)
{
    buffer_append(out, data, size);
    return 0;
}

static void append_value(struct buffer *out, const json_t *value)
{
    if (json_is_string(value)) {
        buffer_append(out, json_string_value(value), json_string_length(value));
    } else if (json_is_boolean(value)) {
        buffer_format(out, "%s", json_is_true(value) ? "yes" : "no");
    } else if (json_is_real(value)) {
        buffer_format(out, "%g", json_real_value(value));
    } else if (value != NULL && !json_is_null(value)) {
        (void)json_dump_callback(value, append_dumped, out,
                                 JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    }
}

const char *remote_text(struct remote *remote, const json_t *value)
{
    struct buffer text = {0};
    if (!json_is_array(value)) {
        append_value(&text, value);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_append(&text, ",", i > 0);
        append_value(&text, json_array_get(value, i));
    }
    return keep(remote, &text);
}

/* `rows` is an array or one object. */
static void tabulate(struct remote *remote, const json_t *rows, const struct remote_column *columns,
                     struct buffer *out)
{
    const char *headings[MAX_COLUMNS + 1] = {0};
    for (size_t i = 0; columns[i].heading != NULL; i++) {
        ASSERT(i < MAX_COLUMNS);
        headings[i] = columns[i].heading;
    }
    struct table table = table_with(headings);
    for (size_t r = 0; r < (json_is_array(rows) ? json_array_size(rows) : 1); r++) {
        const json_t *row = json_is_array(rows) ? json_array_get(rows, r) : rows;
        for (const struct remote_column *column = columns; column->heading != NULL; column++) {
            table_add(&table, "%s", remote_text(remote, json_object_get(row, column->member)));
        }
    }
    table_finish(&table, out);
}

static int print_json(const struct remote *remote, struct error *error)
{
    struct buffer out = {0};
    (void)json_dump_callback(remote->reply, append_dumped, &out,
                             JSON_ENCODE_ANY | JSON_INDENT(2) | JSON_ENSURE_ASCII |
                                 JSON_REAL_PRECISION(15));
    buffer_format(&out, "\n");
    return output_finish(&out, error);
}

int remote_print(struct remote *remote, const char *list, const struct remote_column *columns,
                 struct error *error)
{
    if (output_is_json(remote->invocation)) {
        return print_json(remote, error);
    }
    struct buffer out = {0};
    tabulate(remote, list != NULL ? json_object_get(remote->reply, list) : remote->reply, columns,
             &out);
    return output_finish(&out, error);
}

int remote_say(struct remote *remote, struct error *error, const char *format, ...)
{
    if (output_is_json(remote->invocation)) {
        return print_json(remote, error);
    }
    va_list arguments;
    va_start(arguments, format);
    struct str line = arena_vformat(&remote->arena, format, arguments);
    va_end(arguments);

    struct buffer out = {0};
    output_escape(&out, line);
    buffer_format(&out, "\n");
    return output_finish(&out, error);
}
