/* tests/fuzz/targets/json_schema.c: JSON Schemas, their comparison, and JSON data. */
#include "tests/fuzz/schemas.h"

void fuzz_one(struct bytes input)
{
    fuzz_schemas(SCHEMA_JSON, input);
}

void fuzz_write_seeds(void)
{
    const char *object =
        "{'$id':'http://a/b/c','type':['object','null'],'required':['a'],'properties':{"
        "'a':{'$ref':'#/$defs/d%20~1'},'b':{'$ref':'../b/c#n'}},'patternProperties':{'^x':{}},"
        "'additionalProperties':false,'dependencies':{'a':['b'],'b':{'not':{'const':1}}},"
        "'$defs':{'d /':{'$anchor':'n','oneOf':[{'$ref':'#'},{'enum':[1,'a'],'maximum':2}]}}}";
    const char *array = "{'allOf':[{'items':[{'multipleOf':0.5,'exclusiveMinimum':0}],"
                        "'uniqueItems':true},{'anyOf':[{'minLength':1,'pattern':'a'}]}]}";
    seed_schemas(SCHEMA_JSON, object, object, BYTES("{\"a\": [18446744073709551615]}"));
    seed_schemas(SCHEMA_JSON, array, object, BYTES("1"));
    seed_schemas(SCHEMA_JSON, "{'$ref':'other#/allOf/0'}", array, BYTES("null"));
}
