/* bench/load/restart.c: how soon a broker with many partitions and much data serves again. */
#include <signal.h>
#include <stdio.h>

#include "bench/load/load.h"

enum { PARTITION_COUNT = 10000 };

/* Until a record is produced and the log's first is fetched. */
static double time_restart(struct contender *broker, int signal, struct str topic)
{
    struct bytes frame = produce_frame(topic, 1, batch_make(0, CODEC_NONE).bytes);
    process_stop(broker->pid, signal);

    double started_s = now_s();
    contender_start(broker);
    struct link *link = link_open(broker);
    produce_repeatedly(link, frame, 1);
    fetch_first_partition(link, topic, 0, 1 << 20);
    double elapsed_s = now_s() - started_s;

    link_close(link);
    return elapsed_s;
}

bool run_restart(const struct load *load, const char *directory)
{
    struct contender broker = contender_prepare(KLAMM, /* uses_tls */ false, directory);
    contender_start(&broker);
    load_partitions(&broker, PARTITION_COUNT);

    struct link *link = link_open(&broker);
    struct str topic = topic_make(link, 1, NULL);
    struct batch batch = batch_make(1 << 20, CODEC_NONE);
    produce_repeatedly(link, produce_frame(topic, 1, batch.bytes),
                       load->size * INT64_C(1000000000) / batch.header.size_bytes);
    link_close(link);

    double clean_s = time_restart(&broker, SIGTERM, topic);
    double crashed_s = time_restart(&broker, SIGKILL, topic);
    contender_remove(&broker);

    (void)printf(
        "%d partitions and %d GB: serving %.3f s after a clean stop%s, and %.3f s after kill -9\n",
        PARTITION_COUNT, load->size, clean_s, clean_s < 1 ? "" : " (TOO LONG)", crashed_s);
    (void)fflush(stdout);
    return clean_s < 1;
}
