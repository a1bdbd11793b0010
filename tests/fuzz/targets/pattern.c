/* Fuzzes clients' regular expressions: a pattern, a newline, and a name to match. */
#include "broker/pattern.h"

#include "tests/fuzz/fuzz.h"

void fuzz_one(struct bytes input)
{
    struct str name = bytes_str(input);
    struct str first = STR("");
    str_split(&name, '\n', &first);

    /* A copy of its own, so that reading past its end shows. */
    struct bytes text = bytes_clone(str_bytes(first));
    struct pattern *pattern = NULL;
    struct error error;
    if (pattern_new(bytes_str(text), &pattern, &error) == 0) {
        (void)pattern_match(pattern, name);
    }
    pattern_free(pattern);
    bytes_free(&text);
}

void fuzz_write_seeds(void)
{
    static const char *const seeds[] = {
        "orders-.*\norders-eu",
        "(?i)[^]a-c\\]]+\\Q(?=\\E|\\d{2,3}\n123",
        "(a|aa)+(?P<end>b)\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        struct buffer seed = {0};
        buffer_format(&seed, "%s", seeds[i]);
        fuzz_seed(&seed);
    }
}
