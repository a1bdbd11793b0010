/* config/key.c: reads, checks and writes values as Kafka's configs do. */
#include "config/key.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { NUMBER_MAX_BYTES = 64, QUOTED_MAX_BYTES = 120, DOUBLE_MAX_DIGITS = 17 };

struct str key_list(struct str text)
{
    text = str_trim(text);
    return text.size > 0 ? text : STR_NULL;
}

bool key_list_next(struct str *rest, struct str *item)
{
    if (!str_split(rest, ',', item)) {
        return false;
    }
    *item = str_trim(*item);
    return true;
}

static void integer_range(const struct key *key, int64_t *min, int64_t *max)
{
    *max = key->type == KEY_SHORT ? INT16_MAX : key->type == KEY_INT ? INT32_MAX : INT64_MAX;
    *min = -*max - 1;
    if (key->bounded) {
        *min = MAX(*min, key->min);
        *max = MIN(*max, key->max);
    }
}

static bool parse_integer(const struct key *key, struct key_value *value)
{
    int64_t min;
    int64_t max;
    integer_range(key, &min, &max);
    return str_to_int64(value->text, &value->integer) && value->integer >= min &&
           value->integer <= max;
}

static bool parse_double(const struct key *key, struct key_value *value)
{
    char digits[NUMBER_MAX_BYTES] = {0};
    size_t size = value->text.size;
    if (size == 0 || size >= sizeof digits) {
        return false;
    }
    memcpy(digits, value->text.data, size);

    char *end;
    value->real = strtod(digits, &end);
    bool has_java_suffix = end > digits && *end != '\0' && strchr("dDfF", *end) != NULL;
    if (end + has_java_suffix != digits + size || !isfinite(value->real)) {
        return false;
    }
    return !key->bounded || (value->real >= (double)key->min && value->real <= (double)key->max);
}

static bool matches_loosely(struct str text, const char *word)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == ' ') {
            continue;
        }
        if (*word == '\0' || tolower(c) != tolower((unsigned char)*word++)) {
            return false;
        }
    }
    return *word == '\0';
}

/* A word that is repeated counts once. */
static bool add_word(const struct key *key, struct str text, struct config_words *words)
{
    for (int32_t w = 0; key->words[w] != NULL; w++) {
        if ((key->flags & KEY_LOOSE) ? !matches_loosely(text, key->words[w])
                                     : !str_is(text, key->words[w])) {
            continue;
        }
        for (int32_t i = 0; i < words->count; i++) {
            if (words->items[i] == w) {
                return true;
            }
        }
        ASSERT(words->count < (int32_t)COUNT_OF(words->items));
        words->items[words->count++] = w;
        return true;
    }
    return false;
}

static bool parse_word_list(const struct key *key, struct key_value *value)
{
    struct str item;
    for (struct str rest = key_list(value->text); key_list_next(&rest, &item);) {
        if (!add_word(key, item, &value->words)) {
            return false;
        }
    }
    return true;
}

static bool parse_by_type(const struct key *key, struct key_value *value)
{
    switch (key->type) {
    case KEY_BOOLEAN:
        value->boolean = str_is_folded(value->text, "true");
        return value->boolean || str_is_folded(value->text, "false");
    case KEY_SHORT:
    case KEY_INT:
    case KEY_LONG:
        return parse_integer(key, value);
    case KEY_DOUBLE:
        return parse_double(key, value);
    case KEY_LIST:
        return key->words == NULL || parse_word_list(key, value);
    case KEY_STRING:
    case KEY_CLASS:
    case KEY_PASSWORD:
        return key->words == NULL || add_word(key, value->text, &value->words);
    }
    UNREACHABLE();
}

int key_parse(const struct key *key, struct str text, struct key_value *value, struct error *error)
{
    *value = (struct key_value){.text = str_trim(text)};
    if (parse_by_type(key, value) &&
        (key->check == NULL || key->check(value, (key->flags & KEY_LOOSE) != 0))) {
        return 0;
    }

    struct buffer allowed = {0};
    key_write_allowed(key, &allowed);
    struct str quoted = str_slice(value->text, 0, MIN(value->text.size, QUOTED_MAX_BYTES));
    error_format(error, "%s cannot be \"%.*s%s\": it must be %s", key->name, STR_ARG(quoted),
                 quoted.size < value->text.size ? "..." : "", buffer_text(&allowed));
    buffer_fini(&allowed);
    return -EINVAL;
}

static void store_member(const struct key *key, const struct key_value *value, void *member)
{
    switch (key->type) {
    case KEY_BOOLEAN:
        *(bool *)member = value->boolean;
        break;
    case KEY_SHORT:
    case KEY_INT:
        *(int32_t *)member = (int32_t)value->integer;
        break;
    case KEY_LONG:
        *(int64_t *)member = value->integer;
        break;
    case KEY_DOUBLE:
        *(double *)member = value->real;
        break;
    case KEY_LIST:
        *(struct config_words *)member = value->words;
        break;
    case KEY_STRING:
    case KEY_CLASS:
    case KEY_PASSWORD:
        *(unsigned *)member = (unsigned)value->words.items[0];
        break;
    }
}

void key_store(const struct key *key, const struct key_value *value, void *config)
{
    if (key->store != NULL) {
        key->store(config, value);
    } else if (key->has_member) {
        store_member(key, value, (char *)config + key->offset);
    }
}

/* As Java prints it: the fewest digits that read back, with an exponent outside [0.001, 1e7). */
static void write_double(double real, struct buffer *out)
{
    char text[NUMBER_MAX_BYTES];
    int decimals = 0;
    do {
        (void)snprintf(text, sizeof text, "%.*e", ++decimals, real);
    } while (decimals < DOUBLE_MAX_DIGITS && strtod(text, NULL) != real);

    const char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    if (exponent < -3 || exponent >= 7) {
        buffer_format(out, "%.*sE%d", (int)(mark - text), text, exponent);
    } else {
        int needed = (mark[-1] == '0' ? 0 : decimals) - exponent;
        buffer_format(out, "%.*f", MAX(needed, 1), real);
    }
}

static void write_text(const struct key *key, const struct key_value *value, struct buffer *out)
{
    if (key->words != NULL) {
        for (int32_t i = 0; i < value->words.count; i++) {
            buffer_format(out, "%s%s", i > 0 ? "," : "", key->words[value->words.items[i]]);
        }
    } else if (key->type == KEY_LIST) {
        struct str item;
        for (struct str rest = key_list(value->text); key_list_next(&rest, &item);) {
            buffer_format(out, "%.*s%s", STR_ARG(item), rest.data != NULL ? "," : "");
        }
    } else {
        buffer_append(out, value->text.data, value->text.size);
    }
}

struct str key_format(const struct key *key, const struct key_value *value, struct arena *arena)
{
    struct buffer out = {0};
    if (key->type == KEY_BOOLEAN) {
        buffer_format(&out, "%s", value->boolean ? "true" : "false");
    } else if (key->type == KEY_SHORT || key->type == KEY_INT || key->type == KEY_LONG) {
        buffer_format(&out, "%" PRId64, value->integer);
    } else if (key->type == KEY_DOUBLE) {
        write_double(value->real, &out);
    } else {
        write_text(key, value, &out);
    }
    struct str text = arena_copy_str(arena, buffer_str(&out));
    buffer_fini(&out);
    return text;
}

static void write_allowed_integers(const struct key *key, struct buffer *out)
{
    int64_t min;
    int64_t max;
    integer_range(key, &min, &max);
    buffer_format(out, "a whole number");
    if (max < INT64_MAX) {
        buffer_format(out, " from %" PRId64 " to %" PRId64, min, max);
    } else if (min > INT64_MIN) {
        buffer_format(out, " from %" PRId64 " up", min);
    }
}

static void write_allowed_words(const struct key *key, struct buffer *out)
{
    buffer_format(out, "%s", key->type == KEY_LIST ? "a list of any of " : "one of ");
    for (size_t w = 0; key->words[w] != NULL; w++) {
        buffer_format(out, "%s%s", w > 0 ? ", " : "", key->words[w]);
    }
}

void key_write_allowed(const struct key *key, struct buffer *out)
{
    if (key->allowed != NULL) {
        buffer_format(out, "%s", key->allowed);
    } else if (key->words != NULL) {
        write_allowed_words(key, out);
    } else if (key->type == KEY_BOOLEAN) {
        buffer_format(out, "true or false");
    } else if (key->type == KEY_SHORT || key->type == KEY_INT || key->type == KEY_LONG) {
        write_allowed_integers(key, out);
    } else if (key->type == KEY_DOUBLE && key->bounded) {
        buffer_format(out, "a number from %" PRId64 " to %" PRId64, key->min, key->max);
    } else {
        buffer_format(out, "%s", key->type == KEY_DOUBLE ? "a number" : "text");
    }
}
