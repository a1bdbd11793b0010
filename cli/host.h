/* cli/host.h: the event loop of a process that runs a broker, and the signals that it answers. */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include <sys/resource.h>

#include "cli/instance.h"

enum { HOST_MAX_SIGNALS = 8 };

struct host {
    uv_loop_t loop;
    struct instance instance;
    struct rlimit inherited_file_limit;

    void (*on_signal)(struct host *host, int number);
    uv_signal_t signals[HOST_MAX_SIGNALS];
    size_t signal_count;
};

/* Starts the loop and raises the limit on open files. From here on the `signals`, which end in 0,
 * wait until the loop runs. After a failure there is nothing to close. */
int host_open(struct host *host, const int *signals, void (*on_signal)(struct host *, int),
              struct error *error);

/* Closes the instance and the loop. Returns `rc`, the outcome so far, unless that is no failure
 * and closing is. */
int host_close(struct host *host, int rc, struct error *error);

#endif
