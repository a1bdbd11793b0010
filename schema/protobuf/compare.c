/* schema/protobuf/compare.c: the changes to a Protobuf schema that keep its data readable.
 *
 * Messages are matched by name and fields by number. Rules have Confluent's names. */
#include "schema/protobuf/wire.h"

struct comparison {
    const struct proto_pool *reader;
    const struct proto_pool *writer;
    struct findings *findings;
};

static bool judge_messages(void *context, struct pair pair);

static bool message_reads(struct comparison *comparison, const struct proto_node *reader,
                          const struct proto_node *writer)
{
    return findings_judge(comparison->findings, (struct pair){reader, writer}, judge_messages,
                          comparison);
}

/* One type for all those that are encoded alike. */
static int32_t family_of(int32_t type)
{
    switch (type) {
    case TYPE_INT64:
    case TYPE_UINT32:
    case TYPE_UINT64:
    case TYPE_BOOL:
    case TYPE_ENUM:
        return TYPE_INT32;
    case TYPE_SINT64:
        return TYPE_SINT32;
    case TYPE_SFIXED32:
        return TYPE_FIXED32;
    case TYPE_SFIXED64:
        return TYPE_FIXED64;
    case TYPE_BYTES:
        return TYPE_STRING;
    default:
        return type;
    }
}

static struct str type_text(const struct proto_node *field)
{
    if (proto_is_map(field)) {
        return STR("a map");
    }
    return field->output.node != NULL ? field->output.node->full_name
                                      : str_from(proto_type_name(field->type));
}

static bool type_reads(struct comparison *comparison, const struct proto_node *reader,
                       const struct proto_node *writer)
{
    struct findings *findings = comparison->findings;
    bool is_message = reader->type == TYPE_MESSAGE || reader->type == TYPE_GROUP;
    bool was_message = writer->type == TYPE_MESSAGE || writer->type == TYPE_GROUP;
    const char *rule;

    if (is_message != was_message || proto_is_map(reader) != proto_is_map(writer)) {
        rule = "FIELD_KIND_CHANGED";
    } else if (family_of(reader->type) != family_of(writer->type)) {
        rule = "FIELD_SCALAR_KIND_CHANGED";
    } else if (!is_message) {
        return true;
    } else if (proto_is_map(reader) || str_equal(reader->output.name, writer->output.name)) {
        return message_reads(comparison, reader->output.node, writer->output.node);
    } else {
        rule = "FIELD_NAMED_TYPE_CHANGED";
    }
    return findings_add(findings, rule, "field %d is %.*s in %s, but %.*s in %s", reader->number,
                        STR_ARG(type_text(reader)), findings->reader, STR_ARG(type_text(writer)),
                        findings->writer);
}

static const struct proto_node *field_numbered(const struct proto_pool *pool,
                                               const struct proto_node *message, int32_t number)
{
    const struct proto_node *field = proto_numbered(pool, message, number);
    return field != NULL && field->kind == PROTO_FIELD ? field : NULL;
}

static bool has_oneof(const struct proto_pool *pool, const struct proto_node *message,
                      const struct proto_node *oneof)
{
    const struct proto_node *member = proto_member(pool, message, oneof->name);
    return member != NULL && member->kind == PROTO_ONEOF;
}

/* Two fields that could both be set must not come to share a oneof. `first` is the writer's field
 * for the first member of the reader's oneof that has one. */
static bool move_reads(struct comparison *comparison, const struct proto_node *reader,
                       const struct proto_node *writer, const struct proto_node *first)
{
    struct findings *findings = comparison->findings;
    if (has_oneof(comparison->writer, writer->parent, reader->oneof)) {
        return (writer->oneof != NULL && str_equal(writer->oneof->name, reader->oneof->name)) ||
               findings_add(findings, "FIELD_MOVED_TO_EXISTING_ONEOF",
                            "field %d is in the oneof %.*s in %s, but outside it in %s",
                            reader->number, STR_ARG(reader->oneof->name), findings->reader,
                            findings->writer);
    }
    return writer == first || (writer->oneof != NULL && writer->oneof == first->oneof) ||
           findings_add(findings, "MULTIPLE_FIELDS_MOVED_TO_ONEOF",
                        "fields %d and %d share a oneof in %s, but can both be set in %s",
                        first->number, writer->number, findings->reader, findings->writer);
}

static bool field_reads(struct comparison *comparison, const struct proto_node *reader,
                        const struct proto_node *writer)
{
    struct findings *findings = comparison->findings;
    if (reader->label == LABEL_REQUIRED && (writer == NULL || writer->label != LABEL_REQUIRED)) {
        return findings_add(findings, "REQUIRED_FIELD_ADDED",
                            "%s requires field %d, and %s does not", findings->reader,
                            reader->number, findings->writer);
    }
    if (writer == NULL) {
        return true;
    }
    if (!type_reads(comparison, reader, writer)) {
        return false;
    }
    return (reader->label == LABEL_REPEATED) == (writer->label == LABEL_REPEATED) ||
           wire_type_of(reader->type) == WIRE_SIZED ||
           findings_add(findings, "FIELD_NUMERIC_LABEL_CHANGED", "field %d is repeated only in %s",
                        reader->number,
                        reader->label == LABEL_REPEATED ? findings->reader : findings->writer);
}

static bool may_be_dropped(struct comparison *comparison, const struct proto_node *reader,
                           const struct proto_node *field)
{
    struct findings *findings = comparison->findings;
    if (field->label == LABEL_REQUIRED) {
        return findings_add(findings, "REQUIRED_FIELD_REMOVED",
                            "field %d is required in %s, and missing from %s", field->number,
                            findings->writer, findings->reader);
    }
    return field->oneof == NULL || !has_oneof(comparison->reader, reader, field->oneof) ||
           findings_add(findings, "ONEOF_FIELD_REMOVED",
                        "field %d is in the oneof %.*s in %s, and missing from %s", field->number,
                        STR_ARG(field->oneof->name), findings->writer, findings->reader);
}

static bool judge_messages(void *context, struct pair pair)
{
    struct comparison *comparison = context;
    struct findings *findings = comparison->findings;
    const struct proto_node *reader = pair.reader;
    const struct proto_node *writer = pair.writer;
    const struct proto_node *oneof = NULL;
    const struct proto_node *first = NULL;
    bool holds = true;

    PROTO_FOR_EACH (reader, PROTO_FIELD, field) {
        const struct proto_node *old = field_numbered(comparison->writer, writer, field->number);
        size_t mark = findings_enter(findings, ".", field->name);
        holds &= findings_spend(findings, 1) && field_reads(comparison, field, old);
        if (old != NULL && field->oneof != NULL) {
            first = field->oneof == oneof ? first : old;
            oneof = field->oneof;
            holds &= move_reads(comparison, field, old, first);
        }
        findings_leave(findings, mark);
    }
    PROTO_FOR_EACH (writer, PROTO_FIELD, old) {
        if (findings_spend(findings, 1) &&
            field_numbered(comparison->reader, reader, old->number) == NULL) {
            size_t mark = findings_enter(findings, ".", old->name);
            holds &= may_be_dropped(comparison, reader, old);
            findings_leave(findings, mark);
        }
    }
    return holds;
}

static bool messages_read(struct comparison *comparison, const struct proto_node *reader,
                          const struct proto_node *writer)
{
    struct findings *findings = comparison->findings;
    bool holds = true;
    PROTO_FOR_EACH (writer, PROTO_MESSAGE, old) {
        if (old->is_inline) {
            continue;
        }
        const struct proto_node *message = proto_member(comparison->reader, reader, old->name);
        size_t mark = findings_enter(findings, ".", old->name);
        if (message == NULL || message->kind != PROTO_MESSAGE) {
            holds =
                findings_add(findings, "MESSAGE_REMOVED", "%s has this message, and %s does not",
                             findings->writer, findings->reader);
        } else {
            holds &= message_reads(comparison, message, old);
            holds &= messages_read(comparison, message, old);
        }
        findings_leave(findings, mark);
    }
    return holds;
}

bool proto_can_read(const struct schema *reader, const struct schema *writer,
                    struct findings *findings)
{
    struct comparison comparison = {reader->model, writer->model, findings};
    const struct proto_node *file = comparison.reader->root;
    const struct proto_node *old = comparison.writer->root;

    if (!str_equal(file->full_name, old->full_name)) {
        return findings_add(findings, "PACKAGE_CHANGED",
                            "the package is '%.*s' in %s, '%.*s' in %s", STR_ARG(file->full_name),
                            findings->reader, STR_ARG(old->full_name), findings->writer);
    }
    return messages_read(&comparison, file, old);
}
