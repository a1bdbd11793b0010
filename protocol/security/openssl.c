/* protocol/security/openssl.c: opens the library and fills the table. */
#include "protocol/security/openssl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define LIBRARY "libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)

struct openssl_functions openssl;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct error failure;

static void load(void)
{
#define SYMBOL_ROW(name) {#name, offsetof(struct openssl_functions, name)},
    static const struct {
        char name[40]; /* Not a pointer, which every start would have to relocate. */
        size_t offset;
    } symbols[] = {OPENSSL_FUNCTIONS(SYMBOL_ROW)};

    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = library != NULL ? dlsym(library, symbols[i].name) : NULL;
        if (function == NULL) {
            error_format(&failure,
                         "TLS, SASL and the schema registry need OpenSSL; install " LIBRARY " (%s)",
                         dlerror());
            return;
        }
        memcpy((char *)&openssl + symbols[i].offset, &function, sizeof function);
    }
}

int openssl_load(struct error *error)
{
    ASSERT(pthread_once(&once, load) == 0);
    return failure.message[0] == '\0' ? 0 : error_set(error, -ENOTSUP, "%s", failure.message);
}

const char *openssl_reason(void)
{
    const char *reason = openssl.ERR_reason_error_string(openssl.ERR_peek_error());
    openssl.ERR_clear_error();
    return reason != NULL ? reason : "no reason given";
}
