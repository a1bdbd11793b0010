/* tests/support/scratch.c: see scratch.h. */
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Below the kernel's ephemeral range. tests/conformance/harness shares both the range and the way
 * of locking: whoever holds a UDP port owns the TCP port of the same number. */
enum { FIRST_PORT = 20000, LAST_PORT = 32000, MAX_PORTS = 16 };

static struct arena memory;
static const char *directory;

const char *scratch_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str text = arena_vformat(&memory, format, arguments);
    va_end(arguments);
    return text.data;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

static void remove_directory(void)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(directory, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (directory == NULL) {
        const char *parent = getenv("TMPDIR");
        directory = mkdtemp(
            (char *)scratch_format("%s/klamm-test-XXXXXX", parent != NULL ? parent : "/tmp"));
        cr_assert_not_null(directory, "creating a temporary directory: %s", strerror(errno));
        atexit(remove_directory);
    }
    return scratch_format("%s/%s", directory, name);
}

const char *scratch_unique_path(const char *stem)
{
    static int handed_out;
    return scratch_path(scratch_format("%s-%d", stem, ++handed_out));
}

void scratch_write(const char *path, struct bytes contents)
{
    FILE *file = fopen(path, "we");
    cr_assert_not_null(file, "creating %s: %s", path, strerror(errno));
    bool is_whole = contents.size == 0 || fwrite(contents.data, contents.size, 1, file) == 1;
    cr_assert(fclose(file) == 0 && is_whole, "writing %s: %s", path, strerror(errno));
}

struct str scratch_read(const char *path)
{
    enum { STEP_BYTES = 1 << 16 };
    int file = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert_geq(file, 0, "opening %s: %s", path, strerror(errno));
    struct buffer contents = {0};
    ssize_t size;
    while ((size = read(file, buffer_reserve(&contents, STEP_BYTES), STEP_BYTES)) > 0) {
        contents.size += (size_t)size;
    }
    cr_assert_eq(size, 0, "reading %s: %s", path, strerror(errno));
    close(file);
    struct str copy = arena_copy_str(&memory, buffer_str(&contents));
    buffer_fini(&contents);
    return copy;
}

/* Returns the socket, or -1 if the port is taken. */
static int bind_loopback(int type, int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int bound = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    if (bind(bound, (struct sockaddr *)&address, sizeof address) < 0) {
        close(bound);
        return -1;
    }
    return bound;
}

static bool lock_ports(int first, int count)
{
    int locks[MAX_PORTS];
    for (int i = 0; i < count; i++) {
        locks[i] = bind_loopback(SOCK_DGRAM, first + i);
        int probe = locks[i] >= 0 ? bind_loopback(SOCK_STREAM, first + i) : -1;
        if (probe < 0) {
            for (int held = 0; held <= i; held++) {
                close(locks[held]);
            }
            return false;
        }
        close(probe);
    }
    return true;
}

int scratch_ports(int count)
{
    cr_assert(count > 0 && count <= MAX_PORTS);
    const int slots = (LAST_PORT - FIRST_PORT) / MAX_PORTS;
    for (int attempt = 0; attempt < slots; attempt++) {
        int first = FIRST_PORT + (getpid() + attempt) % slots * MAX_PORTS;
        if (lock_ports(first, count)) {
            return first;
        }
    }
    cr_assert_fail("found no free loopback ports");
    return -1;
}
