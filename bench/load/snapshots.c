/* bench/load/snapshots.c: how long a snapshot of many full partitions takes to save and restore. */
#include <stdio.h>

#include "bench/load/load.h"
#include "web/http/client.h"

enum { PARTITION_COUNT = 100, ROUNDS = 9, MOST_MS = 50 };

static double time_call_ms(const struct contender *broker, const char *method, const char *target)
{
    char *url = xformat("127.0.0.1:%d", broker->http_port);
    struct http_message *response;
    struct error error;

    process_await_quiet(broker->pid);
    double started_s = now_s();
    require(http_call(&(struct http_call){.url = url, .method = method, .target = target},
                      &response, &error),
            &error);
    double elapsed_ms = 1e3 * (now_s() - started_s);

    if (response->status / 100 != 2) {
        give_up("%s %s failed: %s", method, target, buffer_text(&response->body));
    }
    http_message_free(response);
    free(url);
    return elapsed_ms;
}

/* `size` is in gigabytes. Before each save, every partition gets enough to need a roll. */
bool run_snapshots(const struct load *load, const char *directory)
{
    struct contender broker = contender_prepare(KLAMM, /* uses_tls */ false, directory);
    struct numbers saves_ms = {0};
    struct numbers restores_ms = {0};
    contender_start(&broker);

    struct link *link = link_open(&broker);
    struct str topic = topic_make(link, PARTITION_COUNT, NULL);
    struct bytes frame =
        produce_frame(topic, PARTITION_COUNT, batch_make(128 << 10, CODEC_NONE).bytes);

    produce_repeatedly(link, frame, load->size * INT64_C(1000000000) / (int64_t)frame.size);
    int64_t saved_count = topic_record_count(link, topic, PARTITION_COUNT);
    time_call_ms(&broker, "PUT", "/api/v1/snapshots/seeded");

    for (int round = 0; round < ROUNDS; round++) {
        produce_repeatedly(link, frame, 1);
        link_close(link);
        VEC_PUSH(&saves_ms, time_call_ms(&broker, "PUT", "/api/v1/snapshots/later"));
        VEC_PUSH(&restores_ms, time_call_ms(&broker, "POST", "/api/v1/snapshots/seeded/restore"));
        link = link_open(&broker);
        if (topic_record_count(link, topic, PARTITION_COUNT) != saved_count) {
            give_up("the restored topic is not the one that was saved");
        }
    }
    link_close(link);
    contender_remove(&broker);

    double save_ms = percentile(&saves_ms, 0.5);
    double restore_ms = percentile(&restores_ms, 0.5);
    bool holds = save_ms < MOST_MS && restore_ms < MOST_MS;
    (void)printf("%d partitions with %d GB: a snapshot takes %.0f ms, and restoring it %.0f ms%s\n",
                 PARTITION_COUNT, load->size, save_ms, restore_ms, holds ? "" : ": TOO LONG");
    (void)fflush(stdout);
    VEC_FINI(&saves_ms);
    VEC_FINI(&restores_ms);
    return holds;
}
