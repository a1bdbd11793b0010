/* config/properties.c: the grammar of java.util.Properties. */
#include "config/properties.h"

#include <ctype.h>
#include <stdio.h>

#include "base/utf8.h"

enum { READ_BYTES = 16 << 10, HEX_ESCAPE_DIGITS = 4 };

static struct str after(struct str text, size_t size)
{
    return str_slice(text, size, text.size - size);
}

/* Java's text is UTF-16, so a character beyond U+FFFF comes as two units. Returns how many of the
 * two were used. */
static size_t append_utf16(struct buffer *out, int32_t unit, int32_t next)
{
    bool is_pair = unit >= 0xD800 && unit < 0xDC00 && next >= 0xDC00 && next < 0xE000;
    utf8_append(out, is_pair ? 0x10000 + ((unit - 0xD800) << 10) + (next - 0xDC00) : unit);
    return is_pair ? 2 : 1;
}

static int32_t utf16_unit(struct bytes contents, size_t position)
{
    if (position + 2 > contents.size) {
        return -1;
    }
    const uint8_t *unit = contents.data + position;
    bool is_big_endian = contents.data[0] == 0xFE;
    return is_big_endian ? unit[0] << 8 | unit[1] : unit[1] << 8 | unit[0];
}

/* Returns the contents as UTF-8, in `converted` if they were not. */
static struct str decode(struct bytes contents, struct buffer *converted)
{
    struct str text = bytes_str(contents);
    if (str_has_prefix(text, STR("\xFF\xFE")) || str_has_prefix(text, STR("\xFE\xFF"))) {
        for (size_t at = 2; at + 2 <= contents.size;) {
            at +=
                2 * append_utf16(converted, utf16_unit(contents, at), utf16_unit(contents, at + 2));
        }
        return buffer_str(converted);
    }
    if (str_has_prefix(text, STR("\xEF\xBB\xBF"))) {
        text = after(text, 3);
    }
    if (utf8_is_valid(text)) {
        return text;
    }
    for (size_t i = 0; i < text.size; i++) {
        utf8_append(converted, (unsigned char)text.data[i]);
    }
    return buffer_str(converted);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f';
}

static struct str skip_blanks(struct str text)
{
    while (text.size > 0 && is_blank(text.data[0])) {
        text = after(text, 1);
    }
    return text;
}

struct reader {
    struct str rest;
    const char *const *verbatim_keys; /* May be NULL. */
    int line_number;                  /* Of the line that was taken last. */
};

static struct str take_line(struct reader *reader)
{
    struct str text = reader->rest;
    size_t size = 0;
    while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r') {
        size++;
    }
    struct str end = after(text, size);
    reader->rest = after(end, str_has_prefix(end, STR("\r\n")) ? 2 : MIN(end.size, 1));
    reader->line_number++;
    return skip_blanks(str_slice(text, 0, size));
}

static bool is_continued(struct str line)
{
    size_t backslashes = 0;
    while (backslashes < line.size && line.data[line.size - 1 - backslashes] == '\\') {
        backslashes++;
    }
    return backslashes % 2 == 1;
}

static void split_property(struct str line, struct str *key, struct str *value)
{
    size_t size = 0;
    while (size < line.size && line.data[size] != '=' && line.data[size] != ':' &&
           !is_blank(line.data[size])) {
        size += line.data[size] == '\\' ? 2 : 1;
    }
    *key = str_slice(line, 0, MIN(size, line.size));
    *value = skip_blanks(after(line, key->size));
    if (str_has_prefix(*value, STR("=")) || str_has_prefix(*value, STR(":"))) {
        *value = skip_blanks(after(*value, 1));
    }
}

static bool is_verbatim(const struct reader *reader, struct str line)
{
    struct str key;
    struct str value;
    split_property(line, &key, &value);
    for (const char *const *each = reader->verbatim_keys; each != NULL && *each != NULL; each++) {
        if (str_is(key, *each)) {
            return true;
        }
    }
    return false;
}

/* Joins the lines of the next property into `joined`, which stays empty at the end of the text.
 * Returns the number of its first line. */
static int take_property(struct reader *reader, struct buffer *joined)
{
    int first_line = 0;
    joined->size = 0;
    while (reader->rest.size > 0) {
        struct str line = take_line(reader);
        if (joined->size == 0) {
            if (line.size == 0 || line.data[0] == '#' || line.data[0] == '!') {
                continue;
            }
            first_line = reader->line_number;
        }
        bool continues = is_continued(line) && (joined->size > 0 || !is_verbatim(reader, line));
        buffer_append(joined, line.data, line.size - continues);
        if (!continues) {
            break;
        }
    }
    return first_line;
}

/* The unit of the \uXXXX that `text` starts with, or -1. */
static int32_t hex_escape(struct str text)
{
    if (!str_has_prefix(text, STR("\\u")) || text.size < 2 + HEX_ESCAPE_DIGITS) {
        return -1;
    }
    char digits[HEX_ESCAPE_DIGITS + 1] = {0};
    for (size_t i = 0; i < HEX_ESCAPE_DIGITS; i++) {
        digits[i] = text.data[2 + i];
        if (!isxdigit((unsigned char)digits[i])) {
            return -1;
        }
    }
    return (int32_t)strtol(digits, NULL, 16);
}

static const char *escaped_character(const char *letter)
{
    switch (*letter) {
    case 't':
        return "\t";
    case 'n':
        return "\n";
    case 'r':
        return "\r";
    case 'f':
        return "\f";
    default:
        return letter;
    }
}

static bool unescape(struct str text, struct buffer *out)
{
    const size_t hex_escape_size = 2 + HEX_ESCAPE_DIGITS;
    while (text.size > 0) {
        size_t taken = 1;
        if (text.data[0] != '\\' || text.size == 1) {
            buffer_append(out, text.data, 1);
        } else if (text.data[1] != 'u') {
            buffer_append(out, escaped_character(&text.data[1]), 1);
            taken = 2;
        } else if (hex_escape(text) >= 0) {
            int32_t next = hex_escape(after(text, hex_escape_size));
            taken = hex_escape_size * append_utf16(out, hex_escape(text), next);
        } else {
            return false;
        }
        text = after(text, taken);
    }
    return true;
}

static int add_property(const struct reader *reader, struct str line, const char *origin,
                        struct settings *settings, struct error *error)
{
    struct setting setting = {.source = SETTING_FILE, .origin = str_from(origin)};
    split_property(line, &setting.key, &setting.value);

    struct buffer key = {0};
    struct buffer value = {0};
    int rc;
    if (memchr(line.data, '\0', line.size) != NULL) {
        error_format(error, "this is not a text file: save it as UTF-8");
        rc = setting_blame(&setting, error);
    } else if (is_verbatim(reader, line)) {
        rc = settings_add_checked(settings, setting, error);
    } else if (!unescape(setting.key, &key) || !unescape(setting.value, &value)) {
        error_format(error, "\\u must be followed by four hexadecimal digits; a backslash itself "
                            "is written \\\\");
        rc = setting_blame(&setting, error);
    } else {
        setting.key = buffer_str(&key);
        setting.value = buffer_str(&value);
        rc = settings_add_checked(settings, setting, error);
    }
    buffer_fini(&key);
    buffer_fini(&value);
    return rc;
}

static int parse(struct bytes contents, const char *name, const char *const *verbatim_keys,
                 struct settings *settings, struct error *error)
{
    struct buffer converted = {0};
    struct buffer line = {0};
    struct reader reader = {decode(contents, &converted), verbatim_keys};

    int rc = 0;
    while (rc == 0) {
        int line_number = take_property(&reader, &line);
        if (line.size == 0) {
            break;
        }
        char *origin = xformat("%s:%d", name, line_number);
        rc = add_property(&reader, buffer_str(&line), origin, settings, error);
        free(origin);
    }
    buffer_fini(&line);
    buffer_fini(&converted);
    return rc;
}

int properties_parse(struct bytes contents, const char *name, struct settings *settings,
                     struct error *error)
{
    return parse(contents, name, NULL, settings, error);
}

int properties_read(const char *path, struct settings *settings, struct error *error)
{
    return properties_read_mixed(path, NULL, settings, error);
}

int properties_read_mixed(const char *path, const char *const *verbatim_keys,
                          struct settings *settings, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return error_system(error, -errno, "opening %s", path);
    }
    struct buffer contents = {0};
    while (contents.size <= PROPERTIES_MAX_BYTES && !feof(file) && !ferror(file)) {
        contents.size += fread(buffer_reserve(&contents, READ_BYTES), 1, READ_BYTES, file);
    }

    int rc;
    if (ferror(file)) {
        rc = error_system(error, -errno, "reading %s", path);
    } else if (contents.size > PROPERTIES_MAX_BYTES) {
        rc = error_set(error, -EFBIG, "%s is too large for a properties file: the limit is %d MiB",
                       path, PROPERTIES_MAX_BYTES >> 20);
    } else {
        rc = parse(buffer_bytes(&contents), path, verbatim_keys, settings, error);
    }
    (void)fclose(file);
    buffer_fini(&contents);
    return rc;
}
