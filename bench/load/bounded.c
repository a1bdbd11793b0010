/* bench/load/bounded.c: whether retention.bytes keeps up with a producer at full rate. */
#include <stdio.h>

#include "bench/load/load.h"

#define LIMIT_BYTES 1073741824.0
#define MOST_EXCESS_S 3.0 /* Of writing. */

static double disk_use_bytes(const struct contender *broker)
{
    char *path = xformat("%s/usage", broker->directory);
    /* A file may vanish while du looks, which is no failure here. */
    char *output = process_output(
        WORDS("sh", "-c", "du -s -B1 \"$0\"/data 2>/dev/null; :", broker->directory), path);
    double size_bytes = strtod(output, NULL);
    free(output);
    free(path);
    return size_bytes;
}

/* `size` is in seconds. */
bool run_bounded(const struct load *load, const char *directory)
{
    enum { REQUESTS_PER_LOOK = 200 };
    struct contender broker = contender_prepare(KLAMM, /* uses_tls */ false, directory);
    contender_start(&broker);

    struct link *link = link_open(&broker);
    struct str topic =
        topic_make(link, 1, WORDS("retention.bytes=1073741824", "segment.bytes=268435456"));
    struct bytes frame = produce_frame(topic, 1, batch_make(1 << 20, CODEC_NONE).bytes);
    double started_s = now_s();
    double written_bytes = 0;
    double peak_bytes = 0;

    while (now_s() < started_s + load->size) {
        produce_repeatedly(link, frame, REQUESTS_PER_LOOK);
        written_bytes += (double)frame.size * REQUESTS_PER_LOOK;
        double size_bytes = disk_use_bytes(&broker);
        peak_bytes = MAX(peak_bytes, size_bytes);
    }
    double rate = written_bytes / (now_s() - started_s);
    bool holds = peak_bytes > 0 && peak_bytes <= LIMIT_BYTES + MOST_EXCESS_S * rate;
    link_close(link);
    contender_remove(&broker);

    (void)printf(
        "%.0f GB at %.2f GB/s under a retention.bytes of 1 GiB: at most %.1f GB on disk%s\n",
        written_bytes / 1e9, rate / 1e9, peak_bytes / 1e9, holds ? "" : ": TOO MUCH");
    (void)fflush(stdout);
    return holds;
}
