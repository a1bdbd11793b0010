/* storage/trash.c: bins are directories in the data directory, with a prefix and a random name. */
#include "storage/trash.h"

#include "storage/internal.h"

#define BIN_PREFIX "klamm.trash."
#define BIN_SUFFIX ".bin" /* Keeps a name from ending as a partition's does. */

static char *new_bin_path(const struct storage *storage)
{
    return xformat("%s/" BIN_PREFIX "%016llx" BIN_SUFFIX, storage->path,
                   (unsigned long long)random_next(storage->runtime->random));
}

int trash_new_bin(struct storage *storage, char **path, struct error *error)
{
    *path = new_bin_path(storage);
    return fs_make_directory(storage->fs, *path, error);
}

int trash_put(struct storage *storage, const char *path, struct error *error)
{
    char *bin = new_bin_path(storage);
    int rc = fs_rename(storage->fs, path, bin, error);
    free(bin);
    return rc == -ENOENT ? 0 : rc;
}

struct fs_names trash_list(const struct storage *storage)
{
    struct fs_names names;
    struct fs_names paths = {0};
    struct error ignored;
    (void)fs_list(storage->fs, storage->path, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        struct str name = str_from(names.items[i]);
        if (str_has_prefix(name, STR(BIN_PREFIX)) && str_has_suffix(name, STR(BIN_SUFFIX))) {
            VEC_PUSH(&paths, xformat("%s/%s", storage->path, name.data));
        }
    }
    fs_names_fini(&names);
    return paths;
}
