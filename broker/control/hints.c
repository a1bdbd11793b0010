/* broker/control/hints.c: keeps each hint once. */
#include "broker/control/hints.h"

#include <inttypes.h>

#include "base/buffer.h"

enum { MAX_KEY_PART_BYTES = 512 };

const char *hint_kind_name(enum hint_kind kind)
{
#define HINT_NAME(constant, name) [constant] = (name),
    static const char *const names[] = {HINT_KINDS(HINT_NAME)};
    return names[kind];
}

static void forget(struct hints *hints, struct hint *hint)
{
    map_remove(&hints->by_key, str_bytes(hint->key));
    str_free(&hint->key);
    str_free(&hint->client_id);
    str_free(&hint->message);
    free(hint);
}

static struct str cut(struct str text, size_t limit_bytes)
{
    return str_slice(text, 0, MIN(text.size, limit_bytes));
}

/* Returns the hint if it is new. */
PRINTF_LIKE(3, 0)
static struct hint *record(struct hints *hints, struct hint_subject subject, const char *format,
                           va_list arguments)
{
    struct str client_id = cut(subject.client_id, MAX_KEY_PART_BYTES);
    struct buffer text = {0};
    buffer_format(&text, "%d %" PRId64 " %zu %.*s%.*s", subject.kind, subject.number,
                  client_id.size, STR_ARG(client_id),
                  STR_ARG(cut(subject.name, MAX_KEY_PART_BYTES)));

    int64_t now_ms = clock_wall_ms(hints->runtime->clock);
    struct hint *hint = map_get(&hints->by_key, buffer_bytes(&text));
    if (hint == NULL) {
        if (hints->by_key.count == HINTS_MAX) {
            forget(hints, map_next(&hints->by_key, &(size_t){0}));
        }
        hint = NEW(struct hint);
        *hint = (struct hint){subject.kind, str_clone(buffer_str(&text)), str_clone(client_id),
                              .first_ms = now_ms};
        text.size = 0;
        buffer_vformat(&text, format, arguments);
        hint->message = str_clone(cut(buffer_str(&text), HINT_MAX_BYTES));
        map_put(&hints->by_key, str_bytes(hint->key), hint);
    }
    buffer_fini(&text);
    hint->latest_ms = now_ms;
    return ++hint->count == 1 ? hint : NULL;
}

bool hints_note(struct hints *hints, struct hint_subject subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct hint *hint = record(hints, subject, format, arguments);
    va_end(arguments);
    return hint != NULL;
}

void hints_give(struct hints *hints, struct hint_subject subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct hint *hint = record(hints, subject, format, arguments);
    va_end(arguments);
    if (hint != NULL) {
        logger_info(hints->runtime->logger, "hint: %s", hint->message.data);
    }
}

void hints_clear(struct hints *hints)
{
    MAP_FOR_EACH (&hints->by_key, struct hint, hint) {
        forget(hints, hint);
    }
    map_fini(&hints->by_key);
}
