/* schema/json/keywords.c: compares the keywords of JSON Schema for scalars and arrays. */
#include <math.h>

#include "schema/json/json_schema.h"

static const struct {
    const char *keyword;
    const char *rule;
    unsigned kinds;
    bool is_upper;
} counts[] = {
    {"maxLength", "MAX_LENGTH_DECREASED", KIND_STRING, true},
    {"minLength", "MIN_LENGTH_INCREASED", KIND_STRING, false},
    {"maxItems", "MAX_ITEMS_DECREASED", KIND_ARRAY, true},
    {"minItems", "MIN_ITEMS_INCREASED", KIND_ARRAY, false},
    {"maxProperties", "MAX_PROPERTIES_DECREASED", KIND_OBJECT, true},
    {"minProperties", "MIN_PROPERTIES_INCREASED", KIND_OBJECT, false},
};

static unsigned kind_of(const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return KIND_OBJECT;
    case JSON_ARRAY:
        return KIND_ARRAY;
    case JSON_STRING:
        return KIND_STRING;
    case JSON_INTEGER:
    case JSON_REAL:
        return json_number_value(value) == floor(json_number_value(value)) ? KIND_INTEGER
                                                                           : KIND_FRACTION;
    case JSON_NULL:
        return KIND_NULL;
    default:
        return KIND_BOOLEAN;
    }
}

/* The values that const or enum lists. The count is SIZE_MAX if there is neither. */
static size_t listed_count(const json_t *node)
{
    if (json_object_get(node, "const") != NULL) {
        return 1;
    }
    const json_t *values = json_object_get(node, "enum");
    return values != NULL ? json_array_size(values) : SIZE_MAX;
}

static json_t *listed_value(const json_t *node, size_t index)
{
    json_t *only = json_object_get(node, "const");
    return only != NULL ? only : json_array_get(json_object_get(node, "enum"), index);
}

static unsigned typed_kinds(const json_t *node)
{
    const json_t *type = json_object_get(node, "type");
    if (type == NULL) {
        return json_is_false(node) ? 0 : KIND_ANY;
    }
    unsigned kinds = json_schema_kinds_named(json_str(type));
    for (size_t i = 0; i < json_array_size(type); i++) {
        kinds |= json_schema_kinds_named(json_str(json_array_get(type, i)));
    }
    return kinds;
}

unsigned json_schema_kinds(struct findings *findings, const json_t *node)
{
    size_t count = listed_count(node);
    unsigned listed = count == SIZE_MAX ? KIND_ANY : 0;
    for (size_t i = 0; count != SIZE_MAX && i < count && findings_spend(findings, 1); i++) {
        listed |= kind_of(listed_value(node, i));
    }
    return findings_spend(findings, json_array_size(json_object_get(node, "type")))
               ? typed_kinds(node) & listed
               : 0;
}

/* Equal values have the same text. */
static struct str text_of(struct findings *findings, struct arena *arena, json_t *value)
{
    struct buffer text = {0};
    json_put_tree(&(struct json){.out = &text}, NULL, value, true);
    findings_spend(findings, 1 + text.size / 8);
    struct str kept = arena_copy_str(arena, buffer_str(&text));
    buffer_fini(&text);
    return kept;
}

static bool listed_values_accept(struct findings *findings, const json_t *reader,
                                 const json_t *writer, unsigned kinds)
{
    if (listed_count(reader) == SIZE_MAX) {
        return true;
    }
    if (listed_count(writer) == SIZE_MAX) {
        return findings_add(findings, "ENUM_ARRAY_NARROWED",
                            "%s allows only listed values, and %s allows others", findings->reader,
                            findings->writer);
    }
    struct arena arena = {0};
    struct map allowed = {0};
    bool holds = true;
    for (size_t i = 0; i < listed_count(reader) && !findings->is_exhausted; i++) {
        map_put(&allowed, str_bytes(text_of(findings, &arena, listed_value(reader, i))), &arena);
    }
    for (size_t i = 0; i < listed_count(writer) && !findings->is_exhausted; i++) {
        json_t *value = listed_value(writer, i);
        struct str text = text_of(findings, &arena, value);
        if ((kind_of(value) & kinds) != 0 && map_get(&allowed, str_bytes(text)) == NULL) {
            holds = findings_add(findings, "ENUM_ARRAY_NARROWED", "%s lacks the value %.*s of %s",
                                 findings->reader, STR_ARG(text), findings->writer);
        }
    }
    map_fini(&allowed);
    arena_fini(&arena);
    return holds;
}

static bool counts_accept(struct findings *findings, const json_t *reader, const json_t *writer,
                          unsigned kinds)
{
    bool holds = true;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const json_t *limit = json_object_get(reader, counts[i].keyword);
        const json_t *old = json_object_get(writer, counts[i].keyword);
        if (limit == NULL || (counts[i].kinds & kinds) == 0) {
            continue;
        }
        double value = json_number_value(limit);
        if (counts[i].is_upper ? old == NULL || value < json_number_value(old)
                               : value > json_number_value(old)) {
            holds = findings_add(findings, counts[i].rule, "%s %g in %s is stricter than %s",
                                 counts[i].keyword, value, findings->reader, findings->writer);
        }
    }
    return holds;
}

/* An upper bound; a lower one is negated. A long double holds every 64-bit integer. */
struct bound {
    long double value;
    bool is_exclusive;
};

static long double number_of(const json_t *value)
{
    return json_is_integer(value) ? (long double)json_integer_value(value) : json_real_value(value);
}

static struct bound bound_of(const json_t *node, int sign)
{
    const json_t *inclusive = json_object_get(node, sign > 0 ? "maximum" : "minimum");
    const json_t *exclusive =
        json_object_get(node, sign > 0 ? "exclusiveMaximum" : "exclusiveMinimum");
    struct bound bound = {INFINITY, false};
    if (inclusive != NULL) {
        /* In draft 4, the second keyword is a flag on the first. */
        bound = (struct bound){sign * number_of(inclusive), json_is_true(exclusive)};
    }
    if (json_is_number(exclusive) && sign * number_of(exclusive) <= bound.value) {
        bound = (struct bound){sign * number_of(exclusive), true};
    }
    return bound;
}

static bool numbers_accept(struct findings *findings, const json_t *reader, const json_t *writer)
{
    bool holds = true;
    for (int sign = -1; sign <= 1; sign += 2) {
        struct bound limit = bound_of(reader, sign);
        struct bound old = bound_of(writer, sign);
        if (limit.value < old.value ||
            (limit.value == old.value && limit.is_exclusive && !old.is_exclusive)) {
            holds = findings_add(findings, sign > 0 ? "MAXIMUM_DECREASED" : "MINIMUM_INCREASED",
                                 "the bound %.19Lg in %s is stricter than %s", sign * limit.value,
                                 findings->reader, findings->writer);
        }
    }
    double step = json_number_value(json_object_get(reader, "multipleOf"));
    double ratio = step > 0 ? json_number_value(json_object_get(writer, "multipleOf")) / step : 1;
    if (round(ratio) < 1 || fabs(ratio - round(ratio)) > 1e-9) {
        holds = findings_add(findings, "MULTIPLE_OF_CHANGED",
                             "%s wants multiples of %g, and %s allows other numbers",
                             findings->reader, step, findings->writer);
    }
    return holds;
}

static bool pattern_accepts(struct findings *findings, const json_t *reader, const json_t *writer)
{
    const json_t *pattern = json_object_get(reader, "pattern");
    const json_t *old = json_object_get(writer, "pattern");
    return pattern == NULL || json_equal(pattern, old) ||
           findings_add(findings, old == NULL ? "PATTERN_ADDED" : "PATTERN_CHANGED",
                        "%s has the pattern %s, and %s does not", findings->reader,
                        json_string_value(pattern), findings->writer);
}

/* The formats that the drafts define, each with one that takes all its strings. Others only
 * annotate. */
static const struct {
    const char *name;
    const char *wider;
} formats[] = {
    {"date"},
    {"date-time"},
    {"duration"},
    {"email", "idn-email"},
    {"hostname", "idn-hostname"},
    {"idn-email"},
    {"idn-hostname"},
    {"ipv4"},
    {"ipv6"},
    {"iri", "iri-reference"},
    {"iri-reference"},
    {"json-pointer"},
    {"regex"},
    {"relative-json-pointer"},
    {"time"},
    {"uri", "iri"},
    {"uri", "iri-reference"},
    {"uri", "uri-reference"},
    {"uri-reference", "iri-reference"},
    {"uri-template"},
    {"uuid"},
};

static bool format_accepts(struct findings *findings, const json_t *reader, const json_t *writer)
{
    struct str format = json_str(json_object_get(reader, "format"));
    struct str old = json_str(json_object_get(writer, "format"));
    bool restricts = false;
    for (size_t i = 0; format.size > 0 && i < COUNT_OF(formats); i++) {
        if (formats[i].wider != NULL && str_is(old, formats[i].name) &&
            str_is(format, formats[i].wider)) {
            return true;
        }
        restricts |= str_is(format, formats[i].name);
    }
    return !restricts || str_equal(format, old) ||
           findings_add(findings, old.data == NULL ? "FORMAT_ADDED" : "FORMAT_CHANGED",
                        "%s has the format %.*s, and %s does not", findings->reader,
                        STR_ARG(format), findings->writer);
}

/* It is "prefixItems" since draft 2020-12, and "items" before. */
const json_t *json_schema_tuple(const json_t *node)
{
    const json_t *prefix = json_object_get(node, "prefixItems");
    return prefix != NULL ? prefix : json_object_get(node, "items");
}

json_t *json_schema_later_items(const json_t *node)
{
    json_t *items = json_object_get(node, "items");
    return json_is_array(items) ? json_object_get(node, "additionalItems") : items;
}

static json_t *item_schema(const struct json_schema *schema, const json_t *node, size_t index)
{
    if (index < json_array_size(json_schema_tuple(node))) {
        return json_array_get(json_schema_tuple(node), index);
    }
    json_t *later = json_schema_later_items(node);
    return later == NULL && json_schema_stands_alone(schema, node)
               ? json_object_get(node, "unevaluatedItems")
               : later;
}

static bool arrays_accept(struct json_comparison *comparison, json_t *reader, json_t *writer)
{
    struct findings *findings = comparison->findings;
    size_t fixed_count =
        MAX(json_array_size(json_schema_tuple(reader)), json_array_size(json_schema_tuple(writer)));
    bool holds = true;

    for (size_t i = 0; i <= fixed_count && findings_spend(findings, 1); i++) {
        size_t mark = findings_enter(findings, "/", STR("items"));
        if (i < fixed_count) {
            buffer_format(&findings->path, "/%zu", i);
        }
        holds &= json_schema_accepts(comparison, item_schema(comparison->reader, reader, i),
                                     item_schema(comparison->writer, writer, i), KIND_ANY);
        findings_leave(findings, mark);
    }
    if (json_is_true(json_object_get(reader, "uniqueItems")) &&
        !json_is_true(json_object_get(writer, "uniqueItems"))) {
        holds =
            findings_add(findings, "UNIQUE_ITEMS_ADDED", "%s wants unique items, and %s does not",
                         findings->reader, findings->writer);
    }
    holds &= json_schema_contains_accepts(comparison, reader, writer);
    holds &= json_schema_unevaluated_accepts(comparison, reader, writer, KIND_ARRAY);
    return holds;
}

bool json_schema_keywords_accept(struct json_comparison *comparison, json_t *reader, json_t *writer,
                                 unsigned kinds)
{
    struct findings *findings = comparison->findings;
    findings_spend(findings, 10 + json_array_size(json_object_get(reader, "type")));
    unsigned refused = kinds & ~typed_kinds(reader);
    if (refused != 0) {
        return findings_add(findings, refused == kinds ? "TYPE_CHANGED" : "TYPE_NARROWED",
                            "%s does not accept the type %s, which %s does", findings->reader,
                            json_schema_kind_name(refused), findings->writer);
    }
    bool holds = listed_values_accept(findings, reader, writer, kinds);
    holds &= counts_accept(findings, reader, writer, kinds);
    holds &= json_schema_negation_accepts(comparison, reader, writer);
    holds &= json_schema_condition_accepts(comparison, reader, writer, kinds);
    holds &= (kinds & KIND_NUMBER) == 0 || numbers_accept(findings, reader, writer);
    holds &= (kinds & KIND_STRING) == 0 || pattern_accepts(findings, reader, writer);
    holds &= (kinds & KIND_STRING) == 0 || format_accepts(findings, reader, writer);
    holds &= (kinds & KIND_ARRAY) == 0 || arrays_accept(comparison, reader, writer);
    holds &= (kinds & KIND_OBJECT) == 0 || json_schema_objects_accept(comparison, reader, writer);
    return holds;
}
