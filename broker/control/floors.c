/* broker/control/floors.c: keeps the floors in a file that no snapshot holds. */
#include "broker/control/floors.h"

#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "protocol/codec.h"
#include "protocol/messages/control_records.h"
#include "storage/files.h"
#include "storage/storage.h"

#define FLOORS_NAME "klamm.floors"

enum { MAX_FILE_BYTES = 4096 };

struct floors floors_read(const struct broker *broker)
{
    struct arena arena = {0};
    struct buffer contents = {0};
    struct floors_file file;
    struct error error;
    struct str path = arena_format(&arena, "%s/" FLOORS_NAME, storage_path(broker->store->storage));

    int rc = file_read(broker->fs, path.data, MAX_FILE_BYTES, &contents, &error);
    if (rc == 0) {
        rc = message_decode_prefixed(&floors_file_layout, buffer_bytes(&contents), &arena, &file,
                                     &error);
    }
    if (rc < 0 && rc != -ENOENT) {
        logger_warn(broker->runtime->logger, "%s cannot be read, and is passed over: %s", path.data,
                    error.message);
    }
    buffer_fini(&contents);
    arena_fini(&arena);
    return rc == 0 ? (struct floors){file.producer_id, file.leader_epoch} : (struct floors){0};
}

int floors_raise(const struct broker *broker, bool is_durable, struct error *error)
{
    const struct cluster *cluster = broker->store->cluster;
    struct floors_file file = {cluster->next_producer_id, broker->store->floors.leader_epoch};
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        for (size_t i = 0; i < topic->partitions.count; i++) {
            file.leader_epoch = MAX(file.leader_epoch, topic->partitions.items[i]->leader_epoch);
        }
    }
    file.leader_epoch += file.leader_epoch < INT32_MAX;

    struct buffer contents = {0};
    char *path = xformat("%s/" FLOORS_NAME, storage_path(broker->store->storage));
    char *draft = xformat("%s" FILE_DRAFT_SUFFIX, path);
    ASSERT(message_encode_prefixed(&floors_file_layout, 0, &file, &contents));
    int rc;
    if (is_durable) {
        rc = file_replace(broker->fs, path, buffer_bytes(&contents), error);
    } else if ((rc = file_write(broker->fs, draft, buffer_bytes(&contents), error)) == 0) {
        rc = fs_rename(broker->fs, draft, path, error);
    }
    free(draft);
    free(path);
    buffer_fini(&contents);
    return rc;
}
