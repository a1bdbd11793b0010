/* schema/json/conditions.c: compares the keywords of JSON Schema that test a value against a
 * subschema and act on the outcome: not, if and contains. */
#include <math.h>

#include "schema/json/json_schema.h"

/* Whether `old`, of the writer, passes every value that `new`, of the reader, does. */
static bool writer_covers(struct json_comparison *comparison, json_t *old, json_t *new)
{
    struct json_comparison reverse = {comparison->writer, comparison->reader, comparison->findings};
    return json_schema_accepts_quietly(&reverse, old, new, KIND_ANY);
}

bool json_schema_negation_accepts(struct json_comparison *comparison, json_t *reader,
                                  json_t *writer)
{
    struct findings *findings = comparison->findings;
    json_t *refused = json_object_get(reader, "not");
    json_t *old = json_object_get(writer, "not");

    return refused == NULL ||
           writer_covers(comparison, old != NULL ? old : json_false(), refused) ||
           findings_add(findings, "NOT_TYPE_EXTENDED",
                        "the \"not\" in %s rules out values that %s allows", findings->reader,
                        findings->writer);
}

/* Either all of the writer's values pass the reader's branch, or those that come to it have passed
 * a like branch of the writer. */
static bool branch_accepts(struct json_comparison *comparison, json_t *reader, json_t *writer,
                           unsigned kinds, bool is_then)
{
    struct findings *findings = comparison->findings;
    const char *keyword = is_then ? "then" : "else";
    json_t *branch = json_object_get(reader, keyword);
    json_t *condition = json_object_get(reader, "if");
    json_t *old = json_object_get(writer, "if");

    if (json_schema_accepts_quietly(comparison, branch, writer, kinds)) {
        return true;
    }
    if (old == NULL ||
        !(is_then ? writer_covers(comparison, old, condition)
                  : json_schema_accepts_quietly(comparison, condition, old, kinds))) {
        return findings_add(findings, old == NULL ? "CONDITION_ADDED" : "CONDITION_CHANGED",
                            "the \"%s\" in %s applies to values that %s does not hold to it",
                            keyword, findings->reader, findings->writer);
    }
    size_t mark = findings_enter(findings, "/", str_from(keyword));
    bool holds = json_schema_accepts(comparison, branch, json_object_get(writer, keyword), kinds);
    findings_leave(findings, mark);
    return holds;
}

bool json_schema_condition_accepts(struct json_comparison *comparison, json_t *reader,
                                   json_t *writer, unsigned kinds)
{
    return json_object_get(reader, "if") == NULL ||
           (branch_accepts(comparison, reader, writer, kinds, true) &&
            branch_accepts(comparison, reader, writer, kinds, false));
}

static double count_or(const json_t *node, const char *keyword, double fallback)
{
    const json_t *count = json_object_get(node, keyword);
    return json_is_number(count) ? json_number_value(count) : fallback;
}

bool json_schema_contains_accepts(struct json_comparison *comparison, json_t *reader,
                                  json_t *writer)
{
    struct findings *findings = comparison->findings;
    json_t *wanted = json_object_get(reader, "contains");
    json_t *old = json_object_get(writer, "contains");
    double least = count_or(reader, "minContains", 1);
    double most = count_or(reader, "maxContains", INFINITY);

    if (wanted == NULL) {
        return true;
    }
    if (least > 0 && (old == NULL || count_or(writer, "minContains", 1) < least ||
                      !json_schema_accepts_quietly(comparison, wanted, old, KIND_ANY))) {
        return findings_add(findings, "CONTAINS_NARROWED",
                            "%s wants at least %g items to match its \"contains\", and %s does not",
                            findings->reader, least, findings->writer);
    }
    return count_or(writer, "maxItems", INFINITY) <= most ||
           (old != NULL && count_or(writer, "maxContains", INFINITY) <= most &&
            writer_covers(comparison, old, wanted)) ||
           findings_add(findings, "CONTAINS_NARROWED",
                        "%s wants at most %g items to match its \"contains\", and %s does not",
                        findings->reader, most, findings->writer);
}
