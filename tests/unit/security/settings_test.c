/* JAAS, the rules for subjects, and what the broker says to settings that will not do. */
#include "broker/security/subject_rules.h"
#include "config/jaas.h"
#include "tests/unit/security/fixture.h"

Test(jaas, is_read_as_java_reads_it)
{
    struct settings options = {0};
    struct error error;
    struct str file = STR(
        "\xEF\xBB\xBF// A comment; {\r\nKafkaClient { a.PlainLoginModule required user_no=x; };\r\n"
        "KafkaServer{/* } */a.ScramLoginModule optional user_not=\"x\";\n"
        "// Old line ends\r  a.PlainLoginModule REQUIRED user_a = \"q\\\"\\\\ ;//=\\t\"\n"
        "  user_b-c.d@e='it\"s' debug=true user_empty=\"\";};");

    cr_assert_eq(jaas_read_section(file, "KafkaServer", "PlainLoginModule", &options, &error), 1,
                 "%s", error.message);
    cr_expect_eq(options.count, 4);
    cr_expect(settings_hold(&options, STR("user_a"), STR("q\"\\ ;//=\t")));
    cr_expect(settings_hold(&options, STR("user_b-c.d@e"), STR("it\"s")));
    cr_expect(settings_hold(&options, STR("debug"), STR("true")));
    cr_expect_eq(jaas_read_section(file, "Other", "", &options, &error), 0);
    settings_fini(&options);
}

Test(jaas, a_mistake_is_named_and_no_password_is)
{
    static const char *const cases[][2] = {
        {"M required user_a=\"hush\"", "a semicolon after the last option in line 1"},
        {"M user_a=\"hush\";", "\"required\" after the login module"},
        {"M required\n\nuser_a \"hush\";", "name=\"value\", or a semicolon, in line 3"},
        {"M required user_a=\"hush;", "a quote is never closed"},
        {"M required\nuser_a=\"hush\nuser_b=\";", "a quote is never closed in line 2"},
        {"M required; ;", "the class of a login module"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings options = {0};
        struct error error;
        cr_expect_eq(jaas_read_modules(str_from(cases[i][0]), "", &options, &error), -EINVAL);
        EXPECT_IN(error.message, cases[i][1]);
        cr_expect_null(strstr(error.message, "hush"));
        settings_fini(&options);
    }
}

Test(subject_rules, the_first_that_matches_the_whole_subject_counts)
{
    static const char *const cases[][3] = {
        {"", "CN=a,O=b", "CN=a,O=b"},
        {"RULE:^CN=(.*?),OU=Users.*$/$1/, DEFAULT", "CN=ann,OU=Users,O=x", "ann"},
        {"RULE:^CN=(.*?),OU=Users.*$/$1/, DEFAULT", "CN=ann,O=x", "CN=ann,O=x"},
        {"RULE:CN=(.*?),OU=(.*?),O=.*/$1@$2/L", "CN=Ann,OU=IT,O=x", "ann@it"},
        {"RULE:CN=a/no/,RULE:CN=(a\\/b)(x)?/$1\\/$2$7\\$/U", "CN=a/b", "A/B/$"},
        {"RULE:CN=a/x/", "CN=ab", NULL},
    };
    struct subject_rules *rules;
    struct error error;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer name = {0};
        cr_assert_eq(subject_rules_new(str_from(cases[i][0]), &rules, &error), 0, "%s",
                     error.message);
        cr_expect_eq(subject_rules_apply(rules, str_from(cases[i][1]), &name), cases[i][2] != NULL);
        cr_expect_str_eq(buffer_text(&name), cases[i][2] != NULL ? cases[i][2] : "");
        buffer_fini(&name);
        subject_rules_free(rules);
    }
    for (const char *const *bad =
             WORDS("RULE:(/x/", "RULE:a/b", "DEFAULT DEFAULT", "RULE:a/b/X", "x");
         *bad; bad++) {
        cr_expect_eq(subject_rules_new(str_from(*bad), &rules, &error), -EINVAL, "%s", *bad);
    }
}

static void expect_no_start(const char *protocol, const char *setting, const char *words)
{
    struct outcome outcome =
        klamm_run("serve", "--data-dir", scratch_unique_path("data"), "--http", "off", "--set",
                  scratch_format("listeners=%s://127.0.0.1:0", protocol), "--set",
                  "sasl.enabled.mechanisms=PLAIN,OAUTHBEARER", "--set", setting);
    cr_expect_gt(outcome.status, 0, "%s", setting);
    EXPECT_IN(outcome.errors, words);
    cr_expect_null(strstr(outcome.errors, "hush"), "%s", outcome.errors);
}

Test(start, is_refused_where_security_would_be_less_than_was_asked)
{
    const char *java_store = scratch_path("server.jks");
    scratch_write(java_store, BYTES("\xFE\xED\xFE\xED\0\0\0\2"));

    expect_no_start("SSL", "num.partitions=1", "listener SSL: TLS needs a key and a certificate");
    expect_no_start("SSL", scratch_format("ssl.keystore.location=%s", java_store),
                    scratch_format("keytool -importkeystore -srckeystore '%s'", java_store));
    expect_no_start("SSL", "ssl.keystore.location=missing.p12", "missing.p12: cannot open it");
    expect_no_start("SSL", "ssl.keystore.key=hush", "ssl.keystore.key: it holds neither");
    expect_no_start("SSL", "listener.name.ssl.ssl.client.auth=requierd", "ssl.client.auth");
    expect_no_start("SASL_PLAINTEXT", "sasl.oauthbearer.jwks.endpoint.url=file:keys",
                    "asks for signed tokens");
    expect_no_start("SASL_PLAINTEXT", "sasl.jaas.config=M required user_a=hush", "a semicolon");
    expect_no_start("SASL_PLAINTEXT", "sasl.enabled.mechanisms=", "nobody could log in");
    expect_no_start("PLAINTEXT", "klamm.users=hush", "NAME:PASSWORD");
    expect_no_start("PLAINTEXT", "klamm.users:ann:hush", "\"klamm.users...\" is not KEY=VALUE");
    expect_no_start("PLAINTEXT", "super.users=admin", "write User:admin");
}

Test(start, reads_the_jaas_file_that_kafka_opts_names)
{
    const char *path = scratch_path("jaas.conf");
    scratch_write(path, BYTES("KafkaServer { a.PlainLoginModule required user_ann=\"x\"; };"));
    struct live_broker *broker = live_broker_open((struct live_broker_options){
        .arguments = WORDS("--set", "listener.security.protocol.map=PLAINTEXT:SASL_PLAINTEXT"),
        .environment =
            WORDS(scratch_format("KAFKA_OPTS=-Xss1m\n-Djava.security.auth.login.config=%s", path)),
    });
    cr_expect_eq(klamm_at(broker, "user", "list", "--user", "ann:x", "--command-property",
                          "sasl.mechanism=PLAIN")
                     .status,
                 0);
    cr_expect_null(strstr(live_broker_log(broker), "ignored"), "%s", live_broker_log(broker));
    live_broker_free(broker);
}

Test(start, logs_no_line_of_a_private_key_that_lacks_its_backslashes)
{
    const char *path = scratch_path("server.properties");
    scratch_write(path, BYTES("ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nhush\n"
                              "-----END PRIVATE KEY-----\n"));
    struct outcome outcome = klamm_run("config", path);
    cr_expect_gt(outcome.status, 0);
    EXPECT_IN(outcome.errors, "the PEM text of ssl.keystore.key has no END line");
    cr_expect_null(strstr(outcome.errors, "hush"), "%s", outcome.errors);
}

Test(start, names_the_overrides_that_fit_no_listener_or_mechanism)
{
    static const struct {
        const char *setting;
        bool is_read;
    } cases[] = {
        {"plaintext.ssl.client.auth=required", true},
        {"plaintext.scram-sha-512.connections.max.reauth.ms=1", true},
        {"plaintex.ssl.client.auth=required", false},
        {"PLAINTEXT.ssl.client.auth=required", false},
        {"plaintext.plain.ssl.client.auth=required", false},
        {"plaintext.scram.connections.max.reauth.ms=1", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome =
            klamm_run("config", "--set", scratch_format("listener.name.%s", cases[i].setting));
        cr_expect_eq(strstr(outcome.errors, "listener.name.") == NULL, cases[i].is_read, "%s: %s",
                     cases[i].setting, outcome.errors);
    }
}

Test(start, warns_of_a_jaas_file_without_the_brokers_section)
{
    const char *path = scratch_path("jaas.conf");
    scratch_write(path, BYTES("Server { a.PlainLoginModule required user_ann=\"x\"; };"));
    struct live_broker *broker = live_broker_open((struct live_broker_options){
        .arguments = WORDS("--user", "bob:x"),
        .environment =
            WORDS(scratch_format("KAFKA_OPTS=-Djava.security.auth.login.config=%s", path)),
    });
    EXPECT_IN(live_broker_log(broker), "has no section KafkaServer");
    live_broker_free(broker);
}

Test(start, writes_client_settings_that_keep_any_password)
{
    struct live_broker *broker = live_broker_new("--secure", "--user", "admin:ä\\u \"#\\");
    for (const char *const *name = WORDS("client", "librdkafka"); *name != NULL; name++) {
        struct outcome outcome =
            klamm_run("user", "list", "--command-config",
                      live_broker_path(broker, scratch_format("secure/%s.properties", *name)));
        cr_expect_eq(outcome.status, 0, "%s: %s", *name, outcome.errors);
    }
    live_broker_free(broker);
}

Test(start, does_not_load_openssl_unless_it_is_needed)
{
    for (int has_users = 0; has_users <= 1; has_users++) {
        struct live_broker *broker =
            live_broker_new("--set", has_users ? "klamm.users=a:b" : WITH_AUTHORIZER);
        FILE *maps = fopen(scratch_format("/proc/%d/maps", broker->process.pid), "re");
        bool is_loaded = false;
        cr_assert_not_null(maps);
        for (char line[1024]; fgets(line, sizeof line, maps) != NULL;) {
            is_loaded |= strstr(line, "libcrypto") != NULL;
        }
        (void)fclose(maps);
        cr_expect_eq(is_loaded, has_users);
        live_broker_free(broker);
    }
}
