/* schema/protobuf/print_options.c: turns serialized options back into text, by field number. */
#include "schema/protobuf/lexer.h"
#include "schema/protobuf/wire.h"

/* How the fields of one message are set off: options differ from the text format inside them. */
struct punctuation {
    const char *before;
    const char *opener; /* Around the name of an extension. */
    const char *closer;
    const char *equals;
    const char *after;
};

struct printer {
    const struct proto_pool *pool;
    struct str scope;
    struct buffer *out;
    int depth;
};

static void print_fields(struct printer *printer, const struct proto_node *type, struct bytes bytes,
                         const struct punctuation *punctuation);

static void print_value(struct printer *printer, const struct proto_node *field,
                        struct wire_field value)
{
    static const struct punctuation text_format = {" ", "[", "]", ": ", ""};
    struct buffer *out = printer->out;
    const struct proto_node *named =
        field->type == TYPE_ENUM
            ? proto_numbered(printer->pool, field->output.node, (int32_t)value.bits)
            : NULL;

    if (named != NULL) {
        buffer_append(out, named->name.data, named->name.size);
    } else if (field->type == TYPE_MESSAGE || field->type == TYPE_GROUP) {
        buffer_append(out, "{", 1);
        print_fields(printer, field->output.node, value.bytes, &text_format);
        buffer_append(out, " }", 2);
    } else if (field->type == TYPE_STRING || field->type == TYPE_BYTES) {
        proto_print_string(bytes_str(value.bytes), field->type == TYPE_STRING, out);
    } else {
        proto_print_scalar(value.bits, field->type, out);
    }
}

static void print_field(struct printer *printer, const struct proto_node *field,
                        struct wire_field value, const struct punctuation *punctuation)
{
    struct buffer *out = printer->out;
    if (out->size > SCHEMA_MAX_TOTAL_BYTES) {
        return; /* A text this long is refused. */
    }
    if (field->kind == PROTO_EXTENSION) {
        bool is_hidden =
            proto_look_up(printer->pool, printer->scope, field->full_name, false) != field;
        buffer_format(out, "%s%s%s%.*s%s%s", punctuation->before, punctuation->opener,
                      is_hidden ? "." : "", STR_ARG(field->full_name), punctuation->closer,
                      punctuation->equals);
    } else {
        buffer_format(out, "%s%.*s%s", punctuation->before, STR_ARG(field->name),
                      punctuation->equals);
    }
    print_value(printer, field, value);
    buffer_format(out, "%s", punctuation->after);
}

static void print_fields(struct printer *printer, const struct proto_node *type, struct bytes bytes,
                         const struct punctuation *punctuation)
{
    struct wire_fields values = {0};
    bool is_readable =
        ++printer->depth <= PROTO_MAX_NESTING && wire_split(printer->pool, type, bytes, &values);

    for (size_t i = 0; is_readable && i < values.count;) {
        const struct proto_node *field =
            proto_numbered(printer->pool, type, values.items[i].number);
        size_t count = field->label == LABEL_REPEATED ? 1 : wire_run(&values, i);
        struct buffer merged = {0};
        print_field(printer, field, wire_merge(field, &values.items[i], count, &merged),
                    punctuation);
        buffer_fini(&merged);
        i += count;
    }
    printer->depth--;
    VEC_FINI(&values);
}

/* Token by token, so that layout and comments play no part. */
static void print_unknown(struct str text, struct buffer *out)
{
    struct proto_pool unused = {0}; /* The text has been read before, so nothing can fail. */
    struct lexer lexer;
    bool is_glued = true;
    for (lexer_init(&lexer, &unused, text, 1); lexer.kind != TOKEN_END; lexer_advance(&lexer)) {
        bool is_mark = lexer.kind == TOKEN_MARK;
        is_glued |= is_mark && strchr(").,:;]", lexer.text.data[0]) != NULL;
        buffer_format(out, "%s", is_glued && lexer.kind != TOKEN_NUMBER ? "" : " ");
        buffer_append(out, lexer.text.data, lexer.text.size);
        is_glued = is_mark && strchr("(.[", lexer.text.data[0]) != NULL;
    }
}

void proto_print_options(const struct proto_pool *pool, const struct proto_node *node,
                         const char *before, const char *after, struct buffer *out)
{
    const struct proto_node *type = node->options.size > 0 ? proto_options_type(pool, node) : NULL;
    if (type != NULL) {
        struct printer printer = {
            .pool = pool,
            .scope = node->parent != NULL ? node->parent->full_name : node->full_name,
            .out = out,
        };
        print_fields(&printer, type, node->options,
                     &(struct punctuation){before, "(", ")", " = ", after});
    }
    for (const struct proto_option *option = node->written_options; option; option = option->next) {
        if (option->is_unknown) {
            buffer_format(out, "%s", before);
            print_unknown(option->text, out);
            buffer_format(out, "%s", after);
        }
    }
}
