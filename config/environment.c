/* config/environment.c: turns the names of variables into keys. */
#include "config/environment.h"

#include <ctype.h>

#include "base/buffer.h"
#include "config/catalog.h"

#define TOPICS_VARIABLE "KAFKA_CREATE_TOPICS"
#define TOPICS_SEPARATOR_VARIABLE TOPICS_VARIABLE "_SEPARATOR"

/* Where two variables give the same key, the one of the later family wins. */
enum family { FAMILY_NONE, FAMILY_NAMED, FAMILY_KAFKA, FAMILY_BITNAMI, FAMILY_KLAMM };

/* Variables whose names do not spell their keys. */
static const struct {
    const char *variable;
    const char *key;
} named[] = {
    {"CLUSTER_ID", "klamm.cluster.id"},
    {"KAFKA_CLUSTER_ID", "klamm.cluster.id"},
    {"KAFKA_KRAFT_CLUSTER_ID", "klamm.cluster.id"},
};

/* What follows the prefix in variables that are meant for somebody else: for clients, for the
 * links of Docker and Kubernetes, or for an image's own scripts. */
static const char *const bystanders[] = {
    "BOOTSTRAP_*", "BROKER",     "BROKERS",        "BROKER_URL", "CLIENT_CONFIG",
    "CLIENT_ID",   "CONSUMER_*", "CREATE_TOPICS*", "ENV_*",      "GROUP_ID",
    "HOME",        "HOST",       "NAME",           "PORT_*",     "SECURITY_PROTOCOL",
    "SERVICE_*",   "TOPIC",      "TOPICS",         "URL",        "VERSION",
};

static bool strip_prefix(struct str *name, struct str prefix)
{
    if (!str_has_prefix(*name, prefix)) {
        return false;
    }
    *name = str_slice(*name, prefix.size, name->size - prefix.size);
    return true;
}

/* One underscore is a dot, two are an underscore, and three a dash. */
static void spell_key(struct str name, struct buffer *key)
{
    while (name.size > 0) {
        char c;
        if (strip_prefix(&name, STR("___"))) {
            c = '-';
        } else if (strip_prefix(&name, STR("__"))) {
            c = '_';
        } else {
            c = (char)(name.data[0] == '_' ? '.' : tolower((unsigned char)name.data[0]));
            name = str_slice(name, 1, name.size - 1);
        }
        buffer_append(key, &c, 1);
    }
}

static bool is_bystander(struct str name, struct str value)
{
    /* A service called kafka-headless gives KAFKA_HEADLESS_SERVICE_HOST and others. */
    static const char *const link_marks[] = {"_SERVICE_HOST", "_SERVICE_PORT", "_PORT_"};

    for (size_t i = 0; i < COUNT_OF(link_marks); i++) {
        if (memmem(name.data, name.size, link_marks[i], strlen(link_marks[i])) != NULL) {
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(bystanders); i++) {
        if (catalog_pattern_matches(bystanders[i], name)) {
            return true;
        }
    }
    return str_has_suffix(name, STR("PORT")) && str_has_prefix(value, STR("tcp://"));
}

static enum family classify(struct str name, struct str value, struct buffer *key)
{
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (str_is(name, named[i].variable)) {
            buffer_format(key, "%s", named[i].key);
            return FAMILY_NAMED;
        }
    }
    enum family family = strip_prefix(&name, STR("KAFKA_CFG_")) ? FAMILY_BITNAMI
                         : strip_prefix(&name, STR("KAFKA_"))   ? FAMILY_KAFKA
                         : strip_prefix(&name, STR("KLAMM_"))   ? FAMILY_KLAMM
                                                                : FAMILY_NONE;
    if (family == FAMILY_NONE) {
        return family;
    }
    buffer_format(key, "%s", family == FAMILY_KLAMM ? "klamm." : "");
    spell_key(name, key);

    struct key known;
    bool is_ours =
        !is_bystander(name, value) ||
        (family == FAMILY_KLAMM && catalog_find(NULL, SCOPE_BROKER, buffer_str(key), &known));
    return is_ours ? family : FAMILY_NONE;
}

static int read_family(const char *const *variables, enum family family, struct settings *settings,
                       struct error *error)
{
    struct buffer key = {0};
    int rc = 0;
    for (; rc == 0 && *variables != NULL; variables++) {
        struct setting setting = {.source = SETTING_ENVIRONMENT};
        key.size = 0;
        /* Compose files leave a variable empty to say that it is not set. */
        if (setting_split(str_from(*variables), &setting.origin, &setting.value) &&
            setting.value.size > 0 && classify(setting.origin, setting.value, &key) == family) {
            setting.key = buffer_str(&key);
            rc = settings_add_checked(settings, setting, error);
        }
    }
    buffer_fini(&key);
    return rc;
}

static struct str find_variable(const char *const *variables, struct str name_and_sign)
{
    for (; *variables != NULL; variables++) {
        struct str text = str_from(*variables);
        if (strip_prefix(&text, name_and_sign)) {
            return text;
        }
    }
    return STR("");
}

int environment_read(const char *const *variables, struct settings *settings,
                     struct topic_specs *topics, struct error *error)
{
    for (enum family family = FAMILY_NAMED; family <= FAMILY_KLAMM; family++) {
        if (read_family(variables, family, settings, error) < 0) {
            return -EINVAL;
        }
    }
    struct str separator = find_variable(variables, STR(TOPICS_SEPARATOR_VARIABLE "="));
    if (str_is(separator, "$'\\n'")) {
        separator = STR("\n"); /* The image passes the separator through a shell. */
    }
    int rc = topic_specs_add_list(topics, find_variable(variables, STR(TOPICS_VARIABLE "=")),
                                  (char)(separator.size > 0 ? separator.data[0] : ','), error);
    if (rc < 0) {
        error_prefix(error, TOPICS_VARIABLE);
    }
    return rc;
}
