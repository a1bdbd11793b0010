/* web/body.c: parses and frees bodies. */
#include "web/body.h"

#include "web/errand.h"

struct body {
    void *(*prepare)(struct exchange *exchange, const json_t *body);
    void (*then)(struct exchange *exchange, json_t *body);
    json_t *root;
    struct error error;
    void *prepared;
    struct executor *executor; /* NULL if the body is small. */
    struct job disposal;
};

static void free_root(struct job *job)
{
    json_decref(CONTAINER_OF(job, struct body, disposal)->root);
}

static void free_body(struct job *job)
{
    free(CONTAINER_OF(job, struct body, disposal));
}

static void dispose(void *object)
{
    struct body *body = object;
    if (body->executor != NULL) {
        executor_submit(body->executor, LANE_BACKGROUND, &body->disposal);
    } else {
        free_root(&body->disposal);
        free_body(&body->disposal);
    }
}

static void parse(struct exchange *exchange, void *context)
{
    struct body *body = context;
    struct str text = buffer_str(&exchange->request->body);
    body->root =
        json_text_load(str_trim(text).size > 0 ? text : STR("{}"), JSON_IS_TYPED, &body->error);
    if (json_is_object(body->root) && body->prepare != NULL) {
        body->prepared = body->prepare(exchange, body->root);
    }
}

static void on_parsed(struct exchange *exchange, void *context)
{
    struct body *body = context;
    if (json_is_object(body->root)) {
        exchange->state = body->prepared;
        body->then(exchange, body->root);
    } else {
        exchange_fail(exchange, 400, "the body is not a JSON object: %s",
                      body->root == NULL ? body->error.message : "it is another kind of value");
    }
}

void body_read(struct exchange *exchange,
               void *(*prepare)(struct exchange *exchange, const json_t *body),
               void (*then)(struct exchange *exchange, json_t *body))
{
    size_t size_bytes = exchange->request->body.size;
    struct body *body = NEW(struct body);
    body->prepare = prepare;
    body->then = then;
    body->executor = size_bytes >= ERRAND_MIN_BYTES ? exchange->site->runtime->executor : NULL;
    body->disposal = (struct job){.work = free_root, .done = free_body};
    exchange_defer(exchange, dispose, body);
    errand_run(exchange, size_bytes, body, parse, on_parsed);
}
