/* base/times.c: reads durations and ISO 8601 times. */
#include "base/times.h"

#include <ctype.h>
#include <time.h>

enum {
    SECOND_MS = 1000,
    MINUTE_MS = 60 * SECOND_MS,
    HOUR_MS = 60 * MINUTE_MS,
    DAY_MS = 24 * HOUR_MS,
};

static struct str take(struct str *rest, size_t size)
{
    struct str taken = str_slice(*rest, 0, size);
    *rest = str_slice(*rest, size, rest->size - size);
    return taken;
}

static bool take_prefix(struct str *rest, const char *prefix)
{
    bool found = str_has_prefix(*rest, str_from(prefix));
    take(rest, found ? strlen(prefix) : 0);
    return found;
}

static size_t count_digits(struct str text)
{
    size_t count = 0;
    while (count < text.size && isdigit((unsigned char)text.data[count])) {
        count++;
    }
    return count;
}

static int64_t take_unit_ms(struct str *rest)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"ms", 1}, {"s", SECOND_MS}, {"m", MINUTE_MS}, {"h", HOUR_MS}, {"d", DAY_MS}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (take_prefix(rest, units[i].name)) {
            return units[i].ms;
        }
    }
    return 0;
}

bool duration_parse(struct str text, int64_t *duration_ms)
{
    struct str rest = str_is(text, "0") ? STR("0s") : text;
    int64_t total_ms = 0;
    do {
        int64_t part;
        if (!str_to_int64(take(&rest, count_digits(rest)), &part)) {
            return false;
        }
        int64_t unit_ms = take_unit_ms(&rest);
        if (unit_ms == 0 || __builtin_mul_overflow(part, unit_ms, &part) ||
            __builtin_add_overflow(total_ms, part, &total_ms)) {
            return false;
        }
    } while (rest.size > 0);
    *duration_ms = total_ms;
    return true;
}

static bool take_field(struct str *rest, size_t digits, int max, int *field)
{
    int64_t number;
    if (count_digits(*rest) < digits || !str_to_int64(take(rest, digits), &number)) {
        return false;
    }
    *field = (int)number;
    return number <= max;
}

static bool take_date(struct str *rest, int64_t *date_ms)
{
    int year;
    int month;
    int day;
    if (!take_field(rest, 4, 9999, &year) || !take_prefix(rest, "-") ||
        !take_field(rest, 2, 12, &month) || !take_prefix(rest, "-") ||
        !take_field(rest, 2, 31, &day)) {
        return false;
    }
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *date_ms = (int64_t)timegm(&date) * SECOND_MS;
    return date.tm_mon == month - 1; /* A day that does not exist lands in another month. */
}

static bool take_time_of_day(struct str *rest, int64_t *time_ms)
{
    int hour;
    int minute;
    int second = 0;
    if (!take_field(rest, 2, 23, &hour) || !take_prefix(rest, ":") ||
        !take_field(rest, 2, 59, &minute) ||
        (take_prefix(rest, ":") && !take_field(rest, 2, 59, &second))) {
        return false;
    }
    *time_ms = (int64_t)hour * HOUR_MS + (int64_t)minute * MINUTE_MS + (int64_t)second * SECOND_MS;
    if (!take_prefix(rest, ".") && !take_prefix(rest, ",")) {
        return true;
    }
    struct str fraction = take(rest, count_digits(*rest));
    int64_t place_ms = SECOND_MS / 10;
    for (size_t i = 0; i < fraction.size; i++, place_ms /= 10) {
        *time_ms += (fraction.data[i] - '0') * place_ms;
    }
    return fraction.size > 0;
}

static bool take_offset(struct str *rest, int64_t *offset_ms)
{
    if (rest->size == 0 || take_prefix(rest, "Z")) {
        return true;
    }
    int64_t sign = take_prefix(rest, "+") ? 1 : take_prefix(rest, "-") ? -1 : 0;
    int hour;
    int minute = 0;
    if (sign == 0 || !take_field(rest, 2, 23, &hour) ||
        ((take_prefix(rest, ":") || rest->size > 0) && !take_field(rest, 2, 59, &minute))) {
        return false;
    }
    *offset_ms = sign * ((int64_t)hour * HOUR_MS + (int64_t)minute * MINUTE_MS);
    return true;
}

static bool iso_parse(struct str rest, int64_t *moment_ms)
{
    int64_t date_ms;
    int64_t time_ms = 0;
    int64_t offset_ms = 0;
    if (!take_date(&rest, &date_ms)) {
        return false;
    }
    if ((take_prefix(&rest, "T") || take_prefix(&rest, " ")) &&
        (!take_time_of_day(&rest, &time_ms) || !take_offset(&rest, &offset_ms))) {
        return false;
    }
    *moment_ms = date_ms + time_ms - offset_ms;
    return rest.size == 0;
}

bool moment_parse(struct str text, int64_t now_ms, int64_t *moment_ms)
{
    if (str_to_int64(text, moment_ms) || iso_parse(text, moment_ms)) {
        return *moment_ms >= 0;
    }
    int64_t ago_ms;
    if (!duration_parse(text, &ago_ms)) {
        return false;
    }
    *moment_ms = MAX(now_ms - ago_ms, 0);
    return true;
}

static int64_t read_clock_ms(clockid_t clock)
{
    struct timespec now;
    ASSERT(clock_gettime(clock, &now) == 0);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t time_monotonic_ms(void)
{
    return read_clock_ms(CLOCK_MONOTONIC);
}

int64_t time_wall_ms(void)
{
    return read_clock_ms(CLOCK_REALTIME);
}
