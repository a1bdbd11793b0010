/* What the generator accepts is shown by samples.msg. This is what it refuses. */
#include "protocol/generator/description.h"
#include "tests/unit/protocol/fixture.h"
#include "tests/unit/protocol/samples.h"

TestSuite(notation, .fini = release_scratch);

static void expect_refusal(const char *text, const char *message)
{
    struct description description;
    int rc = description_parse("dir/m.msg", str_from(text), &scratch, &description, &failure);
    cr_expect_eq(rc, -EINVAL, "accepted: %s", text);
    expect_failure_says(arena_format(&scratch, "dir/m.msg:%s", message).data);
}

#define RECORD "# A comment.\nrecord r v0-3 flexible v2+\n"

Test(notation, bad_fields_are_refused_with_file_and_line)
{
    static const char *const cases[][2] = {
        {RECORD "  a i32\n\n  b nothing\n  c i8\n", "5: unknown type 'nothing'"},
        {RECORD "  Bad i32\n", "3: expected a snake_case name of up to 48 bytes, not 'Bad'"},
        {RECORD "  a\n", "3: expected a snake_case name"},
        {RECORD "  a i32\n  a i8\n", "4: there already is a field 'a'"},
        {RECORD "  a i32 optional\n", "3: unexpected 'optional'"},
        {RECORD "  a i32?\n", "3: i32 cannot be null"},
        {RECORD "  a []records\n", "3: there are no arrays of records"},
        {RECORD "  a string?v1-2\n", "3: expected an open range such as v3+, not 'v1-2'"},
        {RECORD "  a i32 v4+\n", "3: 'a' is in none of its message's versions"},
        {RECORD "  a i32 v3-1\n", "3: expected a number from 3 to 126, not '1'"},
        {RECORD "  a i32 v\n", "3: expected a number from 0 to 126, not ''"},
        {RECORD "  a i8 = 128\n", "3: expected a number from -128 to 127, not '128'"},
        {RECORD "  a string = empty\n", "3: 'empty' is not a default for this type"},
        {RECORD "  a []i32 = 1\n", "3: '1' is not a default for this type"},
        {RECORD "  a s? = empty\n    b i8\n", "3: a struct takes no default"},
        {RECORD "  a i32 v1+ tag 0\n", "3: 'a' has a tag in a version that is not flexible"},
        {RECORD "  a i8 v2+ tag 1\n  b i8 v2+ tag 1\n", "4: there already is a tag 1"},
        {RECORD "  a s v2+ tag 0\n    b records\n", "3: a tagged field cannot hold records"},
        {RECORD "  a s\n    b i8\n  c s\n    d i8\n", "5: there already is a struct 'r_s'"},
        {RECORD "  a s\n    b s\n", "4: unknown type 's'"},
        {RECORD "  a i32\n    b i8\n", "4: this line is indented too far"},
        {RECORD "   a i32\n", "3: indent by two spaces a level"},
        {RECORD "\t\ta i32\n", "3: indent by two spaces a level, and use no tabs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(cases[i][0], cases[i][1]);
    }
}

Test(notation, bad_blocks_are_refused_with_file_and_line)
{
    static const char *const cases[][2] = {
        {"message m\n", "1: expected api, request, response, record or struct, not 'message'"},
        {"  record r v0\n", "1: this line is indented too far"},
        {RECORD "\nrecord s v0\n  a i8\n", "2: 'r' has no fields"},
        {"record r 0\n", "1: expected versions such as v3, v0-12 or v3+, not '0'"},
        {"record r v0+\n", "1: a message's versions must have an end"},
        {"record r type 1 v0-1\n", "1: a record with a type has only v0"},
        {"request\n  a i8\n", "1: an 'api' line must come first"},
        {"api a 1 v0\n", "1: expected 'key'"},
        {"api a key 1 v0\napi b key 2 v0\n", "2: a file describes one API"},
        {"api a key 1 v0\nrequest\n  a i8", "3: an API needs a request and a response"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(cases[i][0], cases[i][1]);
    }
}

Test(notation, nesting_and_counts_have_limits)
{
    struct buffer inline_nest = {0};
    struct buffer named_nest = {0};
    struct buffer fields = {0};
    struct buffer structs = {0};
    struct buffer records = {0};
    buffer_format(&inline_nest, "record r v0\n");
    buffer_format(&named_nest, "struct s0\n  a i8\n");
    buffer_format(&fields, "record r v0\n");
    for (int i = 1; i < 200; i++) {
        buffer_format(&inline_nest, "%*sa s%d\n", 2 * i, "", i);
        buffer_format(&named_nest, "struct s%d\n  a s%d\n", i, i - 1);
        buffer_format(&fields, "  a%d i8\n", i);
        buffer_format(&structs, "struct s%d\n  a i8\n", i);
        buffer_format(&records, "record r%d v0\n  a i8\n", i);
    }

    expect_refusal(buffer_text(&inline_nest), "9: structs nest more than 8 deep");
    expect_refusal(buffer_text(&named_nest), "18: structs nest more than 8 deep");
    expect_refusal(buffer_text(&fields), "66: more than 64 fields");
    expect_refusal(buffer_text(&structs), "257: more than 128 structs");
    expect_refusal(buffer_text(&records), "129: more than 64 records");
    buffer_fini(&inline_nest);
    buffer_fini(&named_nest);
    buffer_fini(&fields);
    buffer_fini(&structs);
    buffer_fini(&records);
}

Test(notation, secrets_are_marked_in_the_tables)
{
    const struct struct_layout *layout = evolving_layout.root;
    for (size_t i = 0; i < layout->field_count; i++) {
        cr_expect_eq(layout->fields[i].is_secret, strcmp(layout->fields[i].name, "blank") == 0);
    }
}
