/* schema/json/unevaluated.c: compares unevaluatedProperties and unevaluatedItems, which govern what
 * neither a schema nor those that it combines have a rule for.
 *
 * What any branch of a choice lists counts as listed, whichever branch a value takes. */
#include "schema/json/json_schema.h"

struct family VEC_OF(json_t *);

static const char *const combiners[] = {"allOf", "anyOf", "oneOf", "dependentSchemas",
                                        "if",    "then",  "else"};
enum { FIRST_SINGLE_COMBINER = 4 };

bool json_schema_stands_alone(const struct json_schema *schema, const json_t *node)
{
    for (size_t i = 0; i < COUNT_OF(combiners); i++) {
        if (json_object_get(node, combiners[i]) != NULL) {
            return false;
        }
    }
    return json_schema_target(schema, node) == NULL;
}

static void add_member(struct family *family, struct map *seen, struct arena *arena, json_t *node)
{
    uintptr_t address = (uintptr_t)node;
    if (json_is_object(node) && map_get(seen, BYTES_OF(address)) == NULL) {
        map_put(seen, arena_copy_bytes(arena, BYTES_OF(address)), node);
        VEC_PUSH(family, node);
    }
}

/* `node` first, and then every subschema that applies to the same value. */
static struct family family_of(struct findings *findings, const struct json_schema *schema,
                               json_t *node)
{
    struct family family = {0};
    struct map seen = {0};
    struct arena arena = {0};

    add_member(&family, &seen, &arena, node);
    for (size_t next = 0; next < family.count && !findings->is_exhausted; next++) {
        add_member(&family, &seen, &arena, json_schema_target(schema, family.items[next]));
        for (size_t i = 0; i < COUNT_OF(combiners); i++) {
            json_t *value = json_object_get(family.items[next], combiners[i]);
            if (i >= FIRST_SINGLE_COMBINER) {
                add_member(&family, &seen, &arena, value);
                continue;
            }
            findings_spend(findings, 2 + json_array_size(value) + json_object_size(value));
            for (size_t item = 0; item < json_array_size(value); item++) {
                add_member(&family, &seen, &arena, json_array_get(value, item));
            }
            for (void *at = json_object_iter(value); at != NULL;
                 at = json_object_iter_next(value, at)) {
                add_member(&family, &seen, &arena, json_object_iter_value(at));
            }
        }
    }
    map_fini(&seen);
    arena_fini(&arena);
    return family;
}

/* One of the two keywords, of a reader that has it. */
struct remainder {
    struct json_comparison *comparison;
    json_t *schema;
    struct family readers;
    struct family writers;
};

static bool takes(struct remainder *remainder, json_t *written)
{
    return json_schema_accepts_quietly(remainder->comparison, remainder->schema, written, KIND_ANY);
}

static bool is_listed(struct remainder *remainder, const char *keyword, const char *name)
{
    findings_spend(remainder->comparison->findings, remainder->readers.count);
    for (size_t i = 0; i < remainder->readers.count; i++) {
        if (json_object_get(json_object_get(remainder->readers.items[i], keyword), name) != NULL) {
            return true;
        }
    }
    return false;
}

static bool takes_members(struct remainder *remainder, const json_t *writer, const char *keyword)
{
    const struct findings *findings = remainder->comparison->findings;
    json_t *members = json_object_get(writer, keyword);
    for (void *at = json_object_iter(members); at != NULL;
         at = json_object_iter_next(members, at)) {
        if (findings->is_exhausted || (!is_listed(remainder, keyword, json_object_iter_key(at)) &&
                                       !takes(remainder, json_object_iter_value(at)))) {
            return false;
        }
    }
    return true;
}

static bool takes_listed_properties(struct remainder *remainder)
{
    for (size_t i = 0; i < remainder->writers.count; i++) {
        if (!takes_members(remainder, remainder->writers.items[i], "properties") ||
            !takes_members(remainder, remainder->writers.items[i], "patternProperties")) {
            return false;
        }
    }
    return true;
}

static bool takes_listed_items(struct remainder *remainder)
{
    size_t listed_count = 0;
    for (size_t i = 0; i < remainder->readers.count; i++) {
        size_t count = json_array_size(json_schema_tuple(remainder->readers.items[i]));
        listed_count = MAX(listed_count, count);
    }
    for (size_t i = 0; i < remainder->writers.count; i++) {
        const json_t *tuple = json_schema_tuple(remainder->writers.items[i]);
        for (size_t item = listed_count; item < json_array_size(tuple); item++) {
            if (!takes(remainder, json_array_get(tuple, item))) {
                return false;
            }
        }
    }
    return true;
}

/* A node's rule for all that it does not list, if it has one. */
static json_t *catch_all(const json_t *node, bool is_object, const char *keyword)
{
    json_t *own =
        is_object ? json_object_get(node, "additionalProperties") : json_schema_later_items(node);
    return own != NULL || keyword == NULL ? own : json_object_get(node, keyword);
}

static bool takes_what_is_left(struct remainder *remainder, bool is_object, const char *keyword)
{
    for (size_t i = 0; i < remainder->readers.count; i++) {
        if (catch_all(remainder->readers.items[i], is_object, i > 0 ? keyword : NULL) != NULL) {
            return true; /* Nothing is left. */
        }
    }
    bool is_bounded = false;
    for (size_t i = 0; i < remainder->writers.count; i++) {
        json_t *rule = catch_all(remainder->writers.items[i], is_object, keyword);
        if (rule != NULL && !takes(remainder, rule)) {
            return false;
        }
        is_bounded |= rule != NULL && i == 0;
    }
    return (is_bounded || takes(remainder, NULL)) &&
           (is_object ? takes_listed_properties(remainder) : takes_listed_items(remainder));
}

bool json_schema_unevaluated_accepts(struct json_comparison *comparison, json_t *reader,
                                     json_t *writer, unsigned kind)
{
    struct findings *findings = comparison->findings;
    bool is_object = kind == KIND_OBJECT;
    const char *keyword = is_object ? "unevaluatedProperties" : "unevaluatedItems";
    struct remainder remainder = {comparison, json_object_get(reader, keyword)};

    if (remainder.schema == NULL || json_schema_stands_alone(comparison->reader, reader)) {
        return true;
    }
    remainder.readers = family_of(findings, comparison->reader, reader);
    remainder.writers = family_of(findings, comparison->writer, writer);
    bool holds = takes_what_is_left(&remainder, is_object, keyword);
    VEC_FINI(&remainder.readers);
    VEC_FINI(&remainder.writers);
    return holds ||
           findings_add(findings, "UNEVALUATED_NARROWED", "the \"%s\" in %s refuses what %s allows",
                        keyword, findings->reader, findings->writer);
}
