/* storage/segment_name.c: writes the names of a segment's files, and reads them. */
#include "storage/segment_name.h"

#include <stdio.h>

enum { BASE_OFFSET_DIGITS = 20 };

static const char *const file_suffixes[SEGMENT_FILE_COUNT] = {
    [SEGMENT_OFFSETS] = ".index",
    [SEGMENT_TIMES] = ".timeindex",
    [SEGMENT_ABORTED] = ".txnindex",
    [SEGMENT_LOG] = ".log",
};

static const char *const place_suffixes[PLACE_COUNT] = {
    [PLACE_LIVE] = "",
    [PLACE_DRAFT] = ".cleaned",
    [PLACE_DELETED] = ".deleted",
};

struct segment_name_text segment_name_format(struct segment_name name)
{
    struct segment_name_text result;
    char generation[24] = "";
    if (name.place != PLACE_LIVE) {
        (void)snprintf(generation, sizeof generation, ".%lld", (long long)name.generation);
    }
    (void)snprintf(result.text, sizeof result.text, "%020lld%s%s%s", (long long)name.base_offset,
                   generation, file_suffixes[name.file], place_suffixes[name.place]);
    return result;
}

/* Takes a number off the front of `*text`. */
static bool take_number(const char **text, size_t *digits, int64_t *number)
{
    struct str numeral = {*text, strspn(*text, "0123456789")};
    *text += numeral.size;
    *digits = numeral.size;
    return str_to_int64(numeral, number);
}

bool segment_name_parse(const char *text, struct segment_name *name)
{
    const char *rest = text;
    size_t digits;

    *name = (struct segment_name){0};
    if (!take_number(&rest, &digits, &name->base_offset) || digits != BASE_OFFSET_DIGITS ||
        *rest++ != '.') {
        return false;
    }
    if (!take_number(&rest, &digits, &name->generation) ||
        name->generation > SEGMENT_MAX_GENERATION) {
        name->generation = 0;
    }
    for (name->place = 0; name->place < PLACE_COUNT; name->place++) {
        for (name->file = 0; name->file < SEGMENT_FILE_COUNT; name->file++) {
            if (strcmp(segment_name_format(*name).text, text) == 0) {
                return true;
            }
        }
    }
    return false;
}
