/* base/platform.h: the calls that only Linux has, each with a portable fallback.
 *
 * Failures are negative errnos. */
#ifndef BASE_PLATFORM_H
#define BASE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Sends up to `size` bytes of a file to a non-blocking socket. Returns how many: 0 past the end
 * of the file, -EAGAIN if the socket is full. */
ssize_t platform_sendfile(int socket, int file, int64_t position, size_t size);

/* writev for sockets. `more` holds back a partial packet for the send that follows at once. */
ssize_t platform_send(int socket, const struct iovec *pieces, int count, bool more);

/* Accepts a connection as a non-blocking socket that is closed on exec. */
int platform_accept(int listener);

/* Best effort: picks a congestion control that does not pace a loopback listener's sockets. */
void platform_tune_loopback(int socket);

/* How many descriptors the process may have. */
int platform_descriptor_limit(void);

/* Whether a new descriptor is among the last few, which are for files that are open only briefly.
 * Connections and cached files must leave them free, or syncs and recovery would fail. */
bool platform_descriptor_is_scarce(int descriptor);

/* How long this thread has been ready to run but without a processor, in all. -1 if unknown. */
int64_t platform_queued_ns(void);

/* open(2), closed on exec. Where it may, it spares each read the upkeep of the access time. */
int platform_open(const char *path, int flags);

/* One write at a position, which may be short. Returns the number of bytes, or a negative errno. */
ssize_t platform_write_at(int file, int64_t position, const struct iovec *pieces, int count);

/* Reserves disk space without changing the file's size. -EOPNOTSUPP where that cannot be done. */
int platform_reserve(int file, int64_t position, int64_t size);

/* Makes a file's data durable, and of its metadata only what is needed to read the data. */
int platform_sync_data(int file);

/* Makes the whole file system that holds `file` durable. -EOPNOTSUPP where that cannot be done. */
int platform_sync_file_system(int file);

#endif
