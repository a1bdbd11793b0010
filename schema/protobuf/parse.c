/* schema/protobuf/parse.c: the grammar of .proto files: proto2, proto3 and edition 2023. */
#include <ctype.h>

#include "schema/protobuf/lexer.h"

struct parser {
    struct lexer lexer;
    struct proto_pool *pool;
    struct proto_node *file;
    int depth;
};

/* Where a field is declared. */
struct place {
    struct proto_node *parent;
    struct str extendee;
    int32_t oneof_index;
};

static void parse_message_body(struct parser *parser, struct proto_node *message);

static struct proto_node *add(struct parser *parser, struct proto_node *parent,
                              enum proto_kind kind)
{
    if (parser->pool->declaration_count >= PROTO_MAX_DECLARATIONS) {
        lexer_fail(&parser->lexer, "there are more than %d declarations", PROTO_MAX_DECLARATIONS);
    }
    return proto_add(parser->pool, parent, kind, parser->lexer.line);
}

static struct proto_node *add_named(struct parser *parser, struct proto_node *parent,
                                    enum proto_kind kind)
{
    struct proto_node *node = add(parser, parent, kind);
    node->name = lexer_take_word(&parser->lexer, "a name");
    return node;
}

/* Only finds the option's end. The list is built backwards, and turned when it is interpreted. */
static void parse_option(struct parser *parser, struct proto_node *node)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_option *option = ARENA_NEW(lexer->arena, struct proto_option);
    const char *start = lexer->text.data;

    option->line = lexer->line;
    do {
        if (lexer_accept(lexer, "(")) {
            lexer_take_name(lexer, "the name of an option");
            lexer_expect(lexer, ")");
        } else {
            lexer_take_word(lexer, "the name of an option");
        }
    } while (lexer_accept(lexer, "."));
    lexer_expect(lexer, "=");
    if (lexer_accept(lexer, "{")) {
        for (size_t open = 1; open > 0 && lexer->kind != TOKEN_END; lexer_advance(lexer)) {
            open += lexer_sees(lexer, "{");
            open -= lexer_sees(lexer, "}");
        }
    } else if (lexer->kind == TOKEN_STRING) {
        lexer_take_string(lexer);
    } else {
        lexer_accept(lexer, "-");
        if (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_NUMBER) {
            lexer_fail_expecting(lexer, "the value of an option");
        }
        lexer_advance(lexer);
    }
    if (!lexer->has_failed) {
        option->text = (struct str){start, (size_t)(lexer->taken_end - start)};
        option->next = node->written_options;
        node->written_options = option;
    }
}

/* Takes an option or an empty statement, which any block may hold. */
static bool parse_common_statement(struct parser *parser, struct proto_node *node)
{
    if (lexer_accept(&parser->lexer, "option")) {
        parse_option(parser, node);
        lexer_expect(&parser->lexer, ";");
        return true;
    }
    return lexer_accept(&parser->lexer, ";");
}

/* In the form that a descriptor holds it. */
static void parse_default(struct parser *parser, struct proto_node *field)
{
    struct lexer *lexer = &parser->lexer;
    struct buffer text = {0};
    if (field->type == TYPE_STRING) {
        field->default_value = lexer_take_string(lexer);
    } else if (proto_type_name(field->type) == NULL) {
        field->default_value = lexer_take_word(lexer, "a value of an enum");
    } else {
        if (field->type == TYPE_BYTES) {
            proto_escape(lexer_take_string(lexer), false, &text);
        } else {
            proto_print_scalar(lexer_take_scalar(lexer, field->type), field->type, &text);
        }
        field->default_value = arena_copy_str(lexer->arena, buffer_str(&text));
    }
    buffer_fini(&text);
}

static void parse_bracketed_options(struct parser *parser, struct proto_node *node)
{
    struct lexer *lexer = &parser->lexer;
    bool is_field = node->kind == PROTO_FIELD || node->kind == PROTO_EXTENSION;
    if (!lexer_accept(lexer, "[")) {
        return;
    }
    do {
        if (is_field && lexer_accept(lexer, "default")) {
            lexer_expect(lexer, "=");
            parse_default(parser, node);
        } else if (is_field && lexer_accept(lexer, "json_name")) {
            lexer_expect(lexer, "=");
            node->json_name = lexer_take_string(lexer);
        } else {
            parse_option(parser, node);
        }
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, "]");
}

static void set_type(struct proto_node *field, struct str name)
{
    field->type = proto_type_from_name(name);
    field->output.name = field->type == TYPE_UNRESOLVED ? name : STR_NULL;
}

static void parse_label(struct parser *parser, struct proto_node *field, bool *has_label)
{
    struct lexer *lexer = &parser->lexer;
    *has_label = true;
    field->label = LABEL_OPTIONAL;
    if (lexer_accept(lexer, "repeated")) {
        field->label = LABEL_REPEATED;
    } else if (lexer_accept(lexer, "required")) {
        field->label = LABEL_REQUIRED;
    } else if (lexer_accept(lexer, "optional")) {
        field->is_proto3_optional = str_is(parser->file->syntax, "proto3");
    } else {
        *has_label = false;
    }
    if (*has_label && field->oneof_index >= 0) {
        lexer_fail(lexer, "a field of a oneof cannot be optional, required or repeated");
    }
}

static struct proto_node *parse_map_types(struct parser *parser, struct proto_node *field)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *entry = add(parser, field->parent, PROTO_MESSAGE);
    entry->options = BYTES("\x38\x01"); /* map_entry = true */
    for (int32_t number = 1; number <= 2; number++) {
        struct proto_node *part = add(parser, entry, PROTO_FIELD);
        part->name = number == 1 ? STR("key") : STR("value");
        part->number = number;
        part->label = LABEL_OPTIONAL;
        set_type(part, lexer_take_name(lexer, "a type"));
        lexer_expect(lexer, number == 1 ? "," : ">");
    }
    field->label = LABEL_REPEATED;
    return entry;
}

static struct str lower_case(struct arena *arena, struct str name)
{
    char *text = arena_take(arena, name.size);
    for (size_t i = 0; i < name.size; i++) {
        text[i] = tolower((unsigned char)name.data[i]);
    }
    return (struct str){text, name.size};
}

static void parse_field(struct parser *parser, struct place place)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *field =
        add(parser, place.parent, place.extendee.data != NULL ? PROTO_EXTENSION : PROTO_FIELD);
    struct proto_node *entry = NULL;
    bool has_label;

    field->input.name = place.extendee;
    field->oneof_index = place.oneof_index;
    parse_label(parser, field, &has_label);
    struct str type = lexer_take_name(lexer, "a field or a declaration");
    if (str_is(type, "map") && lexer_accept(lexer, "<")) {
        if (has_label || place.oneof_index >= 0 || place.extendee.data != NULL) {
            lexer_fail(lexer, "a map cannot have a label, be in a oneof, or be an extension");
        }
        entry = parse_map_types(parser, field);
    } else if (!has_label && place.oneof_index < 0 && parser->file->syntax.data == NULL) {
        lexer_fail(lexer, "a field needs optional, required or repeated, unless the file starts "
                          "with syntax = \"proto3\";");
    }
    field->name = lexer_take_word(lexer, "the name of a field");
    if (entry != NULL) {
        struct str stem = proto_camel_case(lexer->arena, field->name, true);
        entry->name = type = arena_format(lexer->arena, "%.*sEntry", STR_ARG(stem));
    }
    set_type(field, type);
    lexer_expect(lexer, "=");
    field->number = (int32_t)lexer_take_signed(lexer, 0, INT32_MAX);
    parse_bracketed_options(parser, field);
    if (!str_is(type, "group")) {
        lexer_expect(lexer, ";");
        return;
    }
    struct proto_node *group = add(parser, place.parent, PROTO_MESSAGE);
    group->name = field->output.name = field->name;
    field->name = lower_case(lexer->arena, field->name);
    field->type = TYPE_GROUP;
    parse_message_body(parser, group);
}

static void parse_ranges(struct parser *parser, struct proto_node *parent, enum proto_kind kind)
{
    struct lexer *lexer = &parser->lexer;
    bool is_enum = parent->kind == PROTO_ENUM;
    int32_t min = is_enum ? INT32_MIN : 0;
    int32_t max = is_enum ? INT32_MAX : INT32_MAX - 1;
    struct proto_node *first = NULL;

    do {
        struct proto_node *range = add(parser, parent, kind);
        first = first != NULL ? first : range;
        range->number = range->end = (int32_t)lexer_take_signed(lexer, min, max);
        if (lexer_accept(lexer, "to")) {
            int32_t highest = is_enum ? INT32_MAX : PROTO_MAX_FIELD_NUMBER;
            range->end =
                lexer_accept(lexer, "max") ? highest : (int32_t)lexer_take_signed(lexer, min, max);
        }
        range->end += is_enum ? 0 : 1;
    } while (lexer_accept(lexer, ","));
    if (kind == PROTO_EXTENSION_RANGE) {
        /* They belong to every range of the statement, so each reads them for itself. */
        struct lexer at_options = *lexer;
        size_t total_bytes = 0;
        for (struct proto_node *range = first; range != NULL && !lexer->has_failed;
             range = range->next) {
            *lexer = at_options;
            parse_bracketed_options(parser, range);
            total_bytes += at_options.rest.size - lexer->rest.size;
            if (range != first && total_bytes > PROTO_MAX_NAME_BYTES) {
                lexer_fail(lexer, "give ranges with such long options a statement each");
            }
        }
    }
    lexer_expect(lexer, ";");
}

static void parse_reserved(struct parser *parser, struct proto_node *parent)
{
    struct lexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_STRING && lexer->kind != TOKEN_WORD) {
        parse_ranges(parser, parent, PROTO_RESERVED_RANGE);
        return;
    }
    do {
        add(parser, parent, PROTO_RESERVED_NAME)->name = str_is(parser->file->syntax, "editions")
                                                             ? lexer_take_word(lexer, "a name")
                                                             : lexer_take_string(lexer);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

static void parse_enum(struct parser *parser, struct proto_node *parent)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *type = add_named(parser, parent, PROTO_ENUM);
    lexer_expect(lexer, "{");
    while (lexer_continues(lexer, "}")) {
        if (lexer_accept(lexer, "reserved")) {
            parse_reserved(parser, type);
        } else if (!parse_common_statement(parser, type)) {
            struct proto_node *value = add_named(parser, type, PROTO_VALUE);
            lexer_expect(lexer, "=");
            value->number = (int32_t)lexer_take_signed(lexer, INT32_MIN, INT32_MAX);
            parse_bracketed_options(parser, value);
            lexer_expect(lexer, ";");
        }
    }
}

static void parse_oneof(struct parser *parser, struct proto_node *message, int32_t index)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *oneof = add_named(parser, message, PROTO_ONEOF);
    lexer_expect(lexer, "{");
    while (lexer_continues(lexer, "}")) {
        if (!parse_common_statement(parser, oneof)) {
            parse_field(parser, (struct place){message, STR_NULL, index});
        }
    }
}

/* Takes a declaration that both a file and a message may hold. */
static bool parse_declaration(struct parser *parser, struct proto_node *parent)
{
    struct lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, "message")) {
        parse_message_body(parser, add_named(parser, parent, PROTO_MESSAGE));
    } else if (lexer_accept(lexer, "enum")) {
        parse_enum(parser, parent);
    } else if (lexer_accept(lexer, "extend")) {
        struct place place = {parent, lexer_take_name(lexer, "the name of a message"), -1};
        lexer_expect(lexer, "{");
        while (lexer_continues(lexer, "}")) {
            if (!lexer_accept(lexer, ";")) {
                parse_field(parser, place);
            }
        }
    } else {
        return parse_common_statement(parser, parent);
    }
    return true;
}

/* In a descriptor, each `optional` field of proto3 is alone in a oneof with a name of its own. */
static void add_synthetic_oneofs(struct parser *parser, struct proto_node *message, int32_t index)
{
    struct map names = {0};
    for (struct proto_node *node = message->first_child; node != NULL; node = node->next) {
        map_put(&names, str_bytes(node->name), node);
    }
    PROTO_FOR_EACH (message, PROTO_FIELD, field) {
        if (field->is_proto3_optional && !parser->lexer.has_failed) {
            struct proto_node *oneof = add(parser, message, PROTO_ONEOF);
            oneof->name = arena_format(parser->lexer.arena, "%s%.*s",
                                       field->name.data[0] == '_' ? "" : "_", STR_ARG(field->name));
            while (map_get(&names, str_bytes(oneof->name)) != NULL) {
                oneof->name = arena_format(parser->lexer.arena, "X%s", oneof->name.data);
            }
            map_put(&names, str_bytes(oneof->name), oneof);
            field->oneof_index = index++;
        }
    }
    map_fini(&names);
}

static void parse_message_body(struct parser *parser, struct proto_node *message)
{
    struct lexer *lexer = &parser->lexer;
    int32_t oneof_count = 0;

    if (++parser->depth > PROTO_MAX_NESTING) {
        lexer_fail(lexer, "messages are nested more than %d deep", PROTO_MAX_NESTING);
    }
    lexer_expect(lexer, "{");
    while (lexer_continues(lexer, "}")) {
        if (lexer_accept(lexer, "oneof")) {
            parse_oneof(parser, message, oneof_count++);
        } else if (lexer_accept(lexer, "reserved")) {
            parse_reserved(parser, message);
        } else if (lexer_accept(lexer, "extensions")) {
            parse_ranges(parser, message, PROTO_EXTENSION_RANGE);
        } else if (!parse_declaration(parser, message)) {
            parse_field(parser, (struct place){message, STR_NULL, -1});
        }
    }
    add_synthetic_oneofs(parser, message, oneof_count);
    parser->depth--;
}

static void parse_argument(struct lexer *lexer, struct proto_use *use)
{
    lexer_expect(lexer, "(");
    use->is_stream = lexer_accept(lexer, "stream");
    use->name = lexer_take_name(lexer, "the name of a message");
    lexer_expect(lexer, ")");
}

static void parse_service(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *service = add_named(parser, parser->file, PROTO_SERVICE);
    lexer_expect(lexer, "{");
    while (lexer_continues(lexer, "}")) {
        if (parse_common_statement(parser, service)) {
            continue;
        }
        lexer_expect(lexer, "rpc");
        struct proto_node *method = add_named(parser, service, PROTO_METHOD);
        parse_argument(lexer, &method->input);
        lexer_expect(lexer, "returns");
        parse_argument(lexer, &method->output);
        if (!lexer_accept(lexer, "{")) {
            lexer_expect(lexer, ";");
            continue;
        }
        method->options = BYTES(""); /* As in protoc, braces alone make empty options. */
        while (lexer_continues(lexer, "}")) {
            if (!parse_common_statement(parser, method)) {
                lexer_fail_expecting(lexer, "an option");
            }
        }
    }
}

static void parse_syntax(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    bool is_edition = lexer_sees(lexer, "edition");
    if (!lexer_accept(lexer, "syntax") && !lexer_accept(lexer, "edition")) {
        return;
    }
    lexer_expect(lexer, "=");
    struct str syntax = lexer_take_string(lexer);
    if (is_edition && str_is(syntax, "2023")) {
        parser->file->syntax = STR("editions");
        parser->file->number = PROTO_EDITION_2023;
    } else if (!is_edition && str_is(syntax, "proto3")) {
        parser->file->syntax = syntax;
    } else if (is_edition || !str_is(syntax, "proto2")) {
        lexer_fail(lexer, "'%.*s' is not proto2, proto3 or edition 2023", STR_ARG(syntax));
    }
    lexer_expect(lexer, ";");
}

static void parse_import(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct proto_node *import = add(parser, parser->file, PROTO_IMPORT);
    if (lexer_accept(lexer, "public")) {
        import->number = IMPORT_PUBLIC;
    } else if (lexer_accept(lexer, "weak")) {
        import->number = IMPORT_WEAK;
    }
    import->name = lexer_take_string(lexer);
    lexer_expect(lexer, ";");
}

bool proto_parse_text(struct proto_pool *pool, struct proto_node *file, struct str text)
{
    struct parser parser = {.pool = pool, .file = file};
    struct lexer *lexer = &parser.lexer;

    lexer_init(lexer, pool, arena_copy_str(pool->arena, text), 1);
    parse_syntax(&parser);
    while (lexer->kind != TOKEN_END) {
        if (lexer_accept(lexer, "import")) {
            parse_import(&parser);
        } else if (file->full_name.data == NULL && lexer_accept(lexer, "package")) {
            file->full_name = lexer_take_name(lexer, "the name of a package");
            lexer_expect(lexer, ";");
        } else if (lexer_accept(lexer, "service")) {
            parse_service(&parser);
        } else if (!parse_declaration(&parser, file)) {
            lexer_fail_expecting(lexer, "a declaration such as 'message'");
        }
    }
    return !lexer->has_failed;
}
