/* bench/peers/mock.c: librdkafka's mock cluster, as a server that prints its port. */
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <string.h>
#include <unistd.h>

#include "bench/contender.h"

void mock_serve(void)
{
    char problem[256] = "";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    (void)rd_kafka_conf_set(conf, "log_level", "0", problem, sizeof problem);

    rd_kafka_t *owner = rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem, sizeof problem);
    rd_kafka_mock_cluster_t *cluster = owner != NULL ? rd_kafka_mock_cluster_new(owner, 1) : NULL;
    if (cluster == NULL) {
        give_up("starting the mock cluster: %s", problem);
    }
    (void)dprintf(STDOUT_FILENO, "%s\n",
                  strrchr(rd_kafka_mock_cluster_bootstraps(cluster), ':') + 1);
    for (;;) {
        pause();
    }
}
