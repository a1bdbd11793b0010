/* /api/v1/faults: adds, lists and removes the rules that make requests go wrong. */
#include "base/spelling.h"
#include "broker/control/control.h"
#include "web/input.h"
#include "web/routes.h"

enum { MAX_DELAY_MS = 24 * 60 * 60 * 1000, SEED_BOUND = 1000000000 };

static const char *const action_names[] = {
    [FAULT_DELAY] = "delay",
    [FAULT_ERROR] = "error",
    [FAULT_DISCONNECT] = "disconnect",
    [FAULT_NO_ANSWER] = "no-answer",
};

static struct faults *faults_of(const struct exchange *exchange)
{
    return &exchange->site->broker->control->faults;
}

static void put_unless(struct json *json, const char *key, int64_t number, int64_t absent)
{
    if (number != absent) {
        json_put_int(json, key, number);
    } else {
        json_put_null(json, key);
    }
}

static void write_fault(struct json *json, const struct fault *fault)
{
    const struct fault_plan *plan = &fault->plan;
    const struct selector *selector = &plan->selector;

    json_begin_object(json, NULL);
    json_put_int(json, "id", fault->id);
    json_put_text(json, "api", selector->api != NULL ? selector->api->schema->name : NULL);
    json_put_str(json, "topic", selector->topic);
    put_unless(json, "partition", selector->partition, NO_PARTITION);
    json_put_str(json, "group", selector->group);
    json_put_str(json, "client_id", selector->client_id);
    json_put_text(json, "action", action_names[plan->action]);
    json_put_text(json, "error",
                  plan->action == FAULT_ERROR ? kafka_error_name(plan->error) : NULL);
    json_put_text(json, "when", plan->is_after_work ? "after" : "before");
    json_put_int(json, "delay_ms", plan->delay_ms);
    put_unless(json, "count", plan->count, FAULT_UNLIMITED);
    json_put_double(json, "probability", plan->probability);
    json_put_int(json, "seed", plan->seed);
    json_put_int(json, "hits", fault->hits);
    json_end_object(json);
}

static void write_faults(struct exchange *exchange)
{
    const struct faults *faults = faults_of(exchange);
    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "faults");
    for (size_t i = 0; i < faults->rules.count; i++) {
        write_fault(&exchange->json, faults->rules.items[i]);
    }
    json_end_array(&exchange->json);
    json_end_object(&exchange->json);
}

static void list_faults(struct exchange *exchange)
{
    write_faults(exchange);
    exchange_reply_json(exchange, 200);
}

static void clear_faults(struct exchange *exchange)
{
    list_faults(exchange);
    faults_clear(faults_of(exchange));
}

/* NULL once it has replied that there is none. */
static struct fault *show_fault(struct exchange *exchange)
{
    struct str text = exchange_parameter(exchange, "id");
    int64_t id;
    struct fault *fault = str_to_int64(text, &id) ? faults_find(faults_of(exchange), id) : NULL;
    if (fault == NULL) {
        exchange_fail(exchange, 404, "there is no fault %s", text.data);
        return NULL;
    }
    write_fault(&exchange->json, fault);
    exchange_reply_json(exchange, 200);
    return fault;
}

static void get_fault(struct exchange *exchange)
{
    (void)show_fault(exchange);
}

static void remove_fault(struct exchange *exchange)
{
    struct fault *fault = show_fault(exchange);
    if (fault != NULL) {
        faults_remove(faults_of(exchange), fault);
    }
}

/* The words of a rule that still have to be understood. Each may be null. */
struct words {
    struct str api;
    struct str action;
    struct str error;
    struct str when;
};

static int understand_error(struct str name, struct fault_plan *plan, struct error *error)
{
    if (kafka_error_from_name(name, &plan->error)) {
        return plan->error != KAFKA_NONE ? 0 : error_set(error, -EINVAL, "NONE is not an error");
    }
    struct spelling spelling = {name};
#define OFFER_NAME(constant, code) kafka_error_name(code),
    const char *const names[] = {KAFKA_ERRORS(OFFER_NAME)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        spelling_offer(&spelling, names[i]);
    }
    return error_set(error, -EINVAL, "Kafka has no error called \"%.*s\"; %s %s", STR_ARG(name),
                     spelling.nearest != NULL ? "the nearest is" : "use a name such as",
                     spelling.nearest != NULL ? spelling.nearest : "NOT_LEADER_OR_FOLLOWER");
}

static int understand_action(const struct words *words, struct fault_plan *plan,
                             struct error *error)
{
    size_t action = words->error.data != NULL ? FAULT_ERROR : FAULT_DELAY;
    if (words->action.data != NULL) {
        for (action = 0;
             action < COUNT_OF(action_names) && !str_is(words->action, action_names[action]);) {
            action++;
        }
    }
    if (action == COUNT_OF(action_names)) {
        return error_set(error, -EINVAL, "action must be error, delay, disconnect or no-answer");
    }
    plan->action = (enum fault_action)action;

    if ((action == FAULT_ERROR) != (words->error.data != NULL)) {
        return error_set(error, -EINVAL,
                         "a rule has an error if its action is error, and only then");
    }
    if (action == FAULT_DELAY && plan->delay_ms == 0) {
        return error_set(
            error, -EINVAL,
            "a rule must do something: give an error, delay, disconnect or not answer");
    }
    if (action == FAULT_NO_ANSWER && plan->delay_ms > 0) {
        return error_set(error, -EINVAL, "an answer that never comes cannot be delayed");
    }
    return action == FAULT_ERROR ? understand_error(words->error, plan, error) : 0;
}

static int understand(const struct words *words, struct fault_plan *plan, struct error *error)
{
    int rc = words->api.data != NULL ? selector_name_api(&plan->selector, words->api, error) : 0;
    rc = rc < 0 ? rc : selector_check(&plan->selector, false, error);
    rc = rc < 0 ? rc : understand_action(words, plan, error);
    if (rc < 0) {
        return rc;
    }
    bool is_before = words->when.data != NULL && str_is(words->when, "before");
    bool is_after = words->when.data != NULL && !is_before;
    if (is_after && !str_is(words->when, "after")) {
        return error_set(error, -EINVAL, "when must be before or after");
    }
    if (is_before && plan->action == FAULT_DELAY) {
        return error_set(error, -EINVAL,
                         "a delay holds back the response, so it is after the work");
    }
    plan->is_after_work = is_after || plan->action == FAULT_DELAY;
    return 0;
}

static bool read_plan(struct exchange *exchange, struct fault_plan *plan, struct words *words)
{
    struct selector *selector = &plan->selector;
    int64_t partition = NO_PARTITION;
    json_t *body = input_body(exchange);
    bool is_sound =
        body != NULL &&
        input_has_only(exchange, body,
                       "api topic partition group client_id action error when delay_ms count "
                       "probability seed") &&
        input_str(exchange, body, "api", INPUT_OPTIONAL, &words->api) &&
        input_str(exchange, body, "topic", INPUT_OPTIONAL, &selector->topic) &&
        input_int(exchange, body, "partition", INPUT_OPTIONAL, 0, INT32_MAX, &partition) &&
        input_str(exchange, body, "group", INPUT_OPTIONAL, &selector->group) &&
        input_str(exchange, body, "client_id", INPUT_OPTIONAL, &selector->client_id) &&
        input_str(exchange, body, "action", INPUT_OPTIONAL, &words->action) &&
        input_str(exchange, body, "error", INPUT_OPTIONAL, &words->error) &&
        input_str(exchange, body, "when", INPUT_OPTIONAL, &words->when) &&
        input_int(exchange, body, "delay_ms", INPUT_OPTIONAL, 0, MAX_DELAY_MS, &plan->delay_ms) &&
        input_int(exchange, body, "count", INPUT_OPTIONAL, 1, INT64_MAX, &plan->count) &&
        input_double(exchange, body, "probability", INPUT_OPTIONAL, 0, 1, &plan->probability) &&
        input_int(exchange, body, "seed", INPUT_OPTIONAL, INT64_MIN, INT64_MAX, &plan->seed);
    selector->partition = (int32_t)partition;
    return is_sound;
}

static void add_fault(struct exchange *exchange)
{
    struct fault_plan plan = {
        .selector = SELECTOR_ANY,
        .count = FAULT_UNLIMITED,
        .probability = 1,
        .seed = (int64_t)random_below(exchange->site->runtime->random, SEED_BOUND),
    };
    struct words words = {0};
    struct error error;
    if (!read_plan(exchange, &plan, &words)) {
        return;
    }
    if (understand(&words, &plan, &error) < 0) {
        exchange_fail(exchange, 400, "%s", error.message);
    } else if (faults_of(exchange)->rules.count == FAULTS_MAX_RULES) {
        exchange_fail(exchange, 409, "the limit of %d rules is reached; remove or clear some",
                      FAULTS_MAX_RULES);
    } else {
        write_fault(&exchange->json, faults_add(faults_of(exchange), &plan));
        exchange_reply_json(exchange, 201);
    }
}

static const struct route routes[] = {
    {"GET", "/api/v1/faults", list_faults},          {"POST", "/api/v1/faults", add_fault},
    {"DELETE", "/api/v1/faults", clear_faults},      {"GET", "/api/v1/faults/{id}", get_fault},
    {"DELETE", "/api/v1/faults/{id}", remove_fault},
};

const struct route_table fault_routes = {ROUTES(routes)};
