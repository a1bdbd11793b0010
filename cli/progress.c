/* cli/progress.c: draws the running count. */
#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/times.h"

enum { QUIET_MS = 1000, REDRAW_MS = 200 };

struct progress progress_start(const char *noun, int busy_file)
{
    return (struct progress){
        .noun = noun,
        .is_enabled = isatty(STDERR_FILENO) && !isatty(busy_file),
        .next_ms = time_monotonic_ms() + QUIET_MS,
    };
}

static void draw(const struct progress *progress, const char *end)
{
    (void)fprintf(stderr, "\r%" PRId64 " %s, %.1f MB%s", progress->count, progress->noun,
                  (double)progress->bytes / 1e6, end);
}

void progress_show(struct progress *progress)
{
    if (progress->is_enabled && time_monotonic_ms() >= progress->next_ms) {
        progress->is_shown = true;
        progress->next_ms = time_monotonic_ms() + REDRAW_MS;
        draw(progress, "");
    }
}

void progress_finish(struct progress *progress)
{
    if (progress->is_shown) {
        draw(progress, "\n");
    }
}
