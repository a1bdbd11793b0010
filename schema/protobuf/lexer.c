/* schema/protobuf/lexer.c: reads and writes the literals of .proto text. */
#include "schema/protobuf/lexer.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"
#include "schema/json_text.h"
#include "schema/varint.h"

enum { NUMBER_MAX_BYTES = 400 };

/* Each letter after a backslash, and the character that it stands for. */
static const char escape_letters[] = "nrt\"'\\abfv?";
static const char escape_values[] = "\n\r\t\"'\\\a\b\f\v?";
enum { PRINTED_ESCAPES = 6 };

void lexer_init(struct lexer *lexer, struct proto_pool *pool, struct str text, int line)
{
    *lexer = (struct lexer){.rest = text, .line = line, .arena = pool->arena, .error = pool->error};
    if (str_has_prefix(text, STR("\xEF\xBB\xBF"))) {
        lexer->rest = str_slice(text, 3, text.size - 3);
    }
    lexer->text = str_slice(lexer->rest, 0, 0);
    lexer_advance(lexer);
}

void lexer_fail(struct lexer *lexer, const char *format, ...)
{
    if (!lexer->has_failed) {
        va_list arguments;
        va_start(arguments, format);
        char *words = xvformat(format, arguments);
        va_end(arguments);
        error_format(lexer->error, "line %d: %s", lexer->line, words);
        free(words);
    }
    lexer->has_failed = true;
    lexer->kind = TOKEN_END;
    lexer->text.size = 0;
    lexer->rest.size = 0;
}

void lexer_fail_expecting(struct lexer *lexer, const char *what)
{
    if (lexer->kind == TOKEN_END) {
        lexer_fail(lexer, "expected %s, but the text ends", what);
    } else {
        lexer_fail(lexer, "expected %s, but found '%.*s'", what, (int)MIN(lexer->text.size, 60),
                   lexer->text.data);
    }
}

static void skip(struct lexer *lexer, size_t size)
{
    struct str rest = lexer->rest;
    for (size_t i = 0; i < size; i++) {
        bool ends_line = rest.data[i] == '\r' && (i + 1 == rest.size || rest.data[i + 1] != '\n');
        lexer->line += rest.data[i] == '\n' || ends_line;
    }
    lexer->rest = str_slice(rest, size, rest.size - size);
}

static void skip_blanks(struct lexer *lexer)
{
    while (lexer->rest.size > 0) {
        struct str rest = lexer->rest;
        size_t size = 1;
        if (str_has_prefix(rest, STR("//"))) {
            while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r') {
                size++;
            }
        } else if (str_has_prefix(rest, STR("/*"))) {
            const char *end = memmem(rest.data + 2, rest.size - 2, "*/", 2);
            if (end == NULL) {
                lexer_fail(lexer, "a comment does not end");
                return;
            }
            size = (size_t)(end - rest.data) + 2;
        } else if (!isspace((unsigned char)rest.data[0])) {
            return;
        }
        skip(lexer, size);
    }
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static size_t number_size(struct str text)
{
    bool is_hex = text.size > 1 && tolower((unsigned char)text.data[1]) == 'x';
    size_t size = 1;
    while (size < text.size && (is_word_part(text.data[size]) || text.data[size] == '.' ||
                                ((text.data[size] == '-' || text.data[size] == '+') && !is_hex &&
                                 tolower((unsigned char)text.data[size - 1]) == 'e'))) {
        size++;
    }
    return size;
}

/* 0 if it does not end on its line. */
static size_t string_size(struct str text)
{
    for (size_t i = 1; i < text.size && text.data[i] != '\n'; i += text.data[i] == '\\' ? 2 : 1) {
        if (text.data[i] == text.data[0]) {
            return i + 1;
        }
    }
    return 0;
}

void lexer_advance(struct lexer *lexer)
{
    lexer->taken_end = lexer->text.data + lexer->text.size;
    skip_blanks(lexer);
    struct str rest = lexer->rest;
    unsigned char first = rest.size > 0 ? (unsigned char)rest.data[0] : 0;
    size_t size = MIN(rest.size, 1);

    lexer->kind = rest.size > 0 ? TOKEN_MARK : TOKEN_END;
    if (isdigit(first) || (first == '.' && rest.size > 1 && isdigit((unsigned char)rest.data[1]))) {
        lexer->kind = TOKEN_NUMBER;
        size = number_size(rest);
    } else if (is_word_part((char)first)) {
        lexer->kind = TOKEN_WORD;
        while (size < rest.size && is_word_part(rest.data[size])) {
            size++;
        }
    } else if (first == '"' || first == '\'') {
        lexer->kind = TOKEN_STRING;
        size = string_size(rest);
    }
    lexer->text = str_slice(rest, 0, size);
    lexer->rest = str_slice(rest, size, rest.size - size);
    if (lexer->kind == TOKEN_STRING && size == 0) {
        lexer_fail(lexer, "a string does not end on its line");
    } else if (lexer->kind == TOKEN_MARK && !ispunct(first)) {
        lexer_fail(lexer, "the byte 0x%02X has no place outside strings and comments", first);
    }
}

bool lexer_accept(struct lexer *lexer, const char *text)
{
    bool is_seen = lexer_sees(lexer, text);
    if (is_seen) {
        lexer_advance(lexer);
    }
    return is_seen;
}

void lexer_expect(struct lexer *lexer, const char *text)
{
    if (!lexer_accept(lexer, text) && !lexer->has_failed) {
        lexer_fail_expecting(lexer, arena_format(lexer->arena, "'%s'", text).data);
    }
}

bool lexer_continues(struct lexer *lexer, const char *closer)
{
    if (lexer->kind == TOKEN_END || lexer_sees(lexer, closer)) {
        lexer_expect(lexer, closer);
        return false;
    }
    return true;
}

static struct str take_token(struct lexer *lexer, enum token_kind kind, const char *what)
{
    if (lexer->kind != kind) {
        lexer_fail_expecting(lexer, what);
    }
    struct str text = lexer->text;
    lexer_advance(lexer);
    return text;
}

struct str lexer_take_word(struct lexer *lexer, const char *what)
{
    return take_token(lexer, TOKEN_WORD, what);
}

static struct str keep(struct lexer *lexer, struct buffer *text)
{
    struct str kept = arena_copy_str(lexer->arena, buffer_str(text));
    buffer_fini(text);
    return kept;
}

struct str lexer_take_name(struct lexer *lexer, const char *what)
{
    struct buffer name = {0};
    bool has_dot = lexer_accept(lexer, ".");
    do {
        struct str word = lexer_take_word(lexer, what);
        buffer_format(&name, "%s%.*s", has_dot ? "." : "", STR_ARG(word));
        has_dot = lexer_accept(lexer, ".");
    } while (has_dot);
    return keep(lexer, &name);
}

/* Takes up to `most` digits, and returns -1 if there is none. */
static int64_t take_digits(struct str *rest, int base, size_t most)
{
    char digits[9] = "";
    size_t count = 0;
    while (count < MIN(most, rest->size) &&
           (base == 16 ? isxdigit((unsigned char)rest->data[count]) != 0
                       : rest->data[count] >= '0' && rest->data[count] <= '7')) {
        digits[count] = rest->data[count];
        count++;
    }
    *rest = str_slice(*rest, count, rest->size - count);
    return count > 0 ? strtoll(digits, NULL, base) : -1;
}

static bool unescape_one(struct str *rest, struct buffer *out)
{
    int64_t value = take_digits(rest, 8, 3);
    if (value < 0) {
        char letter = rest->data[0];
        const char *known = memchr(escape_letters, letter, sizeof escape_letters - 1);
        *rest = str_slice(*rest, 1, rest->size - 1);
        if (letter == 'u' || letter == 'U') {
            value = take_digits(rest, 16, letter == 'u' ? 4 : 8);
            if (value >= 0xD800 && value < 0xDC00 && str_has_prefix(*rest, STR("\\u"))) {
                *rest = str_slice(*rest, 2, rest->size - 2);
                value = 0x10000 + ((value & 0x3FF) << 10) + (take_digits(rest, 16, 4) & 0x3FF);
            }
            bool is_character = value >= 0 && value <= 0x10FFFF;
            utf8_append(out, is_character ? (int32_t)value : 0);
            return is_character;
        }
        if (letter == 'x' || letter == 'X') {
            value = take_digits(rest, 16, 2);
        } else if (known != NULL) {
            value = (unsigned char)escape_values[known - escape_letters];
        }
    }
    *buffer_extend(out, 1) = (uint8_t)value;
    return value >= 0;
}

struct str lexer_take_string(struct lexer *lexer)
{
    struct buffer value = {0};
    if (lexer->kind != TOKEN_STRING) {
        lexer_fail_expecting(lexer, "a string");
    }
    while (lexer->kind == TOKEN_STRING) {
        struct str rest = str_slice(lexer->text, 1, lexer->text.size - 2);
        while (rest.size > 0) {
            char c = rest.data[0];
            rest = str_slice(rest, 1, rest.size - 1);
            if (c != '\\') {
                buffer_append(&value, &c, 1);
            } else if (!unescape_one(&rest, &value)) {
                lexer_fail(lexer, "a string has an unknown escape");
            }
        }
        lexer_advance(lexer);
    }
    return keep(lexer, &value);
}

/* The number that comes next as a C string, which is empty if there is none. */
static void copy_number(const struct lexer *lexer, char digits[NUMBER_MAX_BYTES])
{
    bool fits = lexer->kind == TOKEN_NUMBER && lexer->text.size < NUMBER_MAX_BYTES;
    memcpy(digits, lexer->text.data, fits ? lexer->text.size : 0);
    digits[fits ? lexer->text.size : 0] = '\0';
}

uint64_t lexer_take_unsigned(struct lexer *lexer, uint64_t max)
{
    char digits[NUMBER_MAX_BYTES];
    char *end;
    copy_number(lexer, digits);
    errno = 0;
    uint64_t value = strtoull(digits, &end, 0);
    if (end == digits || *end != '\0') {
        lexer_fail_expecting(lexer, "a whole number");
    } else if (errno != 0 || value > max) {
        lexer_fail(lexer, "the number %s is out of range", digits);
    }
    lexer_advance(lexer);
    return lexer->has_failed ? 0 : value;
}

int64_t lexer_take_signed(struct lexer *lexer, int64_t min, int64_t max)
{
    if (min < 0 && lexer_accept(lexer, "-")) {
        return (int64_t)(0 - lexer_take_unsigned(lexer, 0 - (uint64_t)min));
    }
    return (int64_t)lexer_take_unsigned(lexer, (uint64_t)max);
}

double lexer_take_real(struct lexer *lexer)
{
    double sign = lexer_accept(lexer, "-") ? -1 : 1;
    if (lexer_accept(lexer, "inf") || lexer_accept(lexer, "infinity")) {
        return sign * INFINITY;
    }
    if (lexer_accept(lexer, "nan")) {
        return NAN;
    }
    char digits[NUMBER_MAX_BYTES];
    char *end;
    copy_number(lexer, digits);
    if (digits[0] == '0' && isdigit((unsigned char)digits[1])) {
        return sign * (double)lexer_take_unsigned(lexer, UINT64_MAX);
    }
    double value = strtod(digits, &end);
    if (end == digits || (*end != '\0' && strcmp(end, "f") != 0)) {
        lexer_fail_expecting(lexer, "a number");
    }
    lexer_advance(lexer);
    return sign * value;
}

uint64_t lexer_take_scalar(struct lexer *lexer, int32_t type)
{
    switch (type) {
    case TYPE_DOUBLE: {
        double value = lexer_take_real(lexer);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    case TYPE_FLOAT: {
        float value = (float)lexer_take_real(lexer);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    case TYPE_BOOL:
        if (lexer_accept(lexer, "true") || lexer_accept(lexer, "True")) {
            return 1;
        }
        if (!lexer_accept(lexer, "false") && !lexer_accept(lexer, "False")) {
            lexer_fail_expecting(lexer, "true or false");
        }
        return 0;
    case TYPE_UINT32:
    case TYPE_FIXED32:
        return lexer_take_unsigned(lexer, UINT32_MAX);
    case TYPE_UINT64:
    case TYPE_FIXED64:
        return lexer_take_unsigned(lexer, UINT64_MAX);
    case TYPE_INT64:
    case TYPE_SINT64:
    case TYPE_SFIXED64:
        return (uint64_t)lexer_take_signed(lexer, INT64_MIN, INT64_MAX);
    default:
        return (uint64_t)lexer_take_signed(lexer, INT32_MIN, INT32_MAX);
    }
}

void proto_escape(struct str value, bool is_text, struct buffer *out)
{
    bool keeps_letters = is_text && utf8_is_valid(value);
    for (size_t i = 0; i < value.size; i++) {
        unsigned char c = (unsigned char)value.data[i];
        const char *known = memchr(escape_values, c, PRINTED_ESCAPES);
        if (known != NULL) {
            buffer_format(out, "\\%c", escape_letters[known - escape_values]);
        } else if (c < ' ' || c == 0x7F || (c > 0x7F && !keeps_letters)) {
            buffer_format(out, "\\%03o", c);
        } else {
            buffer_append(out, &c, 1);
        }
    }
}

void proto_print_string(struct str value, bool is_text, struct buffer *out)
{
    buffer_append(out, "\"", 1);
    proto_escape(value, is_text, out);
    buffer_append(out, "\"", 1);
}

void proto_print_scalar(uint64_t bits, int32_t type, struct buffer *out)
{
    double real = real_from_bits(bits, type == TYPE_FLOAT);
    switch (type) {
    case TYPE_DOUBLE:
    case TYPE_FLOAT:
        if (isfinite(real)) {
            json_put_real(&(struct json){.out = out}, NULL, real, type == TYPE_FLOAT);
        } else {
            buffer_format(out, "%s%s", real < 0 ? "-" : "", isnan(real) ? "nan" : "inf");
        }
        break;
    case TYPE_BOOL:
        buffer_format(out, "%s", bits != 0 ? "true" : "false");
        break;
    case TYPE_UINT32:
    case TYPE_FIXED32:
        buffer_format(out, "%" PRIu32, (uint32_t)bits);
        break;
    case TYPE_UINT64:
    case TYPE_FIXED64:
        buffer_format(out, "%" PRIu64, bits);
        break;
    case TYPE_INT64:
    case TYPE_SINT64:
    case TYPE_SFIXED64:
        buffer_format(out, "%" PRId64, (int64_t)bits);
        break;
    default:
        buffer_format(out, "%" PRId32, (int32_t)bits);
    }
}
