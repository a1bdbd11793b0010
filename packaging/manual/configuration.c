/* packaging/manual/configuration.c: the reference in docs/configuration.md. */
#include "config/catalog.h"
#include "config/profile.h"
#include "config/tables.h"
#include "packaging/manual/manual.h"

static void write_policy(struct buffer *out, const struct topic_policy *policy)
{
    buffer_format(out, "\nA topic must have the default replication factor%s. It may set:\n\n",
                  policy->refuses_dots ? ", and no `.` in its name" : "");
    for (const struct topic_rule *rule = policy->rules; rule->key != NULL; rule++) {
        buffer_format(out, "- `%s`%s%s\n", rule->key, rule->allowed != NULL ? ": " : "",
                      rule->allowed != NULL ? rule->allowed : "");
    }
    if (policy->others_may_repeat_default) {
        buffer_format(out, "- any other config, to its default\n");
    }
    if (policy->compacted_retention_bytes != NULL) {
        buffer_format(out,
                      "\nA plain `cleanup.policy=compact` becomes `compact,delete`, with no time "
                      "limit and `retention.bytes=%s`.\n",
                      policy->compacted_retention_bytes);
    }
}

static void write_profile(struct buffer *out, const struct profile *profile)
{
    buffer_format(out, "\n### %s\n\n%s", profile->name, profile->summary);
    if (profile->base != NULL) {
        buffer_format(out, " It builds on `%s`.", profile->base->name);
    }
    buffer_format(out, "\n\n```properties\n");
    for (const struct preset *preset = profile->presets; preset->key != NULL; preset++) {
        buffer_format(out, "%s=%s\n", preset->key, preset->value);
    }
    buffer_format(out, "```\n");
    if (profile->policy != NULL) {
        write_policy(out, profile->policy);
    }
}

static void write_key(struct buffer *out, const struct key *key)
{
    buffer_format(out, "| `%s` | ", key->name);
    if (key->fallback != NULL && key->fallback[0] != '\0') {
        bool is_most = strcmp(key->fallback, "9223372036854775807") == 0;
        buffer_format(out, is_most ? "MAX " : "`%s` ", key->fallback);
    }
    buffer_format(out, "| ");
    manual_write_markdown_text(out, key->help);

    if (key->allowed != NULL || key->words != NULL || key->bounded) {
        struct buffer allowed = {0};
        key_write_allowed(key, &allowed);
        buffer_format(out, " Must be ");
        manual_write_markdown_text(out, buffer_text(&allowed));
        buffer_format(
            out, "%s.",
            (key->flags & KEY_SEGMENT_SIZE) ? "; `klamm.min.segment.bytes` sets the minimum" : "");
        buffer_fini(&allowed);
    }
    for (size_t i = 0; i < KEY_MAX_INHERITS && key->inherits[i] != NULL; i++) {
        buffer_format(out, "%s`%s`", i == 0 ? " Broker default: " : ", else ", key->inherits[i]);
    }
    buffer_format(out, "%s%s%s |\n", key->inherits[0] != NULL ? "." : "",
                  (key->flags & KEY_DYNAMIC) ? " **Dynamic.**" : "",
                  (key->flags & KEY_LEGACY) ? " **Legacy.**" : "");
}

/* The topic configs name the broker keys that give their defaults. */
static bool gives_topic_default(const struct key *key)
{
    for (size_t i = 0; i < topic_keys.count; i++) {
        if (str_is(str_from(topic_keys.keys[i].inherits[0]), key->name)) {
            return true;
        }
    }
    return false;
}

static void write_keys(struct buffer *out, const char *title, enum key_scope scope, bool are_ours)
{
    buffer_format(out, "\n## %s\n\n| Key | Default | Meaning |\n|---|---|---|\n", title);
    struct buffer inert = {0};
    struct key key;
    for (struct catalog_cursor cursor = {0}; catalog_next(NULL, scope, &cursor, &key);) {
        if (str_has_prefix(str_from(key.name), STR("klamm.")) != are_ours ||
            (scope == SCOPE_BROKER && ((key.flags & KEY_INERT) || gives_topic_default(&key)))) {
            continue;
        }
        if (key.flags & KEY_INERT) {
            buffer_format(&inert, "%s`%s`", inert.size > 0 ? ", " : "", key.name);
        } else {
            write_key(out, &key);
        }
    }
    if (inert.size > 0) {
        buffer_format(out, "\nChecked, stored and reported, but without effect: %s.\n",
                      buffer_text(&inert));
    }
    buffer_fini(&inert);
}

static bool is_covered(const struct ignored_family *family, const char *name)
{
    for (size_t i = 0; family->patterns != NULL && family->patterns[i] != NULL; i++) {
        if (catalog_pattern_matches(family->patterns[i], str_from(name))) {
            return true;
        }
    }
    return false;
}

static void write_ignored(struct buffer *out, const struct ignored_family *family)
{
    buffer_format(out, "\n**%s.** %s", family->title, family->reason);
    const char *separator = " ";
    for (size_t i = 0; family->patterns != NULL && family->patterns[i] != NULL; i++) {
        buffer_format(out, "%s`%s`", separator, family->patterns[i]);
        separator = ", ";
    }
    for (size_t i = 0; family->keys != NULL && family->keys[i].name != NULL; i++) {
        if (!is_covered(family, family->keys[i].name)) {
            buffer_format(out, "%s`%s`", separator, family->keys[i].name);
            separator = ", ";
        }
    }
    buffer_format(out, ".\n");
}

void manual_write_configuration(struct buffer *out)
{
    buffer_format(out, "\n## What each profile sets\n");
    for (size_t i = 0; profiles[i] != NULL; i++) {
        write_profile(out, profiles[i]);
    }
    write_keys(out, "Topic configs", SCOPE_TOPIC, false);
    write_keys(out, "Group configs", SCOPE_GROUP, false);
    write_keys(out, "Broker settings", SCOPE_BROKER, false);
    write_keys(out, "Settings that only klamm has", SCOPE_BROKER, true);
    buffer_format(out, "\n## Ignored settings\n\nA final `*` stands for any key that the tables "
                       "above do not have.\n");
    for (const struct ignored_family *family = ignored_families; family->title != NULL; family++) {
        write_ignored(out, family);
    }
}
