/* tests/support/process.c: see process.h. */
#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "base/vec.h"

struct words VEC_OF(const char *);

static int64_t now_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

struct patience patience_start(void)
{
    return (struct patience){.deadline_ms = now_ms() + PATIENCE_MS};
}

bool patience_pause(struct patience *patience)
{
    enum { LONGEST_PAUSE_MS = 20 };
    patience->pause_ms = MIN(patience->pause_ms + 1, LONGEST_PAUSE_MS);
    uv_sleep((unsigned)patience->pause_ms);
    return now_ms() < patience->deadline_ms;
}

static void add_words(struct words *words, const char *const *more)
{
    for (; more != NULL && *more != NULL; more++) {
        VEC_PUSH(words, *more);
    }
}

static bool is_read_by_klamm(const char *variable)
{
    struct str text = str_from(variable);
    return str_has_prefix(text, STR("KAFKA_")) || str_has_prefix(text, STR("KLAMM_")) ||
           str_has_prefix(text, STR("CLUSTER_ID="));
}

static bool redirect(int descriptor, const char *path)
{
    return dup2(open(path, O_RDWR | O_CLOEXEC), descriptor) >= 0;
}

struct process process_start(struct command command)
{
    const char *binary = getenv("KLAMM");
    cr_assert(binary != NULL && binary[0] == '/' && access(binary, X_OK) == 0,
              "KLAMM must hold the absolute path of the binary, as it does under make");

    struct words arguments = {0};
    VEC_PUSH(&arguments, binary);
    add_words(&arguments, command.arguments);
    VEC_PUSH(&arguments, NULL);

    struct words environment = {0};
    add_words(&environment, command.environment);
    for (char **variable = environ; *variable != NULL; variable++) {
        if (!is_read_by_klamm(*variable)) {
            VEC_PUSH(&environment, *variable);
        }
    }
    VEC_PUSH(&environment, NULL);

    struct process process = {.output_path = scratch_unique_path("output"),
                              .errors_path = scratch_unique_path("errors")};
    const char *input_path = scratch_unique_path("input");
    const char *directory = scratch_path(".");
    scratch_write(input_path, str_bytes(str_from(command.input)));
    scratch_write(process.output_path, BYTES(""));
    scratch_write(process.errors_path, BYTES(""));

    pid_t parent = getpid();
    process.pid = fork();
    if (process.pid == 0) {
        /* A shell has its background jobs ignore these, and a program inherits that. */
        (void)signal(SIGINT, SIG_DFL);
        (void)signal(SIGQUIT, SIG_DFL);
        /* The test may have died before the request to die with it took effect. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
            redirect(STDIN_FILENO, input_path) && redirect(STDOUT_FILENO, process.output_path) &&
            redirect(STDERR_FILENO, process.errors_path) && chdir(directory) == 0) {
            execve(binary, (char *const *)arguments.items, (char *const *)environment.items);
        }
        _exit(127);
    }
    cr_assert_gt(process.pid, 0, "starting %s: %s", binary, strerror(errno));
    VEC_FINI(&arguments);
    VEC_FINI(&environment);
    return process;
}

bool process_has_ended(struct process *process)
{
    int status;
    if (!process->has_ended && waitpid(process->pid, &status, WNOHANG) == process->pid) {
        process->has_ended = true;
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return process->has_ended;
}

struct outcome process_wait(struct process *process)
{
    AWAIT(process_has_ended(process), "klamm is still running, and has printed:\n%s",
          scratch_read(process->errors_path).data);
    return (struct outcome){.status = process->status,
                            .output = scratch_read(process->output_path).data,
                            .errors = scratch_read(process->errors_path).data};
}

struct outcome process_end(struct process *process, int signal)
{
    if (!process_has_ended(process)) {
        kill(process->pid, signal);
    }
    return process_wait(process);
}

struct outcome process_run(struct command command)
{
    struct process process = process_start(command);
    return process_wait(&process);
}
