/* cli/instance.c: the order in which a broker starts and stops. */
#include "cli/instance.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/version.h"
#include "broker/net/exposure.h"
#include "broker/security/security.h"
#include "broker/server.h"
#include "cli/load.h"
#include "cli/seed.h"
#include "config/profile.h"
#include "web/web.h"

const struct command_option instance_options[] = {
    {"topic", "NAME[:PARTITIONS[:KEY=VALUE...]]",
     "Create this topic before the port opens, unless it exists.", .repeats = true},
    {"load", "TOPIC=FILE",
     "Put records from consume --output json there before the port opens, unless the topic has "
     "been written to.",
     .repeats = true},
    {"ready-file", "PATH",
     "Once serving, write the addresses and the process id there, as JSON. Removed at the end."},
    {0},
};

static int read_topics(const struct invocation *invocation, struct topic_specs *topics,
                       struct error *error)
{
    size_t cursor = 0;
    for (const char *text; (text = option_next(invocation, "topic", &cursor)) != NULL;) {
        if (topic_specs_add(topics, str_from(text), error) < 0) {
            error_prefix(error, "--topic");
            return COMMAND_MISUSED;
        }
    }
    return 0;
}

static int write_readiness(const struct instance *instance, const char *path)
{
    FILE *file = fopen(path, "ae");
    if (file == NULL) {
        return -errno;
    }
    struct buffer text = {0};
    struct json json = {.out = &text};
    json_begin_object(&json, NULL);
    json_put_text(&json, "bootstrap_servers", instance->bootstrap_servers);
    json_put_text(&json, "http_url", instance->http_url);
    json_put_int(&json, "pid", getpid());
    json_end_object(&json);
    json_end_line(&json);

    int rc = fwrite(text.data, text.size, 1, file) == 1 ? 0 : -errno;
    buffer_fini(&text);
    return fclose(file) == 0 ? rc : -errno;
}

/* Nobody sees a part of the file. It is not synced, as it means nothing after a crash. */
static int publish_ready_file(struct instance *instance, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return write_readiness(instance, path); /* A pipe or /dev/stdout must stay what it is. */
    }
    char *draft = xformat("%s.%d.draft", path, (int)getpid());
    (void)unlink(draft);
    int rc = write_readiness(instance, draft);
    if (rc == 0 && rename(draft, path) < 0) {
        rc = -errno;
    }
    if (rc == 0) {
        instance->ready_file = path;
    } else {
        (void)unlink(draft);
    }
    free(draft);
    return rc;
}

static int announce(struct instance *instance, struct setup *setup, const char *ready_file,
                    struct error *error)
{
    int rc = ready_file != NULL ? publish_ready_file(instance, ready_file) : 0;
    if (rc < 0) {
        return error_system(error, rc, "writing the ready file %s", ready_file);
    }
    logger_info(&setup->logger, "klamm %s is ready on %s (profile %s, data in %s)", KLAMM_VERSION,
                instance->bootstrap_servers, setup->config->profile->name,
                setup->config->data_dir.data);
    if (instance->http_url != NULL) {
        logger_info(&setup->logger, "HTTP is served on %s", instance->http_url);
    }
    return 0;
}

static int announce_security(const struct broker *broker, const struct instance *instance,
                             struct error *error)
{
    warn_of_exposure(broker, instance->http_url != NULL);
    return security_publish(broker, instance->bootstrap_servers, error);
}

int instance_open(struct instance *instance, uv_loop_t *loop, struct setup *setup,
                  const struct invocation *invocation, struct error *error)
{
    *instance = (struct instance){0};
    if (read_topics(invocation, &setup->topics, error) < 0 || load_check(invocation, error) < 0) {
        return COMMAND_MISUSED;
    }
    int rc = server_open(loop, setup->config, &setup->logger, &instance->server, error);
    if (rc < 0) {
        instance->server = NULL;
        return rc;
    }
    rc = seed_topics(server_broker(instance->server), &setup->topics, error);
    if (rc == 0) {
        rc = load_records(server_broker(instance->server), invocation, error);
    }
    if (rc < 0) {
        return rc;
    }
    rc = server_listen(instance->server, error);
    if (rc == 0) {
        rc = web_open(loop, instance->server, &instance->web, error);
    }
    if (rc < 0) {
        return rc;
    }
    instance->http_url = web_url(instance->web);
    instance->bootstrap_servers = server_bootstrap_servers(instance->server);
    rc = announce_security(server_broker(instance->server), instance, error);
    return rc < 0 ? rc : announce(instance, setup, option_value(invocation, "ready-file"), error);
}

int instance_close(struct instance *instance, struct error *error)
{
    if (instance->ready_file != NULL) {
        (void)unlink(instance->ready_file);
    }
    web_close(instance->web);
    int rc = instance->server != NULL ? server_close(instance->server, error) : 0;
    free(instance->bootstrap_servers);
    *instance = (struct instance){0};
    return rc;
}
