/* libFuzzer's entry points. With FUZZ_SEEDS set to a folder, the seeds are written there first. */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/map.h"
#include "tests/fuzz/fuzz.h"

/* NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    if (getenv("FUZZ_SEEDS") != NULL) {
        fuzz_write_seeds();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct bytes){data, size});
    return 0;
}
/* NOLINTEND(readability-identifier-naming,readability-non-const-parameter) */

void fuzz_seed(struct buffer *seed)
{
    struct bytes bytes = buffer_bytes(seed);
    char *path = xformat("%s/seed-%016" PRIx64, getenv("FUZZ_SEEDS"), hash_bytes(bytes, 0));
    FILE *file = fopen(path, "wb");
    if (file == NULL || fwrite(bytes.data, 1, bytes.size, file) < bytes.size || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    free(path);
    buffer_fini(seed);
}
