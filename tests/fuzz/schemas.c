/* tests/fuzz/schemas.c: whatever parses must parse again as it is stored, and decode to JSON. */
#include "tests/fuzz/schemas.h"

#include "base/base64.h"
#include "schema/json_text.h"

static struct schema *parse(const struct schema_source *source, enum schema_rigor rigor)
{
    struct schema *schema;
    struct error error;
    schema_parse(source, rigor, &schema, &error);
    return schema;
}

static void check_stored(const struct schema *schema, struct schema_source source)
{
    source.text = schema->canonical;
    struct schema *again = parse(&source, SCHEMA_IS_STORED);
    ASSERT(again != NULL && str_equal(again->normalized, schema->normalized));
    schema_free(again);
}

static void check_rendering(const struct schema *schema)
{
    struct buffer out = {0};
    struct error error;
    if (schema->type == SCHEMA_AVRO && schema_render(schema, &out, &error) == 0) {
        json_t *value = json_text_load(buffer_str(&out), JSON_IS_STRICT, &error);
        ASSERT(value != NULL || strstr(error.message, "nested more than") != NULL);
        json_decref(value);
    }
    buffer_fini(&out);
}

static void check_decoding(const struct schema *schema, struct bytes payload)
{
    struct buffer out = {0};
    struct error error;
    if (schema_decode(schema, payload, &(size_t){SCHEMA_MAX_DECODED_BYTES}, &out, &error) == 0) {
        json_t *value = json_text_load(buffer_str(&out), JSON_IS_STRICT, &error);
        ASSERT(value != NULL || strstr(error.message, "NUL byte in object key") != NULL);
        json_decref(value);
    }
    buffer_fini(&out);
}

void fuzz_schemas(enum schema_type type, struct bytes input)
{
    struct str rest = bytes_str(input);
    struct schema_source first = {type, STR("")};
    struct schema_source second = {type, STR("")};
    str_split(&rest, 1, &first.text);
    str_split(&rest, 1, &second.text);

    struct schema *writer = parse(&second, SCHEMA_IS_NEW);
    struct schema_import import = {STR("other"), &second};
    struct schema *reader = parse(&first, SCHEMA_IS_NEW);
    if (reader == NULL && writer != NULL) {
        first = (struct schema_source){type, first.text, &import, 1};
        reader = parse(&first, SCHEMA_IS_NEW);
    }
    if (reader != NULL) {
        struct findings findings = {.reader = "one", .writer = "the other"};
        check_stored(reader, first);
        check_rendering(reader);
        check_decoding(reader, str_bytes(rest));
        bool can_read = schema_can_read(reader, writer != NULL ? writer : reader, &findings);
        ASSERT(can_read == (findings.count == 0 && !findings.is_exhausted));
        findings_fini(&findings);
    }
    schema_free(reader);
    schema_free(writer);
}

static void append_schema(struct buffer *seed, const char *text)
{
    for (; *text != '\0'; text++) {
        put_byte(seed, *text == '\'' ? '"' : (unsigned char)*text);
    }
}

void seed_schemas(enum schema_type type, const char *first, const char *second,
                  struct bytes payload)
{
    struct buffer seed = {0};
    append_schema(&seed, first);
    struct schema *schema = parse(&(struct schema_source){type, buffer_str(&seed)}, SCHEMA_IS_NEW);
    put_byte(&seed, 1);
    append_schema(&seed, second);
    put_byte(&seed, 1);
    buffer_append(&seed, payload.data, payload.size);
    fuzz_seed(&seed);
    if (schema != NULL && type == SCHEMA_PROTOBUF) {
        base64_encode(schema->descriptor, &seed);
        fuzz_seed(&seed);
    }
    schema_free(schema);
    buffer_fini(&seed);
}
