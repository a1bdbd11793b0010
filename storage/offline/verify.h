/* storage/offline/verify.h: checks every batch, record and index entry of a stopped broker. */
#ifndef STORAGE_OFFLINE_VERIFY_H
#define STORAGE_OFFLINE_VERIFY_H

#include "storage/fs.h"

/* Fill in the first two members, and leave the rest zeroed. */
struct verification {
    struct fs *fs;
    /* Gets a sentence that names the file and, where there is one, the position. */
    void (*report)(struct verification *verification, const char *problem);

    int64_t partitions;
    int64_t segments;
    int64_t batches;
    int64_t records;
    int64_t size_bytes;
    int64_t problems;
};

/* Takes a data directory of klamm or of Apache Kafka, or the folder of one partition. A file that
 * cannot be read is a problem like any other.
 *
 * Returns 0, an error of the file system for `path` itself, or -ENOTSUP for a newer format. */
int verify_directory(struct verification *verification, const char *path, struct error *error);

#endif
