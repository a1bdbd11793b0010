/* cli/client_config.c: reads the security settings of either family of clients. */
#include "cli/client_config.h"

#include "config/jaas.h"
#include "config/properties.h"

/* NULL if it is absent or empty. */
static const char *text_of(const struct settings *settings, const char *key)
{
    const struct setting *setting = settings_find(settings, str_from(key));
    return setting != NULL && setting->value.size > 0 ? setting->value.data : NULL;
}

static const char *either(const struct settings *settings, const char *key, const char *other_key)
{
    const char *text = text_of(settings, key);
    return text != NULL ? text : text_of(settings, other_key);
}

static bool says(const struct settings *settings, const char *key, const char *word)
{
    const struct setting *setting = settings_find(settings, str_from(key));
    return setting != NULL && str_is_folded(str_trim(setting->value), word);
}

static int gather(const struct invocation *invocation, struct settings *properties,
                  struct error *error)
{
    static const char *const of_librdkafka[] = {"sasl.username", "sasl.password", NULL};
    const char *path = option_value(invocation, "command-config");
    path = path != NULL ? path : getenv("KLAMM_CLIENT_CONFIG");
    int rc = path != NULL && path[0] != '\0'
                 ? properties_read_mixed(path, of_librdkafka, properties, error)
                 : 0;
    size_t cursor = 0;

    for (const char *text;
         rc == 0 && (text = option_next(invocation, "command-property", &cursor));) {
        struct setting setting = {.origin = STR("--command-property")};
        rc = setting_split(str_from(text), &setting.key, &setting.value)
                 ? settings_add_checked(properties, setting, error)
                 : usage_error(error, "--command-property must be KEY=VALUE");
    }
    return rc;
}

static struct tls_options read_tls(const struct settings *p)
{
    const char *identification = "ssl.endpoint.identification.algorithm";
    return (struct tls_options){
        .peer_check = says(p, "enable.ssl.certificate.verification", "false") ? TLS_PEER_UNCHECKED
                                                                              : TLS_PEER_REQUIRED,
        .ignores_host_name = says(p, identification, "") || says(p, identification, "none"),
        .keystore_location = either(p, "ssl.keystore.location", "ssl.certificate.location"),
        .keystore_password = text_of(p, "ssl.keystore.password"),
        .key_location = text_of(p, "ssl.key.location"),
        .key_password = text_of(p, "ssl.key.password"),
        .keystore_key = either(p, "ssl.keystore.key", "ssl.key.pem"),
        .keystore_certificate_chain =
            either(p, "ssl.keystore.certificate.chain", "ssl.certificate.pem"),
        .truststore_location = either(p, "ssl.truststore.location", "ssl.ca.location"),
        .truststore_certificates = either(p, "ssl.truststore.certificates", "ssl.ca.pem"),
        .truststore_password = text_of(p, "ssl.truststore.password"),
        .enabled_protocols = text_of(p, "ssl.enabled.protocols"),
    };
}

/* Puts what each family has to say under the names that JAAS has for it. */
static int read_login(const struct invocation *invocation, struct client_config *config,
                      struct error *error)
{
    const struct settings *properties = &config->properties;
    const struct setting *jaas = settings_find(properties, STR("sasl.jaas.config"));
    if (jaas != NULL && jaas_read_modules(jaas->value, "", &config->login, error) < 0) {
        error_prefix(error, "sasl.jaas.config");
        return setting_blame(jaas, error);
    }

    struct str word;
    struct str key;
    for (struct str rest = str_from(text_of(properties, "sasl.oauthbearer.config"));
         str_split(&rest, ' ', &word);) {
        if (setting_split(word, &key, &word) && str_is(key, "principal")) {
            settings_put(&config->login, STR("unsecuredLoginStringClaim_sub"), word);
        }
    }

    struct str name = str_from(text_of(properties, "sasl.username"));
    struct str password = str_from(text_of(properties, "sasl.password"));
    if (option_given(invocation, "user")) {
        password = str_from(option_value(invocation, "user"));
        if (!str_split(&password, ':', &name) || name.size == 0 || password.size == 0) {
            return usage_error(error, "--user must be NAME:PASSWORD, with neither empty");
        }
    }
    if (name.data != NULL) {
        settings_put(&config->login, STR("username"), name);
    }
    if (password.data != NULL) {
        settings_put(&config->login, STR("password"), password);
    }
    return 0;
}

static int read_sasl(struct client_config *config, struct error *error)
{
    struct sasl_credentials *sasl = &config->sasl;
    const char *name = either(&config->properties, "sasl.mechanism", "sasl.mechanisms");

    sasl->mechanism = SASL_SCRAM_SHA_256;
    if (name != NULL && !sasl_mechanism_find(str_trim(str_from(name)), &sasl->mechanism)) {
        return error_set(error, -EINVAL,
                         "sasl.mechanism cannot be %s: klamm has PLAIN, SCRAM-SHA-256, "
                         "SCRAM-SHA-512 and OAUTHBEARER",
                         name);
    }
    if (sasl->mechanism == SASL_OAUTHBEARER) {
        sasl->user = either(&config->login, "unsecuredLoginStringClaim_sub", "username");
        return sasl->user != NULL
                   ? 0
                   : error_set(error, -EINVAL,
                               "klamm makes only unsigned tokens, and needs their subject: set "
                               "unsecuredLoginStringClaim_sub in sasl.jaas.config");
    }
    sasl->user = text_of(&config->login, "username");
    sasl->password = text_of(&config->login, "password");
    return sasl->user != NULL && sasl->password != NULL
               ? 0
               : error_set(error, -EINVAL,
                           "SASL needs a user and a password: give --user, sasl.jaas.config, or "
                           "sasl.username and sasl.password");
}

int client_config_read(const struct invocation *invocation, struct client_config *config,
                       struct error *error)
{
    const struct settings *properties = &config->properties;
    const char *protocol = "security.protocol";

    *config = (struct client_config){0};
    int rc = gather(invocation, &config->properties, error);
    if (rc < 0 || (rc = read_login(invocation, config, error)) < 0) {
        return rc;
    }
    config->bootstrap_servers = either(properties, "bootstrap.servers", "metadata.broker.list");
    config->client_id = text_of(properties, "client.id");
    config->tls = read_tls(properties);

    bool has_both = says(properties, protocol, "SASL_SSL");
    config->has_tls = has_both || says(properties, protocol, "SSL");
    config->has_sasl = has_both || says(properties, protocol, "SASL_PLAINTEXT");
    if (!config->has_tls && !config->has_sasl && text_of(properties, protocol) != NULL &&
        !says(properties, protocol, "PLAINTEXT")) {
        return error_set(error, -EINVAL,
                         "security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL");
    }
    config->has_sasl |= option_given(invocation, "user");
    return config->has_sasl ? read_sasl(config, error) : 0;
}

void client_config_fini(struct client_config *config)
{
    settings_fini(&config->properties);
    settings_fini(&config->login);
}
