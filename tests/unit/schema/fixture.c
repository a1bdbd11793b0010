#include "tests/unit/schema/fixture.h"

#include "base/vec.h"

static struct arena arena;
static VEC(struct schema *) schemas;

const char *quoted(const char *text)
{
    char *copy = (char *)arena_copy_str(&arena, str_from(text)).data;
    for (char *c = copy; (c = strchr(c, '\'')) != NULL;) {
        *c = '"';
    }
    return copy;
}

const struct schema_source *source_with(enum schema_type type, const char *const *texts)
{
    struct schema_source *source = ARENA_NEW(&arena, struct schema_source);
    struct schema_import *imports = ARENA_ARRAY(&arena, struct schema_import, 4);
    *source = (struct schema_source){type, str_from(quoted(texts[0])), imports};
    for (texts++; *texts != NULL; texts += 2) {
        imports[source->import_count++] =
            (struct schema_import){str_from(texts[0]), source_of(type, texts[1])};
    }
    return source;
}

const struct schema *parsed(const struct schema_source *source)
{
    struct schema *schema;
    struct error error;
    cr_assert_eq(schema_parse(source, SCHEMA_IS_NEW, &schema, &error), 0, "%s in: %.500s",
                 error.message, source->text.data);
    VEC_PUSH(&schemas, schema);
    return schema;
}

const char *refusal(const struct schema_source *source)
{
    struct schema *schema;
    struct error error;
    cr_assert_lt(schema_parse(source, SCHEMA_IS_NEW, &schema, &error), 0, "accepted: %.500s",
                 source->text.data);
    return arena_format(&arena, "%s", error.message).data;
}

const char *verdict(const struct schema_source *reader, const struct schema_source *writer)
{
    struct findings findings = {.reader = "new", .writer = "old"};
    bool can_read = schema_can_read(parsed(reader), parsed(writer), &findings);
    cr_assert_eq(can_read, findings.count == 0 && !findings.is_exhausted);
    const char *reason = findings.is_exhausted ? "exhausted" : findings.messages[0];
    const char *kept = arena_format(&arena, "%s", can_read ? "" : reason).data;
    findings_fini(&findings);
    return kept;
}

const char *decoded(const struct schema_source *source, struct bytes payload)
{
    struct buffer out = {0};
    struct error error;
    int rc =
        schema_decode(parsed(source), payload, &(size_t){SCHEMA_MAX_DECODED_BYTES}, &out, &error);
    const char *kept =
        arena_format(&arena, "%s%s", rc < 0 ? "!" : "", rc < 0 ? error.message : buffer_text(&out))
            .data;
    buffer_fini(&out);
    return kept;
}

void check_evolutions(enum schema_type type, const char *before, const char *after,
                      const struct evolution *rows, size_t count)
{
    for (const struct evolution *row = rows; row < rows + count; row++) {
        const struct schema_source *reader =
            source_of(type, arena_format(&arena, "%s%s%s", before, row->reader, after).data);
        const struct schema_source *writer =
            source_of(type, arena_format(&arena, "%s%s%s", before, row->writer, after).data);
        const char *found = verdict(reader, writer);
        cr_expect(row->rule != NULL ? str_has_prefix(str_from(found), str_from(row->rule))
                                    : found[0] == '\0',
                  "from %s to %s: expected '%s', got '%s'", row->writer, row->reader,
                  row->rule != NULL ? row->rule : "", found);
        cr_expect_str_empty(verdict(reader, reader), "%s", row->reader);
        cr_expect_str_empty(verdict(writer, writer), "%s", row->writer);
    }
}
