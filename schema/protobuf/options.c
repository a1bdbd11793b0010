/* schema/protobuf/options.c: serializes the options of a .proto text. The value of an option that
 * is a message is written in Protobuf's text format. */
#include "schema/protobuf/lexer.h"
#include "schema/protobuf/wire.h"

static const char *const options_types[PROTO_KIND_COUNT] = {
    [PROTO_FILE] = "google.protobuf.FileOptions",
    [PROTO_MESSAGE] = "google.protobuf.MessageOptions",
    [PROTO_FIELD] = "google.protobuf.FieldOptions",
    [PROTO_EXTENSION] = "google.protobuf.FieldOptions",
    [PROTO_ONEOF] = "google.protobuf.OneofOptions",
    [PROTO_ENUM] = "google.protobuf.EnumOptions",
    [PROTO_VALUE] = "google.protobuf.EnumValueOptions",
    [PROTO_SERVICE] = "google.protobuf.ServiceOptions",
    [PROTO_METHOD] = "google.protobuf.MethodOptions",
    [PROTO_EXTENSION_RANGE] = "google.protobuf.ExtensionRangeOptions",
};

struct interpreter {
    struct lexer lexer;
    const struct proto_pool *pool;
    struct str scope;
    bool is_unknown;
    int depth;
};

static void encode_value(struct interpreter *interpreter, const struct proto_node *field,
                         struct buffer *out);

struct proto_node *proto_options_type(const struct proto_pool *pool, const struct proto_node *node)
{
    struct proto_node *type =
        map_get(&pool->symbols, str_bytes(str_from(options_types[node->kind])));
    return type != NULL && type->kind == PROTO_MESSAGE ? type : NULL;
}

/* A field's name, or an extension's between `opener` and `closer`. NULL after a failure. */
static const struct proto_node *take_field(struct interpreter *interpreter,
                                           const struct proto_node *type, const char *opener,
                                           const char *closer)
{
    struct lexer *lexer = &interpreter->lexer;
    const struct proto_node *field;
    struct str name;

    if (++interpreter->depth > PROTO_MAX_NESTING) {
        lexer_fail(lexer, "an option is nested more than %d deep", PROTO_MAX_NESTING);
    }
    if (lexer_accept(lexer, opener)) {
        name = lexer_take_name(lexer, "the name of an extension");
        field = proto_look_up(interpreter->pool, interpreter->scope, name, false);
        interpreter->is_unknown = field == NULL || field->kind != PROTO_EXTENSION;
        field = interpreter->is_unknown || field->input.node != type ? NULL : field;
        lexer_expect(lexer, closer);
    } else {
        name = lexer_take_word(lexer, "the name of a field");
        field = proto_member(interpreter->pool, type, name);
        field = field != NULL && field->kind == PROTO_FIELD ? field : NULL;
    }
    if (field == NULL) {
        lexer_fail(lexer, "'%.*s' is not among the %.*s", STR_ARG(name), STR_ARG(type->name));
    }
    return lexer->has_failed ? NULL : field;
}

static void encode_member(struct interpreter *interpreter, const struct proto_node *type,
                          struct buffer *out)
{
    struct lexer *lexer = &interpreter->lexer;
    const struct proto_node *field = take_field(interpreter, type, "[", "]");
    if (field == NULL) {
        return;
    }
    lexer_accept(lexer, ":");
    if (field->label == LABEL_REPEATED && lexer_accept(lexer, "[")) {
        while (lexer_continues(lexer, "]")) {
            encode_value(interpreter, field, out);
            lexer_accept(lexer, ",");
        }
    } else {
        encode_value(interpreter, field, out);
    }
    if (!lexer_accept(lexer, ",")) {
        lexer_accept(lexer, ";");
    }
    interpreter->depth--;
}

static uint64_t take_number(struct interpreter *interpreter, const struct proto_node *field)
{
    struct lexer *lexer = &interpreter->lexer;
    if (field->type == TYPE_ENUM && lexer->kind == TOKEN_WORD) {
        struct str name = lexer_take_word(lexer, "a value of an enum");
        const struct proto_node *value = proto_member(interpreter->pool, field->output.node, name);
        if (value == NULL) {
            lexer_fail(lexer, "'%.*s' is not a value of %.*s", STR_ARG(name),
                       STR_ARG(field->output.node->full_name));
        }
        return value != NULL ? (uint64_t)(int64_t)value->number : 0;
    }
    uint64_t bits = lexer_take_scalar(lexer, field->type);
    return field->type == TYPE_SINT32 || field->type == TYPE_SINT64 ? zigzag_encode((int64_t)bits)
                                                                    : bits;
}

static void encode_value(struct interpreter *interpreter, const struct proto_node *field,
                         struct buffer *out)
{
    struct lexer *lexer = &interpreter->lexer;
    enum wire_type wire = wire_type_of(field->type);

    if (field->type == TYPE_MESSAGE || field->type == TYPE_GROUP) {
        struct buffer inside = {0};
        bool is_angled = lexer_sees(lexer, "<");
        lexer_expect(lexer, is_angled ? "<" : "{");
        while (lexer_continues(lexer, is_angled ? ">" : "}")) {
            encode_member(interpreter, field->output.node, &inside);
        }
        wire_append_bytes(out, field->number, wire, buffer_bytes(&inside));
        buffer_fini(&inside);
    } else if (wire == WIRE_SIZED) {
        wire_append_bytes(out, field->number, wire, str_bytes(lexer_take_string(lexer)));
    } else {
        wire_append_number(out, field->number, wire, take_number(interpreter, field));
    }
}

/* "(a).b.c = 1" */
static void encode_path(struct interpreter *interpreter, const struct proto_node *type,
                        struct buffer *out)
{
    struct lexer *lexer = &interpreter->lexer;
    const struct proto_node *field = take_field(interpreter, type, "(", ")");
    if (field == NULL) {
        return;
    }
    if ((field->type == TYPE_MESSAGE || field->type == TYPE_GROUP) && lexer_accept(lexer, ".")) {
        struct buffer inside = {0};
        encode_path(interpreter, field->output.node, &inside);
        wire_append_bytes(out, field->number, wire_type_of(field->type), buffer_bytes(&inside));
        buffer_fini(&inside);
    } else {
        lexer_expect(lexer, "=");
        encode_value(interpreter, field, out);
    }
}

static struct proto_option *reverse(struct proto_option *option)
{
    struct proto_option *reversed = NULL;
    while (option != NULL) {
        struct proto_option *next = option->next;
        option->next = reversed;
        reversed = option;
        option = next;
    }
    return reversed;
}

static bool interpret_own(struct proto_pool *pool, struct proto_node *node)
{
    const struct proto_node *type = proto_options_type(pool, node);
    struct buffer encoded = {0};
    bool is_valid = type != NULL || proto_fail(pool, node, "descriptor.proto has no such options");

    node->written_options = reverse(node->written_options);
    for (struct proto_option *option = node->written_options; option != NULL && is_valid;
         option = option->next) {
        struct interpreter interpreter = {
            .pool = pool,
            .scope = node->parent != NULL ? node->parent->full_name : node->full_name,
        };
        size_t mark = encoded.size;
        lexer_init(&interpreter.lexer, pool, option->text, option->line);
        encode_path(&interpreter, type, &encoded);
        /* Confluent's registry takes options that nothing defines, and Connect writes such. */
        option->is_unknown = interpreter.is_unknown;
        is_valid = option->is_unknown || !interpreter.lexer.has_failed;
        encoded.size = option->is_unknown ? mark : encoded.size;
    }
    if (encoded.size > 0) {
        node->options = arena_copy_bytes(pool->arena, buffer_bytes(&encoded));
    }
    buffer_fini(&encoded);
    return is_valid;
}

bool proto_interpret_options(struct proto_pool *pool, struct proto_node *node)
{
    bool is_valid = node->written_options == NULL || interpret_own(pool, node);
    for (struct proto_node *child = node->first_child; child && is_valid; child = child->next) {
        is_valid = proto_interpret_options(pool, child);
    }
    return is_valid;
}
