/* generator FOLDER FILE.msg...
 *
 * Writes NAME.h and NAME.c into FOLDER for each NAME.msg, and catalog.c for them all. */
#include <stdio.h>

#include "protocol/generator/emit.h"

static int read_file(const char *path, struct buffer *contents, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return error_system(error, -errno, "opening %s", path);
    }
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(buffer_reserve(contents, BUFSIZ), 1, BUFSIZ, file);
        contents->size += size;
    }
    int rc = ferror(file) ? error_system(error, -errno, "reading %s", path) : 0;
    (void)fclose(file);
    return rc;
}

static int write_file(const char *path, struct bytes contents, struct error *error)
{
    FILE *file = fopen(path, "wb");
    if (file == NULL) {
        return error_system(error, -errno, "creating %s", path);
    }
    bool is_written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    if (fclose(file) != 0 || !is_written) {
        return error_system(error, -errno, "writing %s", path);
    }
    return 0;
}

/* Leaves a file that is up to date untouched, so that make rebuilds only what an edit affects.
 * Empties `contents`. */
static int update_file(const char *folder, const char *stem, const char *extension,
                       struct buffer *contents, struct error *error)
{
    char *path = xformat("%s/%s.%s", folder, stem, extension);
    struct buffer old = {0};
    bool is_current = read_file(path, &old, error) == 0 &&
                      bytes_equal(buffer_bytes(&old), buffer_bytes(contents));

    int rc = is_current ? 0 : write_file(path, buffer_bytes(contents), error);
    buffer_fini(contents);
    buffer_fini(&old);
    free(path);
    return rc;
}

static int translate(const char *path, const char *folder, struct arena *arena,
                     struct description *description, struct error *error)
{
    struct buffer input = {0};
    struct buffer output = {0};

    int rc = read_file(path, &input, error);
    if (rc == 0) {
        rc = description_parse(path, buffer_str(&input), arena, description, error);
    }
    if (rc == 0) {
        emit_header(&output, description);
        rc = update_file(folder, description->stem, "h", &output, error);
    }
    if (rc == 0) {
        emit_source(&output, description);
        rc = update_file(folder, description->stem, "c", &output, error);
    }
    buffer_fini(&input);
    return rc;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fprintf(stderr, "usage: %s FOLDER FILE.msg...\n", argv[0]);
        return 2;
    }
    const char *folder = argv[1];
    char **paths = argv + 2;
    size_t count = (size_t)argc - 2;

    struct arena arena = {0};
    struct description *descriptions = ARENA_ARRAY(&arena, struct description, count);
    struct error error;
    int rc = 0;
    for (size_t i = 0; i < count && rc == 0; i++) {
        rc = translate(paths[i], folder, &arena, &descriptions[i], &error);
    }
    if (rc == 0) {
        struct buffer catalog = {0};
        emit_catalog(&catalog, descriptions, count);
        rc = update_file(folder, "catalog", "c", &catalog, &error);
    }
    arena_fini(&arena);

    if (rc < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
