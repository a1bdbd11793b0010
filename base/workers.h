/* base/workers.h: the executor that runs jobs on threads, which it starts when first needed. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include <uv.h>

#include "base/error.h"
#include "base/executor.h"

enum { WORKERS_MAX_THREADS = 64 }; /* For each lane. */

/* `threads` gives each lane's most, from 1 up. The workers keep `loop` alive until closed. */
int workers_open(uv_loop_t *loop, const int threads[static LANE_COUNT], struct executor **executor,
                 struct error *error);

/* Finishes every job and stops the threads. The memory goes in the loop's next turn. */
void workers_close(struct executor *executor);

#endif
