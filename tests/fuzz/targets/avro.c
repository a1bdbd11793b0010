/* tests/fuzz/targets/avro.c: Avro schemas, their comparison, and their data. */
#include "tests/fuzz/schemas.h"

void fuzz_one(struct bytes input)
{
    fuzz_schemas(SCHEMA_AVRO, input);
}

void fuzz_write_seeds(void)
{
    const char *record =
        "{'type':'record','name':'a.R','aliases':['S'],'doc':'d','fields':["
        "{'name':'n','type':['null','R','double'],'default':null,'aliases':['m']},"
        "{'name':'e','type':{'type':'enum','name':'E','namespace':'','symbols':['A'],'default':'A'}"
        "},"
        "{'name':'m','type':{'type':'map','values':{'type':'array','items':'bytes'}},'default':{}},"
        "{'name':'f','order':'ignore','type':{'type':'fixed','name':'F','size':2,'x':[1.5]}}]}";
    seed_schemas(SCHEMA_AVRO, record, record, BYTES("\0\0\2\2k\2\2b\0\0ff"));
    seed_schemas(SCHEMA_AVRO, "/* c */ ['a.R',{'type':'long','logicalType':'t'},]", record,
                 BYTES("\2\4"));
}
