#include "tests/unit/schema/fixture.h"

#define AVRO(...) source_of(SCHEMA_AVRO, __VA_ARGS__)
#define RECORD(fields) "{'type':'record','name':'R','fields':[" fields "]}"
#define FIELD(name, type) "{'name':'" name "','type':" type "}"
#define ENUM(symbols) "{'type':'enum','name':'E','symbols':" symbols "}"
#define LIST(type) RECORD(FIELD("next", "['null','R']") "," FIELD("x", type))

Test(avro, the_canonical_text_ignores_layout_and_keeps_meaning)
{
    const char *typed = "\xEF\xBB\xBF/* licence */\r\n{'fields': [ // one\r\n"
                        " {'default': 0.1, 'type': {'type': 'double'}, 'name': 'x', 'z': 1},\r\n"
                        " {'name': 'at', 'type': {'logicalType': 'date', 'type': 'int'}},],\r\n"
                        " 'doc': 'see http://a/*b', 'name': 'a.b.R', 'type': 'record'}\r\n";
    const char *canonical =
        quoted("{'type':'record','name':'R','namespace':'a.b','doc':'see http://a/*b','fields':["
               "{'name':'x','type':'double','default':0.1,'z':1},"
               "{'name':'at','type':{'type':'int','logicalType':'date'}}]}");
    cr_assert_str_eq(parsed(AVRO(typed))->canonical.data, canonical);
    cr_assert_str_eq(parsed(AVRO(canonical))->canonical.data, canonical);
}

Test(avro, referenced_types_stay_names)
{
    const struct schema_source *source = AVRO(RECORD(FIELD("e", "'E'")), "E", ENUM("['A','B']"));
    cr_assert_str_eq(parsed(source)->canonical.data, quoted(RECORD(FIELD("e", "'E'"))));
    cr_assert_str_eq(decoded(source, BYTES("\2")), "{\"e\":\"B\"}");
}

Test(avro, rendering_defines_a_referenced_type_at_its_first_use)
{
    const char *user = RECORD(FIELD("e", "'E'") "," FIELD("f", "'E'"));
    struct buffer out = {0};
    struct error error;
    cr_assert_eq(schema_render(parsed(AVRO(user, "E", ENUM("['A']"))), &out, &error), 0);
    cr_assert_str_eq(buffer_text(&out),
                     quoted(RECORD(FIELD("e", ENUM("['A']")) "," FIELD("f", "'E'"))));
    buffer_fini(&out);
}

Test(avro, rendering_refuses_a_long_chain_of_referenced_types)
{
    struct buffer text = {0};
    struct error error;
    buffer_format(&text, "[{'type':'fixed','name':'T0','size':1}");
    for (int i = 1; i <= 300; i++) {
        buffer_format(&text, ",{'type':'record','name':'T%d','fields':[" FIELD("x", "'T%d'") "]}",
                      i, i - 1);
    }
    buffer_format(&text, "]");
    const struct schema *schema = parsed(AVRO("'T300'", "chain", buffer_text(&text)));
    text.size = 0;
    cr_assert_eq(schema_render(schema, &text, &error), -E2BIG);
    buffer_fini(&text);
}

Test(avro, decoding_in_vain_uses_up_the_budget)
{
    const struct schema *schema = parsed(AVRO("{'type':'array','items':'null'}"));
    struct buffer out = {0};
    struct error error;
    size_t budget_bytes = 100;
    cr_assert_eq(schema_decode(schema, BYTES("\2\0"), &budget_bytes, &out, &error), 0);
    cr_assert_eq(budget_bytes, 100 - strlen("[null]"));
    cr_assert_eq(schema_decode(schema, BYTES("\x7e\0"), &budget_bytes, &out, &error), -EINVAL);
    cr_assert_eq(budget_bytes, 0);
    cr_assert_str_eq(buffer_text(&out), "[null]");
    buffer_fini(&out);
}

Test(avro, a_refusal_names_the_cause)
{
    static const char *const rows[][2] = {
        {"{'type':\n'record',", "line 2"},
        {RECORD(FIELD("a", "'Missing'")), "field R.a: 'Missing' is not a type"},
        {RECORD(FIELD("a-b", "'int'")), "'a-b' cannot be"},
        {RECORD(FIELD("a", "'int'") "," FIELD("a", "'int'")), "two fields"},
        {RECORD(FIELD("a", "'int','default':2147483648")), "R.a: the default is not a valid int"},
        {RECORD(FIELD("a", RECORD(""))), "defined twice"},
        {"['int','int']", "int twice"},
        {"['int',['long']]", "another union"},
        {ENUM("['A','A']"), "appears twice"},
        {ENUM("['A'],'default':'B'"), "not among its symbols"},
        {"{'type':'fixed','name':'F','size':-1}", "\"size\""},
        {"{'type':'array'}", "\"items\""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_has(refusal(AVRO(rows[i][0])), rows[i][1]);
    }
}

Test(avro, evolution_follows_the_specification)
{
    static const struct evolution rows[] = {
        {"'int'", "'double'"},
        {"'long'", "'int'", "TYPE_MISMATCH"},
        {"'bytes'", "'string'"},
        {"'int'", "['null','long']"},
        {"['null','int']", "'int'", "TYPE_MISMATCH"},
        {"['null','int']", "['int','string']", "MISSING_UNION_BRANCH"},
        {RECORD(""), RECORD(FIELD("a", "'int'")), "READER_FIELD_MISSING_DEFAULT_VALUE at R.a:"},
        {RECORD(""), RECORD(FIELD("a", "'int','default':1"))},
        {RECORD(FIELD("a", "'int'")), RECORD(FIELD("b", "'int','aliases':['a']"))},
        {RECORD(""), "{'type':'record','name':'S','fields':[]}", "NAME_MISMATCH"},
        {RECORD(""), "{'type':'record','name':'S','aliases':['R'],'fields':[]}"},
        {ENUM("['A','B']"), ENUM("['A']"), "MISSING_ENUM_SYMBOLS"},
        {ENUM("['A','B']"), ENUM("['A'],'default':'A'")},
        {LIST("'int'"), LIST("'long'")},
        {LIST("'long'"), LIST("'int'"), "TYPE_MISMATCH at R.x:"},
        {RECORD(FIELD("e", "['null'," ENUM("['A','B']") "]")),
         RECORD(FIELD("e", "['null'," ENUM("['A']") "]")), "MISSING_ENUM_SYMBOLS at R.e:"},
    };
    check_evolutions(SCHEMA_AVRO, "", "", rows, COUNT_OF(rows));
}

Test(avro, decoding_is_exact)
{
    cr_assert_str_eq(decoded(AVRO("'long'"), BYTES("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01")),
                     "-9223372036854775808");
    cr_assert_str_eq(decoded(AVRO("'float'"), BYTES("\xCD\xCC\xCC\x3D")), "0.1");
    cr_assert_str_eq(decoded(AVRO(LIST("'bytes'")), BYTES("\2\0\0\2\xFF")),
                     quoted("{'next':{'R':{'next':null,'x':''}},'x':'\xC3\xBF'}"));
    cr_assert_str_eq(decoded(AVRO("{'type':'map','values':'int'}"), BYTES("\1\6\2k\4\0")),
                     "{\"k\":2}");
}

Test(avro, damaged_data_is_refused_quickly)
{
    assert_has(decoded(AVRO(LIST("'string'")), BYTES("\0\x10x")), "!field x: the data ends");
    assert_has(decoded(AVRO("'int'"), BYTES("\0\0")), "!1 bytes are left");
    assert_has(decoded(AVRO("['int']"), BYTES("\2")), "!no branch");
    assert_has(decoded(AVRO(RECORD(FIELD("r", "'R'"))), BYTES("")), "nested too deeply");
    assert_has(decoded(AVRO("{'type':'array','items':'null'}"), BYTES("\xFE\xFF\xFF\xFF\x7F")),
               "too large");
}

Test(avro, size_and_nesting_are_limited)
{
    struct buffer text = {0};
    for (int i = 0; i < 2 * (SCHEMA_MAX_DEPTH + 1); i++) {
        buffer_format(&text, "%s%s", i == SCHEMA_MAX_DEPTH + 1 ? "'int'" : "",
                      i <= SCHEMA_MAX_DEPTH ? "{'type':'array','items':" : "}");
    }
    assert_has(refusal(AVRO(buffer_text(&text))), "nested more than 200");
    memset(buffer_extend(&text, SCHEMA_MAX_BYTES), ' ', SCHEMA_MAX_BYTES);
    assert_has(refusal(AVRO(buffer_text(&text))), "the limit is 4194304");
    buffer_fini(&text);
}
