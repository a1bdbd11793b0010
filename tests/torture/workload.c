/* tests/torture/workload.c: starts and stops the clients, and holds what they share. */
#include "tests/torture/workload.h"

#include <stdio.h>
#include <unistd.h>

const char *const topic_names[TOPIC_KIND_COUNT] = {"kept", "expiring", "compacted"};

void pause_ms(int64_t duration_ms)
{
    usleep((useconds_t)duration_ms * 1000);
}

void give_up(const char *what, const char *why)
{
    fprintf(stderr, "torture: %s: %s\n", what, why);
    abort();
}

void value_format(struct buffer *value, int writer, int64_t number)
{
    value->size = 0;
    buffer_format(value, "%d %lld %*s", writer, (long long)number, (int)(number * 37 % 200), "");
}

void group_name_format(struct buffer *name, int writer)
{
    name->size = 0;
    buffer_format(name, "transactions-%d", writer);
}

static void configure(rd_kafka_conf_t *conf, const char *const *settings)
{
    for (; *settings != NULL; settings++) {
        char *key = xstrdup(*settings);
        char *equals = strchr(key, '=');
        char message[256];
        *equals = '\0';
        if (rd_kafka_conf_set(conf, key, equals + 1, message, sizeof message) != RD_KAFKA_CONF_OK) {
            give_up(key, message);
        }
        free(key);
    }
}

static void ignore_outage(rd_kafka_t *handle, int code, const char *reason, void *context)
{
    (void)context;
    if (code == RD_KAFKA_RESP_ERR__FATAL) {
        give_up(rd_kafka_name(handle), reason);
    }
}

rd_kafka_t *client_new(const struct workload *workload, rd_kafka_type_t type, rd_kafka_conf_t *conf,
                       const char *const *settings)
{
    /* The broker lives for a fraction of a second, and the clients must find it in that time. */
    static const char *const impatient[] = {
        "log_level=0",
        "reconnect.backoff.ms=5",
        "reconnect.backoff.max.ms=20",
        "topic.metadata.refresh.fast.interval.ms=10",
        "socket.nagle.disable=true",
        NULL,
    };
    char *servers = xformat("bootstrap.servers=%s", workload->bootstrap);
    char message[256];

    configure(conf, impatient);
    configure(conf, (const char *[]){servers, NULL});
    configure(conf, settings);
    free(servers);
    rd_kafka_conf_set_error_cb(conf, ignore_outage);
    rd_kafka_t *handle = rd_kafka_new(type, conf, message, sizeof message);
    if (handle == NULL) {
        give_up("starting a client", message);
    }
    return handle;
}

void workload_start(struct workload *workload, uint64_t seed)
{
    struct random random = {seed};

    for (int i = 0; i < (int)COUNT_OF(workload->actors); i++) {
        struct actor *actor = &workload->actors[i];
        void *(*run)(void *) = i < WRITERS                   ? run_writer
                               : i < WRITERS + GROUP_READERS ? run_reader
                                                             : run_steward;
        *actor = (struct actor){workload, i < WRITERS ? i : i - WRITERS, {random_next(&random)}};
        ASSERT(pthread_create(&actor->thread, NULL, run, actor) == 0);
    }
}

void workload_stop(struct workload *workload)
{
    atomic_store(&workload->is_ending, true);
    for (size_t i = 0; i < COUNT_OF(workload->actors); i++) {
        struct actor *actor = &workload->actors[i];
        ASSERT(pthread_join(actor->thread, NULL) == 0);
        for (size_t p = 0; p < actor->probes.count; p++) {
            VEC_PUSH(&workload->history.probes, actor->probes.items[p]);
        }
        VEC_FINI(&actor->probes);
    }
}
