/* `klamm schema` and `klamm consume --decode`. */
#include "tests/support/scratch.h"
#include "tests/unit/registry/fixture.h"

TestSuite(command, .init = start_registry, .fini = stop_registry);

static const char *file_with(const char *name, struct bytes contents)
{
    scratch_write(scratch_path(name), contents);
    return scratch_path(name);
}

static void expect(struct outcome outcome, int status, const char *words)
{
    cr_assert_eq(outcome.status, status, "%s%s", outcome.output, outcome.errors);
    cr_assert(strstr(outcome.output, words) || strstr(outcome.errors, words), "%s%s",
              outcome.output, outcome.errors);
}

#define schema(...) klamm_steer(registry, "schema", __VA_ARGS__)

Test(command, files_as_people_save_them_get_the_id_of_clean_ones)
{
    const struct {
        const char *name;
        struct bytes clean;
        struct bytes saved;
    } files[] = {
        {"a.avsc", BYTES("{\"type\":\"enum\",\"name\":\"E\",\"symbols\":[\"A\"]}"),
         BYTES("\xEF\xBB\xBF{\r\n\t\"name\": \"E\", // x\r\n\"type\": \"enum\",\r\n"
               "\"symbols\": [\"A\"]}\r\n")},
        {"b.json", BYTES("{\"type\":\"object\"}"),
         BYTES("\xEF\xBB\xBF{\r\n\"type\" : \"object\"\r\n}\r\n")},
        {"c.proto", BYTES("syntax = \"proto3\"; message M { int32 a = 1; }"),
         BYTES(
             "\xEF\xBB\xBF// \xC3\xA9\r\nsyntax='proto3';\r\nmessage M {\r\n/* a */ int32 a=1;}")},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *words = scratch_format("version 1 has id %zu\n", i + 1);
        const char *name = files[i].name;
        expect(schema("register", name, file_with(name, files[i].clean)), 0, words);
        expect(
            schema("register", scratch_format("other/%s", name), file_with(name, files[i].saved)),
            0, words);
    }
    expect(schema("register", "s", file_with("d.avsc", BYTES("\xFF\xFE{\0"))), 1, "not UTF-8");
    expect(schema("register", "s", file_with("e", BYTES("{\"type\":\"string\"}"))), 2, "--type");
}

Test(command, checks_lists_gets_and_deletes)
{
    expect(schema("register", "s", file_with("a.avsc", BYTES("\"long\""))), 0, "id 1");
    expect(schema("register", "st", scratch_path("a.avsc")), 0, "id 1");
    expect(schema("check", "s", file_with("b.avsc", BYTES("\"int\""))), 1,
           "not compatible\n  TYPE_MISMATCH: int in the new schema cannot read long in version 1");
    expect(schema("check", "s", file_with("b.avsc", BYTES("\"double\""))), 0, "compatible");
    expect(schema("register", "s", scratch_path("b.avsc")), 0, "s version 2 has id 2");

    cr_assert_str_eq(json_text_at(schema("list", "-o", "json").output, "0.version"), "2");
    cr_assert_str_eq(json_text_at(schema("list", "s", "-o", "json").output, "#"), "2");
    cr_assert_str_eq(schema("get", "s", "--version", "1").output, "\"long\"\n");
    cr_assert_str_eq(schema("get", "--id", "2").output, "\"double\"\n");
    expect(schema("delete", "s", "--version", "latest", "--permanent"), 0, "erased s version 2");
    expect(schema("get", "--id", "2"), 1, "not found");
    expect(schema("delete", "s"), 0, "deleted s version 1");
    expect(schema("list", "s"), 1, "not found");
}

Test(command, consume_decodes_what_is_framed_and_leaves_the_rest)
{
    expect(schema("register", "e", file_with("e.proto", BYTES("enum E { A = 1; }"))), 0, "id 1");
    expect(schema("register", "t-value",
                  file_with("m.proto", BYTES("import 'e.proto'; message M { optional E e = 1; }")),
                  "--reference", "e.proto=e"),
           0, "id 2");
    const char *records = file_with("records", BYTES("\0\0\0\0\2\0\x08\1\nplain\n\0\0\0\0\x63?\n"));
    expect(klamm_steer(registry, "produce", "t", records), 0, "");

    struct outcome outcome = klamm_steer(registry, "consume", "t", "-e", "--decode");
    expect(outcome, 0, "{\"e\":\"A\"}\nplain\n");
    expect(outcome, 0, "offset 2 of partition 0 is not decoded: /schemas/ids/99");
    outcome = klamm_steer(registry, "consume", "t", "-e", "-n", "1", "--decode", "-o", "json");
    cr_assert_str_eq(json_text_at(outcome.output, "decoded_value.e"), "A");
}
