/* base/platform.c: Linux's fast paths, and what other systems do instead. */
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"

static ssize_t or_errno(ssize_t result)
{
    return result < 0 ? -errno : result;
}

#ifdef __linux__

#include <sys/sendfile.h>

ssize_t platform_sendfile(int socket, int file, int64_t position, size_t size)
{
    off_t from = position;
    return or_errno(sendfile(socket, file, &from, size));
}

ssize_t platform_send(int socket, const struct iovec *pieces, int count, bool more)
{
    struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = (size_t)count};
    int flags = MSG_NOSIGNAL | (more ? MSG_MORE : 0);
    /* The plain call spares the kernel two copies from our memory. */
    return or_errno(count == 1 ? send(socket, pieces->iov_base, pieces->iov_len, flags)
                               : sendmsg(socket, &message, flags));
}

int platform_accept(int listener)
{
    return (int)or_errno(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

void platform_tune_loopback(int socket)
{
    /* BBR paces even loopback, and cuts the rate of large replies to a fifth. */
    (void)setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, "reno", sizeof "reno" - 1);
}

/* The file holds the time running, the time queued, and the number of turns. */
int64_t platform_queued_ns(void)
{
    char text[80] = "";
    int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return -1;
    }
    const char *space = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    (void)close(file);
    return space != NULL ? strtoll(space, NULL, 10) : -1;
}

int platform_open(const char *path, int flags)
{
    /* Only a file's owner may leave its access time alone. */
    int file = (int)or_errno(open(path, flags | O_CLOEXEC | O_NOATIME, 0666));
    return file != -EPERM ? file : (int)or_errno(open(path, flags | O_CLOEXEC, 0666));
}

int platform_reserve(int file, int64_t position, int64_t size)
{
    return (int)or_errno(fallocate(file, FALLOC_FL_KEEP_SIZE, position, size));
}

int platform_sync_data(int file)
{
    return (int)or_errno(fdatasync(file));
}

int platform_sync_file_system(int file)
{
    return (int)or_errno(syncfs(file));
}

#else

ssize_t platform_sendfile(int socket, int file, int64_t position, size_t size)
{
    char copy[64 * 1024];
    ssize_t got = or_errno(pread(file, copy, MIN(size, sizeof copy), position));
    return got <= 0 ? got : or_errno(write(socket, copy, (size_t)got));
}

ssize_t platform_send(int socket, const struct iovec *pieces, int count, bool more)
{
    (void)more;
    return or_errno(writev(socket, pieces, count));
}

int platform_accept(int listener)
{
    int socket = (int)or_errno(accept(listener, NULL, NULL));
    if (socket >= 0) {
        fcntl(socket, F_SETFD, FD_CLOEXEC);
        fcntl(socket, F_SETFL, O_NONBLOCK);
    }
    return socket;
}

void platform_tune_loopback(int socket)
{
    (void)socket;
}

int64_t platform_queued_ns(void)
{
    return -1;
}

int platform_open(const char *path, int flags)
{
    return (int)or_errno(open(path, flags | O_CLOEXEC, 0666));
}

int platform_reserve(int file, int64_t position, int64_t size)
{
    (void)file, (void)position, (void)size;
    return -EOPNOTSUPP;
}

int platform_sync_data(int file)
{
    return (int)or_errno(fsync(file));
}

int platform_sync_file_system(int file)
{
    (void)file;
    return -EOPNOTSUPP;
}

#endif

/* The plain call spares the kernel a copy from our memory. */
ssize_t platform_write_at(int file, int64_t position, const struct iovec *pieces, int count)
{
    return or_errno(count == 1 ? pwrite(file, pieces->iov_base, pieces->iov_len, position)
                               : pwritev(file, pieces, count, position));
}

int platform_descriptor_limit(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < INT32_MAX;
    return is_limited ? (int)limit.rlim_cur : INT32_MAX;
}

/* The system always gives out the lowest free number. */
bool platform_descriptor_is_scarce(int descriptor)
{
    enum { KEPT_FREE = 32 };
    int limit = platform_descriptor_limit();
    return descriptor >= limit - (limit / 4 < KEPT_FREE ? limit / 4 : KEPT_FREE);
}
