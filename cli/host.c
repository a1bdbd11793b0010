/* cli/host.c: sets the process up for a broker, and winds it down. */
#include "cli/host.h"

static void deliver_signal(uv_signal_t *handle, int number)
{
    struct host *host = handle->data;
    host->on_signal(host, number);
}

int host_open(struct host *host, const int *signals, void (*on_signal)(struct host *, int),
              struct error *error)
{
    *host = (struct host){.on_signal = on_signal};
    int rc = uv_loop_init(&host->loop);
    if (rc < 0) {
        return error_system(error, rc, "starting the event loop");
    }
    for (; *signals != 0; signals++) {
        ASSERT(host->signal_count < HOST_MAX_SIGNALS);
        uv_signal_t *handle = &host->signals[host->signal_count++];
        ASSERT(uv_signal_init(&host->loop, handle) == 0);
        handle->data = host;
        ASSERT(uv_signal_start(handle, deliver_signal, *signals) == 0);
    }

    /* The usual soft limit of 1024 is only there for programs that use select. */
    ASSERT(getrlimit(RLIMIT_NOFILE, &host->inherited_file_limit) == 0);
    rlim_t most = host->inherited_file_limit.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    return 0;
}

int host_close(struct host *host, int rc, struct error *error)
{
    struct error later;
    int closed = instance_close(&host->instance, rc < 0 ? &later : error);

    /* Closing a handle restores the signal's default, and a repeated one must not end the process
     * before it has cleaned up and reported. */
    sigset_t handled;
    sigemptyset(&handled);
    for (size_t i = 0; i < host->signal_count; i++) {
        sigaddset(&handled, host->signals[i].signum);
    }
    (void)pthread_sigmask(SIG_BLOCK, &handled, NULL);
    for (size_t i = 0; i < host->signal_count; i++) {
        uv_close((uv_handle_t *)&host->signals[i], NULL);
    }
    uv_run(&host->loop, UV_RUN_DEFAULT);
    ASSERT(uv_loop_close(&host->loop) == 0);
    return rc >= 0 && closed < 0 ? closed : rc;
}
