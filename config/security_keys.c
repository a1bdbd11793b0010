/* config/security_keys.c: the table of broker keys for TLS, SASL, ACLs and quotas. */
#include "config/tables.h"

#define MEMBER(member) KEY_MEMBER(struct broker_config, member)

static bool is_authorizer(const struct key_value *value, bool loose)
{
    (void)loose;
    return value->text.size == 0 || str_is(value->text, STANDARD_AUTHORIZER) ||
           str_is(value->text, "kafka.security.authorizer.AclAuthorizer");
}

static void store_authorizer(void *config, const struct key_value *value)
{
    ((struct broker_config *)config)->has_authorizer = value->text.size > 0;
}

static const struct key keys[] = {
    /* Users. Keys without a member are read through config/security.h. */
    {
        .name = "klamm.secure",
        MEMBER(secure),
        .fallback = "false",
        .help = "Makes a CA, a certificate and a super user in the data directory, and serves "
                "SASL_SSL on every listener, and HTTPS.",
    },
    {
        .name = "klamm.users",
        .type = KEY_PASSWORD,
        .help = "Users to create at the start, as NAME:PASSWORD with commas between them; a "
                "backslash quotes the next character. If no listener has SASL, all get it.",
    },
    {
        .name = "sasl.enabled.mechanisms",
        .type = KEY_LIST,
        .fallback = "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        .help = "Any of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER, whose unsigned "
                "tokens let a client be whoever it claims.",
    },
    {
        .name = "sasl.jaas.config",
        .type = KEY_PASSWORD,
        .help = "The users of PlainLoginModule, as user_NAME=\"PASSWORD\", and the "
                "unsecuredValidator options of OAuthBearerLoginModule.",
    },
    {
        .name = "sasl.server.max.receive.size",
        MEMBER(sasl_server_max_receive_size),
        KEY_AT_LEAST(0),
        .fallback = "524288",
        .help = "The largest request that a client may send before it has logged in.",
    },
    {
        .name = "connections.max.reauth.ms",
        .type = KEY_LONG,
        .fallback = "0",
        .help = "How long a login lasts before the client must renew it; 0 for no limit.",
    },
    {
        .name = "connection.failed.authentication.delay.ms",
        MEMBER(connection_failed_authentication_delay_ms),
        KEY_AT_LEAST(0),
        .fallback = "100",
        .help = "How long a client waits to learn that its login has failed.",
    },

    /* TLS. */
    {
        .name = "ssl.keystore.location",
        .type = KEY_STRING,
        .help = "A PEM or PKCS12 file with the broker's private key and certificate chain.",
    },
    {
        .name = "ssl.keystore.password",
        .type = KEY_PASSWORD,
        .help = "The password of a PKCS12 key store.",
    },
    {
        .name = "ssl.key.password",
        .type = KEY_PASSWORD,
        .help = "The password of an encrypted PEM key.",
    },
    {
        .name = "ssl.keystore.key",
        .type = KEY_PASSWORD,
        .help = "The private key as PEM text, in place of a file.",
    },
    {
        .name = "ssl.keystore.certificate.chain",
        .type = KEY_PASSWORD,
        .help = "The certificate chain as PEM text, in place of a file.",
    },
    {
        .name = "ssl.truststore.location",
        .type = KEY_STRING,
        .help = "A PEM or PKCS12 file with the authorities whose client certificates are trusted.",
    },
    {
        .name = "ssl.truststore.password",
        .type = KEY_PASSWORD,
        .help = "The password of a PKCS12 trust store.",
    },
    {
        .name = "ssl.truststore.certificates",
        .type = KEY_PASSWORD,
        .help = "The trusted authorities as PEM text, in place of a file.",
    },
    {
        .name = "ssl.client.auth",
        .type = KEY_STRING,
        KEY_WORDS("none", "requested", "required"),
        .flags = KEY_LOOSE,
        .fallback = "none",
        .help = "Whether SSL listeners ask for a client certificate. A SASL_SSL listener follows "
                "only its own listener.name.NAME.ssl.client.auth.",
    },
    {
        .name = "ssl.principal.mapping.rules",
        .type = KEY_STRING,
        .fallback = "DEFAULT",
        .help = "How a client certificate's subject becomes a user's name: "
                "RULE:PATTERN/REPLACEMENT/[LU] and DEFAULT, with commas between them.",
    },
    {
        .name = "ssl.enabled.protocols",
        .type = KEY_LIST,
        .fallback = "TLSv1.2,TLSv1.3",
        .help = "The versions of TLS that are served. Those before 1.2 never are.",
    },
    {
        .name = "ssl.cipher.suites",
        .type = KEY_LIST,
        .fallback = "",
        .help = "The cipher suites that are served, by their standard names; empty for OpenSSL's.",
    },

    /* ACLs. */
    {
        .name = "authorizer.class.name",
        .type = KEY_STRING,
        .check = is_authorizer,
        .allowed = "empty, or " STANDARD_AUTHORIZER,
        .store = store_authorizer,
        .fallback = "",
        .help = "Turns on ACLs.",
    },
    {
        .name = "super.users",
        .type = KEY_STRING,
        .flags = KEY_UNLISTED,
        .help = "The principals that may do everything, as in User:admin;User:ops.",
    },
    {
        .name = "allow.everyone.if.no.acl.found",
        MEMBER(allow_everyone_if_no_acl_found),
        .flags = KEY_UNLISTED,
        .fallback = "false",
        .help = "Lets everyone use a resource that no ACL is about.",
    },

    /* Quotas. */
    {
        .name = "quota.window.num",
        MEMBER(quota_window_num),
        KEY_BETWEEN(1, 1000),
        .fallback = "11",
        .help = "Over how many windows a client's bytes, time and connections are measured.",
    },
    {
        .name = "quota.window.size.seconds",
        MEMBER(quota_window_size_seconds),
        KEY_AT_LEAST(1),
        .fallback = "1",
        .help = "The length of each of those windows.",
    },
    {
        .name = "controller.quota.window.num",
        MEMBER(controller_quota_window_num),
        KEY_AT_LEAST(1),
        .fallback = "11",
        .help = "How many windows' worth of its controller_mutation_rate a client may use at once.",
    },
    {
        .name = "controller.quota.window.size.seconds",
        MEMBER(controller_quota_window_size_seconds),
        KEY_AT_LEAST(1),
        .fallback = "1",
        .help = "The length of each of those windows.",
    },
};

const struct key_table security_keys = {keys, COUNT_OF(keys)};
