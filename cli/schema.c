/* cli/schema.c: `klamm schema`, which works with any registry that has Confluent's API. */
#include <fcntl.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/remote.h"
#include "schema/json_text.h"
#include "schema/schema.h"

enum { READ_BYTES = 64 * 1024 };

static const struct command_option file_options[] = {
    {"type", "TYPE",
     "The schema's language. By default .avsc is avro and .proto protobuf, and for other files the "
     "content decides.",
     .choices = COMMAND_CHOICES("avro", "json", "protobuf")},
    {"reference", "NAME=SUBJECT[:VERSION]",
     "A schema that this one uses under NAME: an import path, a $ref or an Avro name. The version "
     "is by default the latest.",
     .repeats = true},
    {0},
};

static const char *subject_of(struct remote *remote)
{
    return remote_quote(remote, remote->invocation->operands.items[0]);
}

static const char *version_of(struct remote *remote)
{
    const char *version = option_value(remote->invocation, "version");
    return version != NULL ? remote_quote(remote, version) : NULL;
}

static const char *switch_of(const struct remote *remote, const char *name)
{
    return option_given(remote->invocation, name) ? "true" : "false";
}

static int read_file(const char *path, struct buffer *text, struct error *error)
{
    bool is_input = strcmp(path, "-") == 0;
    int file = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = file;
    while (count >= 0 && text->size <= SCHEMA_MAX_BYTES &&
           (count = read(file, buffer_reserve(text, READ_BYTES), READ_BYTES)) > 0) {
        text->size += (size_t)count;
    }
    int rc = count < 0 ? error_system(error, -errno, "reading %s", path) : 0;
    if (!is_input && file >= 0) {
        close(file);
    }
    if (rc == 0 && text->size > SCHEMA_MAX_BYTES) {
        rc = error_set(error, -EFBIG, "%s has more than %d bytes", path, SCHEMA_MAX_BYTES);
    }
    if (rc == 0 && str_trim(buffer_str(text)).size == 0) {
        rc = error_set(error, -EINVAL, "%s is empty", is_input ? "the input" : path);
    }
    if (rc == 0 && !utf8_is_valid(buffer_str(text))) {
        rc = error_set(error, -EILSEQ, "%s is not UTF-8; save it in that encoding", path);
    }
    return rc;
}

/* Fails for what both JSON languages could mean, such as {"type": "string"}. */
static int guess_type(const char *path, struct str text, enum schema_type *type,
                      struct error *error)
{
    bool is_avsc = str_has_suffix(str_from(path), STR(".avsc"));
    if (is_avsc || str_has_suffix(str_from(path), STR(".proto"))) {
        *type = is_avsc ? SCHEMA_AVRO : SCHEMA_PROTOBUF;
        return 0;
    }
    json_t *root = json_text_load(text, JSON_IS_TYPED, error);
    struct str kind = json_str(json_object_get(root, "type"));
    int rc = 0;
    if (root == NULL && str_has_suffix(str_from(path), STR(".json"))) {
        error_prefix(error, "%s", path);
        rc = -EINVAL;
    } else if (root == NULL && memmem(text.data, text.size, ";", 1) != NULL) {
        *type = SCHEMA_PROTOBUF;
    } else if (json_object_get(root, "$schema") || json_object_get(root, "properties") ||
               str_is(kind, "object")) {
        *type = SCHEMA_JSON;
    } else if (json_is_string(root) || json_is_array(root) || json_object_get(root, "name")) {
        *type = SCHEMA_AVRO;
    } else {
        rc = usage_error(error, "the language of %s is unclear; name it with --type", path);
    }
    json_decref(root);
    return rc;
}

static int write_reference(struct json *json, const char *word, struct error *error)
{
    struct str subject = str_from(word);
    struct str name;
    int64_t version = -1;

    str_split(&subject, '=', &name);
    const char *colon = subject.data != NULL ? strrchr(subject.data, ':') : NULL;
    if (colon != NULL &&
        (str_to_int64(str_from(colon + 1), &version) || strcmp(colon, ":latest") == 0)) {
        subject.size = (size_t)(colon - subject.data);
    }
    if (name.size == 0 || subject.size == 0) {
        return usage_error(error, "--reference takes NAME=SUBJECT[:VERSION], not %s", word);
    }
    json_begin_object(json, NULL);
    json_put_str(json, "name", name);
    json_put_str(json, "subject", subject);
    json_put_int(json, "version", version);
    json_end_object(json);
    return 0;
}

static int write_proposal(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    const char *path = invocation->operands.items[1];
    struct json *json = &remote->json;
    struct buffer text = {0};
    enum schema_type type = SCHEMA_AVRO;

    int rc = read_file(path, &text, error);
    if (rc == 0 && !schema_type_from_name(str_from(option_value(invocation, "type")), &type)) {
        rc = guess_type(path, buffer_str(&text), &type, error);
    }
    json_begin_object(json, NULL);
    json_put_text(json, "schemaType", schema_type_name(type));
    json_put_str(json, "schema", buffer_str(&text));
    json_begin_array(json, "references");
    size_t cursor = 0;
    for (const char *word; rc == 0 && (word = option_next(invocation, "reference", &cursor));) {
        rc = write_reference(json, word, error);
    }
    json_end_array(json);
    json_end_object(json);
    buffer_fini(&text);
    return rc;
}

static int list(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    bool is_one = invocation->operands.count > 0;
    const char *deleted = switch_of(remote, "deleted");

    /* The list of schemas does not say whether a subject exists, and goes by prefix. */
    int rc = is_one ? remote_call(remote, error, "GET", "/subjects/%s/versions?deleted=%s",
                                  subject_of(remote), deleted)
                    : 0;
    rc = rc < 0 ? rc
                : remote_call(remote, error, "GET", "/schemas?deleted=%s&%s=%s", deleted,
                              is_one ? "subjectPrefix" : "latestOnly",
                              is_one ? subject_of(remote) : "true");
    for (size_t i = rc == 0 && is_one ? json_array_size(remote->reply) : 0; i-- > 0;) {
        const json_t *subject = json_object_get(json_array_get(remote->reply, i), "subject");
        if (!str_is(json_str(subject), invocation->operands.items[0])) {
            json_array_remove(remote->reply, i);
        }
    }
    struct remote_column columns[] = {{"SUBJECT", "subject"}, {"VERSION", "version"}, {"ID", "id"},
                                      {"TYPE", "schemaType"}, {"DELETED", "deleted"}, {0}};
    if (!option_given(invocation, "deleted")) {
        columns[COUNT_OF(columns) - 2] = (struct remote_column){0};
    }
    return rc < 0 ? rc : remote_print(remote, NULL, columns, error);
}

static int get(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    const char *id = option_value(invocation, "id");
    const char *version = version_of(remote);

    if ((id != NULL) == (invocation->operands.count > 0) || (id != NULL && version != NULL)) {
        return usage_error(error, "give either a SUBJECT, perhaps with --version, or --id");
    }
    int rc = id != NULL
                 ? remote_call(remote, error, "GET", "/schemas/ids/%s", remote_quote(remote, id))
                 : remote_call(remote, error, "GET", "/subjects/%s/versions/%s", subject_of(remote),
                               version != NULL ? version : "latest");
    if (rc < 0 || output_is_json(invocation)) {
        return rc < 0 ? rc : remote_print(remote, NULL, REMOTE_COLUMNS({0}), error);
    }
    struct buffer out = {0};
    struct str rest = str_trim(json_str(json_object_get(remote->reply, "schema")));
    for (struct str line; str_split(&rest, '\n', &line);) {
        if (isatty(STDOUT_FILENO)) {
            output_escape(&out, line);
        } else {
            buffer_append(&out, line.data, line.size);
        }
        buffer_append(&out, "\n", 1);
    }
    return output_finish(&out, error);
}

static int register_file(struct remote *remote, struct error *error)
{
    int rc = write_proposal(remote, error);
    rc = rc < 0 ? rc
                : remote_call(remote, error, "POST", "/subjects/%s/versions", subject_of(remote));
    return rc < 0 ? rc
                  : remote_say(remote, error, "%s version %s has id %s",
                               remote->invocation->operands.items[0],
                               remote_member(remote, "version"), remote_member(remote, "id"));
}

static int check(struct remote *remote, struct error *error)
{
    const char *version = version_of(remote);
    int rc = write_proposal(remote, error);
    rc = rc < 0 ? rc
                : remote_call(remote, error, "POST",
                              "/compatibility/subjects/%s/versions%s%s?verbose=true",
                              subject_of(remote), version != NULL ? "/" : "",
                              version != NULL ? version : "");
    bool is_compatible = json_is_true(json_object_get(remote->reply, "is_compatible"));
    const json_t *messages = json_object_get(remote->reply, "messages");

    rc = rc < 0 ? rc : remote_say(remote, error, is_compatible ? "compatible" : "not compatible");
    for (size_t i = 0; !output_is_json(remote->invocation) && i < json_array_size(messages); i++) {
        rc = rc < 0 ? rc
                    : output_line(error, "  %s", remote_text(remote, json_array_get(messages, i)));
    }
    return rc < 0 ? rc : !is_compatible;
}

static int delete_schema(struct remote *remote, struct error *error)
{
    const char *version = version_of(remote);
    const char *path =
        arena_format(&remote->arena, "/subjects/%s%s%s", subject_of(remote),
                     version != NULL ? "/versions/" : "", version != NULL ? version : "")
            .data;
    bool is_permanent = option_given(remote->invocation, "permanent");

    /* The registry wants a soft deletion first, and answers 404 if that has been done. */
    int rc = remote_call(remote, error, "DELETE", "%s", path);
    if (is_permanent && rc == 0 && version != NULL) {
        path = arena_format(&remote->arena, "/subjects/%s/versions/%s", subject_of(remote),
                            remote_text(remote, remote->reply))
                   .data;
    }
    if (is_permanent && (rc == 0 || remote->status == 404)) {
        rc = remote_call(remote, error, "DELETE", "%s?permanent=true", path);
    }
    return rc < 0
               ? rc
               : remote_say(remote, error, "%s %s version %s", is_permanent ? "erased" : "deleted",
                            remote->invocation->operands.items[0],
                            remote_text(remote, remote->reply));
}

REMOTE_COMMAND(run_list, list)
REMOTE_COMMAND(run_get, get)
REMOTE_COMMAND(run_register, register_file)
REMOTE_COMMAND(run_check, check)
REMOTE_COMMAND(run_delete, delete_schema)

const struct command schema_list_command = {
    .name = "schema list",
    .operands = "[SUBJECT]",
    .max_operands = 1,
    .summary = "List the latest version of each subject, or all versions of one.",
    .options = {COMMAND_OPTIONS({"deleted", NULL, "Include what is soft-deleted."}), output_options,
                remote_options},
    .examples = COMMAND_EXAMPLES(
        {"See how a topic's values have evolved", "klamm schema list orders-value"}),
    .run = run_list,
};

const struct command schema_get_command = {
    .name = "schema get",
    .operands = "[SUBJECT]",
    .max_operands = 1,
    .summary = "Print a schema.",
    .options = {COMMAND_OPTIONS({"version", "N", "This version of the subject, not the latest."},
                                {"id", "ID", "The schema with this id, in place of a subject's."}),
                output_options, remote_options},
    .examples = COMMAND_EXAMPLES({"Save the latest", "klamm schema get orders-value > order.avsc"}),
    .run = run_get,
};

const struct command schema_register_command = {
    .name = "schema register",
    .operands = "SUBJECT FILE",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Register a schema as a subject's next version.",
    .details = "A topic's schemas are the subjects TOPIC-key and TOPIC-value. A schema that the "
               "subject has already keeps its version and id. The FILE - is standard input.",
    .options = {file_options, output_options, remote_options},
    .examples = COMMAND_EXAMPLES(
        {"An Avro schema", "klamm schema register orders-value order.avsc"},
        {"A Protobuf schema with an import",
         "klamm schema register orders-value order.proto --reference money.proto=money"}),
    .run = run_register,
};

const struct command schema_check_command = {
    .name = "schema check",
    .operands = "SUBJECT FILE",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Tell whether a schema could be registered, and if not, why.",
    .details = "The exit status is 0 if it could, and 1 if not.",
    .options = {COMMAND_OPTIONS({"version", "N", "Compare with this version only."}), file_options,
                output_options, remote_options},
    .examples = COMMAND_EXAMPLES({"Before a merge", "klamm schema check orders-value order.avsc"}),
    .run = run_check,
};

const struct command schema_delete_command = {
    .name = "schema delete",
    .operands = "SUBJECT",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a subject, or one version of it.",
    .details = "Records that were written with a deleted schema can still be read, unless it is "
               "deleted permanently.",
    .options = {COMMAND_OPTIONS(
                    {"version", "N", "Only this version; may be latest."},
                    {"permanent", NULL, "Erase it, so that its id no longer resolves."}),
                output_options, remote_options},
    .examples = COMMAND_EXAMPLES(
        {"Take back the latest version", "klamm schema delete orders-value --version latest"}),
    .run = run_delete,
};
