/* cli/config.c: `klamm config`. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "config/layers.h"
#include "config/security.h"

#define HIDDEN "(hidden)"

struct row {
    struct str key;
    struct str value; /* Null if the key has none. */
    enum setting_source source;
    struct str origin;
};

struct rows VEC_OF(struct row);

static const char *source_name(enum setting_source source)
{
    static const char *const names[] = {
        [SETTING_DEFAULT] = "default", [SETTING_PROFILE] = "profile",
        [SETTING_FILE] = "file",       [SETTING_ENVIRONMENT] = "environment",
        [SETTING_FLAG] = "flag",
    };
    ASSERT(source < COUNT_OF(names));
    return names[source];
}

/* log.retention.ms may get its value from log.retention.hours, which only the topic key knows. */
static struct resolved resolve(const struct broker_config *config, const struct key *key)
{
    struct key topic_key;
    for (struct catalog_cursor cursor = {0};
         catalog_next(config, SCOPE_TOPIC, &cursor, &topic_key);) {
        if (str_is(str_from(topic_key.inherits[0]), key->name)) {
            return layers_resolve(config, NULL, SCOPE_TOPIC, &topic_key);
        }
    }
    return layers_resolve(config, NULL, SCOPE_BROKER, key);
}

static struct row describe(const struct broker_config *config, const struct key *key,
                           struct arena *arena)
{
    struct resolved resolved = resolve(config, key);
    struct row row = {
        .key = str_from(key->name),
        .source = resolved.setting.source,
        .origin = resolved.setting.origin,
    };
    if (!resolved.has_value) {
        return row;
    }
    if (key->has_member && key->type == KEY_INT) {
        /* The sizes of the internal topics are fitted to the broker count. */
        int32_t member;
        memcpy(&member, (const char *)config + key->offset, sizeof member);
        if (member != resolved.value.integer) {
            resolved.value.integer = member;
            row.source = layers_resolve_named(config, "klamm.fit.internal.topics").setting.source;
            row.origin = STR("klamm.fit.internal.topics");
        }
    }
    row.value = key->type == KEY_PASSWORD ? STR(HIDDEN) : key_format(key, &resolved.value, arena);
    return row;
}

/* A setting for one listener has no key of its own, but ends in the name of one. */
static struct row describe_specific(const struct broker_config *config,
                                    const struct setting *setting)
{
    struct row row = {setting->key, STR(HIDDEN), setting->source, setting->origin};
    struct key key;
    struct str skipped;
    for (struct str rest = setting->key; str_split(&rest, '.', &skipped);) {
        if (catalog_find(config, SCOPE_BROKER, rest, &key)) {
            row.value = key.type == KEY_PASSWORD ? row.value : setting->value;
            break;
        }
    }
    return row;
}

static int compare_rows(const void *a, const void *b)
{
    return str_compare(((const struct row *)a)->key, ((const struct row *)b)->key);
}

static struct rows collect(const struct broker_config *config, bool only_changed,
                           struct arena *arena)
{
    struct rows rows = {0};
    struct key key;
    for (struct catalog_cursor cursor = {0}; catalog_next(config, SCOPE_BROKER, &cursor, &key);) {
        if ((key.flags & KEY_INERT) || key.alias_of != NULL) {
            continue;
        }
        struct row row = describe(config, &key, arena);
        if (!only_changed || row.source != SETTING_DEFAULT) {
            VEC_PUSH(&rows, row);
        }
    }
    for (size_t i = 0; i < config->fixed.count; i++) {
        if (security_reads(config, config->fixed.items[i].key)) {
            VEC_PUSH(&rows, describe_specific(config, &config->fixed.items[i]));
        }
    }
    VEC_SORT(&rows, compare_rows);
    return rows;
}

static void write_json(const struct rows *rows, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        json_begin_object(&json, NULL);
        json_put_str(&json, "key", rows->items[i].key);
        json_put_str(&json, "value", rows->items[i].value);
        json_put_text(&json, "source", source_name(rows->items[i].source));
        json_put_str(&json, "origin", rows->items[i].origin);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
}

/* The value comes last, as a few are very long. */
static void write_table(const struct rows *rows, struct buffer *out)
{
    struct table table = table_with(COLUMNS("SETTING", "FROM", "VALUE"));
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        table_add(&table, "%.*s", STR_ARG(row->key));
        table_add(&table, "%s%s%.*s", source_name(row->source), row->origin.size > 0 ? " " : "",
                  STR_ARG(row->origin));
        table_add(&table, "%.*s", STR_ARG(row->value));
    }
    table_finish(&table, out);
}

static int run(const struct invocation *invocation, struct error *error)
{
    const char *path = invocation->operands.count > 0 ? invocation->operands.items[0] : NULL;
    struct setup setup;
    int rc = setup_init(&setup, invocation, path, NULL, error);
    if (rc == 0) {
        /* It holds only a copy of min.insync.replicas, which would hide where that came from. */
        settings_fini(&setup.config->cluster);
        struct arena arena = {0};
        struct rows rows = collect(setup.config, option_given(invocation, "changed"), &arena);
        struct buffer out = {0};
        (output_is_json(invocation) ? write_json : write_table)(&rows, &out);
        rc = output_finish(&out, error);
        VEC_FINI(&rows);
        arena_fini(&arena);
    }
    setup_fini(&setup);
    return rc;
}

const struct command config_command = {
    .name = "config",
    .operands = "[server.properties]",
    .max_operands = 1,
    .summary = "Print every effective setting, and where it came from.",
    .details = "It reads the file, the environment and the flags as klamm serve does, and fails "
               "where that would. It starts no broker and opens no data directory, so settings "
               "that clients changed in a running broker are not shown.",
    .options = {setup_options,
                COMMAND_OPTIONS({"changed", NULL, "Leave out the built-in defaults."}),
                output_options},
    .examples = COMMAND_EXAMPLES(
        {"What a file and the environment change", "klamm config --changed server.properties"},
        {"What a profile sets", "klamm config --changed --profile ibm-standard"}),
    .run = run,
};
