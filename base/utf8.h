/* base/utf8.h: reads and writes Unicode text. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buffer.h"

enum { UTF8_REPLACEMENT = 0xFFFD };

/* Takes one character off `rest`, which must not be empty. Where there is no well-formed one, takes
 * one byte and returns -1. */
int32_t utf8_next(struct str *rest);

bool utf8_is_valid(struct str text);

/* `code_point` is at most 0x10FFFF. A surrogate is written as the replacement character. */
void utf8_append(struct buffer *out, int32_t code_point);

/* C0, DEL and C1: the characters that can drive a terminal. */
static inline bool utf8_is_control(int32_t code_point)
{
    return (code_point >= 0 && code_point < 0x20) || (code_point >= 0x7F && code_point < 0xA0);
}

#endif
