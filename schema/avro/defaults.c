/* schema/avro/defaults.c: whether the default of a field is a value of its type. */
#include "schema/avro/avro.h"

/* Unions of records can make the search exponential. */
enum { MAX_STEPS = 10 * 1000 * 1000 };

static bool fits(const struct avro_type *type, json_t *value, int64_t *steps);

static bool record_fits(const struct avro_type *type, json_t *value, int64_t *steps)
{
    for (size_t i = 0; i < type->count; i++) {
        const struct avro_field *field = &type->fields[i];
        json_t *member = json_object_getn(value, field->name.data, field->name.size);
        ++*steps;
        if (member != NULL ? !fits(field->type, member, steps)
                           : json_object_get(field->node, "default") == NULL) {
            return false;
        }
    }
    return json_is_object(value);
}

static bool items_fit(const struct avro_type *type, json_t *value, int64_t *steps)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!fits(type->item, json_array_get(value, i), steps)) {
            return false;
        }
    }
    for (void *at = json_object_iter(value); at != NULL; at = json_object_iter_next(value, at)) {
        if (!fits(type->item, json_object_iter_value(at), steps)) {
            return false;
        }
    }
    return type->kind == AVRO_ARRAY ? json_is_array(value) : json_is_object(value);
}

static bool fits(const struct avro_type *type, json_t *value, int64_t *steps)
{
    if (++*steps > MAX_STEPS) {
        return false;
    }
    struct str text = json_str(value);
    switch (type->kind) {
    case AVRO_NULL:
        return json_is_null(value);
    case AVRO_BOOLEAN:
        return json_is_boolean(value);
    case AVRO_INT:
        return json_is_integer(value) && json_integer_value(value) >= INT32_MIN &&
               json_integer_value(value) <= INT32_MAX;
    case AVRO_LONG:
        return json_is_integer(value);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        return json_is_number(value) || str_is(text, "NaN") || str_is(text, "Infinity") ||
               str_is(text, "-Infinity");
    case AVRO_BYTES:
    case AVRO_STRING:
    case AVRO_FIXED:
        return text.data != NULL;
    case AVRO_ENUM:
        return text.data != NULL && map_get(&type->members, str_bytes(text)) != NULL;
    case AVRO_ARRAY:
    case AVRO_MAP:
        return items_fit(type, value, steps);
    case AVRO_RECORD:
        return record_fits(type, value, steps);
    case AVRO_UNION:
        for (size_t i = 0; i < type->count; i++) {
            if (fits(type->branches[i], value, steps)) {
                return true;
            }
        }
        return false;
    }
    UNREACHABLE();
}

int avro_check_defaults(const struct avro_schema *schema, struct error *error)
{
    int64_t steps = 0;
    for (size_t t = 0; t < schema->named.count; t++) {
        const struct avro_type *type = schema->named.items[t];
        for (size_t f = 0; type->kind == AVRO_RECORD && f < type->count; f++) {
            const struct avro_field *field = &type->fields[f];
            json_t *value = json_object_get(field->node, "default");
            if (value != NULL && !fits(field->type, value, &steps)) {
                return error_set(error, -EINVAL, "field %.*s.%.*s: the default is %s %.*s",
                                 STR_ARG(type->name), STR_ARG(field->name),
                                 steps > MAX_STEPS ? "too complex to check against its"
                                                   : "not a valid",
                                 STR_ARG(avro_label(field->type)));
            }
        }
    }
    return 0;
}
