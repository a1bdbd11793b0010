/* tests/unit/registry/fixture.h: requests to the registry of a live broker. */
#ifndef TESTS_UNIT_REGISTRY_FIXTURE_H
#define TESTS_UNIT_REGISTRY_FIXTURE_H

#include <criterion/criterion.h>

#include "tests/support/http.h"

/* Avro, with ' for ". */
#define RECORD(fields) "{'type':'record','name':'R','fields':[" fields "]}"
#define NEEDED(name) "{'name':'" name "','type':'int'}"
#define OPTIONAL(name) "{'name':'" name "','type':'int','default':0}"

/* Started before each test of a suite, and stopped after it. */
extern struct live_broker *registry;
void start_registry(void);
void stop_registry(void);

/* POSTs a schema. `members` are more of the body's, each after a comma. */
struct reply post_schema(const char *target, const char *schema, const char *members);

/* Registers it, and returns its id. */
int register_schema_as(const char *subject, const char *schema, const char *members);

/* The body of a reply of 2xx. */
const char *ask(const char *method, const char *target, const char *body);
#define assert_get(target, expected) cr_assert_str_eq(ask("GET", target, NULL), expected)

void assert_refused(struct reply reply, int code, const char *words);
#define assert_fails(method, target, body, code) \
    assert_refused(http_ask(registry, method, target, body), code, "")

#endif
