#include "base/base64.h"
#include "tests/unit/schema/fixture.h"

#define PROTO(...) source_of(SCHEMA_PROTOBUF, __VA_ARGS__)
#define P3 "syntax = 'proto3'; "
#define M(fields) "message M {" fields "}"

static const char canonical[] = "syntax = 'proto3';\n"
                                "package shop;\n"
                                "import 'confluent/meta.proto';\n"
                                "option java_package = 'a.b';\n"
                                "\n"
                                "message Order {\n"
                                "  message Line {\n"
                                "  }\n"
                                "  map<string, Line> lines = 1;\n"
                                "  optional int64 id = 2 [(confluent.field_meta) = { doc: 'd' }];\n"
                                "  oneof paid {\n"
                                "    Order parent = 3;\n"
                                "  }\n"
                                "  reserved 9 to max;\n"
                                "}\n";

Test(protobuf, text_and_descriptor_have_one_canonical_form)
{
    const struct schema *schema = parsed(
        PROTO("\xEF\xBB\xBF// Orders\r\nsyntax='proto3';option java_package='a.' 'b';\r\n"
              "package shop; import 'confluent/meta.proto'; /* x */ message Order {\r\n"
              "reserved 9 to 536870911; message Line {}; map<string,.shop.Order.Line> lines=01;\r\n"
              "optional int64 id=0x2 [(confluent.field_meta).doc='d'];\r\n"
              "oneof paid { shop.Order parent = 3; } }\r\n"));
    cr_assert_str_eq(schema->canonical.data, quoted(canonical));

    struct buffer base64 = {0};
    base64_encode(schema->descriptor, &base64);
    const struct schema *again = parsed(PROTO(buffer_text(&base64)));
    cr_assert_str_eq(again->canonical.data, schema->canonical.data);
    cr_assert(bytes_equal(again->descriptor, schema->descriptor));
    buffer_fini(&base64);
}

Test(protobuf, an_option_that_nothing_defines_stays_in_the_text)
{
    const struct schema *schema = parsed(PROTO(P3 M("int32 a = 1 [( x . y ).z={k:-1}];")));
    assert_has(schema->canonical.data, "[(x.y).z = { k: - 1 }]");
    cr_assert_str_eq(parsed(PROTO(schema->canonical.data))->canonical.data, schema->canonical.data);
}

Test(protobuf, a_refusal_names_the_cause)
{
    static const char *const rows[][2] = {
        {P3 "\nmessage M { int32 a = 1 }", "line 2: expected ';', but found '}'"},
        {P3 M("N a = 1;"), "M.a: 'N' is not a type"},
        {P3 M("int32 a = 1; int32 b = 1;"), "the number 1 is taken by M.a"},
        {P3 M("int32 a = 1; int32 a = 2;"), "already taken"},
        {P3 M("int32 a = 19000;"), "not from 19000"},
        {P3 M("reserved 1 to 3; int32 a = 2;"), "is reserved"},
        {P3 M("required int32 a = 1;"), "only proto2"},
        {P3 M("map<float, M> a = 1;"), "a map needs"},
        {P3 M("int32 a = 1 [colour = 1];"), "'colour' is not among the FieldOptions"},
        {P3 "enum E { A = 1; }", "must be 0"},
        {P3 "import 'a.proto';", "needs a reference"},
        {M("int32 a = 1;"), "needs optional, required or repeated"},
        {"/* open", "comment does not end"},
        {"AAAA", "not a FileDescriptorProto"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_has(refusal(PROTO(rows[i][0])), rows[i][1]);
    }
    assert_has(refusal(PROTO(P3 "import 'a';", "a", P3 "import 'a';")), "circle");
    assert_has(refusal(PROTO(P3 "import 'a';" M("B b = 1;"), "a", P3 "import 'b';", "b",
                             P3 "message B {}")),
               "is in b, which is not imported");
}

Test(protobuf, evolution_goes_by_field_number)
{
    static const struct evolution rows[] = {
        {M("int32 a = 1;"), "message N {}" M("uint64 b = 1; string c = 2;")},
        {M("int32 a = 1;"), M("")},
        {M("int32 a = 1;"), M("E a = 1; enum E { Z = 0; }")},
        {M("int32 a = 1;"), M("sint32 a = 1;"), "FIELD_SCALAR_KIND_CHANGED at M.a:"},
        {M("float a = 1;"), M("double a = 1;"), "FIELD_SCALAR_KIND_CHANGED"},
        {M("string a = 1;"), M("repeated bytes a = 1;")},
        {M("int32 a = 1;"), M("repeated int32 a = 1;"), "FIELD_NUMERIC_LABEL_CHANGED"},
        {M("bytes a = 1;"), M("M a = 1;"), "FIELD_KIND_CHANGED"},
        {M("M a = 1; message N {}"), M("N a = 1; message N {}"), "FIELD_NAMED_TYPE_CHANGED"},
        {M("map<string, int32> a = 1;"), M("map<string, int64> b = 1;")},
        {M("map<string, int32> a = 1;"), M("map<string, M> a = 1;"), "FIELD_KIND_CHANGED"},
        {M("message N {}"), M(""), "MESSAGE_REMOVED at M.N:"},
        {"package a;" M(""), "package b;" M(""), "PACKAGE_CHANGED"},
        {M("int32 a = 1;"), M("optional int32 a = 1;")},
        {M("int32 a = 1;"), M("oneof o { int32 a = 1; int32 b = 2; }")},
        {M("oneof o { int32 a = 1; int32 b = 2; }"), M("oneof p { int32 a = 1; int32 b = 2; }")},
        {M("oneof o { int32 a = 1; int32 b = 2; }"), M("oneof o { int32 a = 1; } int32 b = 2;")},
        {M("oneof o { int32 a = 1; int32 b = 2; }"), M("oneof o { int32 a = 1; }"),
         "ONEOF_FIELD_REMOVED at M.b:"},
        {M("int32 a = 1; int32 b = 2;"), M("oneof o { int32 a = 1; int32 b = 2; }"),
         "MULTIPLE_FIELDS_MOVED_TO_ONEOF"},
        {M("oneof o { int32 a = 1; } int32 b = 2;"), M("oneof o { int32 a = 1; int32 b = 2; }"),
         "FIELD_MOVED_TO_EXISTING_ONEOF"},
    };
    static const struct evolution proto2_rows[] = {
        {M(""), M("required int32 a = 1;"), "REQUIRED_FIELD_ADDED"},
        {M("required int32 a = 1;"), M(""), "REQUIRED_FIELD_REMOVED"},
    };
    check_evolutions(SCHEMA_PROTOBUF, P3, "", rows, COUNT_OF(rows));
    check_evolutions(SCHEMA_PROTOBUF, "", "", proto2_rows, COUNT_OF(proto2_rows));
}

Test(protobuf, a_change_in_an_import_counts)
{
    const char *user = P3 "import 'a';" M("A a = 1;");
    assert_has(verdict(PROTO(user, "a", P3 "message A { string x = 1; }"),
                       PROTO(user, "a", P3 "message A { int32 x = 1; }")),
               "FIELD_SCALAR_KIND_CHANGED at M.a.x:");
}

Test(protobuf, decoding_follows_the_indexes_and_the_wire_rules)
{
    const struct schema_source *source = PROTO(P3 "message First { uint64 big_one = 1; }" M(
        "message N { repeated sint32 a = 1; N n = 2; int32 x = 3; int32 y = 4; }"));
    cr_assert_str_eq(decoded(source, BYTES("\0\x08\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01")),
                     quoted("{'bigOne':'18446744073709551615'}"));
    /* Packed and single values, an unknown field, and a message in two parts. */
    cr_assert_str_eq(decoded(source, BYTES("\4\2\0\x0A\2\1\2\x78\1\x12\2\x18\1\x08\3\x12\2\x20\2")),
                     quoted("{'a':[-1,1,-2],'n':{'x':1,'y':2}}"));
    assert_has(decoded(source, BYTES("\0\x0A\5a")), "!the data is not a valid First");
}
