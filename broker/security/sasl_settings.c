/* broker/security/sasl_settings.c: looks for JAAS options in the places where Kafka does. */
#include "broker/security/sasl_settings.h"

#include "config/jaas.h"
#include "config/key.h"
#include "config/security.h"
#include "storage/files.h"

static int read_jaas_file(const struct broker *broker, const struct listener_config *config,
                          const char *module, struct settings *options, struct error *error)
{
    struct str path = str_clone(config_jaas_path(broker->config));
    char *own_section = xformat("%s.KafkaServer", config->name.data);
    struct buffer text = {0};

    int rc = file_read(broker->fs, path.data, JAAS_MAX_BYTES, &text, error);
    if (rc == 0) {
        rc = jaas_read_section(buffer_str(&text), own_section, module, options, error);
    }
    if (rc == 0) {
        rc = jaas_read_section(buffer_str(&text), "KafkaServer", module, options, error);
    }
    if (rc == 0) {
        logger_warn(broker->runtime->logger,
                    "the JAAS file %s has no section KafkaServer or %s, so nothing in it counts",
                    path.data, own_section);
    } else if (rc < 0) {
        error_prefix(error, "the JAAS file %s", path.data);
    }
    buffer_fini(&text);
    free(own_section);
    str_free(&path);
    return MIN(rc, 0);
}

static int read_jaas(const struct broker *broker, const struct listener_config *config,
                     enum sasl_mechanism mechanism, struct settings *options, struct error *error)
{
    const char *module = mechanism == SASL_PLAIN ? "PlainLoginModule" : "OAuthBearerLoginModule";
    const char *text = listener_setting(broker->config, config, sasl_mechanism_name(mechanism),
                                        "sasl.jaas.config");

    if (text == NULL) {
        return config_jaas_path(broker->config).data != NULL
                   ? read_jaas_file(broker, config, module, options, error)
                   : 0;
    }
    int rc = jaas_read_modules(str_from(text), module, options, error);
    if (rc < 0) {
        error_prefix(error, "sasl.jaas.config for %s", sasl_mechanism_name(mechanism));
    }
    return rc;
}

static void take_plain_users(struct security *security, const struct settings *options,
                             struct listener_security *listener)
{
    const struct str prefix = STR("user_");

    for (size_t i = 0; i < options->count; i++) {
        struct str key = options->items[i].key;
        if (str_has_prefix(key, prefix)) {
            struct str name = str_slice(key, prefix.size, key.size - prefix.size);
            struct digest *password = ARENA_NEW(&security->arena, struct digest);
            *password = password_fingerprint(security->passwords, options->items[i].value);
            map_put(&listener->plain_users, str_bytes(arena_copy_str(&security->arena, name)),
                    password);
        }
    }
}

static struct str option_or(struct security *security, const struct settings *options,
                            const char *name, struct str fallback)
{
    const struct setting *option = settings_find(options, str_from(name));
    struct str value = option != NULL ? str_trim(option->value) : STR_NULL;
    return value.size > 0 ? arena_copy_str(&security->arena, value) : fallback;
}

static int take_token_rules(struct security *security, const struct settings *options,
                            struct token_rules *rules, struct error *error)
{
    const char *skew = "unsecuredValidatorAllowableClockSkewMs";

    rules->principal_claim =
        option_or(security, options, "unsecuredValidatorPrincipalClaimName", STR("sub"));
    rules->scope_claim =
        option_or(security, options, "unsecuredValidatorScopeClaimName", STR("scope"));
    rules->required_scope =
        option_or(security, options, "unsecuredValidatorRequiredScope", STR_NULL);
    return str_to_int64(option_or(security, options, skew, STR("0")), &rules->clock_skew_ms) &&
                   rules->clock_skew_ms >= 0
               ? 0
               : error_set(error, -EINVAL, "%s must be a whole number of at least 0", skew);
}

/* Whoever names a validator expects signatures to be checked, and must not get a broker that
 * takes every token. */
static int refuse_signed_tokens(const struct broker_config *config, struct error *error)
{
    for (size_t i = 0; i < config->fixed.count; i++) {
        const struct setting *setting = &config->fixed.items[i];
        bool names_validator =
            str_has_suffix(setting->key, STR("oauthbearer.sasl.server.callback.handler.class")) &&
            !str_has_suffix(setting->value, STR("UnsecuredValidatorCallbackHandler"));
        if (setting->value.size > 0 &&
            (names_validator ||
             str_has_suffix(setting->key, STR("sasl.oauthbearer.jwks.endpoint.url")))) {
            error_format(error,
                         "%s asks for signed tokens, and klamm takes only unsigned ones: remove "
                         "it, or OAUTHBEARER",
                         setting->key.data);
            return setting_blame(setting, error);
        }
    }
    return 0;
}

static int add_mechanism(struct broker *broker, const struct listener_config *config,
                         enum sasl_mechanism mechanism, struct listener_security *listener,
                         struct error *error)
{
    for (int32_t i = 0; i < listener->mechanism_count; i++) {
        if (listener->mechanisms[i] == mechanism) {
            return 0;
        }
    }
    listener->mechanisms[listener->mechanism_count++] = mechanism;
    const char *lifetime = listener_setting(broker->config, config, sasl_mechanism_name(mechanism),
                                            "connections.max.reauth.ms");
    (void)str_to_int64(str_trim(str_from(lifetime)), &listener->max_session_ms[mechanism]);
    if (scram_hash_is_known(mechanism)) {
        return 0;
    }

    struct settings options = {0};
    int rc = read_jaas(broker, config, mechanism, &options, error);
    if (rc == 0 && mechanism == SASL_PLAIN) {
        take_plain_users(broker->security, &options, listener);
    } else if (rc == 0 && (rc = refuse_signed_tokens(broker->config, error)) == 0) {
        rc = take_token_rules(broker->security, &options, &listener->token_rules, error);
    }
    settings_fini(&options);
    return rc;
}

int sasl_settings_read(struct broker *broker, const struct listener_config *config,
                       struct listener_security *listener, struct error *error)
{
    const char *list = listener_setting(broker->config, config, NULL, "sasl.enabled.mechanisms");
    struct str name;
    int rc = 0;

    for (struct str rest = key_list(str_from(list)); rc == 0 && key_list_next(&rest, &name);) {
        enum sasl_mechanism mechanism;
        rc = sasl_mechanism_find(name, &mechanism)
                 ? add_mechanism(broker, config, mechanism, listener, error)
                 : error_set(error, -EINVAL,
                             "sasl.enabled.mechanisms cannot hold \"%.*s\": klamm serves PLAIN, "
                             "SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER",
                             STR_ARG(name));
    }
    if (rc == 0 && listener->mechanism_count == 0) {
        return error_set(error, -EINVAL,
                         "sasl.enabled.mechanisms is empty, so nobody could log in");
    }
    return rc;
}
