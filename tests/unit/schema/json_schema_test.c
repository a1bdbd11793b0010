#include "schema/json_text.h"
#include "tests/unit/schema/fixture.h"

#define JSON(...) source_of(SCHEMA_JSON, __VA_ARGS__)
#define OPEN(properties) "'type':'object','properties':{" properties "}"
#define CLOSED(properties) OPEN(properties) ",'additionalProperties':false"
#define TEXT "{'type':'string'}"
#define TREE(type)                                                \
    "'$ref':'#/$defs/n','$defs':{'n':{" OPEN("'v':{'type':'" type \
                                             "'},'n':{'$ref':'#/$defs/n'}") "}}"

Test(json_schema, numbers_stay_as_written_and_order_is_normalized)
{
    const struct schema *schema =
        parsed(JSON("{ 'type': 'integer',\r\n 'maximum': 18446744073709551615 }"));
    cr_assert_str_eq(schema->canonical.data,
                     quoted("{'type':'integer','maximum':18446744073709551615}"));
    cr_assert_str_eq(
        schema->normalized.data,
        parsed(JSON("{'maximum':18446744073709551615,'type':'integer'}"))->normalized.data);
}

Test(json_schema, a_refusal_names_the_cause)
{
    assert_has(refusal(JSON("{" OPEN("'a':{'type':'text'}") "}")), "#/properties/a/type must be");
    assert_has(refusal(JSON("{'items':[1]}")), "#/items/0 must be a schema");
    assert_has(refusal(JSON("{'$ref':'#/nothing'}")), "leads nowhere");
    assert_has(refusal(JSON("{'$ref':'other.json'}")), "add a reference");
    assert_has(refusal(JSON("{'$ref':'#/x','x':{'required':1}}")), "#/x/required must be");
}

Test(json_schema, evolution_allows_only_widening)
{
    static const struct evolution rows[] = {
        {"'type':'integer'", "'type':'number','title':'x'"},
        {"'type':'number'", "'type':'integer'", "TYPE_NARROWED"},
        {"'type':'string'", "'type':'boolean'", "TYPE_CHANGED"},
        {"'type':'string'", "'type':['null','string']"},
        {"'type':['null','string']", "'oneOf':[{'type':'null'}," TEXT "]"},
        {"'anyOf':[{'type':'null'}," TEXT "]", "'type':['null','string']"},
        {"'oneOf':[{'type':'null'}," TEXT "]", "'oneOf':[" TEXT "]", "SUM_TYPE_NARROWED"},
        {"'allOf':[" TEXT ",{'minLength':1}]", "'allOf':[" TEXT "]"},
        {"'allOf':[" TEXT "]", "'allOf':[" TEXT ",{'minLength':1}]", "MIN_LENGTH_INCREASED"},
        {"'enum':['a']", "'enum':['b','a']"},
        {"'enum':['a','b']", "'const':'a'", "ENUM_ARRAY_NARROWED"},
        {"'enum':['a']", "'type':'string'"},
        {"'maxLength':5", "'maxLength':4", "MAX_LENGTH_DECREASED"},
        {"'maximum':9007199254740993", "'maximum':9007199254740992", "MAXIMUM_DECREASED"},
        {"'minimum':1", "'exclusiveMinimum':1", "MINIMUM_INCREASED"},
        {"'minimum':1,'exclusiveMinimum':true", "'exclusiveMinimum':1"},
        {"'multipleOf':0.3", "'multipleOf':0.1"},
        {"'multipleOf':2", "'multipleOf':4", "MULTIPLE_OF_CHANGED"},
        {"'pattern':'a'", ""},
        {"", "'pattern':'a'", "PATTERN_ADDED"},
        {"", "'uniqueItems':true", "UNIQUE_ITEMS_ADDED"},
        {"'items':[" TEXT "],'additionalItems':false", "'prefixItems':[" TEXT "," TEXT "]"},
        {"'items':[" TEXT "]", "'items':[" TEXT "," TEXT "]", "TYPE_NARROWED at #/items/1:"},
        {"'not':{'type':'number'}", "'not':{'type':'integer'}"},
        {"'not':{'type':'integer'}", "'not':{'type':'number'}", "NOT_TYPE_EXTENDED"},
        {CLOSED(""), CLOSED("'a':" TEXT)},
        {OPEN(""), OPEN("'a':" TEXT), "PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL at #/properties/a:"},
        {OPEN(""), OPEN("'a':{'description':'anything'}")},
        {OPEN("") ",'patternProperties':{'^a':" TEXT "}", OPEN("'ab':" TEXT)},
        {OPEN("'a':" TEXT), OPEN("")},
        {CLOSED("'a':" TEXT), CLOSED(""), "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
        {OPEN(""), CLOSED(""), "ADDITIONAL_PROPERTIES_NARROWED"},
        {OPEN("'a':" TEXT), OPEN("'a':" TEXT) ",'required':['a']", "REQUIRED_ATTRIBUTE_ADDED"},
        {CLOSED(""), CLOSED("'a':{'default':''}") ",'required':['a']"},
        {"'dependencies':{'a':['b']}", "'dependentRequired':{'a':['b']}"},
        {"", "'dependentRequired':{'a':['b']}", "DEPENDENCY_ARRAY_EXTENDED"},
        {TREE("integer"), TREE("number")},
        {TREE("number"), TREE("integer"), "TYPE_NARROWED at #/properties/v:"},
    };
    check_evolutions(SCHEMA_JSON, "{", "}", rows, COUNT_OF(rows));
}

#define IF(value, rest) "'if':{'properties':{'k':{'enum':[" value "]}}}," rest
#define SEALED(properties) "'allOf':[{" OPEN(properties) "}],'unevaluatedProperties':false"
#define NESTED(type) "'$dynamicAnchor':'n','items':{'$dynamicRef':'#n'},'type':['array','" type "']"

Test(json_schema, conditions_formats_and_remainders_are_compared)
{
    static const struct evolution rows[] = {
        {"", IF("1", "'then':{'required':['a']}"), "CONDITION_ADDED"},
        {"'required':['a']", IF("1", "'then':{'required':['a']}")},
        {IF("1", "'then':{'required':['a']}"), ""},
        {IF("1,2", "'then':{'required':['a','b']}"), IF("1", "'then':{'required':['a']}")},
        {IF("1", "'then':{'required':['a']}"), IF("1,2", "'then':{'required':['a']}"),
         "CONDITION_CHANGED"},
        {IF("1", "'else':{'required':['a']}"), IF("1,2", "'else':{'required':['a']}")},
        {IF("1,2", "'else':{'required':['a']}"), IF("1", "'else':{'required':['a']}"),
         "CONDITION_CHANGED"},
        {IF("1", "'then':{}"), IF("1", "'then':{'required':['a']}"),
         "REQUIRED_ATTRIBUTE_ADDED at #/then:"},
        {"", "'contains':" TEXT, "CONTAINS_NARROWED"},
        {"", "'contains':" TEXT ",'minContains':0"},
        {"'contains':{'type':'integer'},'minContains':2", "'contains':{'type':'number'}"},
        {"'contains':{'type':'number'}", "'contains':{'type':'integer'}", "CONTAINS_NARROWED"},
        {"'contains':" TEXT, "'contains':" TEXT ",'minContains':2", "CONTAINS_NARROWED"},
        {"'contains':" TEXT, "'contains':" TEXT ",'maxContains':2", "CONTAINS_NARROWED"},
        {"'contains':" TEXT ",'maxItems':2", "'contains':" TEXT ",'maxContains':2"},
        {"", "'propertyNames':" TEXT},
        {"'propertyNames':{'maxLength':3}", "'propertyNames':{'maxLength':2}",
         "MAX_LENGTH_DECREASED at #/propertyNames:"},
        {"", "'format':'date'", "FORMAT_ADDED"},
        {"'format':'date'", "'format':'uuid'", "FORMAT_CHANGED"},
        {"'format':'uri'", "'format':'uri-reference'"},
        {"'format':'int32'", "'format':'int64'"},
        {"", "'unevaluatedProperties':false", "ADDITIONAL_PROPERTIES_NARROWED"},
        {OPEN("") ",'unevaluatedProperties':false", CLOSED("'a':" TEXT)},
        {"'allOf':[{" OPEN("'a':" TEXT) "}]", SEALED("'a':" TEXT), "UNEVALUATED_NARROWED"},
        {SEALED("'a':" TEXT ",'b':" TEXT), SEALED("'a':" TEXT), "UNEVALUATED_NARROWED"},
        {CLOSED("'a':" TEXT), SEALED("'a':" TEXT)},
        {"'prefixItems':[" TEXT "]", "'prefixItems':[" TEXT "],'unevaluatedItems':false",
         "TYPE_CHANGED at #/items:"},
        {"'allOf':[{'prefixItems':[true,true]}],'unevaluatedItems':false",
         "'allOf':[{'prefixItems':[true]}],'unevaluatedItems':false", "UNEVALUATED_NARROWED"},
        {"'type':['array','integer']", NESTED("integer"), "TYPE_NARROWED at #/items:"},
        {NESTED("integer"), NESTED("number")},
    };
    check_evolutions(SCHEMA_JSON, "{", "}", rows, COUNT_OF(rows));
}

Test(json_schema, references_are_found_by_name_and_by_id)
{
    const char *user = "{'$id':'https://example.com/a/order.json','items':{'$ref':'../id.json#n'}}";
    const struct schema_source *narrow =
        JSON(user, "x",
             "{'$id':'https://example.com/id.json','$defs':{'n':{'$anchor':'n','maximum':1}}}");
    const struct schema_source *wide = JSON(user, "../id.json", "{'$anchor':'n','maximum':2}");
    cr_assert_str_empty(verdict(wide, narrow));
    assert_has(verdict(narrow, wide), "MAXIMUM_DECREASED at #/items:");
}

Test(json_schema, a_comparison_that_is_too_large_ends_without_a_verdict)
{
    struct buffer text = {0};
    buffer_format(&text, "{'anyOf':[{'const':-1}");
    for (int i = 0; i < 2000; i++) {
        buffer_format(&text, ",{'const':%d}", i);
    }
    buffer_format(&text, "]}");
    const struct schema_source *source = JSON(buffer_text(&text));
    cr_assert_str_eq(verdict(source, source), "exhausted");
    buffer_fini(&text);
}

Test(json_text, values_are_cut_out_as_written)
{
    struct str rest =
        json_text_member(STR("{\"a\":{\"b\":0}, \"\\u0062\" : [1.10, \"]\",{}]}"), "b");
    struct str item;
    static const char *const items[] = {"1.10", "\"]\"", "{}"};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        cr_assert(json_text_next_item(&rest, &item) && str_is(item, items[i]));
    }
    cr_assert_not(json_text_next_item(&rest, &item));
    cr_assert_not(json_text_next_item(&(struct str){"[ ]", 3}, &item));
    cr_assert_null(json_text_member(STR("{}"), "a").data);
    cr_assert_str_eq(decoded(JSON("true"), BYTES("[ 18446744073709551615 ]")),
                     "[18446744073709551615]");
    assert_has(decoded(JSON("true"), BYTES("[1,]")), "!line 1");
}
