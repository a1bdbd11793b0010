/* tests/fuzz/targets/protobuf.c: .proto texts and descriptors, their comparison, and their data. */
#include "tests/fuzz/schemas.h"

void fuzz_one(struct bytes input)
{
    fuzz_schemas(SCHEMA_PROTOBUF, input);
}

void fuzz_write_seeds(void)
{
    const char *proto3 =
        "syntax='proto3';package a.b;import 'google/protobuf/struct.proto';"
        "import weak 'google/protobuf/timestamp.proto';option java_package='\\x41\\u00e9';"
        "message M{map<int32,M> m=1;optional E e=2;oneof o{google.protobuf.Value v=3;"
        "google.protobuf.Timestamp t=4;}repeated sint64 s=5[packed=false,(x).y=-1];"
        "enum E{Z=0;reserved 2 to max;}reserved 'q';}service S{rpc R(stream M)returns(M){}}";
    const char *proto2 =
        "import 'confluent/meta.proto';message N{required double d=1[default=-1e3,json_name='D',"
        "(confluent.field_meta)={tags:['a'],params<key:'k'>}];repeated group G=2{optional bytes "
        "b=3[default='\\0'];}extensions 9 to 10;}extend N{optional N n=9;}";
    seed_schemas(SCHEMA_PROTOBUF, proto3, proto3, BYTES("\0\x0A\2\x08\2\x22\2\x08\2\x2A\2\2\3"));
    seed_schemas(SCHEMA_PROTOBUF, proto2, proto2, BYTES("\2\0\x13\x1A\0\x14\x4A\0"));
    seed_schemas(SCHEMA_PROTOBUF, "edition='2023';import public 'other';message O{N n=1;}", proto2,
                 BYTES("\0"));
}
