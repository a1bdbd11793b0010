/* broker/security/subject_rules.c: parses the rules, and applies them with PCRE2. */
#include "broker/security/subject_rules.h"

#include <ctype.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/vec.h"

enum { MAX_GROUPS = 10 }; /* $0 to $9. */

struct rule {
    pcre2_code *pattern; /* NULL for DEFAULT. */
    struct str replacement;
    int (*convert)(int); /* The case of letters; may be NULL. */
};

struct subject_rules VEC_OF(struct rule);

static bool take_prefix(struct str *rest, struct str prefix)
{
    bool has_prefix = str_has_prefix(*rest, prefix);
    if (has_prefix) {
        *rest = str_slice(*rest, prefix.size, rest->size - prefix.size);
    }
    return has_prefix;
}

/* Up to a slash that no backslash quotes. */
static bool take_part(struct str *rest, struct str *part)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '/') {
        size += rest->data[size] == '\\' ? 2 : 1;
    }
    if (size >= rest->size) {
        return false;
    }
    *part = str_slice(*rest, 0, size);
    *rest = str_slice(*rest, size + 1, rest->size - size - 1);
    return true;
}

static bool take_rule(struct str *rest, struct rule *rule)
{
    struct str pattern;
    struct str replacement;
    int code;
    size_t position;

    if (take_prefix(rest, STR("DEFAULT"))) {
        return true;
    }
    if (!take_prefix(rest, STR("RULE:")) || !take_part(rest, &pattern) ||
        !take_part(rest, &replacement)) {
        return false;
    }
    rule->convert = take_prefix(rest, STR("L"))   ? tolower
                    : take_prefix(rest, STR("U")) ? toupper
                                                  : NULL;
    rule->replacement = str_clone(replacement);
    rule->pattern = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size,
                                  PCRE2_ANCHORED | PCRE2_ENDANCHORED, &code, &position, NULL);
    return rule->pattern != NULL;
}

int subject_rules_new(struct str text, struct subject_rules **made, struct error *error)
{
    struct subject_rules *rules = NEW(struct subject_rules);
    struct str rest = str_trim(text).size > 0 ? str_trim(text) : STR("DEFAULT");

    while (rest.size > 0) {
        struct str start = rest;
        VEC_PUSH(rules, (struct rule){0});
        bool is_valid = take_rule(&rest, &VEC_LAST(rules));
        rest = str_trim(rest);
        if (!is_valid || (rest.size > 0 && !take_prefix(&rest, STR(",")))) {
            subject_rules_free(rules);
            return error_set(error, -EINVAL,
                             "ssl.principal.mapping.rules: expected DEFAULT or "
                             "RULE:PATTERN/REPLACEMENT/[LU], with a valid pattern, at \"%.*s\"",
                             STR_ARG(start));
        }
        rest = str_trim(rest);
    }
    *made = rules;
    return 0;
}

void subject_rules_free(struct subject_rules *rules)
{
    if (rules != NULL) {
        for (size_t i = 0; i < rules->count; i++) {
            pcre2_code_free(rules->items[i].pattern);
            str_free(&rules->items[i].replacement);
        }
        VEC_FINI(rules);
        free(rules);
    }
}

static void substitute(const struct rule *rule, struct str subject, const size_t *groups,
                       size_t group_count, struct buffer *name)
{
    size_t start = name->size;

    for (const char *c = rule->replacement.data; *c != '\0'; c++) {
        if (*c == '$' && isdigit((unsigned char)c[1])) {
            size_t group = (size_t)(*++c - '0');
            if (group < group_count && groups[2 * group] < groups[2 * group + 1]) {
                buffer_append(name, subject.data + groups[2 * group],
                              groups[2 * group + 1] - groups[2 * group]);
            }
        } else {
            c += *c == '\\' && c[1] != '\0';
            buffer_append(name, c, 1);
        }
    }
    for (size_t i = start; rule->convert != NULL && i < name->size; i++) {
        name->data[i] = (uint8_t)rule->convert(name->data[i]);
    }
}

bool subject_rules_apply(const struct subject_rules *rules, struct str subject, struct buffer *name)
{
    pcre2_match_data *match = pcre2_match_data_create(MAX_GROUPS, NULL);
    int count = -1;
    ASSERT(match != NULL);

    for (size_t i = 0; count < 0 && i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->pattern == NULL) {
            buffer_append(name, subject.data, subject.size);
            count = 1;
            continue;
        }
        count =
            pcre2_match(rule->pattern, (PCRE2_SPTR)subject.data, subject.size, 0, 0, match, NULL);
        if (count >= 0) {
            substitute(rule, subject, pcre2_get_ovector_pointer(match),
                       count > 0 ? (size_t)count : MAX_GROUPS, name);
        }
    }
    pcre2_match_data_free(match);
    return count >= 0;
}
