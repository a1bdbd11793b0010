/* config/security.c: finds a listener's own settings, and settles what it asks of clients. */
#include "config/security.h"

#include <ctype.h>

#include "config/layers.h"
#include "config/tables.h"

#define LISTENER_PREFIX "listener.name."

static const struct setting *find_scoped(const struct broker_config *config, const char *listener,
                                         const char *mechanism, const char *key)
{
    char *name = xformat(LISTENER_PREFIX "%s.%s%s%s", listener, mechanism != NULL ? mechanism : "",
                         mechanism != NULL ? "." : "", key);
    for (char *c = name; *c != '\0'; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    const struct setting *setting = settings_find(&config->fixed, str_from(name));
    free(name);
    return setting;
}

const char *listener_setting(const struct broker_config *config,
                             const struct listener_config *listener, const char *mechanism,
                             const char *key)
{
    const struct setting *own = find_scoped(config, listener->name.data, mechanism, key);
    if (own == NULL) {
        own = find_scoped(config, listener->name.data, NULL, key);
    }
    if (own == NULL) {
        own = settings_find(&config->fixed, str_from(key));
    }
    struct str value = own != NULL ? own->value : layers_resolve_named(config, key).value.text;
    return value.size > 0 ? value.data : NULL;
}

/* As a shell splits the options, and as Java lets the last one count. */
struct str config_jaas_path(const struct broker_config *config)
{
    const struct str flag = STR("-Djava.security.auth.login.config=");
    const struct setting *options = settings_find(&config->fixed, STR("opts"));
    const char *blanks = " \t\r\n";
    struct str path = STR_NULL;

    for (const char *rest = options != NULL ? options->value.data : ""; *rest != '\0';) {
        struct str word = {rest, strcspn(rest, blanks)};
        if (str_has_prefix(word, flag)) {
            path = str_slice(word, flag.size, word.size - flag.size);
        }
        rest += word.size + strspn(rest + word.size, blanks);
    }
    return path;
}

/* The row of the key that a listener's own setting overrides, or NULL. */
static const struct key *overridden_key(struct str name)
{
    for (size_t i = 0; str_has_prefix(name, STR(LISTENER_PREFIX)) && i < security_keys.count; i++) {
        const struct key *key = &security_keys.keys[i];
        struct str suffix = str_from(key->name);
        bool is_per_listener = !key->has_member && (str_has_prefix(suffix, STR("ssl.")) ||
                                                    str_has_prefix(suffix, STR("sasl.")) ||
                                                    str_has_prefix(suffix, STR("connections.")));
        if (is_per_listener && str_has_suffix(name, suffix)) {
            return key;
        }
    }
    return NULL;
}

/* An override for a listener or a mechanism that does not exist is never looked for. */
static bool is_looked_for(const struct broker_config *config, struct str name, const char *key)
{
    static const char *const mechanisms[] = {NULL, "plain", "scram-sha-256", "scram-sha-512",
                                             "oauthbearer"};
    size_t count = str_has_prefix(str_from(key), STR("ssl.")) ? 1 : COUNT_OF(mechanisms);

    for (int32_t l = 0; l < config->listener_count; l++) {
        for (size_t m = 0; m < count; m++) {
            const struct setting *found =
                find_scoped(config, config->listeners[l].name.data, mechanisms[m], key);
            if (found != NULL && str_equal(found->key, name)) {
                return true;
            }
        }
    }
    return false;
}

bool security_reads(const struct broker_config *config, struct str key)
{
    const struct key *overridden = overridden_key(key);
    return overridden != NULL ? is_looked_for(config, key, overridden->name)
                              : str_is(key, "opts") && config_jaas_path(config).data != NULL;
}

bool config_needs_credentials(const struct broker_config *config)
{
    for (int32_t i = 0; i < config->listener_count; i++) {
        if (config->listeners[i].has_sasl || config->listeners[i].needs_certificate) {
            return true;
        }
    }
    return false;
}

void user_list_append(struct buffer *list, struct str user)
{
    buffer_format(list, "%s", list->size > 0 ? "," : "");
    for (const char *c = user.data; c < user.data + user.size; c++) {
        buffer_format(list, "%s%c", *c == ',' || *c == '\\' || *c == ' ' ? "\\" : "", *c);
    }
}

int user_list_next(struct str *rest, struct buffer *name, struct buffer *password,
                   struct error *error)
{
    struct buffer *part = name;
    size_t at = 0;

    name->size = 0;
    password->size = 0;
    if (rest->size == 0) {
        return 0;
    }
    while (at < rest->size && rest->data[at] == ' ') {
        at++;
    }
    for (; at < rest->size && rest->data[at] != ','; at++) {
        if (rest->data[at] == ':' && part == name) {
            part = password;
        } else {
            at += rest->data[at] == '\\' && at + 1 < rest->size;
            buffer_append(part, &rest->data[at], 1);
        }
    }
    at = MIN(at + 1, rest->size);
    *rest = str_slice(*rest, at, rest->size - at);
    return name->size > 0 && password->size > 0
               ? 1
               : error_set(error, -EINVAL, "a user must be NAME:PASSWORD, with neither empty");
}

/* Returns how many there are. */
static int check_users(const struct broker_config *config, struct error *error)
{
    const struct setting *users = settings_find(&config->fixed, STR("klamm.users"));
    struct str rest = users != NULL ? users->value : STR("");
    struct buffer name = {0};
    struct buffer password = {0};
    int count = 0;
    int rc;

    while ((rc = user_list_next(&rest, &name, &password, error)) > 0) {
        count++;
    }
    buffer_fini(&name);
    buffer_fini(&password);
    return rc < 0 ? setting_blame(users, error) : count;
}

static int check_overrides(const struct broker_config *config, struct error *error)
{
    for (size_t i = 0; i < config->fixed.count; i++) {
        const struct setting *setting = &config->fixed.items[i];
        const struct key *key = overridden_key(setting->key);
        struct key_value value;
        if (key != NULL && key_parse(key, setting->value, &value, error) < 0) {
            return setting_blame(setting, error);
        }
    }
    return 0;
}

/* The other lines of a private key would be taken for unknown settings, and logged. */
static int check_pem_texts(const struct broker_config *config, struct error *error)
{
    for (size_t i = 0; i < config->fixed.count; i++) {
        const struct setting *setting = &config->fixed.items[i];
        if (strstr(setting->value.data, "-----BEGIN ") != NULL &&
            strstr(setting->value.data, "-----END ") == NULL) {
            error_format(error,
                         "the PEM text of %s has no END line; in a properties file, end all its "
                         "lines but the last with a backslash",
                         setting->key.data);
            return setting_blame(setting, error);
        }
    }
    return 0;
}

static void resolve_client_auth(const struct broker_config *config,
                                struct listener_config *listener)
{
    const char *key = "ssl.client.auth";
    if (listener->has_tls &&
        (!listener->has_sasl || find_scoped(config, listener->name.data, NULL, key) != NULL)) {
        struct str wish = str_trim(str_from(listener_setting(config, listener, NULL, key)));
        listener->needs_certificate = str_is_folded(wish, "required");
        listener->asks_certificate =
            listener->needs_certificate || str_is_folded(wish, "requested");
    }
}

int security_resolve(struct broker_config *config, struct error *error)
{
    int user_count = check_users(config, error);
    if (user_count < 0 || check_overrides(config, error) < 0 ||
        check_pem_texts(config, error) < 0) {
        return -EINVAL;
    }
    bool has_sasl = false;
    for (int32_t i = 0; i < config->listener_count; i++) {
        has_sasl |= config->listeners[i].has_sasl;
    }
    for (int32_t i = 0; i < config->listener_count; i++) {
        struct listener_config *listener = &config->listeners[i];
        resolve_client_auth(config, listener);
        listener->has_tls |= config->secure;
        listener->has_sasl |= config->secure || (user_count > 0 && !has_sasl);
    }
    return 0;
}
