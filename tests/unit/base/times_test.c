/* Durations and moments as people type them. */
#include <criterion/criterion.h>

#include "base/times.h"

struct sample {
    const char *text;
    int64_t ms; /* -1 if it is refused. */
};

Test(times, a_duration_needs_its_units)
{
    static const struct sample samples[] = {
        {"0", 0}, {"500ms", 500}, {"1m30s", 90000}, {"8d", 691200000}, {"10", -1},
        {"", -1}, {"-1s", -1},    {"1w", -1},       {"s", -1},         {"999999999999999999d", -1},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        int64_t ms = 0;
        cr_expect_eq(duration_parse(str_from(samples[i].text), &ms) ? ms : -1, samples[i].ms, "%s",
                     samples[i].text);
    }
}

Test(times, a_moment_is_a_date_a_number_or_an_age)
{
    static const struct sample samples[] = {
        {"2024-02-29", 1709164800000},
        {"2024-02-29T01:02:03.5Z", 1709168523500},
        {"2024-02-29 01:02", 1709168520000},
        {"2024-02-29T02:02:03+01:00", 1709168523000},
        {"1709168523500", 1709168523500},
        {"5m", 700000},
        {"2023-02-29", -1},
        {"2024-02-29T25:00", -1},
        {"01/02/2024", -1},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        int64_t ms = 0;
        cr_expect_eq(moment_parse(str_from(samples[i].text), 1000000, &ms) ? ms : -1, samples[i].ms,
                     "%s", samples[i].text);
    }
}
