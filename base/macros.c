/* base/macros.c: what a failed assertion does. */
#include "base/macros.h"

#include <stdio.h>
#include <stdlib.h>

void assertion_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "klamm: internal error at %s:%d: %s\n", file, line, condition);
    abort();
}
