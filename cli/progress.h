/* cli/progress.h: a running count on standard error, once work lasts and if a terminal shows it. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/macros.h"

struct progress {
    const char *noun; /* What is counted, in the plural. */
    int64_t count;
    int64_t bytes;
    bool is_enabled;
    bool is_shown;
    int64_t next_ms;
};

/* The count is left out if `busy_file`, through which the data passes, is a terminal too. It
 * may be -1. */
struct progress progress_start(const char *noun, int busy_file);

/* Redraws the line, if that is due. */
void progress_show(struct progress *progress);

/* Leaves the final count, if any was shown. */
void progress_finish(struct progress *progress);

#endif
