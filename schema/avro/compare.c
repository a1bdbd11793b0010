/* schema/avro/compare.c: the schema resolution rules of the Avro specification.
 *
 * Rules have the names that Apache Avro's checker gives them. */
#include "schema/avro/avro.h"

static bool judge(void *context, struct pair pair);

static bool reads(struct findings *findings, const struct avro_type *reader,
                  const struct avro_type *writer)
{
    /* Only named types can be met twice, so only they need to be remembered. */
    if (avro_is_named(reader) && reader->kind == writer->kind) {
        return findings_judge(findings, (struct pair){reader, writer}, judge, findings);
    }
    findings->depth++;
    bool can_read = findings_spend(findings, 1) && judge(findings, (struct pair){reader, writer});
    findings->depth--;
    return can_read;
}

static bool promotes(enum avro_kind writer, enum avro_kind reader)
{
    if (writer == AVRO_BYTES || writer == AVRO_STRING) {
        return reader == AVRO_BYTES || reader == AVRO_STRING;
    }
    return writer >= AVRO_INT && writer < reader && reader <= AVRO_DOUBLE;
}

static bool names_match(struct findings *findings, const struct avro_type *reader,
                        const struct avro_type *writer)
{
    findings_spend(findings, reader->alias_count);
    for (size_t i = 0; i < reader->alias_count; i++) {
        if (str_equal(reader->aliases[i], writer->full_name)) {
            return true;
        }
    }
    return str_equal(reader->name, writer->name);
}

static bool field_reads(struct findings *findings, const struct avro_field *field,
                        const struct avro_type *writer)
{
    const struct avro_field *written = map_get(&writer->members, str_bytes(field->name));
    const json_t *aliases = json_object_get(field->node, "aliases");

    findings_spend(findings, 1 + json_array_size(aliases));
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        const struct avro_field *aliased =
            map_get(&writer->members, str_bytes(json_str(json_array_get(aliases, i))));
        if (aliased != NULL && written != NULL && aliased != written) {
            return findings_add(
                findings, "AMBIGUOUS_ALIAS", "this field of %s matches both %.*s and %.*s in %s",
                findings->reader, STR_ARG(written->name), STR_ARG(aliased->name), findings->writer);
        }
        written = aliased != NULL ? aliased : written;
    }
    if (written != NULL) {
        return reads(findings, field->type, written->type);
    }
    return json_object_get(field->node, "default") != NULL ||
           findings_add(findings, "READER_FIELD_MISSING_DEFAULT_VALUE",
                        "the field '%.*s' has no default in %s, and is missing from %s",
                        STR_ARG(field->name), findings->reader, findings->writer);
}

static bool record_reads(struct findings *findings, const struct avro_type *reader,
                         const struct avro_type *writer)
{
    bool can_read = true;
    for (size_t i = 0; i < reader->count && !findings->is_exhausted; i++) {
        size_t mark = findings_enter(findings, ".", reader->fields[i].name);
        can_read &= field_reads(findings, &reader->fields[i], writer);
        findings_leave(findings, mark);
    }
    return can_read;
}

static bool enum_reads(struct findings *findings, const struct avro_type *reader,
                       const struct avro_type *writer)
{
    if (json_is_string(json_object_get(reader->node, "default"))) {
        return true;
    }
    bool can_read = findings_spend(findings, writer->count);
    for (size_t i = 0; i < writer->count; i++) {
        struct str symbol = avro_symbol(writer, i);
        if (map_get(&reader->members, str_bytes(symbol)) == NULL) {
            can_read =
                findings_add(findings, "MISSING_ENUM_SYMBOLS",
                             "the enum in %s has no default, and lacks the symbol %.*s of %s",
                             findings->reader, STR_ARG(symbol), findings->writer);
        }
    }
    return can_read;
}

static bool union_reads(struct findings *findings, const struct avro_type *reader,
                        const struct avro_type *writer)
{
    const struct avro_type *nearest = NULL;
    bool can_read = false;

    findings->trials++;
    for (size_t i = 0; i < reader->count && !can_read && findings_spend(findings, 1); i++) {
        const struct avro_type *branch = reader->branches[i];
        bool is_alike = branch->kind == writer->kind;
        if (is_alike && avro_is_named(branch) && !names_match(findings, branch, writer)) {
            continue;
        }
        can_read = reads(findings, branch, writer);
        nearest = is_alike ? branch : nearest;
    }
    findings->trials--;

    if (can_read || findings->trials > 0) {
        return can_read;
    }
    if (nearest != NULL) {
        reads(findings, nearest, writer);
        return false;
    }
    return findings_add(findings, "MISSING_UNION_BRANCH",
                        "no branch of the union in %s reads the %.*s in %s", findings->reader,
                        STR_ARG(avro_label(writer)), findings->writer);
}

static bool judge(void *context, struct pair pair)
{
    struct findings *findings = context;
    const struct avro_type *reader = pair.reader;
    const struct avro_type *writer = pair.writer;

    if (writer->kind == AVRO_UNION) {
        bool can_read = true;
        for (size_t i = 0; i < writer->count && !findings->is_exhausted; i++) {
            can_read &= reads(findings, reader, writer->branches[i]);
        }
        return can_read;
    }
    if (reader->kind == AVRO_UNION) {
        return union_reads(findings, reader, writer);
    }
    if (reader->kind != writer->kind) {
        return promotes(writer->kind, reader->kind) ||
               findings_add(findings, "TYPE_MISMATCH", "%.*s in %s cannot read %.*s in %s",
                            STR_ARG(avro_label(reader)), findings->reader,
                            STR_ARG(avro_label(writer)), findings->writer);
    }
    if (avro_is_named(reader) && !names_match(findings, reader, writer)) {
        return findings_add(findings, "NAME_MISMATCH", "%.*s in %s has no alias for %.*s in %s",
                            STR_ARG(reader->full_name), findings->reader,
                            STR_ARG(writer->full_name), findings->writer);
    }
    switch (reader->kind) {
    case AVRO_ARRAY:
    case AVRO_MAP:
        return reads(findings, reader->item, writer->item);
    case AVRO_RECORD:
        return record_reads(findings, reader, writer);
    case AVRO_ENUM:
        return enum_reads(findings, reader, writer);
    case AVRO_FIXED:
        return reader->count == writer->count ||
               findings_add(findings, "FIXED_SIZE_MISMATCH", "%.*s has %zu bytes in %s, %zu in %s",
                            STR_ARG(reader->name), reader->count, findings->reader, writer->count,
                            findings->writer);
    default:
        return true;
    }
}

bool avro_can_read(const struct schema *reader, const struct schema *writer,
                   struct findings *findings)
{
    const struct avro_type *root = ((const struct avro_schema *)reader->model)->root;
    size_t mark = findings_enter(findings, "", root->name);
    bool can_read = reads(findings, root, ((const struct avro_schema *)writer->model)->root);
    findings_leave(findings, mark);
    return can_read;
}
