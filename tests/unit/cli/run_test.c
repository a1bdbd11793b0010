/* `klamm run`, and --load. */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/cli/expect.h"

/* In these tests, the temporary directories are made in one that the test can watch. */
static struct process start(const char *const *arguments)
{
    cr_assert(mkdir(scratch_path("tmp"), 0700) == 0 || errno == EEXIST);
    return process_start((struct command){
        arguments,
        WORDS(scratch_format("TMPDIR=%s", scratch_path("tmp")), "KAFKA_LOG_DIRS=elsewhere",
              "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://127.0.0.1:0", "KLAMM_URL=stale")});
}

static struct outcome finish(struct process process)
{
    struct outcome outcome = process_wait(&process);
    cr_expect_eq(rmdir(scratch_path("tmp")), 0, "something was left behind");
    return outcome;
}

#define run(...) finish(start(WORDS("run", __VA_ARGS__)))

Test(run, the_command_finds_its_broker_in_the_environment)
{
    const char *script =
        "echo hello | $KLAMM produce a; $KLAMM consume a -e; $KLAMM broker list >/dev/null;"
        "test $SCHEMA_REGISTRY_URL = $KLAMM_URL";
    struct outcome outcome = run("--topic", "a:2", "--", "sh", "-ec", script);
    cr_expect_eq(outcome.status, 0, "%s", outcome.errors);
    cr_expect_str_eq(outcome.output, "hello\n");
    cr_expect_str_eq(outcome.errors, "");
    cr_expect_neq(access(scratch_path("elsewhere"), F_OK), 0);
}

Test(run, stats_follow_the_commands_output)
{
    struct outcome outcome = run("--stats", "sh", "-c", "echo a | $KLAMM produce t; exit 3");
    expect_failure(outcome, 3, "\nklamm produce 1 ");
    cr_expect_str_eq(outcome.output, "");
}

Test(run, the_exit_status_is_the_commands)
{
    cr_expect_eq(run("sh", "-c", "exit 7").status, 7);
    cr_expect_eq(run("sh", "-c", "kill -KILL $$").status, 128 + SIGKILL);
    cr_expect_eq(run("sh", "-c", "kill -PIPE $$").status, 128 + SIGPIPE);
    expect_failure(run("--", "./missing"), 127, "running ./missing: No such file");
    expect_failure(run("--", "./tmp"), 126, "Permission denied");
    expect_failure(run("--set", "num.partitions=0", "true"), 2, "num.partitions");
    expect_failure(run("--topic", "a/b", "true"), 1, "INVALID_TOPIC");
}

Test(run, a_signal_reaches_the_command_while_the_broker_still_serves)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const char *script = "trap '$KLAMM topic create last && exit 9' INT TERM "
                             "HUP; echo up; while sleep 0.02; do :; done";
        struct process process = start(WORDS("run", "sh", "-c", script));
        AWAIT(scratch_read(process.output_path).size > 0, "the command has not started");
        kill(process.pid, signals[i]);
        cr_expect_eq(finish(process).status, 9);
    }
}

Test(run, on_a_terminal_long_work_shows_progress_and_ctrl_c_ends_it)
{
    cr_assert_eq(mkdir(scratch_path("tmp"), 0700), 0);
    char *const environment[] = {(char *)scratch_format("TMPDIR=%s", scratch_path("tmp")),
                                 (char *)scratch_format("PATH=%s", getenv("PATH")), NULL};
    const char *binary = getenv("KLAMM");
    int terminal;
    struct process process = {.pid = forkpty(&terminal, NULL, NULL, NULL)};
    cr_assert_geq(process.pid, 0, "there is no terminal to be had; is /dev/pts mounted?");
    if (process.pid == 0) {
        execle(binary, binary, "run", "sh", "-c", "while echo a; do sleep 0.1; done | $0 produce t",
               binary, NULL, environment);
        _exit(127);
    }
    char shown[256] = {0};
    for (size_t size = 0; strstr(shown, " MB") == NULL; size++) {
        cr_assert(size + 1 < sizeof shown &&
                      poll(&(struct pollfd){terminal, POLLIN}, 1, PATIENCE_MS) == 1 &&
                      read(terminal, &shown[size], 1) == 1,
                  "%s", shown);
    }
    expect_text(shown, " records, 0.0 MB");
    cr_assert_eq(write(terminal, "\x03", 1), 1);
    AWAIT(process_has_ended(&process), "Ctrl-C did not end it");
    cr_expect_eq(process.status, 128 + SIGINT);
    cr_expect_eq(rmdir(scratch_path("tmp")), 0);
}

Test(run, a_hundred_run_at_once)
{
    /* Each waits until all have started. */
    cr_assert_eq(mkfifo(scratch_path("gate"), 0600), 0);
    FILE *gate = fopen(scratch_path("gate"), "r+e");
    struct process processes[100];
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        processes[i] =
            start(WORDS("run", "sh", "-ec", "exec <gate; $KLAMM topic create mine; cat"));
    }
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        AWAIT(scratch_read(processes[i].output_path).size > 0 || process_has_ended(&processes[i]),
              "run %zu has not started", i);
    }
    fclose(gate);
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        cr_expect_str_eq(output_of(process_wait(&processes[i])), "Topic mine is created.\n");
    }
    cr_expect_eq(rmdir(scratch_path("tmp")), 0);
}

Test(load, a_missing_topic_gets_the_partitions_that_its_files_need)
{
    file_with("1.jsonl", "{\"partition\":0,\"value\":\"a\"}\n");
    file_with("2.jsonl", "{\"partition\":2,\"value\":\"b\"}\n{\"partition\":0,\"value\":\"c\"}");
    struct outcome outcome = run("--brokers", "3", "--set", "default.replication.factor=3",
                                 "--load", "t=1.jsonl", "--load", "t=2.jsonl", "sh", "-c",
                                 "$KLAMM consume t -e -p 0; $KLAMM consume t -e -p 2");
    cr_expect_str_eq(output_of(outcome), "a\nc\nb\n");
}

Test(load, a_restart_adds_nothing)
{
    file_with("old.jsonl", "{\"timestamp\":1,\"value\":\"a\"}\n");
    struct live_broker *broker = live_broker_new("--load", "t=old.jsonl");
    expect_text(live_broker_log(broker), "keep them with --topic t::retention.ms=-1");
    live_broker_kill(broker);
    live_broker_start(broker);
    expect_text(
        output_of(klamm_run("topic", "describe", "t", "-b", broker->bootstrap, "-o", "json")),
        "\"end_offset\": 1\n");
    live_broker_free(broker);
}

Test(load, a_bad_file_stops_the_start_with_its_line)
{
    file_with("bad.jsonl", "{\"value\":\"a\"}\n\n{\"partition\":1,\"value\":\"b\"}\nc\n");
    expect_failure(run("--load", "t=bad.jsonl", "true"), 1, "bad.jsonl:4: column 1");
    expect_failure(run("--topic", "t:1", "--load", "t=bad.jsonl", "true"), 1,
                   "bad.jsonl:3: topic t has no partition 1");
    file_with("keyless.jsonl", "{\"value\":\"a\"}\n");
    expect_failure(
        run("--topic", "t:1:cleanup.policy=compact", "--load", "t=keyless.jsonl", "true"), 1,
        "INVALID_RECORD");
    expect_failure(run("--load", "t=none", "true"), 1, "opening none: No such file");
    expect_failure(run("--load", "t", "true"), 2, "must be TOPIC=FILE");
}

Test(load, a_reset_brings_the_records_back)
{
    file_with("a.jsonl", "{\"value\":\"a\"}\n");
    cr_expect_str_eq(
        output_of(run("--load", "t=a.jsonl", "sh", "-ec",
                      "$KLAMM topic delete t >&2; $KLAMM reset >&2; $KLAMM consume t -e")),
        "a\n");
}
