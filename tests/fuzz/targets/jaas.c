/* tests/fuzz/targets/jaas.c: the texts of the security settings: JAAS, users and subject rules. */
#include "config/jaas.h"

#include "broker/security/subject_rules.h"
#include "config/security.h"
#include "tests/fuzz/fuzz.h"

/* Whatever a user's name and password hold, the list gives them back. */
static void check_user_list(struct str text)
{
    struct buffer list = {0};
    struct buffer name = {0};
    struct buffer password = {0};
    struct error error;

    for (struct str rest = text; user_list_next(&rest, &name, &password, &error) > 0;) {
    }
    user_list_append(&list, text);
    struct str rest = buffer_str(&list);
    if (user_list_next(&rest, &name, &password, &error) > 0) {
        ASSERT(rest.size == 0 && name.size + 1 + password.size == text.size);
        ASSERT(str_has_prefix(text, buffer_str(&name)) &&
               str_has_suffix(text, buffer_str(&password)));
    }
    buffer_fini(&list);
    buffer_fini(&name);
    buffer_fini(&password);
}

void fuzz_one(struct bytes input)
{
    struct str text = bytes_str(input);
    struct settings options = {0};
    struct subject_rules *rules;
    struct buffer name = {0};
    struct error error;

    ASSERT(jaas_read_modules(text, "", &options, &error) <= 0);
    ASSERT(jaas_read_section(text, "KafkaServer", "Module", &options, &error) <= 1);
    settings_fini(&options);
    check_user_list(text);
    if (subject_rules_new(text, &rules, &error) == 0) {
        (void)subject_rules_apply(rules, STR("CN=Ann,OU=Users,O=x"), &name);
        subject_rules_free(rules);
    }
    buffer_fini(&name);
}

void fuzz_write_seeds(void)
{
    static const char *const seeds[] = {
        "a.Module required user_a=\"b\\n\" c='d' e=f; /* g */ // h\n",
        "KafkaServer { a.Module optional a=b; }; Other { b required; };",
        "ann:a\\,b, bob:c:d",
        "RULE:^CN=(.*?),OU=(.*)$/$1\\/$2/L, DEFAULT",
    };
    struct buffer seed = {0};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        buffer_format(&seed, "%s", seeds[i]);
        fuzz_seed(&seed);
    }
    buffer_fini(&seed);
}
