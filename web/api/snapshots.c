/* /api/v1/snapshots and /api/v1/reset: saves the broker's state, and takes it back there. */
#include "broker/control/control.h"
#include "broker/server.h"
#include "web/kafka_call.h"
#include "web/routes.h"

enum { CHUNK_BYTES = 256 << 10 };

static struct snapshots *snapshots_of(const struct exchange *exchange)
{
    return &exchange->site->broker->control->snapshots;
}

static void fail(struct exchange *exchange, int rc, const struct error *error)
{
    int status = rc == -EINVAL ? 400 : rc == -ENOENT ? 404 : rc == -EDQUOT ? 409 : 500;
    exchange_fail(exchange, status, "%s", error->message);
}

/* The directory lasts as long as the exchange. */
static int locate(struct exchange *exchange, struct str name, const char **path,
                  struct error *error)
{
    char *found;
    int rc = snapshots_locate(snapshots_of(exchange), name, &found, error);
    exchange_defer(exchange, free, found);
    *path = found;
    return rc;
}

/* Leaves the object open. */
static int begin_snapshot(struct exchange *exchange, struct str name, const char *path,
                          struct error *error)
{
    struct fs *fs = exchange->site->broker->fs;
    struct json *json = &exchange->json;
    int64_t size_bytes;
    struct fs_status status;

    int rc = fs_stat(fs, path, &status, error);
    rc = rc < 0 ? rc : snapshot_measure(fs, path, &size_bytes, error);
    if (rc == 0) {
        json_begin_object(json, NULL);
        json_put_str(json, "name", name);
        json_put_int(json, "created_ms", status.modified_ms);
        json_put_int(json, "size_bytes", size_bytes);
        json_put_text(json, "path", path);
    }
    return rc;
}

static int write_snapshot(struct exchange *exchange, struct str name, struct error *error)
{
    const char *path;
    int rc = locate(exchange, name, &path, error);
    rc = rc < 0 ? rc : begin_snapshot(exchange, name, path, error);
    if (rc == 0) {
        json_end_object(&exchange->json);
    }
    return rc;
}

static void conclude(struct exchange *exchange, int rc, const struct error *error)
{
    if (rc < 0) {
        fail(exchange, rc, error);
    } else {
        exchange_reply_json(exchange, 200);
    }
}

static void list_snapshots(struct exchange *exchange)
{
    struct fs_names names = {0};
    struct error error;
    int rc = snapshots_list(snapshots_of(exchange), &names, &error);

    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "snapshots");
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        rc = write_snapshot(exchange, str_from(names.items[i]), &error);
    }
    json_end_array(&exchange->json);
    json_end_object(&exchange->json);
    fs_names_fini(&names);
    conclude(exchange, rc, &error);
}

static void save_snapshot(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "name");
    struct error error;
    int rc = snapshots_save(snapshots_of(exchange), name, &error);
    conclude(exchange, rc < 0 ? rc : write_snapshot(exchange, name, &error), &error);
}

static void write_name(struct exchange *exchange, struct str name)
{
    json_begin_object(&exchange->json, NULL);
    json_put_str(&exchange->json, "name", name);
    json_end_object(&exchange->json);
}

static void delete_snapshot(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "name");
    struct error error;
    write_name(exchange, name);
    conclude(exchange, snapshots_delete(snapshots_of(exchange), name, &error), &error);
}

static int restore(struct exchange *exchange, struct str name, struct error *error)
{
    kafka_calls_drop_records(exchange->site);
    return server_restore(exchange->site->server, name, error);
}

static void restore_snapshot(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "name");
    struct error error;
    int rc = snapshots_check(snapshots_of(exchange), name, &error);
    write_name(exchange, name);
    conclude(exchange, rc < 0 ? rc : restore(exchange, name, &error), &error);
}

static void reset(struct exchange *exchange)
{
    struct error error;
    if (snapshots_check(snapshots_of(exchange), STR_NULL, &error) < 0) {
        exchange_fail(exchange, 409, "%s", error.message);
        return;
    }
    int rc = restore(exchange, STR_NULL, &error);
    if (rc == 0) {
        control_reset(exchange->site->broker->control);
    }
    json_begin_object(&exchange->json, NULL);
    json_end_object(&exchange->json);
    conclude(exchange, rc, &error);
}

/* Copying one out */

/* A snapshot holds files, and folders of files. */
static int write_files(struct exchange *exchange, const char *path, struct error *error)
{
    struct fs *fs = exchange->site->broker->fs;
    struct fs_names names;
    int rc = fs_list(fs, path, &names, error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *entry = arena_format(exchange->arena, "%s/%s", path, names.items[i]).data;
        struct fs_names inner;
        rc = fs_list(fs, entry, &inner, error);
        if (rc == -ENOTDIR) {
            json_put_text(&exchange->json, NULL, names.items[i]);
            rc = 0;
        }
        for (size_t j = 0; j < inner.count; j++) {
            json_put_str(&exchange->json, NULL,
                         arena_format(exchange->arena, "%s/%s", names.items[i], inner.items[j]));
        }
        fs_names_fini(&inner);
    }
    fs_names_fini(&names);
    return rc;
}

static void get_snapshot(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "name");
    struct error error;
    const char *path;
    int rc = locate(exchange, name, &path, &error);
    rc = rc < 0 ? rc : begin_snapshot(exchange, name, path, &error);
    if (rc == 0) {
        json_begin_array(&exchange->json, "files");
        rc = write_files(exchange, path, &error);
        json_end_array(&exchange->json);
        json_end_object(&exchange->json);
    }
    conclude(exchange, rc, &error);
}

struct download {
    struct fs_file *file;
    int64_t position;
    int64_t size_bytes;
    uint8_t chunk[CHUNK_BYTES];
};

static void close_file(void *file)
{
    fs_close(file);
}

static void end_download(struct exchange *exchange)
{
    exchange->on_drained = NULL;
    exchange->on_gone = NULL;
    exchange_release(exchange);
}

static void send_chunk(struct exchange *exchange)
{
    struct download *download = exchange->state;
    size_t size = (size_t)MIN(download->size_bytes - download->position, CHUNK_BYTES);
    struct error error;
    if (fs_read(download->file, download->position, download->chunk, size, &error) < 0) {
        exchange_fail(exchange, 500, "%s", error.message);
        end_download(exchange);
        return;
    }
    exchange_send(exchange, (struct bytes){download->chunk, size});
    download->position += (int64_t)size;
    if (download->position == download->size_bytes) {
        end_download(exchange);
    }
}

static void get_file(struct exchange *exchange)
{
    struct fs *fs = exchange->site->broker->fs;
    struct str file = exchange_parameter(exchange, "file");
    struct fs_status status;
    struct error error;
    const char *path;

    int rc = locate(exchange, exchange_parameter(exchange, "name"), &path, &error);
    if (rc < 0) {
        fail(exchange, rc, &error);
        return;
    }
    path = arena_format(exchange->arena, "%s/%s", path, file.data).data;
    if (!snapshot_path_is_inside(file) || fs_stat(fs, path, &status, &error) < 0 ||
        status.is_directory) {
        exchange_fail(exchange, 404, "the snapshot has no file %s", file.data);
        return;
    }
    struct download *download = ARENA_NEW(exchange->arena, struct download);
    download->size_bytes = status.size_bytes;
    rc = fs_open(fs, path, FS_READ, &download->file, &error);
    if (rc < 0) {
        fail(exchange, rc, &error);
        return;
    }
    exchange_defer(exchange, close_file, download->file);
    exchange->state = download;
    exchange->on_drained = send_chunk;
    exchange->on_gone = end_download;
    exchange_hold(exchange);
    exchange_stream(exchange, 200, "application/octet-stream");
    send_chunk(exchange);
}

static const struct route routes[] = {
    {"POST", "/api/v1/reset", reset},
    {"GET", "/api/v1/snapshots", list_snapshots},
    {"GET", "/api/v1/snapshots/{name}", get_snapshot},
    {"PUT", "/api/v1/snapshots/{name}", save_snapshot},
    {"DELETE", "/api/v1/snapshots/{name}", delete_snapshot},
    {"POST", "/api/v1/snapshots/{name}/restore", restore_snapshot},
    {"GET", "/api/v1/snapshots/{name}/files/{file...}", get_file},
};

const struct route_table snapshot_routes = {ROUTES(routes)};
