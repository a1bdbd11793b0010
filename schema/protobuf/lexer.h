/* schema/protobuf/lexer.h: the tokens of a .proto text.
 *
 * The first error sticks: from then on the text seems to have ended, so a parser need only check
 * `has_failed` when it is done. */
#ifndef SCHEMA_PROTOBUF_LEXER_H
#define SCHEMA_PROTOBUF_LEXER_H

#include "schema/protobuf/proto.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK };

struct lexer {
    enum token_kind kind; /* Of the next token, which `text` holds. */
    struct str text;
    int line;
    const char *taken_end; /* Where the token before it ends. */
    struct str rest;
    bool has_failed;
    struct arena *arena;
    struct error *error;
};

void lexer_init(struct lexer *lexer, struct proto_pool *pool, struct str text, int line);
void lexer_fail(struct lexer *lexer, const char *format, ...) PRINTF_LIKE(2, 3);
void lexer_fail_expecting(struct lexer *lexer, const char *what);
void lexer_advance(struct lexer *lexer);

static inline bool lexer_sees(const struct lexer *lexer, const char *text)
{
    return str_is(lexer->text, text);
}

bool lexer_accept(struct lexer *lexer, const char *text);
void lexer_expect(struct lexer *lexer, const char *text);

/* For loops: false after taking `closer`, and after a failure. */
bool lexer_continues(struct lexer *lexer, const char *closer);

struct str lexer_take_word(struct lexer *lexer, const char *what);

/* Words joined by dots, perhaps with a dot first. */
struct str lexer_take_name(struct lexer *lexer, const char *what);

/* Adjacent literals, unescaped and joined. */
struct str lexer_take_string(struct lexer *lexer);

int64_t lexer_take_signed(struct lexer *lexer, int64_t min, int64_t max);
uint64_t lexer_take_unsigned(struct lexer *lexer, uint64_t max);
double lexer_take_real(struct lexer *lexer);

/* A constant of a numeric or bool type: two's complement, or the bits of a float or double. */
uint64_t lexer_take_scalar(struct lexer *lexer, int32_t type);

/* The way back to text */

/* The inside of a string literal. Unless `is_text`, all but printable ASCII is escaped. */
void proto_escape(struct str value, bool is_text, struct buffer *out);
void proto_print_string(struct str value, bool is_text, struct buffer *out);
void proto_print_scalar(uint64_t bits, int32_t type, struct buffer *out);

#endif
