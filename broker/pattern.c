/* broker/pattern.c: clients' regular expressions, on PCRE2. */
#include "broker/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

/* The length of the escape, quotation or character class that `rest` starts with, else 1. */
static size_t token_size(struct str rest)
{
    if (str_has_prefix(rest, STR("\\Q"))) {
        const char *end = memmem(rest.data, rest.size, "\\E", 2);
        return end != NULL ? (size_t)(end - rest.data) + 2 : rest.size;
    }
    size_t size = rest.data[0] == '\\' ? 2 : 1;
    if (rest.data[0] == '[') {
        size = str_has_prefix(rest, STR("[^")) ? 3 : 2; /* A `]` here would be a member. */
        while (size < rest.size && rest.data[size] != ']') {
            size += rest.data[size] == '\\' ? 2 : 1;
        }
        size++;
    }
    return MIN(size, rest.size);
}

/* The first construct in `text` that RE2 lacks, or NULL. */
static const char *find_foreign_syntax(struct str text)
{
    static const char *const constructs[] = {
        "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?(", "(?|", "(?#", "(?R", "(?&",
        "(?C", "(*",  "*+",   "++",   "?+",  "\\G", "\\K", "\\R", "\\X", "\\Z",
    };
    while (text.size > 0) {
        for (size_t i = 0; i < COUNT_OF(constructs); i++) {
            if (str_has_prefix(text, str_from(constructs[i]))) {
                return constructs[i];
            }
        }
        size_t size = token_size(text);
        text = str_slice(text, size, text.size - size);
    }
    return NULL;
}

static int compile(struct str text, pcre2_code **code, struct error *error)
{
    const char *foreign = find_foreign_syntax(text);
    if (foreign != NULL) {
        return error_set(error, -EINVAL, "%s is not RE2 syntax", foreign);
    }

    uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C;
    int failure;
    PCRE2_SIZE position;
    *code = pcre2_compile((PCRE2_SPTR)(text.size > 0 ? text.data : ""), text.size, options,
                          &failure, &position, NULL);
    if (*code == NULL) {
        PCRE2_UCHAR words[ERROR_MESSAGE_BYTES / 2];
        pcre2_get_error_message(failure, words, sizeof words);
        return error_set(error, -EINVAL, "%s at position %zu", (const char *)words, position);
    }

    uint32_t highest_reference = 0;
    pcre2_pattern_info(*code, PCRE2_INFO_BACKREFMAX, &highest_reference);
    if (highest_reference > 0) {
        pcre2_code_free(*code);
        return error_set(error, -EINVAL, "back-references are not RE2 syntax");
    }
    return 0;
}

int pattern_new(struct str text, struct pattern **pattern, struct error *error)
{
    pcre2_code *code = NULL;
    int rc = compile(text, &code, error);
    if (rc < 0) {
        return rc;
    }
    struct pattern *made = NEW(struct pattern);
    made->code = code;
    made->match = pcre2_match_data_create(1, NULL);
    made->limits = pcre2_match_context_create(NULL);
    ASSERT(made->match != NULL && made->limits != NULL);
    pcre2_set_match_limit(made->limits, PATTERN_MATCH_LIMIT);
    pcre2_set_heap_limit(made->limits, PATTERN_HEAP_LIMIT_KIB);
    *pattern = made;
    return 0;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern != NULL) {
        pcre2_match_context_free(pattern->limits);
        pcre2_match_data_free(pattern->match);
        pcre2_code_free(pattern->code);
        free(pattern);
    }
}

enum pattern_result pattern_match(struct pattern *pattern, struct str name)
{
    int rc = pcre2_match(pattern->code, (PCRE2_SPTR)(name.size > 0 ? name.data : ""), name.size, 0,
                         0, pattern->match, pattern->limits);
    if (rc == PCRE2_ERROR_MATCHLIMIT || rc == PCRE2_ERROR_HEAPLIMIT ||
        rc == PCRE2_ERROR_DEPTHLIMIT) {
        return PATTERN_EXCEEDS_LIMIT;
    }
    /* Any other failure means that the name is not UTF-8, which no pattern matches. */
    return rc >= 0 ? PATTERN_MATCHES : PATTERN_MISSES;
}
