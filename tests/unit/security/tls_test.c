/* TLS and --secure, with the real binary. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/http.h"
#include "tests/unit/security/fixture.h"

#define SET(...) "--set", scratch_format(__VA_ARGS__)
#define PROPERTY(...) "--command-property", scratch_format(__VA_ARGS__)
#define AS_SSL "--set", "listener.security.protocol.map=PLAINTEXT:SSL"

struct authority {
    struct keystore store;
    const char *path;
};

static struct authority authority_new(void)
{
    struct error error;
    cr_assert_eq(openssl_load(&error), 0, "%s", error.message);
    struct authority authority = {
        certificate_make(&(struct certificate_order){"CA", .valid_days = 1})};
    authority.path = write_pem(&authority.store, false);
    return authority;
}

static const char *issue(const struct authority *authority, const char *name, const char *host,
                         int days)
{
    struct keystore store =
        certificate_make(&(struct certificate_order){name, WORDS(host), days, &authority->store});
    const char *path = write_pem(&store, true);
    keystore_fini(&store);
    return path;
}

static void expect_refusal(const struct live_broker *broker, struct tls_options options,
                           const char *words)
{
    struct tls_context *context;
    struct error error;
    options.peer_check = TLS_PEER_REQUIRED;
    cr_assert_eq(tls_context_new(&options, &context, &error), 0, "%s", error.message);
    struct client *client = try_connect(broker, context, NULL, &error);
    if (words == NULL) {
        cr_expect_not_null(client, "%s", error.message);
    } else {
        cr_expect_null(client, "%s", words);
        EXPECT_IN(error.message, words);
    }
    client_close(client);
    tls_context_free(context);
}

Test(tls, a_client_checks_the_authority_the_name_and_the_version)
{
    struct authority ours = authority_new();
    struct authority other = authority_new();
    struct live_broker *broker =
        live_broker_new(AS_SSL, SET("ssl.keystore.location=%s", issue(&ours, "b", "elsewhere", 1)),
                        "--set", "ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384");
    struct error error;

    expect_refusal(broker, (struct tls_options){.truststore_location = other.path},
                   "TLS with 127.0.0.1");
    expect_refusal(broker, (struct tls_options){.truststore_location = ours.path},
                   "IP address mismatch");
    expect_refusal(
        broker, (struct tls_options){.truststore_location = ours.path, .ignores_host_name = true},
        NULL);
    expect_refusal(
        broker,
        (struct tls_options){.truststore_location = ours.path, .enabled_protocols = "TLSv1.3"},
        "protocol version");
    cr_expect_null(try_connect(broker, NULL, NULL, &error));
    live_broker_await_log(broker, "TLS has failed: tlsv1 alert unknown ca");
    live_broker_free(broker);
    keystore_fini(&ours.store);
    keystore_fini(&other.store);
}

Test(tls, a_client_certificate_names_the_user)
{
    struct authority ours = authority_new();
    struct authority other = authority_new();
    struct live_broker *broker = live_broker_new(
        AS_SSL, SET("ssl.keystore.location=%s", issue(&ours, "b", "127.0.0.1", 1)),
        SET("ssl.truststore.location=%s", ours.path), "--set", "ssl.client.auth=required", "--set",
        "ssl.principal.mapping.rules=RULE:CN=(.*)@corp/$1/L", "--set", WITH_AUTHORIZER, "--set",
        "super.users=User:root");
    struct tls_options options = {.truststore_location = ours.path};

    expect_refusal(broker, options, "127.0.0.1");
    live_broker_await_log(broker, "peer did not return a certificate");
    options.keystore_location = issue(&other, "Root@corp", NULL, 1);
    expect_refusal(broker, options, "127.0.0.1");
    options.keystore_location = issue(&ours, "Root@corp", NULL, -1);
    expect_refusal(broker, options, "127.0.0.1");
    live_broker_await_log(broker, "certificate has expired");
    options.keystore_location = issue(&ours, "root", NULL, 1);
    expect_refusal(broker, options, "closed the connection");
    live_broker_await_log(broker,
                          "none of ssl.principal.mapping.rules fits its certificate, CN=root");

    for (int is_root = 0; is_root <= 1; is_root++) {
        struct outcome outcome =
            klamm_at(broker, "acl", "list", PROPERTY("security.protocol=ssl"),
                     PROPERTY("ssl.ca.location=%s", ours.path),
                     PROPERTY("ssl.keystore.location=%s",
                              issue(&ours, is_root ? "Root@corp" : "Ann@corp", NULL, 1)));
        cr_expect_eq(outcome.status, !is_root, "%s", outcome.errors);
    }
    live_broker_await_log(broker, "User:ann at 127.0.0.1 is denied DESCRIBE on CLUSTER");
    live_broker_free(broker);
    keystore_fini(&ours.store);
    keystore_fini(&other.store);
}

Test(tls, pem_in_a_setting_may_be_on_one_line)
{
    struct authority ours = authority_new();
    char *pem = (char *)scratch_read(issue(&ours, "b", "127.0.0.1", 1)).data;
    for (char *c = pem; (c = strchr(c, '\n')) != NULL;) {
        *c = ' ';
    }
    const char *chain = strstr(pem, "-----BEGIN CERT");
    struct live_broker *broker = live_broker_new(
        AS_SSL, SET("ssl.keystore.key=%.*s", (int)(chain - pem), pem),
        SET("ssl.keystore.certificate.chain=%s", chain),
        SET("ssl.truststore.location=%s", ours.path), "--set", "ssl.client.auth=requested");
    expect_refusal(broker,
                   (struct tls_options){.truststore_certificates = scratch_read(ours.path).data},
                   NULL);
    live_broker_free(broker);
    keystore_fini(&ours.store);
}

#define SECURELY(broker) "--command-config", live_broker_path(broker, "secure/client.properties")

Test(secure, carries_records_of_every_size_both_ways)
{
    struct live_broker *broker = live_broker_new("--secure", "--topic", "t");
    struct buffer lines = {0};
    for (int size = 1; size < 900000; size += size / 8 + 1) {
        buffer_format(&lines, "%0*d\n", size, size);
    }
    struct outcome outcome = process_run(
        (struct command){WORDS("produce", "t", SECURELY(broker)), .input = buffer_text(&lines)});
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    outcome = klamm_run("consume", "t", "--until-end", SECURELY(broker));
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    cr_expect(strcmp(outcome.output, buffer_text(&lines)) == 0);
    buffer_fini(&lines);
    live_broker_free(broker);
}

Test(secure, keeps_its_files_private_and_its_settings_good)
{
    struct live_broker *broker = live_http_broker("--secure", "--set", "klamm.log.level=debug");
    const char *url = scratch_format("https://localhost:%d", broker->http_port);
    const char *copy = scratch_path("copy.properties");
    struct str settings = scratch_read(live_broker_path(broker, "secure/librdkafka.properties"));
    const char *password =
        scratch_format("%.26s", strstr(settings.data, "password=") + strlen("password="));

    for (const char *const *name = WORDS("", "ca.pem", "ca-key.pem", "server.pem",
                                         "client.properties", "librdkafka.properties");
         *name; name++) {
        struct stat status;
        cr_assert_eq(stat(live_broker_path(broker, scratch_format("secure/%s", *name)), &status),
                     0);
        cr_expect_eq(status.st_mode & 077, 0, "%s", *name);
    }
    scratch_write(copy, str_bytes(settings));
    live_broker_kill(broker);
    live_broker_start(broker);
    EXPECT_IN(klamm_run("user", "list", "--command-config", copy).output, "admin  SCRAM-SHA-512");
    cr_expect_eq(klamm_run("broker", "list", "--url", url, "--command-config", copy).status, 0);
    EXPECT_IN(klamm_run("broker", "list", "--url", url).errors, "TLS with localhost");
    cr_expect_eq(klamm_run("broker", "list", "--url", broker->url, "--command-config", copy).status,
                 1);

    struct str log =
        scratch_read(live_broker_path(broker, "__klamm_metadata-0/00000000000000000000.log"));
    cr_expect_not_null(memmem(log.data, log.size, "admin", strlen("admin")));
    cr_expect_null(memmem(log.data, log.size, password, strlen(password)));
    cr_expect_null(strstr(live_broker_log(broker), password));
    live_broker_free(broker);
}

Test(secure, takes_the_password_of_admin_from_the_user)
{
    struct live_broker *broker = live_broker_new("--secure", "--user", "admin:a\"b\\c, é𝄞");
    struct outcome outcome = klamm_run("user", "list", SECURELY(broker));
    cr_expect_eq(outcome.status, 0, "%s", outcome.errors);
    cr_expect_eq(klamm_run("user", "list", SECURELY(broker), "--user", "admin:a\"b\\c, é𝄞").status,
                 0);
    outcome = klamm_run("user", "list", SECURELY(broker), "--user", "admin:a");
    cr_expect_eq(outcome.status, 1);
    EXPECT_IN(outcome.errors, "SASL_AUTHENTICATION_FAILED");
    live_broker_free(broker);
}

Test(secure, a_reset_locks_nobody_out_and_a_trace_shows_no_password)
{
    struct live_broker *broker = live_http_broker("--secure", "--user", "ann:hush");
    const char *url = scratch_format("https://localhost:%d", broker->http_port);
    struct process trace = process_start(
        (struct command){WORDS("trace", "-o", "json", "--url", url, SECURELY(broker))});
    AWAIT(strstr(scratch_read(trace.errors_path).data, "tracing"), "the trace does not start");

    cr_expect_eq(klamm_run("user", "list", SECURELY(broker), "--user", "ann:hush",
                           PROPERTY("sasl.mechanism=PLAIN"))
                     .status,
                 0);
    AWAIT(strstr(scratch_read(trace.output_path).data, "DescribeUserScram"), "nothing is traced");
    EXPECT_IN(process_end(&trace, SIGINT).output, "\"auth_bytes\":\"(hidden)\"");

    cr_expect_eq(klamm_run("reset", "--url", url, SECURELY(broker)).status, 0);
    cr_expect_eq(klamm_run("user", "list", SECURELY(broker), "--user", "ann:hush").status, 0);
    live_broker_free(broker);
}

Test(secure, run_hands_the_settings_to_its_command)
{
    struct outcome outcome =
        klamm_run("run", "--secure", "--", "sh", "-c",
                  "$KLAMM user list && $KLAMM broker list && echo \"$KLAMM_CLIENT_CONFIG\" >&2");
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    EXPECT_IN(outcome.output, "admin");
    EXPECT_IN(outcome.errors, "/secure/client.properties");
    cr_expect_neq(access(scratch_format("%.*s", STR_ARG(str_trim(str_from(outcome.errors)))), F_OK),
                  0);
}
