/* web/input.c: checks what a client sent, and says what is wrong with it. */
#include "web/input.h"

#include <inttypes.h>

#include "schema/json_text.h"

enum { BAD_REQUEST = 400 };

static bool refuse_int(struct exchange *exchange, const char *name, int64_t min, int64_t max)
{
    exchange_fail(exchange, BAD_REQUEST, "%s must be a whole number from %" PRId64 " to %" PRId64,
                  name, min, max);
    return false;
}

static bool refuse_type(struct exchange *exchange, const char *name, const char *expected)
{
    exchange_fail(exchange, BAD_REQUEST, "%s must be %s", name, expected);
    return false;
}

bool input_query_int(struct exchange *exchange, const char *name, int64_t min, int64_t max,
                     int64_t *value)
{
    struct str text = exchange_query(exchange, name);
    if (text.data == NULL) {
        return true;
    }
    int64_t number;
    if (!str_to_int64(text, &number) || number < min || number > max) {
        return refuse_int(exchange, name, min, max);
    }
    *value = number;
    return true;
}

bool input_query_bool(struct exchange *exchange, const char *name, bool *value)
{
    struct str text = exchange_query(exchange, name);
    if (text.data == NULL) {
        return true;
    }
    bool is_true = text.size == 0 || str_is_folded(text, "true");
    if (!is_true && !str_is_folded(text, "false")) {
        return refuse_type(exchange, name, "true or false");
    }
    *value = is_true;
    return true;
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *input_body(struct exchange *exchange)
{
    const struct str byte_order_mark = STR("\xef\xbb\xbf");
    struct str text = buffer_str(&exchange->request->body);
    if (str_has_prefix(text, byte_order_mark)) {
        text = str_slice(text, byte_order_mark.size, text.size - byte_order_mark.size);
    }
    text = str_trim(text).size > 0 ? text : STR("{}");

    struct error error;
    if (json_text_check_size(text, &error) < 0) {
        exchange_fail(exchange, 413, "%s", error.message);
        return NULL;
    }
    json_error_t problem;
    json_t *body = json_loadb(text.data, text.size,
                              JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    if (body == NULL) {
        exchange_fail(exchange, BAD_REQUEST, "the body is not JSON: line %d, column %d: %s",
                      problem.line, problem.column, problem.text);
        return NULL;
    }
    exchange_defer(exchange, release_json, body);
    if (!json_is_object(body)) {
        refuse_type(exchange, "the body", "a JSON object");
        return NULL;
    }
    return body;
}

static const json_t *find_member(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return json_is_null(member) ? NULL : member;
}

static bool may_be_absent(struct exchange *exchange, const char *name, enum presence presence)
{
    if (presence == INPUT_REQUIRED) {
        exchange_fail(exchange, BAD_REQUEST, "%s is missing", name);
    }
    return presence == INPUT_OPTIONAL;
}

static struct str text_of(const json_t *string)
{
    return (struct str){json_string_value(string), json_string_length(string)};
}

bool input_int(struct exchange *exchange, const json_t *object, const char *name,
               enum presence presence, int64_t min, int64_t max, int64_t *value)
{
    const json_t *member = find_member(object, name);
    if (member == NULL) {
        return may_be_absent(exchange, name, presence);
    }
    int64_t number = json_integer_value(member);
    bool is_number = json_is_integer(member) ||
                     (json_is_string(member) && str_to_int64(text_of(member), &number));
    if (!is_number || number < min || number > max) {
        return refuse_int(exchange, name, min, max);
    }
    *value = number;
    return true;
}

bool input_double(struct exchange *exchange, const json_t *object, const char *name,
                  enum presence presence, double min, double max, double *value)
{
    const json_t *member = find_member(object, name);
    if (member == NULL) {
        return may_be_absent(exchange, name, presence);
    }
    double number = json_number_value(member);
    if (!json_is_number(member) || number < min || number > max) {
        exchange_fail(exchange, BAD_REQUEST, "%s must be a number from %g to %g", name, min, max);
        return false;
    }
    *value = number;
    return true;
}

bool input_str(struct exchange *exchange, const json_t *object, const char *name,
               enum presence presence, struct str *value)
{
    const json_t *member = find_member(object, name);
    if (member == NULL) {
        return may_be_absent(exchange, name, presence);
    }
    if (!json_is_string(member)) {
        return refuse_type(exchange, name, "a string");
    }
    *value = text_of(member);
    return true;
}

static bool check_known(struct exchange *exchange, const char *kind, struct str name,
                        const char *names)
{
    struct str rest = str_from(names);
    for (struct str known; str_split(&rest, ' ', &known);) {
        if (known.size > 0 && str_equal(known, name)) {
            return true;
        }
    }
    bool takes_any = names != NULL && names[0] != '\0';
    exchange_fail(exchange, BAD_REQUEST, "there is no %s called \"%.*s\" here; %s%s", kind,
                  STR_ARG(name), takes_any ? "the known ones are: " : "the route takes none",
                  takes_any ? names : "");
    return false;
}

bool input_has_only(struct exchange *exchange, json_t *object, const char *names)
{
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        if (!check_known(exchange, "member", str_from(json_object_iter_key(at)), names)) {
            return false;
        }
    }
    return true;
}

bool input_query_has_only(struct exchange *exchange, const char *names)
{
    for (size_t i = 0; i < exchange->target.query_count; i++) {
        if (!check_known(exchange, "query parameter", exchange->target.query[i].name, names)) {
            return false;
        }
    }
    return true;
}
