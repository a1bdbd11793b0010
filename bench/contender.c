/* bench/contender.c: how each server is set up and started. */
#include "bench/contender.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "storage/files.h"

const char *const contender_names[CONTENDER_COUNT] = {"klamm", "Kafka", "floor", "kfake", "mock"};

/* For klamm and Kafka alike: deleted topics free their pages at once, and no wait that a setting
 * can remove is counted against either. */
#define SHARED_SETTINGS               \
    "log.segment.delete.delay.ms=0\n" \
    "log.initial.task.delay.ms=0\n"   \
    "log.cleaner.backoff.ms=100\n"    \
    "group.initial.rebalance.delay.ms=0\n"

#define KAFKA_SETTINGS                                                                  \
    "process.roles=broker,controller\n"                                                 \
    "node.id=1\n"                                                                       \
    "controller.listener.names=CONTROLLER\n"                                            \
    "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL\n" \
    "offsets.topic.replication.factor=1\n"                                              \
    "transaction.state.log.replication.factor=1\n"                                      \
    "transaction.state.log.min.isr=1\n"                                                 \
    "share.coordinator.state.topic.replication.factor=1\n"                              \
    "share.coordinator.state.topic.min.isr=1\n"                                         \
    "socket.send.buffer.bytes=-1\n"                                                     \
    "socket.receive.buffer.bytes=-1\n"

/* These and the other texts made here last as long as the process. */
static char *path_in(const struct contender *contender, const char *name)
{
    return xformat("%s/%s", contender->directory, name);
}

char *kafka_class_path(void)
{
    return xformat("%s/kafka-4.4/*", require_variable("TOOLS"));
}

char *contender_address(const struct contender *contender)
{
    return xformat("127.0.0.1:%d", contender->port);
}

/* With a new certificate, which is its own authority. */
static void add_tls_settings(const struct contender *contender, struct buffer *text)
{
    const char *key = path_in(contender, "key.pem");
    const char *certificate = path_in(contender, "certificate.pem");
    const char *both = path_in(contender, "keystore.pem");

    free(process_output(WORDS("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                              "/CN=bench", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key,
                              "-out", certificate),
                        path_in(contender, "output")));
    free(process_output(WORDS("cat", key, certificate), both));
    buffer_format(text,
                  "inter.broker.listener.name=SSL\n"
                  "ssl.keystore.type=PEM\nssl.keystore.location=%s\n"
                  "ssl.truststore.type=PEM\nssl.truststore.location=%s\n",
                  both, certificate);
}

static void write_properties(const struct contender *contender)
{
    struct buffer text = {0};
    struct fs fs = fs_system();
    struct error error;

    if (contender->uses_tls) {
        add_tls_settings(contender, &text);
    }
    buffer_format(&text, SHARED_SETTINGS "log.dirs=%s/data\nlisteners=%s://127.0.0.1:%d",
                  contender->directory, contender->uses_tls ? "SSL" : "PLAINTEXT", contender->port);
    if (contender->kind == KAFKA) {
        int port = free_port();
        buffer_format(&text,
                      ",CONTROLLER://127.0.0.1:%d\n"
                      "controller.quorum.bootstrap.servers=127.0.0.1:%d\n" KAFKA_SETTINGS,
                      port, port);
    }
    require(file_write(&fs, path_in(contender, "server.properties"), buffer_bytes(&text), &error),
            &error);
    buffer_fini(&text);
}

struct contender contender_prepare(enum contender_kind kind, bool uses_tls, const char *parent)
{
    struct contender contender = {
        .kind = kind,
        .uses_tls = uses_tls,
        .directory = xformat("%s/%s-XXXXXX", parent, contender_names[kind]),
        .port = free_port(),
        .http_port = free_port(),
    };
    if (mkdtemp(contender.directory) == NULL) {
        give_up("cannot create %s", contender.directory);
    }
    write_properties(&contender);
    if (kind == KAFKA) {
        free(process_output(WORDS("java", "-cp", kafka_class_path(), "kafka.tools.StorageTool",
                                  "format", "--standalone", "-t", "AAAAAAAAAAAAAAAAAAAAAQ", "-c",
                                  path_in(&contender, "server.properties")),
                            path_in(&contender, "output")));
    }
    return contender;
}

static pid_t spawn(const struct contender *contender)
{
    const char *output = path_in(contender, "output");
    const char *properties = path_in(contender, "server.properties");
    const char *port = xformat("%d", contender->port);

    switch (contender->kind) {
    case KLAMM: {
        const char *const *limited = WORDS(
            "prlimit",
            xformat("--nofile=%s", contender->open_files != NULL ? contender->open_files : ""),
            require_variable("KLAMM"), "serve", properties, "--http",
            xformat("127.0.0.1:%d", contender->http_port));
        return process_spawn(contender->open_files != NULL ? limited : limited + 2, output);
    }
    case KAFKA: /* With the heap and the collector of Kafka's own start script. */
        return process_spawn(WORDS("java", "-server", "-Xms1g", "-Xmx1g", "-XX:+UseG1GC",
                                   "-XX:MaxGCPauseMillis=20",
                                   "-XX:InitiatingHeapOccupancyPercent=35", "-XX:MaxInlineLevel=15",
                                   "-cp", kafka_class_path(), "kafka.Kafka", properties),
                             output);
    case FLOOR:
        return process_spawn(WORDS("/proc/self/exe", "floor", port, contender->directory), output);
    case KFAKE:
        return process_spawn(WORDS(require_variable("KFAKE"), port, path_in(contender, "data")),
                             output);
    default:
        return process_spawn(WORDS("/proc/self/exe", "mock"), output);
    }
}

int connect_loopback(int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (connection >= 0 &&
        (connect(connection, (struct sockaddr *)&address, sizeof address) < 0 ||
         setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0)) {
        (void)close(connection);
        return -1;
    }
    return connection;
}

/* Its output so far, on the heap. */
static const char *output_of(const struct contender *contender)
{
    struct buffer output = {0};
    struct fs fs = fs_system();
    struct error ignored;
    (void)file_read(&fs, path_in(contender, "output"), SIZE_MAX, &output, &ignored);
    return buffer_text(&output);
}

void contender_start(struct contender *contender)
{
    double started_s = now_s();
    int connection = -1;

    contender->pid = spawn(contender);
    while (connection < 0) {
        if (waitpid(contender->pid, NULL, WNOHANG) != 0 || now_s() - started_s > 300) {
            give_up("%s did not start:\n%s", contender_names[contender->kind],
                    output_of(contender));
        }
        pause_s((now_s() - started_s) / 50);
        if (contender->kind == MOCK) {
            contender->port = (int)strtol(output_of(contender), NULL, 10); /* It picks its own. */
        }
        connection = connect_loopback(contender->port);
    }
    (void)close(connection);
}

void contender_remove(struct contender *contender)
{
    process_stop(contender->pid, SIGKILL);
    free(process_output(WORDS("rm", "-rf", contender->directory), "/dev/null"));
    free(contender->directory);
}
