/* schema/protobuf/print.c: the canonical .proto text of a linked file.
 *
 * It keeps the order of messages, with map entries among them, because records name their message
 * by its index. */
#include <inttypes.h>

#include "schema/protobuf/lexer.h"

struct printer {
    const struct proto_pool *pool;
    struct buffer *out;
    int indent;
};

/* A file or a message, and the first of its messages that has not had its turn. */
struct scope {
    const struct proto_node *node;
    struct proto_node *next_message;
};

static void print_body(struct printer *printer, const struct proto_node *message);

PRINTF_LIKE(2, 3) static void start_line(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format(printer->out, "%*s", printer->indent, "");
    buffer_vformat(printer->out, format, arguments);
    va_end(arguments);
}

static void print_option_lines(struct printer *printer, const struct proto_node *node)
{
    char *before = xformat("%*soption ", printer->indent, "");
    proto_print_options(printer->pool, node, before, ";\n", printer->out);
    free(before);
}

static void open_block(struct printer *printer, const struct proto_node *node)
{
    buffer_format(printer->out, " {\n");
    printer->indent += 2;
    if (node != NULL) {
        print_option_lines(printer, node);
    }
}

static void close_block(struct printer *printer)
{
    printer->indent -= 2;
    start_line(printer, "}\n");
}

static void start_declaration(struct printer *printer, const char *keyword, struct str name)
{
    if (printer->indent == 0) {
        buffer_format(printer->out, "\n");
    }
    start_line(printer, "%s %.*s", keyword, STR_ARG(name));
}

static bool starts_with_keyword(struct str name)
{
    static const char *const keywords[] = {
        "enum",     "extend", "extensions", "group",    "map",      "message", "oneof",
        "optional", "option", "repeated",   "required", "reserved", "stream",
    };
    struct str first;
    str_split(&name, '.', &first);
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (str_is(first, keywords[i])) {
            return true;
        }
    }
    return proto_type_from_name(first) != TYPE_UNRESOLVED;
}

/* The first of these that means the type where `user` is: its own name, its name in the package,
 * its full name, and that after a dot. */
static struct str spell(const struct printer *printer, const struct proto_node *user,
                        const struct proto_use *use)
{
    if (use->node == NULL) {
        return str_from(proto_type_name(user->type));
    }
    struct str full_name = use->node->full_name;
    struct str package = use->node->file->full_name;
    size_t skipped = package.size > 0 ? package.size + 1 : 0;
    struct str spellings[] = {
        use->node->name,
        str_slice(full_name, skipped, full_name.size - skipped),
        full_name,
    };
    for (size_t i = str_equal(package, user->file->full_name) ? 0 : 2; i < 3; i++) {
        if (!starts_with_keyword(spellings[i]) &&
            proto_look_up(printer->pool, user->parent->full_name, spellings[i], true) ==
                use->node) {
            return spellings[i];
        }
    }
    return use->name;
}

static void print_bracketed_options(struct printer *printer, const struct proto_node *node)
{
    struct buffer *out = printer->out;
    struct arena scratch = {0};
    size_t start = out->size;

    if (node->default_value.data != NULL) {
        buffer_format(out, ", default = ");
        if (node->type == TYPE_STRING) {
            proto_print_string(node->default_value, true, out);
        } else {
            const char *quote = node->type == TYPE_BYTES ? "\"" : "";
            buffer_format(out, "%s%.*s%s", quote, STR_ARG(node->default_value), quote);
        }
    }
    if (node->json_name.data != NULL &&
        !str_equal(node->json_name, proto_camel_case(&scratch, node->name, false))) {
        buffer_format(out, ", json_name = ");
        proto_print_string(node->json_name, true, out);
    }
    proto_print_options(printer->pool, node, ", ", "", out);
    if (out->size > start) {
        memcpy(out->data + start, " [", 2);
        buffer_format(out, "]");
    }
    arena_fini(&scratch);
}

/* Prints the scope's messages that come before `last`, or all that are left. */
static void print_messages(struct printer *printer, struct scope *scope,
                           const struct proto_node *last)
{
    while (scope->next_message != NULL) {
        const struct proto_node *message = scope->next_message;
        scope->next_message = proto_seek(message->next, PROTO_MESSAGE);
        if (message == last) {
            break;
        }
        if (!message->is_inline) {
            start_declaration(printer, "message", message->name);
            print_body(printer, message);
        }
    }
}

static const struct proto_node *inline_type(const struct proto_node *field)
{
    return field->type == TYPE_GROUP || proto_is_map(field) ? field->output.node : NULL;
}

static const char *label_of(const struct proto_node *field)
{
    if (field->label == LABEL_REPEATED || field->label == LABEL_REQUIRED) {
        return field->label == LABEL_REPEATED ? "repeated " : "required ";
    }
    bool is_proto2 = field->file->syntax.data == NULL;
    return field->is_proto3_optional || (is_proto2 && field->oneof == NULL) ? "optional " : "";
}

static void print_field(struct printer *printer, const struct proto_node *field)
{
    const struct proto_node *type = field->output.node;
    if (proto_is_map(field)) {
        const struct proto_node *value = proto_numbered(printer->pool, type, 2);
        struct str value_type = spell(printer, value, &value->output);
        start_line(printer, "map<%s, %.*s> %.*s",
                   proto_type_name(proto_numbered(printer->pool, type, 1)->type),
                   STR_ARG(value_type), STR_ARG(field->name));
    } else if (field->type == TYPE_GROUP) {
        start_line(printer, "%sgroup %.*s", label_of(field), STR_ARG(type->name));
    } else {
        struct str spelled = spell(printer, field, &field->output);
        start_line(printer, "%s%.*s %.*s", label_of(field), STR_ARG(spelled), STR_ARG(field->name));
    }
    buffer_format(printer->out, " = %d", field->number);
    print_bracketed_options(printer, field);
    if (field->type == TYPE_GROUP) {
        print_body(printer, type);
    } else {
        buffer_format(printer->out, ";\n");
    }
}

/* The oneof or the extended message in whose block a field stands. */
static const struct proto_node *block_of(const struct proto_node *field)
{
    return field->kind == PROTO_EXTENSION ? field->input.node : field->oneof;
}

static void print_fields(struct printer *printer, struct scope *scope, enum proto_kind kind)
{
    struct proto_node *field = proto_seek(scope->node->first_child, kind);
    while (field != NULL) {
        const struct proto_node *block = block_of(field);
        struct proto_node *end = field;
        do {
            if (inline_type(end) != NULL) {
                print_messages(printer, scope, inline_type(end));
            }
            end = proto_seek(end->next, kind);
        } while (block != NULL && end != NULL && block_of(end) == block);

        if (block != NULL) {
            bool is_oneof = kind == PROTO_FIELD;
            start_declaration(printer, is_oneof ? "oneof" : "extend",
                              is_oneof ? block->name : spell(printer, field, &field->input));
            open_block(printer, is_oneof ? block : NULL);
        }
        for (; field != end; field = proto_seek(field->next, kind)) {
            print_field(printer, field);
        }
        if (block != NULL) {
            close_block(printer);
        }
    }
}

static void print_ranges(struct printer *printer, const struct proto_node *type,
                         enum proto_kind kind)
{
    bool is_enum = type->kind == PROTO_ENUM;
    PROTO_FOR_EACH (type, kind, range) {
        int32_t last = range->end - (is_enum ? 0 : 1);
        start_line(printer, "%s %d", kind == PROTO_RESERVED_RANGE ? "reserved" : "extensions",
                   range->number);
        if (last == (is_enum ? INT32_MAX : PROTO_MAX_FIELD_NUMBER)) {
            buffer_format(printer->out, " to max");
        } else if (last != range->number) {
            buffer_format(printer->out, " to %d", last);
        }
        print_bracketed_options(printer, range);
        buffer_format(printer->out, ";\n");
    }
}

static void print_reserved(struct printer *printer, const struct proto_node *type)
{
    print_ranges(printer, type, PROTO_RESERVED_RANGE);
    PROTO_FOR_EACH (type, PROTO_RESERVED_NAME, reserved) {
        const char *quote = str_is(type->file->syntax, "editions") ? "" : "\"";
        start_line(printer, "reserved %s", quote);
        proto_escape(reserved->name, true, printer->out);
        buffer_format(printer->out, "%s;\n", quote);
    }
}

static void print_enums(struct printer *printer, const struct proto_node *parent)
{
    PROTO_FOR_EACH (parent, PROTO_ENUM, type) {
        start_declaration(printer, "enum", type->name);
        open_block(printer, type);
        PROTO_FOR_EACH (type, PROTO_VALUE, value) {
            start_line(printer, "%.*s = %d", STR_ARG(value->name), value->number);
            print_bracketed_options(printer, value);
            buffer_format(printer->out, ";\n");
        }
        print_reserved(printer, type);
        close_block(printer);
    }
}

static void print_members(struct printer *printer, const struct proto_node *node)
{
    struct scope scope = {node, proto_seek(node->first_child, PROTO_MESSAGE)};
    bool extends_with_group = false;
    PROTO_FOR_EACH (node, PROTO_EXTENSION, extension) {
        extends_with_group |= extension->type == TYPE_GROUP;
    }
    print_fields(printer, &scope, PROTO_FIELD);
    if (extends_with_group) {
        print_fields(printer, &scope, PROTO_EXTENSION);
    }
    print_messages(printer, &scope, NULL);
    print_enums(printer, node);
    if (!extends_with_group) {
        print_fields(printer, &scope, PROTO_EXTENSION);
    }
}

static void print_body(struct printer *printer, const struct proto_node *message)
{
    open_block(printer, message);
    print_members(printer, message);
    print_ranges(printer, message, PROTO_EXTENSION_RANGE);
    print_reserved(printer, message);
    close_block(printer);
}

static void print_service(struct printer *printer, const struct proto_node *service)
{
    start_declaration(printer, "service", service->name);
    open_block(printer, service);
    PROTO_FOR_EACH (service, PROTO_METHOD, method) {
        struct str input = spell(printer, method, &method->input);
        struct str output = spell(printer, method, &method->output);
        start_line(printer, "rpc %.*s(%s%.*s) returns (%s%.*s)", STR_ARG(method->name),
                   method->input.is_stream ? "stream " : "", STR_ARG(input),
                   method->output.is_stream ? "stream " : "", STR_ARG(output));
        if (method->options.data != NULL) {
            open_block(printer, method);
            close_block(printer);
        } else {
            buffer_format(printer->out, ";\n");
        }
    }
    close_block(printer);
}

void proto_print(const struct proto_pool *pool, const struct proto_node *file, struct buffer *out)
{
    static const char *const modes[] = {"", "public ", "weak "};
    struct printer printer = {.pool = pool, .out = out};

    if (str_is(file->syntax, "editions")) {
        buffer_format(out, "edition = \"%" PRId64 "\";\n",
                      2023 + (int64_t)file->number - PROTO_EDITION_2023);
    } else {
        buffer_format(out, "syntax = ");
        proto_print_string(file->syntax.data != NULL ? file->syntax : STR("proto2"), true, out);
        buffer_format(out, ";\n");
    }
    if (file->full_name.size > 0) {
        buffer_format(out, "package %.*s;\n", STR_ARG(file->full_name));
    }
    PROTO_FOR_EACH (file, PROTO_IMPORT, import) {
        buffer_format(out, "import %s", modes[import->number]);
        proto_print_string(import->name, true, out);
        buffer_format(out, ";\n");
    }
    print_option_lines(&printer, file);
    print_members(&printer, file);
    PROTO_FOR_EACH (file, PROTO_SERVICE, service) {
        print_service(&printer, service);
    }
}
