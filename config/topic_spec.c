/* config/topic_spec.c: reads --topic and KAFKA_CREATE_TOPICS. */
#include "config/topic_spec.h"

static void spec_fini(struct topic_spec *spec)
{
    str_free(&spec->name);
    settings_fini(&spec->settings);
}

void topic_specs_fini(struct topic_specs *specs)
{
    for (size_t i = 0; i < specs->count; i++) {
        spec_fini(&specs->items[i]);
    }
    VEC_FINI(specs);
}

static struct topic_spec *start_spec(struct topic_specs *specs, struct str name)
{
    for (size_t i = 0; i < specs->count; i++) {
        if (str_equal(specs->items[i].name, name)) {
            spec_fini(&specs->items[i]);
            VEC_REMOVE(specs, i, 1);
            break;
        }
    }
    VEC_PUSH(specs, (struct topic_spec){str_clone(name), TOPIC_SPEC_DEFAULT, TOPIC_SPEC_DEFAULT});
    return &VEC_LAST(specs);
}

/* Null once there are no more. */
static struct str take_field(struct str *rest)
{
    struct str field;
    return str_split(rest, ':', &field) ? str_trim(field) : STR_NULL;
}

/* An empty field leaves the count as it is. */
static bool take_count(struct str *rest, int64_t max, int32_t *count)
{
    struct str field = take_field(rest);
    int64_t number = *count;
    if (field.size > 0 && (!str_to_int64(field, &number) || number < 1 || number > max)) {
        return false;
    }
    *count = (int32_t)number;
    return true;
}

/* A value may hold colons and commas, so one of them ends it only if another KEY= follows. */
static struct str take_config(struct str *rest)
{
    struct str text = *rest;
    size_t separator = 0;
    bool has_key = false;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '=' && separator > 0) {
            *rest = str_slice(text, separator + 1, text.size - separator - 1);
            return str_slice(text, 0, separator);
        }
        has_key |= text.data[i] == '=';
        if (has_key && (text.data[i] == ':' || text.data[i] == ',')) {
            separator = i;
        }
    }
    *rest = STR_NULL;
    return text;
}

int topic_specs_add(struct topic_specs *specs, struct str text, struct error *error)
{
    struct str rest = text;
    struct topic_spec *spec = start_spec(specs, take_field(&rest));
    bool is_valid = spec->name.size > 0 && take_count(&rest, INT32_MAX, &spec->partition_count);
    while (is_valid && rest.size > 0) {
        struct setting setting = {.source = SETTING_RESOURCE};
        is_valid = setting_split(take_config(&rest), &setting.key, &setting.value);
        if (is_valid && settings_add_checked(&spec->settings, setting, error) < 0) {
            return -EINVAL;
        }
    }
    if (!is_valid) {
        return error_set(error, -EINVAL,
                         "\"%.*s\" is not NAME[:PARTITIONS[:KEY=VALUE...]], with at least one "
                         "partition",
                         STR_ARG(text));
    }
    return 0;
}

static int add_entry(struct topic_specs *specs, struct str entry, struct error *error)
{
    struct str rest = entry;
    struct topic_spec *spec = start_spec(specs, take_field(&rest));
    bool has_counts = take_count(&rest, INT32_MAX, &spec->partition_count) &&
                      take_count(&rest, INT16_MAX, &spec->replication_factor);
    struct str policy = take_field(&rest);
    if (spec->name.size == 0 || !has_counts || rest.data != NULL) {
        return error_set(error, -EINVAL, "\"%.*s\" is not NAME:PARTITIONS:REPLICAS[:POLICY]",
                         STR_ARG(entry));
    }
    if (policy.size > 0) {
        settings_put(&spec->settings, STR("cleanup.policy"), policy);
    }
    return 0;
}

/* The comma in "a:1:1:compact,delete" does not start a topic called delete. */
static bool continues_policy(struct str entry, struct str next)
{
    next = str_trim(next);
    return (str_has_suffix(entry, STR(":compact")) && str_is(next, "delete")) ||
           (str_has_suffix(entry, STR(":delete")) && str_is(next, "compact"));
}

int topic_specs_add_list(struct topic_specs *specs, struct str list, char separator,
                         struct error *error)
{
    struct str entry;
    while (str_split(&list, separator, &entry)) {
        struct str ahead = list;
        struct str next;
        if (separator == ',' && str_split(&ahead, ',', &next) && continues_policy(entry, next)) {
            entry.size += 1 + next.size;
            list = ahead;
        }
        entry = str_trim(entry);
        if (entry.size > 0 && add_entry(specs, entry, error) < 0) {
            return -EINVAL;
        }
    }
    return 0;
}
