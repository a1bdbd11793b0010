/* `klamm doctor` and `klamm completion`. */
#include <sys/stat.h>

#include "cli/doctor.h"
#include "tests/unit/cli/expect.h"

static const char *examine(struct host_facts facts)
{
    struct arena arena = {0};
    struct findings findings = doctor_examine(&facts, &arena);
    const char *text = "";
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        if (finding->verdict != VERDICT_UNKNOWN) {
            text = scratch_format("%s%s=%s%s;", text, finding->name, finding->value,
                                  finding->verdict == VERDICT_WARN ? "!" : "");
        }
    }
    VEC_FINI(&findings);
    arena_fini(&arena);
    return text;
}

Test(doctor, it_warns_of_what_is_beyond_its_bounds)
{
    const char *const folders[] = {"vm", "net", "net/ipv4"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        cr_assert_eq(mkdir(scratch_path(folders[i]), 0700), 0);
    }
    file_with("vm/swappiness", "60\n");
    file_with("vm/dirty_ratio", "5\n");
    file_with("net/ipv4/tcp_rmem", "4096\t131072\t212992\n");
    cr_expect_str_eq(
        examine((struct host_facts){scratch_path("."), 1024, 1 << 30, 0x6969}),
        "open files=1024!;vm.swappiness=60!;vm.dirty_ratio=5!;net.ipv4.tcp_rmem=212992!;"
        "file system=nfs!;free disk=1024 MiB!;");

    file_with("vm/swappiness", "1\n");
    file_with("vm/dirty_ratio", "0\n");
    file_with("net/ipv4/tcp_rmem", "4096\t131072\t6291456\n");
    cr_expect_str_eq(examine((struct host_facts){scratch_path("."), 65536, 1L << 32, 0xEF53}),
                     "open files=65536;vm.swappiness=1;vm.dirty_ratio=0;net.ipv4.tcp_rmem=6291456;"
                     "file system=ext4;free disk=4096 MiB;");
}

Test(doctor, it_examines_a_directory_without_making_it)
{
    expect_text(output_of(klamm_run("doctor", "--data-dir", "not/yet")), "\nfree disk ");
    expect_text(output_of(klamm_run("doctor", "-o", "json")), "\"check\": \"open files\"");
    struct stat status;
    cr_expect(stat(scratch_path("not"), &status) < 0 &&
              stat(scratch_path("klamm-data"), &status) < 0);
}

#define EXPECT_SUGGESTIONS(text, ...) \
    cr_expect_str_eq(output_of(klamm_run("completion", "--suggest", "--", __VA_ARGS__)), text)

Test(completion, it_suggests_what_may_come_next)
{
    EXPECT_SUGGESTIONS("topic\n", "top");
    EXPECT_SUGGESTIONS("describe\ndelete\n", "topic", "de");
    EXPECT_SUGGESTIONS("--retention-ms\n--retention-bytes\n", "topic", "create", "a", "--ret");
    EXPECT_SUGGESTIONS("table\njson\n", "group", "list", "-o", "");
    EXPECT_SUGGESTIONS("retention.ms=\n", "topic", "update", "--config", "retention.m");
    EXPECT_SUGGESTIONS("ibm-standard\nibm-enterprise\n", "--profile", "ibm");
    EXPECT_SUGGESTIONS("", "serve", "--data-dir", "");
    EXPECT_SUGGESTIONS("", "run", "--", "pytest", "--");
    expect_failure(klamm_run("completion", "csh"), 2, "bash, zsh or fish");
}
