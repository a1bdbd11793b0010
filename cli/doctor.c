/* cli/doctor.c: `klamm doctor`. */
#include "cli/doctor.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include "cli/commands.h"
#include "cli/output.h"

enum { LEAST_OPEN_FILES = 16384, LEAST_FREE_MIB = 2048 };

static const struct sysctl_check {
    const char *name;
    int64_t min;
    int64_t max;
    const char *harm;
} sysctl_checks[] = {
    {"vm.max_map_count", 65530, INT64_MAX, "processes with many threads or maps run out of memory"},
    {"vm.swappiness", 0, 10, "the broker may be swapped out in favour of the page cache"},
    {"vm.dirty_background_ratio", 0, 10, "unwritten data piles up, and a sync takes long"},
    {"vm.dirty_ratio", 20, INT64_MAX, "a burst of writes soon has to wait for the disk"},
    {"net.core.rmem_max", 2 << 20, INT64_MAX, "a larger receive buffer that is asked for is cut"},
    {"net.core.wmem_max", 2 << 20, INT64_MAX, "a larger send buffer that is asked for is cut"},
    {"net.ipv4.tcp_rmem", 2 << 20, INT64_MAX, "large requests arrive slowly"},
    {"net.ipv4.tcp_wmem", 2 << 20, INT64_MAX, "large fetches leave slowly"},
    {"net.core.somaxconn", 1024, INT64_MAX, "clients that connect together wait or are dropped"},
    {"net.ipv4.tcp_max_syn_backlog", 1024, INT64_MAX, "a burst of connections is dropped"},
    {"net.core.netdev_max_backlog", 1000, INT64_MAX, "packets are dropped under load"},
};

static const struct {
    uint32_t magic;
    const char *name;
    bool is_remote;
} file_systems[] = {
    {0x6969, "nfs", true},     {0xFF534D42, "cifs", true}, {0xFE534D42, "smb", true},
    {0x517B, "smb", true},     {0x01021997, "9p", true},   {0x00C36400, "ceph", true},
    {0x5346414F, "afs", true}, {0x65735546, "fuse", true}, {0x0BD00BD0, "lustre", true},
    {0xEF53, "ext4"},          {0x58465342, "xfs"},        {0x9123683E, "btrfs"},
    {0x2FC12FC1, "zfs"},       {0x01021994, "tmpfs"},      {0x794C7630, "overlay"},
};

/* The last of its numbers, which for a range is the top. -1 if it cannot be read. */
static int64_t read_sysctl(const char *dir, const char *name)
{
    char *path = xformat("%s/%s", dir, name);
    for (char *dot = path + strlen(dir); (dot = strchr(dot, '.')) != NULL;) {
        *dot = '/';
    }
    FILE *file = fopen(path, "re");
    free(path);
    if (file == NULL) {
        return -1;
    }
    char line[128];
    struct str rest = str_from(fgets(line, sizeof line, file));
    (void)fclose(file);
    int64_t value = -1;
    for (struct str word; str_split(&rest, '\t', &word);) {
        value = str_to_int64(str_trim(word), &value) ? value : -1;
    }
    return value;
}

/* `advice` counts only if `is_good` is false. */
static struct finding judge(const char *name, int64_t value, const char *unit, bool is_good,
                            const char *advice, struct arena *arena)
{
    if (value < 0) {
        return (struct finding){name, NULL, VERDICT_UNKNOWN};
    }
    const char *text = arena_format(arena, "%" PRId64 "%s", value, unit).data;
    return (struct finding){name, text, is_good ? VERDICT_OK : VERDICT_WARN,
                            is_good ? NULL : advice};
}

static struct finding judge_sysctl(const char *dir, const struct sysctl_check *check,
                                   struct arena *arena)
{
    int64_t value = read_sysctl(dir, check->name);
    bool is_low = value < check->min;
    /* The ratio reads 0 where the limit is given in bytes. */
    bool is_replaced = strcmp(check->name, "vm.dirty_ratio") == 0 && value == 0;
    struct str advice =
        arena_format(arena, "%s it to %" PRId64 " with sysctl, or %s", is_low ? "raise" : "lower",
                     is_low ? check->min : check->max, check->harm);
    return judge(check->name, value, "", is_replaced || (!is_low && value <= check->max),
                 advice.data, arena);
}

static struct finding judge_file_system(int64_t type, struct arena *arena)
{
    struct finding finding = judge("file system", type, "", true, NULL, arena);
    for (size_t i = 0; i < COUNT_OF(file_systems); i++) {
        if (type == file_systems[i].magic) {
            finding.value = file_systems[i].name;
            if (file_systems[i].is_remote) {
                finding.verdict = VERDICT_WARN;
                finding.advice = "put --data-dir on a local disk: on a network or shared file "
                                 "system, writes are slow and locks and hard links may fail";
            }
        }
    }
    return finding;
}

struct findings doctor_examine(const struct host_facts *facts, struct arena *arena)
{
    struct findings findings = {0};
    VEC_PUSH(&findings,
             judge("open files", facts->open_file_limit, "",
                   facts->open_file_limit >= LEAST_OPEN_FILES,
                   "raise the hard limit to 16384 (ulimit -Hn), or connections and segments may "
                   "run out of descriptors",
                   arena));
    for (size_t i = 0; i < COUNT_OF(sysctl_checks); i++) {
        VEC_PUSH(&findings, judge_sysctl(facts->sysctl_dir, &sysctl_checks[i], arena));
    }
    VEC_PUSH(&findings, judge_file_system(facts->file_system_type, arena));
    int64_t free_mib = facts->free_bytes < 0 ? -1 : facts->free_bytes >> 20;
    VEC_PUSH(&findings, judge("free disk", free_mib, " MiB", free_mib >= LEAST_FREE_MIB,
                              "free at least 2 GiB: one segment may grow to 1 GiB, and compaction "
                              "copies it",
                              arena));
    return findings;
}

/* A data directory that is not there yet would be on the file system of its nearest parent. */
static int gather(const char *data_dir, struct host_facts *facts, struct error *error)
{
    struct rlimit files;
    ASSERT(getrlimit(RLIMIT_NOFILE, &files) == 0);
    *facts = (struct host_facts){"/proc/sys", (int64_t)MIN(files.rlim_max, INT32_MAX)};

    char *copy = xstrdup(data_dir);
    struct statfs status;
    int rc;
    for (char *path = copy;
         (rc = statfs(path, &status) < 0 ? -errno : 0) == -ENOENT && strcmp(path, ".") != 0;) {
        path = dirname(path);
    }
    free(copy);
    if (rc < 0) {
        return error_system(error, rc, "examining %s", data_dir);
    }
    facts->free_bytes = (int64_t)(status.f_bavail * (uint64_t)status.f_bsize);
    facts->file_system_type = (uint32_t)status.f_type;
    return 0;
}

static const char *const verdict_names[] = {"ok", "warn", "unknown"};

static void write_json(const struct findings *findings, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < findings->count; i++) {
        json_begin_object(&json, NULL);
        json_put_text(&json, "check", findings->items[i].name);
        json_put_text(&json, "value", findings->items[i].value);
        json_put_text(&json, "status", verdict_names[findings->items[i].verdict]);
        json_put_text(&json, "advice", findings->items[i].advice);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
}

static void write_table(const struct findings *findings, struct buffer *out)
{
    struct table table = table_with(COLUMNS("CHECK", "VALUE", "STATUS", "ADVICE"));
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        table_add(&table, "%s", finding->name);
        table_add(&table, "%s", finding->value != NULL ? finding->value : "");
        table_add(&table, "%s", verdict_names[finding->verdict]);
        table_add(&table, "%s", finding->advice != NULL ? finding->advice : "");
    }
    table_finish(&table, out);
}

static int run(const struct invocation *invocation, struct error *error)
{
    const char *data_dir = option_value(invocation, "data-dir");
    struct host_facts facts;
    int rc = gather(data_dir != NULL ? data_dir : "klamm-data", &facts, error);
    if (rc < 0) {
        return rc;
    }
    struct arena arena = {0};
    struct findings findings = doctor_examine(&facts, &arena);
    struct buffer out = {0};
    (output_is_json(invocation) ? write_json : write_table)(&findings, &out);
    VEC_FINI(&findings);
    arena_fini(&arena);
    return output_finish(&out, error);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Report what would slow a broker on this host.",
    .details =
        "It changes nothing, and a warning is no failure. Few of them matter for tests; they "
        "do for benchmarks.",
    .options = {COMMAND_OPTIONS({"data-dir", "DIR",
                                 "The directory whose disk is examined. Default: ./klamm-data."}),
                output_options},
    .examples = COMMAND_EXAMPLES({"Before a benchmark", "klamm doctor --data-dir /mnt/fast/klamm"}),
    .run = run,
};
