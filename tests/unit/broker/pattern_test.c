/* Clients' regular expressions. */
#include "broker/pattern.h"

#include <criterion/criterion.h>

static enum pattern_result match(const char *text, const char *name)
{
    struct pattern *pattern;
    struct error error;
    cr_assert_eq(pattern_new(str_from(text), &pattern, &error), 0, "%s: %s", text, error.message);
    enum pattern_result result = pattern_match(pattern, str_from(name));
    pattern_free(pattern);
    return result;
}

Test(pattern, a_match_covers_the_whole_name)
{
    cr_assert_eq(match("a|ab", "ab"), PATTERN_MATCHES);
    cr_assert_eq(match("a|b", "ab"), PATTERN_MISSES);
    cr_assert_eq(match(".*", "\xff"), PATTERN_MISSES);
}

Test(pattern, what_re2_lacks_is_refused)
{
    static const char *const texts[] = {"a(?=b)b", "(?<!a)b",        "(?>a)",  "a*+",
                                        "a{2}+",   "a{1,}+",         "(a)\\1", "a\\Kb",
                                        "(*ANY)a", "[[:alpha:][]++", "("};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct pattern *pattern;
        struct error error;
        cr_assert_eq(pattern_new(str_from(texts[i]), &pattern, &error), -EINVAL, "%s", texts[i]);
    }
}

Test(pattern, the_same_characters_are_plain_where_they_are_quoted)
{
    static const char *const pairs[][2] = {
        {"\\Q(?=\\E", "(?="}, {"\\Qa*+", "a*+"},  {"[*+]", "+"},
        {"[]*+]", "]"},       {"\\++", "++"},     {"[[:alpha:]*+]+", "a*"},
        {"\\p{L}+", "ab"},    {"\\x{41}+", "AA"}, {"{a}+", "{a}}"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        cr_assert_eq(match(pairs[i][0], pairs[i][1]), PATTERN_MATCHES, "%s", pairs[i][0]);
    }
}
