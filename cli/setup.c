/* cli/setup.c: turns flags into settings, and lays the sources over each other. */
#include "cli/setup.h"

#include <unistd.h>

#include "config/catalog.h"
#include "config/environment.h"
#include "config/listeners.h"
#include "config/profile.h"
#include "config/properties.h"
#include "config/review.h"
#include "config/security.h"

const struct command_option setup_options[] = {
    {"data-dir", "DIR", "Where the data is kept; created if missing. Default: ./klamm-data."},
    {"listen", "HOST:PORT",
     "Where Kafka clients connect; port 0 picks a free one. Default: localhost:9092."},
    {"advertise", "HOST:PORT",
     "The address that clients are told to use. Default: the one that their connection arrived "
     "on."},
    {"http", "HOST:PORT|off", "Where the HTTP API listens. Default: localhost:8081."},
    {"set", "KEY=VALUE", "Any broker setting.", .repeats = true},
    {"profile", "NAME",
     "A set of defaults and rules: dev (the default), kafka, or a hosted service's."},
    {"brokers", "N", "Show clients N brokers, on consecutive ports, over one copy of the data."},
    {"user", "NAME:PASSWORD", "Create this user, and make clients log in with SASL.",
     .repeats = true},
    {"secure", NULL,
     "Serve SASL_SSL and HTTPS. The CA and ready client settings are in DIR/secure."},
    {0},
};

static const struct {
    const char *option;
    const char *key;
} shorthands[] = {
    {"data-dir", "log.dirs"},   {"listen", "listeners"},      {"advertise", "klamm.advertise"},
    {"http", "klamm.http"},     {"profile", "klamm.profile"}, {"brokers", "klamm.brokers"},
    {"secure", "klamm.secure"}, {"user", "klamm.users"},
};

/* NULL for a flag that stands for no one key. */
static const char *key_of(const struct command_option *option)
{
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        if (strcmp(option->name, shorthands[i].option) == 0) {
            return shorthands[i].key;
        }
    }
    return NULL;
}

/* Finds the mistakes that no other setting could put right, which are errors of usage. */
static int check_flag(const struct setting *setting, struct error *error)
{
    const struct profile *profile;
    if (str_is(setting->key, "klamm.profile")) {
        return profile_find(setting->value, &profile, error);
    }
    struct key key;
    if (!catalog_find(NULL, SCOPE_BROKER, setting->key, &key) || (key.flags & KEY_SEGMENT_SIZE)) {
        return 0;
    }
    key.flags |= KEY_LOOSE;
    struct key_value value;
    return key_parse(&key, setting->value, &value, error);
}

static int read_flag(const struct argument *argument, struct arena *arena, struct setting *setting,
                     struct error *error)
{
    const char *name = argument->option->name;
    struct str value = str_from(argument->value);
    if (strcmp(name, "set") == 0) {
        int quoted = (int)strcspn(value.data, ": \t"); /* What follows may be a password. */
        return setting_split(value, &setting->key, &setting->value)
                   ? 0
                   : error_set(error, -EINVAL, "\"%.*s%s\" is not KEY=VALUE", quoted, value.data,
                               value.data[quoted] != '\0' ? "..." : "");
    }

    if (argument->option->value == NULL) {
        value = STR("true");
    }
    int64_t number;
    bool is_listen = strcmp(name, "listen") == 0;
    if ((is_listen || strcmp(name, "http") == 0) && str_to_int64(value, &number)) {
        value = arena_format(arena, "localhost:%s", value.data);
    }
    struct str host;
    int32_t port;
    if (is_listen && !address_parse(value, &host, &port)) {
        return error_set(error, -EINVAL, "\"%s\" is not HOST:PORT, with a port from 0 to 65535",
                         argument->value);
    }
    setting->key = str_from(key_of(argument->option));
    setting->value = is_listen ? arena_format(arena, "PLAINTEXT://%s", value.data) : value;
    setting->is_verbatim = strcmp(name, "data-dir") == 0;
    return 0;
}

/* Each --user adds to those before it, wherever they came from. */
static int add_user(const struct settings *settings, struct arena *arena, struct setting *setting,
                    struct error *error)
{
    struct str password = setting->value;
    struct str name;
    if (!str_split(&password, ':', &name) || name.size == 0 || password.size == 0) {
        return error_set(error, -EINVAL, "a user must be NAME:PASSWORD, with neither empty");
    }
    const struct setting *earlier = settings_find(settings, setting->key);
    struct buffer list = {0};
    buffer_format(&list, "%s", earlier != NULL ? earlier->value.data : "");
    user_list_append(&list, setting->value);
    setting->value = arena_copy_str(arena, buffer_str(&list));
    buffer_fini(&list);
    return 0;
}

static int read_flags(const struct invocation *invocation, struct settings *settings,
                      struct error *error)
{
    struct arena arena = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < invocation->arguments.count; i++) {
        const struct argument *argument = &invocation->arguments.items[i];
        const char *name = argument->option->name;
        if (key_of(argument->option) == NULL && strcmp(name, "set") != 0) {
            continue;
        }
        struct setting setting = {.source = SETTING_FLAG,
                                  .origin = arena_format(&arena, "--%s", name)};
        if (read_flag(argument, &arena, &setting, error) < 0 || check_flag(&setting, error) < 0 ||
            (strcmp(name, "user") == 0 && add_user(settings, &arena, &setting, error) < 0)) {
            rc = setting_blame(&setting, error);
        } else {
            rc = settings_add_checked(settings, setting, error);
        }
    }
    arena_fini(&arena);
    return rc < 0 ? COMMAND_MISUSED : 0;
}

int setup_init(struct setup *setup, const struct invocation *invocation, const char *path,
               const struct settings *forced, struct error *error)
{
    *setup = (struct setup){0};
    int rc = path != NULL ? properties_read(path, &setup->given, error) : 0;
    if (rc < 0) {
        return rc;
    }
    rc = environment_read((const char *const *)environ, &setup->given, &setup->topics, error);
    if (rc < 0) {
        return rc;
    }
    for (size_t i = 0; forced != NULL && i < forced->count; i++) {
        settings_add(&setup->given, forced->items[i]);
    }
    rc = read_flags(invocation, &setup->given, error);
    if (rc < 0) {
        return rc;
    }
    rc = broker_config_new(&setup->given, &setup->config, error);
    if (rc < 0) {
        return rc;
    }
    setup->logger = logger_stderr(setup->config->log_level);
    config_review(setup->config, &setup->given, &setup->logger);
    return 0;
}

void setup_fini(struct setup *setup)
{
    broker_config_free(setup->config);
    topic_specs_fini(&setup->topics);
    settings_fini(&setup->given);
}
