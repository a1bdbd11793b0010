/* broker/security/security.c: sets up the listeners' security, and the first users. */
#include "broker/security/security.h"

#include "broker/security/sasl_settings.h"
#include "broker/security/secure.h"
#include "broker/security/subject_rules.h"
#include "broker/security/users.h"
#include "config/security.h"
#include "protocol/security/openssl.h"

static struct tls_options tls_options_of(const struct broker *broker,
                                         const struct listener_config *listener)
{
#define SETTING(key) listener_setting(broker->config, listener, NULL, "ssl." key)
    struct tls_options options = {
        .is_server = true,
        .peer_check = listener->needs_certificate  ? TLS_PEER_REQUIRED
                      : listener->asks_certificate ? TLS_PEER_OPTIONAL
                                                   : TLS_PEER_UNCHECKED,
        .keystore_location = SETTING("keystore.location"),
        .keystore_password = SETTING("keystore.password"),
        .key_password = SETTING("key.password"),
        .keystore_key = SETTING("keystore.key"),
        .keystore_certificate_chain = SETTING("keystore.certificate.chain"),
        .truststore_location = SETTING("truststore.location"),
        .truststore_certificates = SETTING("truststore.certificates"),
        .truststore_password = SETTING("truststore.password"),
        .enabled_protocols = SETTING("enabled.protocols"),
        .cipher_suites = SETTING("cipher.suites"),
    };
#undef SETTING

    const struct secure_files *secure = broker->security->secure;
    if (secure != NULL && options.keystore_location == NULL && options.keystore_key == NULL) {
        options.keystore_location = secure->server_path;
    }
    if (secure != NULL && options.truststore_location == NULL &&
        options.truststore_certificates == NULL) {
        options.truststore_location = secure->authority_path;
    }
    return options;
}

static int open_listener(struct broker *broker, const struct listener_config *config,
                         struct listener_security *listener, struct error *error)
{
    int rc = 0;
    if (config->has_tls) {
        struct tls_options options = tls_options_of(broker, config);
        rc = tls_context_new(&options, &listener->tls, error);
    }
    if (rc == 0 && config->asks_certificate) {
        const char *rules =
            listener_setting(broker->config, config, NULL, "ssl.principal.mapping.rules");
        rc = subject_rules_new(str_from(rules), &listener->subject_rules, error);
    }
    if (rc == 0 && config->has_sasl) {
        rc = sasl_settings_read(broker, config, listener, error);
    }
    if (rc < 0) {
        error_prefix(error, "listener %s", config->name.data);
    }
    return rc;
}

static void add_seeds(struct security *security, struct str name, struct str password)
{
    for (enum scram_hash hash = SCRAM_SHA_256; hash <= SCRAM_SHA_512; hash++) {
        VEC_PUSH(&security->seeds,
                 (struct seed){{arena_copy_str(&security->arena, name), (int8_t)hash},
                               credential_from_password(hash, password, &security->arena)});
    }
}

/* Only --secure has a use for the password of its own user afterwards. */
static void read_users(struct security *security, const struct broker_config *config)
{
    const struct setting *users = settings_find(&config->fixed, STR("klamm.users"));
    struct buffer name = {0};
    struct buffer password = {0};
    struct error unused; /* The config has checked the list. */

    for (struct str rest = users != NULL ? users->value : STR("");
         user_list_next(&rest, &name, &password, &unused) > 0;) {
        if (security->secure != NULL && str_is(buffer_str(&name), SECURE_USER)) {
            str_assign(&security->secure->password, buffer_str(&password));
        } else {
            add_seeds(security, buffer_str(&name), buffer_str(&password));
        }
    }
    if (security->secure != NULL) {
        add_seeds(security, STR(SECURE_USER), security->secure->password);
        VEC_PUSH(&security->super_users, STR("User:" SECURE_USER));
    }
    buffer_fini(&name);
    buffer_fini(&password);
}

static int read_super_users(struct security *security, const struct broker_config *config,
                            struct error *error)
{
    const struct setting *list = settings_find(&config->fixed, STR("super.users"));
    struct str principal;

    for (struct str rest = list != NULL ? list->value : STR_NULL;
         str_split(&rest, ';', &principal);) {
        principal = str_trim(principal);
        if (principal.size == 0) {
            continue;
        }
        if (memchr(principal.data, ':', principal.size) == NULL) {
            error_format(error, "super.users cannot hold \"%.*s\": write User:%.*s",
                         STR_ARG(principal), STR_ARG(principal));
            return setting_blame(list, error);
        }
        VEC_PUSH(&security->super_users, arena_copy_str(&security->arena, principal));
    }
    return 0;
}

int security_open(struct broker *broker, struct error *error)
{
    const struct broker_config *config = broker->config;
    struct security *security = NEW(struct security);
    broker->security = security;

    int rc = read_super_users(security, config, error);
    if (rc == 0 && config_needs_credentials(config) && (rc = openssl_load(error)) == 0) {
        security->passwords = passwords_new(broker);
    }
    if (rc == 0 && config->secure && (rc = secure_open(config, &security->secure, error)) == 0) {
        struct tls_options options = tls_options_of(broker, &config->listeners[0]);
        options.peer_check = TLS_PEER_UNCHECKED;
        rc = config->http.is_enabled ? tls_context_new(&options, &security->https, error) : 0;
    }
    for (int32_t i = 0; rc == 0 && i < config->listener_count; i++) {
        rc = open_listener(broker, &config->listeners[i], &security->listeners[i], error);
    }
    if (rc < 0) {
        return rc;
    }
    read_users(security, config);
    return security_seed(broker, error);
}

void security_free(struct security *security)
{
    if (security == NULL) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(security->listeners); i++) {
        tls_context_free(security->listeners[i].tls);
        subject_rules_free(security->listeners[i].subject_rules);
        map_fini(&security->listeners[i].plain_users);
    }
    tls_context_free(security->https);
    passwords_free(security->passwords);
    secure_free(security->secure);
    VEC_FINI(&security->seeds);
    VEC_FINI(&security->super_users);
    arena_fini(&security->arena);
    free(security);
}

int security_seed(struct broker *broker, struct error *error)
{
    for (size_t i = 0; i < broker->security->seeds.count; i++) {
        const struct seed *seed = &broker->security->seeds.items[i];
        if (users_store(broker, &seed->key, &seed->value) != KAFKA_NONE) {
            return error_set(error, -EIO, "cannot store the user %s", seed->key.user.data);
        }
    }
    return 0;
}

int security_publish(const struct broker *broker, const char *bootstrap_servers,
                     struct error *error)
{
    const struct secure_files *files = broker->security->secure;
    const struct listener_security *first = &broker->security->listeners[0];
    int best = -1;

    if (files == NULL) {
        return 0;
    }
    for (int32_t i = 0; i < first->mechanism_count; i++) {
        if (first->mechanisms[i] != SASL_OAUTHBEARER) {
            best = MAX(best, (int)first->mechanisms[i]);
        }
    }
    if (best < 0) {
        return error_set(error, -EINVAL,
                         "--secure needs PLAIN or SCRAM in sasl.enabled.mechanisms");
    }
    int rc = secure_write_settings(files, bootstrap_servers,
                                   sasl_mechanism_name((enum sasl_mechanism)best), error);
    if (rc == 0) {
        logger_info(broker->runtime->logger,
                    "the settings for clients are %s and, beside it, librdkafka.properties",
                    files->java_path);
    }
    return rc;
}

bool security_is_super_user(const struct security *security, struct str principal)
{
    for (size_t i = 0; i < security->super_users.count; i++) {
        if (str_equal(security->super_users.items[i], principal)) {
            return true;
        }
    }
    return false;
}
