/* broker/pattern.c: clients' regular expressions, on PCRE2. */
#include "broker/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "base/alloc.h"

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

/* How much of `rest` there is up to and including `end`; all of it if there is no such end. */
static size_t size_through(struct str rest, const char *end)
{
    const char *found = memmem(rest.data, rest.size, end, strlen(end));
    return found != NULL ? (size_t)(found - rest.data) + strlen(end) : rest.size;
}

static size_t class_size(struct str rest)
{
    size_t size = str_has_prefix(rest, STR("[^")) ? 2 : 1;
    size += size < rest.size && rest.data[size] == ']'; /* Here it is a member. */
    while (size < rest.size && rest.data[size] != ']') {
        struct str ahead = str_slice(rest, size, rest.size - size);
        size_t named = str_has_prefix(ahead, STR("[:")) ? size_through(ahead, "]") : 0;
        bool is_named = named > 0 && str_has_suffix(str_slice(ahead, 0, named), STR(":]"));
        size += is_named ? named : ahead.data[0] == '\\' ? 2 : 1;
    }
    return MIN(size + 1, rest.size);
}

/* The length of the escape, quotation or character class that `rest` starts with, else 1. */
static size_t token_size(struct str rest)
{
    if (str_has_prefix(rest, STR("\\Q"))) {
        return size_through(rest, "\\E");
    }
    if (str_has_prefix(rest, STR("\\x{"))) {
        return size_through(rest, "}");
    }
    return rest.data[0] == '[' ? class_size(rest) : MIN(rest.data[0] == '\\' ? 2 : 1, rest.size);
}

/* As in "{2,5}+". */
static bool starts_with_possessive_count(struct str rest)
{
    size_t size = 1;
    while (size < rest.size &&
           (isdigit((unsigned char)rest.data[size]) || rest.data[size] == ',')) {
        size++;
    }
    return size > 1 && str_has_prefix(str_slice(rest, size, rest.size - size), STR("}+"));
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
        if (text.data[0] == '{' && starts_with_possessive_count(text)) {
            return "}+";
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
