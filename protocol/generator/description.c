/* Parses the notation that docs/protocol.md describes. */
#include "protocol/generator/description.h"

#include "protocol/generator/scanner.h"

const struct primitive primitives[FIELD_STRUCT] = {
    [FIELD_BOOL] = {"bool", "FIELD_BOOL", "bool"},
    [FIELD_I8] = {"i8", "FIELD_I8", "int8_t", "int8_array", NULL, INT8_MIN, INT8_MAX},
    [FIELD_I16] = {"i16", "FIELD_I16", "int16_t", "int16_array", NULL, INT16_MIN, INT16_MAX},
    [FIELD_U16] = {"u16", "FIELD_U16", "uint16_t", NULL, NULL, 0, UINT16_MAX},
    [FIELD_I32] = {"i32", "FIELD_I32", "int32_t", "int32_array", NULL, INT32_MIN, INT32_MAX},
    /* C has no literal for the lowest int64_t. */
    [FIELD_I64] = {"i64", "FIELD_I64", "int64_t", "int64_array", NULL, -INT64_MAX, INT64_MAX},
    [FIELD_F64] = {"f64", "FIELD_F64", "double"},
    [FIELD_UUID] = {"uuid", "FIELD_UUID", "struct uuid", "uuid_array"},
    [FIELD_ERROR] = {"error", "FIELD_ERROR", "enum kafka_error"},
    [FIELD_STRING] = {"string", "FIELD_STRING", "struct str", "str_array", "{\"\", 0}"},
    [FIELD_BYTES] = {"bytes", "FIELD_BYTES", "struct bytes", "bytes_array",
                     "{(const uint8_t *)\"\", 0}"},
    [FIELD_RECORDS] = {"records", "FIELD_RECORDS", "struct records", NULL,
                       "{.data = (const uint8_t *)\"\"}"},
};

struct parser {
    struct scanner scanner;
    struct arena *arena;
    struct description *description;
};

/* What the fields of one struct are read in. */
struct scope {
    const char *prefix;            /* Of the C names of the structs that they define. */
    struct version_range versions; /* Of the message. */
    int flexible_version;
    int first_version; /* In which this use of the struct occurs. */
    int indent;
};

static const struct described_struct *parse_struct(struct parser *parser, const char *name,
                                                   int line, struct scope scope);

static const char *take_name(struct parser *parser)
{
    struct str word = scanner_take(&parser->scanner);
    scanner_check_name(&parser->scanner, word);
    return arena_copy_str(parser->arena, word).data;
}

static int take_number(struct parser *parser, int max)
{
    return (int)scanner_number(&parser->scanner, scanner_take(&parser->scanner), 0, max);
}

static const char *join(struct parser *parser, const char *prefix, const char *name)
{
    return arena_format(parser->arena, "%s_%s", prefix, name).data;
}

static const struct described_struct *find_struct(const struct parser *parser, const char *name)
{
    for (int i = 0; i < parser->description->struct_count; i++) {
        if (strcmp(parser->description->structs[i]->name, name) == 0) {
            return parser->description->structs[i];
        }
    }
    return NULL;
}

/* Reads `[]word?versions` and returns the word. */
static const char *parse_type(struct parser *parser, struct described_field *field)
{
    struct scanner *scanner = &parser->scanner;
    struct str rest = scanner_take(scanner);
    field->is_array = str_has_prefix(rest, STR("[]"));
    if (field->is_array) {
        rest = str_slice(rest, 2, rest.size - 2);
    }

    struct str word;
    str_split(&rest, '?', &word);
    scanner_check_name(scanner, word);
    if (rest.data != NULL) {
        field->starts_null = true;
        field->nullable_version = rest.size > 0 ? scanner_open_range(scanner, rest) : 0;
    }

    field->type = FIELD_BOOL;
    while (field->type < FIELD_STRUCT && !str_is(word, primitives[field->type].word)) {
        field->type++;
    }
    if (field->type != FIELD_STRUCT) {
        const struct primitive *primitive = &primitives[field->type];
        if (field->is_array && primitive->c_array == NULL) {
            scanner_fail(scanner, "there are no arrays of %s", primitive->word);
        } else if (!field->is_array && field->starts_null && primitive->c_empty == NULL) {
            scanner_fail(scanner, "%s cannot be null", primitive->word);
        }
    }
    return arena_copy_str(parser->arena, word).data;
}

static void parse_default(struct scanner *scanner, struct described_field *field)
{
    struct str word = scanner_take(scanner);
    bool is_single = !field->is_array;

    if (is_single && field->type == FIELD_STRUCT) {
        scanner_fail(scanner, "a struct takes no default");
    } else if (field->starts_null && str_is(word, "empty")) {
        field->starts_null = false;
    } else if (is_single && field->type == FIELD_BOOL && str_is(word, "true")) {
        field->initial = 1;
    } else if (is_single && primitives[field->type].max > 0) {
        const struct primitive *integer = &primitives[field->type];
        field->initial = scanner_number(scanner, word, integer->min, integer->max);
    } else {
        scanner_fail(scanner, "'%.*s' is not a default for this type", STR_ARG(word));
    }
}

/* The lines below a field define its struct. Without any, it names one that was defined earlier:
 * in the same message, or by a `struct` block. */
static const struct described_struct *parse_target(struct parser *parser, const char *word,
                                                   int line, struct scope scope)
{
    const char *name = join(parser, scope.prefix, word);
    if (parser->scanner.indent > scope.indent) {
        scope.indent++;
        return parse_struct(parser, name, line, scope);
    }

    const struct described_struct *target = find_struct(parser, name);
    if (target == NULL) {
        target = find_struct(parser, join(parser, parser->description->stem, word));
    }
    if (target == NULL) {
        scanner_fail_at(&parser->scanner, line, "unknown type '%s'", word);
    }
    return target;
}

static void parse_field(struct parser *parser, struct scope scope, struct described_field *field)
{
    struct scanner *scanner = &parser->scanner;
    int line = scanner->line;
    *field = (struct described_field){
        .name = take_name(parser),
        .versions = {0, VERSION_NEVER},
        .nullable_version = VERSION_NEVER,
        .tag = FIELD_UNTAGGED,
    };

    const char *word = parse_type(parser, field);
    if (str_has_prefix(scanner_peek(scanner), STR("v"))) {
        field->versions = scanner_versions(scanner, scanner_take(scanner));
    }
    if (scanner_accept(scanner, "=")) {
        parse_default(scanner, field);
    }
    if (scanner_accept(scanner, "tag")) {
        field->tag = take_number(parser, INT8_MAX);
    }
    field->is_secret = scanner_accept(scanner, "secret");

    if (field->versions.min > scope.versions.max || field->versions.max < scope.versions.min) {
        scanner_fail(scanner, "'%s' is in none of its message's versions", field->name);
    }
    scope.first_version = MAX(scope.first_version, field->versions.min);
    if (field->tag != FIELD_UNTAGGED && scope.first_version < scope.flexible_version) {
        scanner_fail(scanner, "'%s' has a tag in a version that is not flexible", field->name);
    }

    scanner_next_line(scanner);
    if (field->type == FIELD_STRUCT) {
        field->target = parse_target(parser, word, line, scope);
    }
}

static void add_field(struct scanner *scanner, int line, struct described_struct *parent,
                      const struct described_field *field)
{
    for (int i = 0; i < parent->field_count; i++) {
        if (strcmp(parent->fields[i].name, field->name) == 0) {
            scanner_fail_at(scanner, line, "there already is a field '%s'", field->name);
        }
        if (field->tag != FIELD_UNTAGGED && parent->fields[i].tag == field->tag) {
            scanner_fail_at(scanner, line, "there already is a tag %d", field->tag);
        }
    }

    const struct described_struct *target = field->target;
    bool holds_records = field->type == FIELD_RECORDS || (target != NULL && target->holds_records);
    if (holds_records && field->tag != FIELD_UNTAGGED) {
        scanner_fail_at(scanner, line, "a tagged field cannot hold records");
    }
    parent->holds_records = parent->holds_records || holds_records;

    parent->depth = MAX(parent->depth, target != NULL ? target->depth + 1 : 1);
    if (parent->depth > MESSAGE_MAX_DEPTH) {
        scanner_fail_at(scanner, line, "structs nest more than %d deep", MESSAGE_MAX_DEPTH);
    }

    if (parent->field_count == DESCRIPTION_MAX_FIELDS) {
        scanner_fail_at(scanner, line, "more than %d fields", DESCRIPTION_MAX_FIELDS);
    } else {
        parent->fields[parent->field_count++] = *field;
    }
}

/* Reads the fields of the struct that `line` began. */
static const struct described_struct *parse_struct(struct parser *parser, const char *name,
                                                   int line, struct scope scope)
{
    struct scanner *scanner = &parser->scanner;
    struct description *description = parser->description;
    struct described_struct *parsed = ARENA_NEW(parser->arena, struct described_struct);
    parsed->name = name;

    if (scope.indent > MESSAGE_MAX_DEPTH) {
        scanner_fail_at(scanner, line, "structs nest more than %d deep", MESSAGE_MAX_DEPTH);
    }
    while (scanner->indent == scope.indent) {
        int field_line = scanner->line;
        struct described_field field;
        parse_field(parser, scope, &field);
        add_field(scanner, field_line, parsed, &field);
    }

    if (scanner->indent > scope.indent) {
        scanner_fail(scanner, "this line is indented too far");
    } else if (parsed->field_count == 0) {
        scanner_fail_at(scanner, line, "'%s' has no fields", name);
    } else if (find_struct(parser, name) != NULL) {
        scanner_fail_at(scanner, line, "there already is a struct '%s'", name);
    } else if (description->struct_count == DESCRIPTION_MAX_STRUCTS) {
        scanner_fail_at(scanner, line, "more than %d structs", DESCRIPTION_MAX_STRUCTS);
    } else {
        description->structs[description->struct_count++] = parsed;
    }
    return parsed;
}

/* Reads `v0-13 [flexible v9+]`. */
static void parse_message_versions(struct scanner *scanner, struct described_message *message)
{
    message->versions = scanner_versions(scanner, scanner_take(scanner));
    if (message->versions.max == VERSION_NEVER) {
        scanner_fail(scanner, "a message's versions must have an end");
    }
    message->flexible_version = VERSION_NEVER;
    if (scanner_accept(scanner, "flexible")) {
        message->flexible_version = scanner_open_range(scanner, scanner_take(scanner));
    }
}

static void parse_message_fields(struct parser *parser, const char *name,
                                 struct described_message *message)
{
    int line = parser->scanner.line;
    scanner_next_line(&parser->scanner);
    struct scope scope = {name, message->versions, message->flexible_version,
                          .first_version = message->versions.min, .indent = 1};
    message->root = parse_struct(parser, name, line, scope);
}

static void parse_api(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct description *description = parser->description;
    if (description->api_name != NULL) {
        scanner_fail(scanner, "a file describes one API");
    }

    description->api_name = take_name(parser);
    if (!scanner_accept(scanner, "key")) {
        scanner_fail(scanner, "expected 'key'");
    }
    description->api_key = take_number(parser, INT16_MAX);
    description->request.type = MESSAGE_UNTYPED;
    parse_message_versions(scanner, &description->request);
    description->response = description->request;
    scanner_next_line(scanner);
}

static void parse_api_message(struct parser *parser, const char *suffix,
                              struct described_message *message)
{
    const char *prefix = parser->description->api_name;
    if (prefix == NULL) {
        scanner_fail(&parser->scanner, "an 'api' line must come first");
        return;
    }
    parse_message_fields(parser, join(parser, prefix, suffix), message);
}

static void parse_record(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct description *description = parser->description;
    if (description->record_count == DESCRIPTION_MAX_RECORDS) {
        scanner_fail(scanner, "more than %d records", DESCRIPTION_MAX_RECORDS);
        return;
    }

    struct described_message *record = &description->records[description->record_count++];
    const char *name = take_name(parser);
    bool is_key = scanner_accept(scanner, "type");
    record->type = is_key ? take_number(parser, INT16_MAX) : MESSAGE_UNTYPED;
    parse_message_versions(scanner, record);
    if (is_key && record->versions.max != 0) {
        scanner_fail(scanner, "a record with a type has only v0");
    }
    record->is_extensible = scanner_accept(scanner, "extensible");
    parse_message_fields(parser, name, record);
}

static void parse_shared_struct(struct parser *parser)
{
    int line = parser->scanner.line;
    struct scope scope = {parser->description->stem, {0, VERSION_NEVER}, .indent = 1};
    const char *name = join(parser, scope.prefix, take_name(parser));
    scanner_next_line(&parser->scanner);
    parse_struct(parser, name, line, scope);
}

static void parse_block(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (scanner->indent > 0) {
        scanner_fail(scanner, "this line is indented too far");
    } else if (scanner_accept(scanner, "api")) {
        parse_api(parser);
    } else if (scanner_accept(scanner, "request")) {
        parse_api_message(parser, "req", &parser->description->request);
    } else if (scanner_accept(scanner, "response")) {
        parse_api_message(parser, "resp", &parser->description->response);
    } else if (scanner_accept(scanner, "record")) {
        parse_record(parser);
    } else if (scanner_accept(scanner, "struct")) {
        parse_shared_struct(parser);
    } else {
        scanner_fail(scanner, "expected api, request, response, record or struct, not '%.*s'",
                     STR_ARG(scanner_peek(scanner)));
    }
}

static const char *stem_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    return arena_copy_str(arena, (struct str){name, strcspn(name, ".")}).data;
}

int description_parse(const char *path, struct str text, struct arena *arena,
                      struct description *description, struct error *error)
{
    *description = (struct description){
        .path = arena_copy_str(arena, str_from(path)).data,
        .stem = stem_of(arena, path),
    };
    struct parser parser = {.arena = arena, .description = description};
    struct scanner *scanner = &parser.scanner;

    scanner_init(scanner, path, text, error);
    scanner_check_name(scanner, str_from(description->stem));
    while (scanner->indent != SCANNER_END) {
        parse_block(&parser);
    }

    bool is_whole = description->request.root != NULL && description->response.root != NULL;
    if (description->api_name != NULL && !is_whole) {
        scanner_fail(scanner, "an API needs a request and a response");
    }
    return scanner->has_failed ? -EINVAL : 0;
}
