/* The grammar of Java properties. */
#include <criterion/criterion.h>

#include "config/properties.h"
#include "tests/support/scratch.h"

/* "key=value@line;" for each property, in the order of their keys; or the message. */
static const char *parse(struct bytes contents)
{
    struct settings settings = {0};
    struct error error;
    const char *text = "";
    int rc = properties_parse(contents, "f", &settings, &error);
    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = &settings.items[i];
        text = scratch_format("%s%s=%s@%s;", text, setting->key.data, setting->value.data,
                              setting->origin.data + strlen("f:"));
    }
    settings_fini(&settings);
    return rc < 0 ? scratch_format("%s", error.message) : text;
}

#define EXPECT(contents, expected) cr_expect_str_eq(parse(BYTES(contents)), expected)

Test(properties, a_key_ends_at_a_sign_a_colon_or_a_space)
{
    EXPECT("a=1\nb:2\nc 3\nd\t4\n e \f = \t5", "a=1@1;b=2@2;c=3@3;d=4@4;e=5@5;");
    EXPECT("a==1\nb = :2\nc x=y", "a==1@1;b=:2@2;c=x=y@3;");
    EXPECT("a\nb=\nc :", "a=@1;b=@2;c=@3;");
    EXPECT("a\\=b\\:c\\ d=1", "a=b:c d=1@1;");
}

Test(properties, comments_take_whole_lines_and_never_continue)
{
    EXPECT("# a=1\n  ! b=2\n\n#\\\nc=3 # kept", "c=3 # kept@5;");
    EXPECT("", "");
}

Test(properties, any_line_ending_counts_as_one_line)
{
    EXPECT("a=1\r\nb=2\rc=3\n\r\nd=4\r\n", "a=1@1;b=2@2;c=3@3;d=4@5;");
}

Test(properties, an_odd_backslash_continues_the_line)
{
    EXPECT("a=1,\\\r\n    2,\\\n\t#3\nb=4", "a=1,2,#3@1;b=4@4;");
    EXPECT("a=1\\\\\nb=2", "a=1\\@1;b=2@2;");
    EXPECT("a=1\\\n\nb=2\\", "a=1@1;b=2@3;");
    EXPECT("lo\\\n  ng=1", "long=1@1;");
}

Test(properties, escapes_are_those_of_java)
{
    EXPECT("a=\\t\\n\\r\\f\\q\\\\", "a=\t\n\r\fq\\@1;");
    EXPECT("a=\\u00e9\\u20AC\\ud83d\\ude00", "a=\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80@1;");
}

Test(properties, the_last_of_a_repeated_key_counts)
{
    EXPECT("a=1\na=2", "a=2@2;");
}

Test(properties, every_usual_encoding_gives_utf8)
{
    EXPECT("\xEF\xBB\xBFk=\xC3\xA9", "k=\xC3\xA9@1;");
    EXPECT("k=\xE9", "k=\xC3\xA9@1;");
    EXPECT("\xFF\xFEk\0=\0\xE9\0\r\0\n\0", "k=\xC3\xA9@1;");
    EXPECT("\xFE\xFF\0k\0=\0\xE9", "k=\xC3\xA9@1;");
}

Test(properties, a_refusal_names_the_line_and_the_cure)
{
    EXPECT("a=1\nlog.dirs=C:\\users\\kafka",
           "f:2: \\u must be followed by four hexadecimal digits; a backslash itself is written "
           "\\\\");
    EXPECT("k\0=\0v\0", "f:1: this is not a text file: save it as UTF-8");
}

Test(properties, a_file_that_is_missing_or_endless_is_refused)
{
    struct settings settings = {0};
    struct error error;
    cr_expect_eq(properties_read(scratch_path("none"), &settings, &error), -ENOENT);
    cr_expect_eq(properties_read(scratch_path("."), &settings, &error), -EISDIR);
    cr_expect_eq(properties_read("/dev/zero", &settings, &error), -EFBIG);
    cr_expect_eq(settings.count, 0);
}
