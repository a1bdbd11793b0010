/* schema/json/objects.c: compares the keywords of JSON Schema for objects. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "schema/json/json_schema.h"

/* One match of a pattern: the work that PCRE2 may do, and the steps that this counts for. */
enum { MATCH_LIMIT = 10 * 1000, MATCH_STEPS = 500 };

/* A pattern that PCRE2 cannot run matches nothing. */
static bool pattern_matches(struct findings *findings, const char *pattern, const char *name)
{
    if (!findings_spend(findings, MATCH_STEPS + strlen(pattern) + strlen(name))) {
        return false;
    }
    int problem;
    PCRE2_SIZE position;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_ALT_BSUX, &problem, &position, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    ASSERT(match != NULL && limits != NULL);
    pcre2_set_match_limit(limits, MATCH_LIMIT);
    bool matches = code != NULL && pcre2_match(code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
                                               match, limits) >= 0;
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    return matches;
}

/* The schema of the properties that `node` has neither a name nor a pattern for. */
static json_t *additional_schema(const struct json_schema *schema, const json_t *node)
{
    json_t *additional = json_object_get(node, "additionalProperties");
    return additional == NULL && json_schema_stands_alone(schema, node)
               ? json_object_get(node, "unevaluatedProperties")
               : additional;
}

/* The schema of the first pattern in `node` that matches; NULL if none does. */
static json_t *pattern_schema(struct findings *findings, const json_t *node, const char *name)
{
    json_t *patterns = json_object_get(node, "patternProperties");
    for (void *at = json_object_iter(patterns); at != NULL && !findings->is_exhausted;
         at = json_object_iter_next(patterns, at)) {
        if (pattern_matches(findings, json_object_iter_key(at), name)) {
            return json_object_iter_value(at);
        }
    }
    return NULL;
}

/* A member of "properties", or of "patternProperties", that at least one side has. */
static bool member_accepts(struct json_comparison *comparison, json_t *reader, json_t *writer,
                           const char *keyword, const char *name)
{
    struct findings *findings = comparison->findings;
    json_t *read = json_object_get(json_object_get(reader, keyword), name);
    json_t *written = json_object_get(json_object_get(writer, keyword), name);
    if (read != NULL && written != NULL) {
        return json_schema_accepts(comparison, read, written, KIND_ANY);
    }
    json_t *other = read != NULL ? writer : reader;
    json_t *fallback =
        strcmp(keyword, "properties") == 0 ? pattern_schema(findings, other, name) : NULL;
    if (fallback == NULL) {
        fallback = additional_schema(read != NULL ? comparison->writer : comparison->reader, other);
    }
    if (read == NULL) {
        return json_schema_accepts_quietly(comparison, fallback, written, KIND_ANY) ||
               findings_add(findings, "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL",
                            "'%s' is in %s, but %s neither lists nor allows it", name,
                            findings->writer, findings->reader);
    }
    return json_schema_accepts_quietly(comparison, read, fallback, KIND_ANY) ||
           findings_add(findings, "PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
                        "%s restricts '%s', which %s does not list but allows with other values; "
                        "only an object with \"additionalProperties\": false can gain properties",
                        findings->reader, name, findings->writer);
}

static bool members_accept(struct json_comparison *comparison, json_t *reader, json_t *writer,
                           const char *keyword)
{
    struct findings *findings = comparison->findings;
    json_t *sides[] = {json_object_get(reader, keyword), json_object_get(writer, keyword)};
    bool holds = true;

    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (void *at = json_object_iter(sides[side]); at != NULL && findings_spend(findings, 1);
             at = json_object_iter_next(sides[side], at)) {
            const char *name = json_object_iter_key(at);
            if (side == 0 || json_object_get(sides[0], name) == NULL) {
                size_t mark = findings_enter(findings, "/", str_from(keyword));
                findings_enter(findings, "/", str_from(name));
                holds &= member_accepts(comparison, reader, writer, keyword, name);
                findings_leave(findings, mark);
            }
        }
    }
    return holds;
}

/* Whether `names` has only what `old` has, or what has a default among `properties`. */
static bool names_accept(struct findings *findings, const json_t *names, const json_t *old,
                         const json_t *properties, const char *rule)
{
    struct map known = {0};
    bool holds = findings_spend(findings, json_array_size(names) + json_array_size(old));
    for (size_t i = 0; i < json_array_size(old) && holds; i++) {
        map_put(&known, str_bytes(json_str(json_array_get(old, i))), &known);
    }
    for (size_t i = 0; i < json_array_size(names) && !findings->is_exhausted; i++) {
        struct str name = json_str(json_array_get(names, i));
        const json_t *property = json_object_getn(properties, name.data, name.size);
        if (map_get(&known, str_bytes(name)) == NULL &&
            json_object_get(property, "default") == NULL) {
            holds = findings_add(findings, rule, "%s requires '%.*s', and %s does not",
                                 findings->reader, STR_ARG(name), findings->writer);
        }
    }
    map_fini(&known);
    return holds;
}

/* Draft 2019-09 split "dependencies" in two. */
static bool dependencies_accept(struct json_comparison *comparison, json_t *reader, json_t *writer,
                                const char *keyword)
{
    struct findings *findings = comparison->findings;
    json_t *dependencies = json_object_get(reader, keyword);
    bool holds = true;

    for (void *at = json_object_iter(dependencies); at != NULL && findings_spend(findings, 1);
         at = json_object_iter_next(dependencies, at)) {
        const char *name = json_object_iter_key(at);
        json_t *needs = json_object_iter_value(at);
        const char *newer = json_is_array(needs) ? "dependentRequired" : "dependentSchemas";
        json_t *old = json_object_get(json_object_get(writer, keyword), name);
        old = old != NULL ? old : json_object_get(json_object_get(writer, newer), name);
        old = old != NULL ? old : json_object_get(json_object_get(writer, "dependencies"), name);

        size_t mark = findings_enter(findings, "/", str_from(keyword));
        findings_enter(findings, "/", str_from(name));
        holds &= json_is_array(needs)
                     ? names_accept(findings, needs, old, NULL, "DEPENDENCY_ARRAY_EXTENDED")
                     : json_schema_accepts(comparison, needs, json_is_array(old) ? NULL : old,
                                           KIND_OBJECT);
        findings_leave(findings, mark);
    }
    return holds;
}

bool json_schema_objects_accept(struct json_comparison *comparison, json_t *reader, json_t *writer)
{
    struct findings *findings = comparison->findings;

    bool holds = members_accept(comparison, reader, writer, "properties");
    holds &= members_accept(comparison, reader, writer, "patternProperties");
    holds &= names_accept(findings, json_object_get(reader, "required"),
                          json_object_get(writer, "required"),
                          json_object_get(reader, "properties"), "REQUIRED_ATTRIBUTE_ADDED");
    holds &= dependencies_accept(comparison, reader, writer, "dependencies");
    holds &= dependencies_accept(comparison, reader, writer, "dependentRequired");
    holds &= dependencies_accept(comparison, reader, writer, "dependentSchemas");
    if (!json_schema_accepts_quietly(comparison, additional_schema(comparison->reader, reader),
                                     additional_schema(comparison->writer, writer), KIND_ANY)) {
        holds = findings_add(findings, "ADDITIONAL_PROPERTIES_NARROWED",
                             "%s refuses additional properties that %s allows", findings->reader,
                             findings->writer);
    }
    holds &= json_schema_unevaluated_accepts(comparison, reader, writer, KIND_OBJECT);

    size_t mark = findings_enter(findings, "/", STR("propertyNames"));
    holds &= json_schema_accepts(comparison, json_object_get(reader, "propertyNames"),
                                 json_object_get(writer, "propertyNames"), KIND_STRING);
    findings_leave(findings, mark);
    return holds;
}
