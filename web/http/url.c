/* web/http/url.c: splitting, percent-decoding and percent-encoding. */
#include "web/http/url.h"

#include <ctype.h>

static struct str after(struct str text, size_t skipped)
{
    return str_slice(text, skipped, text.size - skipped);
}

static int hex_value(char digit)
{
    return isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

static int decode(struct str text, bool plus_is_space, struct arena *arena, struct str *decoded,
                  struct error *error)
{
    char *out = arena_take(arena, text.size + 1);
    size_t size = 0;

    for (size_t i = 0; i < text.size; i++) {
        char next = text.data[i];
        if (next == '%') {
            if (text.size - i < 3 || !isxdigit((unsigned char)text.data[i + 1]) ||
                !isxdigit((unsigned char)text.data[i + 2])) {
                return error_set(error, -EINVAL,
                                 "a %% in the URL needs two hex digits; write %%25 for the sign");
            }
            next = (char)(hex_value(text.data[i + 1]) * 16 + hex_value(text.data[i + 2]));
            i += 2;
        } else if (next == '+' && plus_is_space) {
            next = ' ';
        }
        if (next == '\0') {
            return error_set(error, -EINVAL, "a URL may not hold %%00");
        }
        out[size++] = next;
    }
    out[size] = '\0';
    *decoded = (struct str){out, size};
    return 0;
}

int url_decode(struct str text, struct arena *arena, struct str *decoded, struct error *error)
{
    return decode(text, false, arena, decoded, error);
}

static size_t count_pieces(struct str text, char separator)
{
    size_t count = 0;
    for (struct str piece; str_split(&text, separator, &piece);) {
        count += piece.size > 0;
    }
    return count;
}

static int parse_path(struct str path, struct arena *arena, struct url_target *target,
                      struct error *error)
{
    size_t count = count_pieces(path, '/');
    if (count > URL_MAX_SEGMENTS) {
        return error_set(error, -EINVAL, "the path has more segments than the limit of %d",
                         URL_MAX_SEGMENTS);
    }
    target->segments = ARENA_ARRAY(arena, struct str, count);

    int rc = 0;
    for (struct str piece; rc == 0 && str_split(&path, '/', &piece);) {
        if (piece.size > 0) {
            rc = decode(piece, false, arena, &target->segments[target->segment_count++], error);
        }
    }
    return rc;
}

static int parse_query(struct str query, struct arena *arena, struct url_target *target,
                       struct error *error)
{
    size_t count = count_pieces(query, '&');
    if (count > URL_MAX_QUERY_PARAMETERS) {
        return error_set(error, -EINVAL, "the query has more parameters than the limit of %d",
                         URL_MAX_QUERY_PARAMETERS);
    }
    target->query = ARENA_ARRAY(arena, struct url_parameter, count);

    int rc = 0;
    for (struct str pair; rc == 0 && str_split(&query, '&', &pair);) {
        struct str name;
        if (pair.size > 0 && str_split(&pair, '=', &name)) {
            struct url_parameter *parameter = &target->query[target->query_count++];
            rc = decode(name, true, arena, &parameter->name, error);
            if (rc == 0) {
                rc = decode(pair, true, arena, &parameter->value, error);
            }
        }
    }
    return rc;
}

static struct str without_authority(struct str path)
{
    const char *scheme_end = memmem(path.data, path.size, "://", 3);
    if (scheme_end == NULL || path.data[0] == '/') {
        return path;
    }
    struct str rest = after(path, (size_t)(scheme_end - path.data) + 3);
    const char *slash = memchr(rest.data, '/', rest.size);
    return slash != NULL ? after(rest, (size_t)(slash - rest.data)) : STR("/");
}

int url_parse_target(struct str text, struct arena *arena, struct url_target *target,
                     struct error *error)
{
    *target = (struct url_target){0};

    struct str query = STR_NULL;
    if (str_split(&text, '#', &query) && str_split(&query, '?', &target->path)) {
        target->path = without_authority(target->path);
    }
    if (!str_has_prefix(target->path, STR("/"))) {
        return error_set(error, -EINVAL, "a path must start with /");
    }
    int rc = parse_path(target->path, arena, target, error);
    return rc < 0 ? rc : parse_query(query, arena, target, error);
}

static bool holds_only(struct str text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        char next = text.data[i];
        if (!isalnum((unsigned char)next) && (next == '\0' || strchr(punctuation, next) == NULL)) {
            return false;
        }
    }
    return true;
}

bool url_parse_authority(struct str text, struct url_authority *authority)
{
    *authority = (struct url_authority){.host = STR(""), .port = -1};
    struct str port = text;

    if (str_has_prefix(text, STR("["))) {
        port = after(text, 1);
        str_split(&port, ']', &authority->host);
        if (port.data == NULL || !holds_only(authority->host, ":.") ||
            (port.size > 0 && port.data[0] != ':')) {
            return false;
        }
        port = port.size > 0 ? after(port, 1) : STR_NULL;
    } else if (str_split(&port, ':', &authority->host) && !holds_only(authority->host, ".-_")) {
        return false;
    }

    int64_t number = -1;
    if (port.data != NULL &&
        (!holds_only(port, "") || !str_to_int64(port, &number) || number > UINT16_MAX)) {
        return false;
    }
    authority->port = (int32_t)number;
    return true;
}

void url_encode(struct buffer *out, struct str text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (holds_only(str_slice(text, i, 1), "-._~")) {
            buffer_append(out, &text.data[i], 1);
        } else {
            buffer_format(out, "%%%02X", (unsigned char)text.data[i]);
        }
    }
}
