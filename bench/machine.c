/* bench/machine.c: see machine.h. */
#include "bench/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "storage/files.h"

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "bench: %s\n", xvformat(format, arguments));
    va_end(arguments);
    _exit(1);
}

void require(int rc, const struct error *error)
{
    if (rc < 0) {
        give_up("%s", error->message);
    }
}

const char *require_variable(const char *name)
{
    const char *value = getenv(name);
    if (value == NULL) {
        give_up("%s is not set; run this through make", name);
    }
    return value;
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) < 0) {
        give_up("reading a clock: %s", strerror(errno));
    }
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double now_s(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void pause_s(double seconds)
{
    time_t whole = (time_t)seconds;
    (void)nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(struct numbers *numbers, double share)
{
    ASSERT(numbers->count > 0);
    VEC_SORT(numbers, compare_numbers);
    return numbers->items[MIN((size_t)(share * (double)numbers->count), numbers->count - 1)];
}

pid_t process_spawn(const char *const *arguments, const char *output_path)
{
    pid_t pid = fork();
    if (pid < 0) {
        give_up("starting %s: %s", arguments[0], strerror(errno));
    }
    if (pid == 0) {
        int output = open(output_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(output, STDOUT_FILENO) >= 0 &&
            dup2(output, STDERR_FILENO) >= 0) {
            execvp(arguments[0], (char *const *)arguments);
        }
        give_up("starting %s: %s", arguments[0], strerror(errno));
    }
    return pid;
}

char *process_output(const char *const *arguments, const char *output_path)
{
    struct fs fs = fs_system();
    struct buffer output = {0};
    struct error error;
    int status;

    pid_t pid = process_spawn(arguments, output_path);
    ASSERT(waitpid(pid, &status, 0) == pid);
    require(file_read(&fs, output_path, SIZE_MAX, &output, &error), &error);
    if (status != 0) {
        give_up("%s failed:\n%s", arguments[0], buffer_text(&output));
    }
    return (char *)buffer_text(&output);
}

void process_stop(pid_t pid, int signal)
{
    (void)kill(pid, signal);
    (void)waitpid(pid, NULL, 0);
}

double process_cpu_s(pid_t pid)
{
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) != 0) {
        give_up("process %d has ended", pid);
    }
    return read_clock(clock);
}

double process_resident_bytes(pid_t pid)
{
    char *path = xformat("/proc/%d/statm", pid);
    FILE *file = fopen(path, "re");
    char line[256];

    if (file == NULL || fgets(line, sizeof line, file) == NULL || strchr(line, ' ') == NULL) {
        give_up("cannot read %s", path);
    }
    (void)fclose(file);
    free(path);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

void process_await_quiet(pid_t pid)
{
    const double step_s = 0.05;
    for (double deadline_s = now_s() + 10; now_s() < deadline_s;) {
        double before_s = process_cpu_s(pid);
        pause_s(step_s);
        if (process_cpu_s(pid) - before_s < step_s / 10) {
            return;
        }
    }
}

int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (probe < 0 || bind(probe, (struct sockaddr *)&address, size) < 0 ||
        getsockname(probe, (struct sockaddr *)&address, &size) < 0) {
        give_up("finding a free port: %s", strerror(errno));
    }
    (void)close(probe);
    return ntohs(address.sin_port);
}

void warm_page_cache(const char *directory, int64_t size_bytes)
{
    enum { CHUNK_BYTES = 1 << 20 };
    char *path = xformat("%s/warming", directory);
    struct bytes chunk = {xcalloc(1, CHUNK_BYTES), CHUNK_BYTES};
    struct fs fs = fs_system();
    struct fs_file *file;
    struct error error;

    require(fs_open(&fs, path, FS_UPDATE_OR_CREATE, &file, &error), &error);
    require(fs_remove(&fs, path, &error), &error);
    for (int64_t position = 0; position < size_bytes; position += CHUNK_BYTES) {
        require(fs_write(file, position, chunk, &error), &error);
    }
    fs_close(file);
    bytes_free(&chunk);
    free(path);
}
