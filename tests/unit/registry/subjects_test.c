/* The registry's API, against the real binary. */
#include "tests/unit/registry/fixture.h"

#define ENUM "{'type':'enum','name':'E','symbols':['A']}"
#define USER RECORD("{'name':'e','type':'E'}")
#define REFERENCE(version) ",'references':[{'name':'E','subject':'a/e','version':" version "}]"

TestSuite(subjects, .init = start_registry, .fini = stop_registry);

Test(subjects, ids_are_global_and_go_by_content)
{
    cr_assert_eq(register_schema_as("a", RECORD(NEEDED("x")), ""), 1);
    cr_assert_eq(register_schema_as("a", " " RECORD("{'type':{'type':'int'},'name':'x'}"), ""), 1);
    cr_assert_eq(register_schema_as("a", RECORD(OPTIONAL("x")), ""), 2);
    cr_assert_eq(register_schema_as("b", RECORD(NEEDED("x")), ""), 1);

    assert_get("/subjects", "['a','b']");
    assert_get("/subjects?offset=1&limit=-1&deleted=False&subject=", "['b']");
    assert_get("/subjects/a/versions", "[1,2]");
    assert_get("//subjects/a/versions/latest/schema/", RECORD(OPTIONAL("x")));
    assert_get("/schemas/ids/1/subjects", "['a','b']");
    assert_get("/confluent/schemas/ids/2/versions", "[{'subject':'a','version':2}]");
    assert_get("/apis/ccompat/v7/schemas/types", "['AVRO','JSON','PROTOBUF']");
    assert_get("/associations/resources/-/orders?resourceType=topic", "[]");

    struct reply found = post_schema("/subjects/a", RECORD(NEEDED("x")), "");
    cr_assert_str_eq(reply_at(found, "version"), "1");
    char *target = xformat("/schemas/guids/%s/ids", reply_at(found, "guid"));
    assert_get(target, "[{'context':'.','id':1}]");
    free(target);
    cr_assert_str_eq(reply_at(http_ok(registry, "GET", "/schemas?latestOnly=true", NULL), "#"),
                     "2");
}

Test(subjects, a_format_is_followed_or_refused)
{
    const char *resolved = RECORD("{'name':'e','type':" ENUM "}");
    register_schema_as("a%2Fe", ENUM, "");
    register_schema_as("u", USER, REFERENCE("1"));
    assert_get("/schemas/ids/2/schema", USER);
    assert_get("/schemas/ids/2/schema?format=resolved", resolved);
    assert_get("/subjects/u/versions/1/schema?format=resolved", resolved);
    assert_get("/schemas/ids/1/schema?format=resolved", ENUM);
    struct reply found = post_schema("/subjects/u?format=resolved", USER, REFERENCE("1"));
    cr_assert(strstr(reply_at(found, "schema"), "symbols") != NULL, "%s", found.body);
    assert_fails("GET", "/schemas/ids/2?format=ignore_extensions", NULL, 400);
    assert_fails("GET", "/schemas?format=resolved", NULL, 400);

    register_schema_as("j", "true", ",'schemaType':'JSON'");
    register_schema_as(
        "k", "{'$ref':'j'}",
        ",'schemaType':'JSON','references':[{'name':'j','subject':'j','version':1}]");
    assert_refused(http_ask(registry, "GET", "/schemas/ids/4?format=resolved", NULL), 400, "Avro");
}

Test(subjects, a_large_body_gets_the_same_answers_as_a_small_one)
{
    char *schema = xformat("{'type':'int','doc':'%0100000d'}", 0);
    char *metadata = xformat(",'metadata':{'a':'%01100000d'}", 0);
    cr_assert_eq(register_schema_as("s", schema, ""), 1);
    cr_assert_str_eq(reply_at(post_schema("/subjects/s", schema, ""), "id"), "1");
    assert_refused(post_schema("/subjects/s/versions", schema, metadata), 42201, "metadata");
    assert_refused(post_schema("/subjects/s/versions", schema, ",?"), 400, "line 1");
    free(schema);
    free(metadata);
}

Test(subjects, bad_requests_get_their_codes)
{
    register_schema_as("a", "'int'", "");
    assert_refused(post_schema("/subjects/b", "'int'", ""), 40401, "'b'");
    assert_refused(post_schema("/subjects/a", "'long'", ""), 40403, "");
    assert_refused(post_schema("/subjects/a/versions", "'lng'", ""), 42201, "'lng' is not a type");
    assert_refused(post_schema("/subjects/a/versions", "'int'", ",'schemaType':'XML'"), 42201,
                   "AVRO");
    assert_refused(post_schema("/subjects/a/versions", USER, REFERENCE("1")), 42201, "'a/e'");
    assert_refused(post_schema("/subjects/a%0Ab/versions", "'int'", ""), 42208, "control");
    assert_refused(post_schema("/subjects/a/versions", "{}", ",'schemaType':'JSON'"), 409,
                   "SCHEMA_TYPE_CHANGED");
    assert_fails("POST", "/subjects/a/versions", "{'schema': {}}", 42201);
    assert_refused(post_schema("/subjects/a/versions", "'int'", ",'schemaTagsToAdd':[{}]"), 42201,
                   "tags");
    assert_fails("GET", "/subjects/a/versions/2", NULL, 40402);
    assert_fails("GET", "/subjects/a/versions/0", NULL, 42202);
    assert_fails("GET", "/schemas/ids/4294967297", NULL, 40403);
    assert_fails("PUT", "/config", "{'compatibility':'SOME'}", 42203);
    assert_fails("PUT", "/config", "{'compatibility':'NONE','alias':'b'}", 42203);
    assert_fails("PUT", "/mode", "{'mode':'SOME'}", 42204);
    cr_assert_eq(http_ask(registry, "POST", "/subjects/a/versions", "{").status, 400);
}

Test(subjects, each_level_checks_its_directions_and_versions)
{
    /* Each subject has two versions. The candidates break one direction of one of them. */
    static const char *const levels[] = {
        "NONE", "BACKWARD",       "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE",
        "FULL", "FULL_TRANSITIVE"};
    static const char *const candidates[][2] = {
        {RECORD(NEEDED("a") "," NEEDED("c") "," NEEDED("new")), "ynnyynn"},
        {RECORD(NEEDED("a") "," NEEDED("b") "," NEEDED("c")), "yynyyyn"},
        {RECORD(NEEDED("a")), "yyynnnn"},
        {RECORD(NEEDED("c")), "yyyynyn"},
    };
    register_schema_as("s", RECORD(NEEDED("a") "," NEEDED("c")), "");
    register_schema_as("s", RECORD(OPTIONAL("a") "," OPTIONAL("b") "," NEEDED("c")), "");
    for (size_t l = 0; l < COUNT_OF(levels); l++) {
        char *body = xformat("{'compatibility':'%s'}", levels[l]);
        cr_assert_str_eq(ask("PUT", l < 3 ? "/config" : "/config/s", body), body);
        free(body);
        for (size_t c = 0; c < COUNT_OF(candidates); c++) {
            struct reply reply =
                post_schema("/compatibility/subjects/s/versions", candidates[c][0], "");
            cr_expect_str_eq(reply_at(reply, "is_compatible"),
                             candidates[c][1][l] == 'y' ? "true" : "false", "%s, %zu", levels[l],
                             c);
        }
    }
    assert_refused(post_schema("/subjects/s/versions", candidates[1][0], ""), 409,
                   "at R.b: the field 'b' has no default in the new schema, and is missing from "
                   "version 1");
    cr_assert_str_eq(ask("DELETE", "/config/s", NULL), "{'compatibilityLevel':'FULL_TRANSITIVE'}");
    assert_fails("GET", "/config/s", NULL, 40408);
    assert_get("/config/s?defaultToGlobal=True", "{'compatibilityLevel':'BACKWARD_TRANSITIVE'}");
}

Test(subjects, a_check_explains_itself_when_asked)
{
    const char *latest = "/compatibility/subjects/s/versions/latest";
    cr_assert_str_eq(reply_at(post_schema(latest, "'int'", ""), "is_compatible"), "true");
    assert_refused(post_schema("/compatibility/subjects/s/versions/1", "'int'", ""), 40402, "");
    assert_refused(post_schema(latest, "{", ""), 42201, "line 1");
    struct reply reply = post_schema("/compatibility/subjects/s/versions?verbose=true", "{", "");
    cr_assert_str_eq(reply_at(reply, "is_compatible"), "false");
    cr_assert_str_eq(reply_at(reply, "messages.#"), "1");
}

Test(subjects, deletion_is_soft_and_then_permanent)
{
    register_schema_as("s", "'int'", "");
    register_schema_as("s", "'long'", "");
    assert_fails("DELETE", "/subjects/s/versions/2?permanent=true", NULL, 40407);
    cr_assert_str_eq(ask("DELETE", "/subjects/s/versions/latest", NULL), "2");
    assert_fails("DELETE", "/subjects/s/versions/2", NULL, 40406);
    assert_get("/schemas/ids/2/schema", "'long'");
    assert_get("/subjects/s/versions?deletedOnly=true", "[2]");

    /* This could not read the deleted version. */
    cr_assert_eq(register_schema_as("s", "['int','null']", ""), 3);
    assert_get("/subjects/s/versions", "[1,3]");
    assert_fails("DELETE", "/subjects/s?permanent=true", NULL, 40405);
    cr_assert_str_eq(ask("DELETE", "/subjects/s", NULL), "[1,3]");
    assert_fails("DELETE", "/subjects/s", NULL, 40404);
    assert_get("/subjects", "[]");
    assert_get("/subjects?deleted=true", "['s']");
    cr_assert_str_eq(ask("DELETE", "/subjects/s?permanent=true", NULL), "[1,2,3]");
    assert_fails("GET", "/schemas/ids/1", NULL, 40403);
    cr_assert_eq(register_schema_as("s", "'int'", ""), 4);
    assert_get("/subjects/s/versions", "[1]");
}

Test(subjects, a_referenced_version_stays)
{
    register_schema_as("a%2Fe", ENUM, "");
    cr_assert_eq(register_schema_as("user", USER, REFERENCE("-1")), 2);
    cr_assert_eq(register_schema_as("user", USER, REFERENCE("1")), 2);
    assert_get("/subjects/a%2Fe/versions/1/referencedby", "[2]");
    assert_fails("DELETE", "/subjects/a%2Fe/versions/1", NULL, 42206);
    assert_fails("DELETE", "/subjects/a%2Fe", NULL, 42206);
    ask("DELETE", "/subjects/user", NULL);
    ask("DELETE", "/subjects/a%2Fe", NULL);
    assert_fails("DELETE", "/subjects/a%2Fe?permanent=true", NULL, 42206);
}

Test(subjects, modes_forbid_changes_or_take_ids)
{
    register_schema_as("s", "'int'", "");
    assert_refused(post_schema("/subjects/s/versions", "'long'", ",'id':7"), 42205, "IMPORT");
    ask("PUT", "/mode/s", "{'mode':'READONLY'}");
    cr_assert_eq(register_schema_as("s", "'int'", ""), 1);
    assert_refused(post_schema("/subjects/s/versions", "'long'", ""), 42205, "READONLY");
    assert_fails("DELETE", "/subjects/s", NULL, 42205);
    assert_fails("PUT", "/mode/s", "{'mode':'IMPORT'}", 42205);

    ask("PUT", "/mode/s?force=true", "{'mode':'IMPORT'}");
    cr_assert_eq(register_schema_as("s", "'string'", ",'id':70,'version':5"), 70);
    cr_assert_eq(register_schema_as("s", "'string'", ",'id':70,'version':5"), 70);
    assert_refused(post_schema("/subjects/s/versions", "'null'", ",'id':1"), 42205,
                   "another schema");
    assert_get("/subjects/s/versions", "[1,5]");
    ask("DELETE", "/mode/s", NULL);
    assert_fails("GET", "/mode/s", NULL, 40409);
    cr_assert_eq(register_schema_as("s", "'bytes'", ""), 71);
}

Test(subjects, metadata_is_echoed_and_inherited)
{
    register_schema_as("s", "'int'", ",'metadata':{'properties':{'owner':'a'}}");
    cr_assert_eq(register_schema_as("s", "'int'", ""), 1);
    cr_assert_eq(register_schema_as("s", "'long'", ""), 2);
    struct reply reply = http_ok(registry, "GET", "/schemas/ids/2", NULL);
    cr_assert_str_eq(reply_at(reply, "metadata.properties.owner"), "a");
}

Test(subjects, protobuf_goes_in_and_out_in_both_forms)
{
    const char *type = ",'schemaType':'PROTOBUF'";
    register_schema_as("text", "syntax='proto3'; message M { int32 a = 1; }", type);
    const char *descriptor = ask("GET", "/schemas/ids/1/schema?format=serialized", NULL);
    cr_assert_null(strchr(descriptor, ' '));
    cr_assert_eq(register_schema_as("binary", descriptor, type), 1);
    assert_get("/subjects/binary/versions/1/schema",
               "syntax = 'proto3';\n\nmessage M {\n  int32 a = 1;\n}");
}

Test(subjects, registrations_that_overlap_get_distinct_ids)
{
    struct http_link links[8];
    unsigned seen = 0;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        char *target = xformat("/subjects/s%zu/versions", i);
        char *body = xformat("{'schema':'{\\'maximum\\':%zu}','schemaType':'JSON'}", i);
        links[i] = http_link_open(registry->http_port);
        http_link_send(&links[i], "POST", target, body);
        free(target);
        free(body);
    }
    http_link_close(&links[0]); /* A client that leaves must not hold up the others. */
    for (size_t i = 1; i < COUNT_OF(links); i++) {
        unsigned bit = 1U << (reply_at(http_link_receive(&links[i]), "id")[0] - '0');
        cr_assert_eq(seen & bit, 0);
        seen |= bit;
        http_link_close(&links[i]);
    }
}
