/* cli/acl.c: `klamm acl`, which keeps the ACLs of any Kafka. */
#include "broker/security/acl_wire.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/session.h"
#include "protocol/messages/create_acls.h"
#include "protocol/messages/delete_acls.h"
#include "protocol/messages/describe_acls.h"

struct acl_vec VEC_OF(struct acl_key);

static const struct command_option acl_options[] = {
    {"topic", "NAME", "A topic; * for all.", .repeats = true},
    {"group", "NAME", "A group; * for all.", .repeats = true},
    {"transactional-id", "NAME", "A transactional id; * for all.", .repeats = true},
    {"cluster", NULL, "The cluster."},
    {"prefix", NULL, "The names are prefixes."},
    {"principal", "NAME", "User:NAME, or just NAME; * for everyone."},
    {"host", "ADDRESS", "The client's address, or a range such as 10.0.0.0/8; * for all."},
    {"operation", "NAME",
     "read, write, create, delete, alter, describe, describe-configs, alter-configs, "
     "cluster-action, idempotent-write or all; several with commas.",
     .repeats = true},
    {"allow", NULL, "ACLs that allow, as new ones do by default."},
    {"deny", NULL, "ACLs that deny, which override those that allow."},
    {0},
};

/* Reading the flags */

static void add_resources(const struct invocation *invocation, struct acl_key acl,
                          struct acl_vec *acls)
{
    static const struct {
        const char *option;
        enum acl_resource type;
    } named[] = {
        {"topic", ACL_TOPIC}, {"group", ACL_GROUP}, {"transactional-id", ACL_TRANSACTIONAL_ID}};
    size_t before = acls->count;

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        size_t cursor = 0;
        for (const char *name; (name = option_next(invocation, named[i].option, &cursor));) {
            acl.resource_type = (int8_t)named[i].type;
            acl.resource_name = str_from(name);
            VEC_PUSH(acls, acl);
        }
    }
    if (option_given(invocation, "cluster")) {
        acl.resource_type = ACL_CLUSTER;
        acl.resource_name = STR(ACL_CLUSTER_NAME);
        VEC_PUSH(acls, acl);
    }
    if (acls->count == before) {
        VEC_PUSH(acls, acl);
    }
}

/* One filter for each resource and operation. What the flags leave open matches anything, and a
 * name without --prefix has the pattern type `plain`. */
static int read_filters(struct session *session, enum acl_pattern plain, struct acl_vec *acls,
                        struct error *error)
{
    const struct invocation *invocation = session->invocation;
    const char *principal = option_value(invocation, "principal");
    struct acl_key acl = {
        .resource_type = ACL_ANY,
        .pattern_type = (int8_t)(option_given(invocation, "prefix") ? ACL_PREFIXED : plain),
        .principal = principal == NULL || strchr(principal, ':') != NULL
                         ? str_from(principal)
                         : arena_format(&session->arena, "User:%s", principal),
        .host = str_from(option_value(invocation, "host")),
        .operation = ACL_ANY,
        .permission = (int8_t)(option_given(invocation, "deny")    ? ACL_DENY
                               : option_given(invocation, "allow") ? ACL_ALLOW
                                                                   : ACL_ANY),
    };
    size_t cursor = 0;

    for (const char *list; (list = option_next(invocation, "operation", &cursor)) != NULL;) {
        struct str word;
        for (struct str rest = str_from(list); str_split(&rest, ',', &word);) {
            acl.operation = (int8_t)acl_word_find(ACL_OPERATIONS, str_trim(word));
            if (acl.operation <= ACL_ANY) {
                return usage_error(error, "--operation: there is no operation \"%.*s\"",
                                   STR_ARG(word));
            }
            add_resources(invocation, acl, acls);
        }
    }
    if (acls->count == 0) {
        add_resources(invocation, acl, acls);
    }
    for (size_t i = 0; i < acls->count; i++) {
        if (acls->items[i].resource_type == ACL_ANY &&
            acls->items[i].pattern_type != ACL_PREFIXED) {
            acls->items[i].pattern_type = ACL_ANY;
        }
    }
    return options_exclude(invocation, COMMAND_CHOICES("allow", "deny"), error);
}

/* Printing */

static int compare_acls(const void *left, const void *right)
{
    const struct acl_key *a = left;
    const struct acl_key *b = right;
    const int orders[] = {
        str_compare(a->principal, b->principal),
        a->resource_type - b->resource_type,
        str_compare(a->resource_name, b->resource_name),
        a->pattern_type - b->pattern_type,
        a->operation - b->operation,
        a->permission - b->permission,
        str_compare(a->host, b->host),
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(orders) && orders[i] == 0) {
        i++;
    }
    return orders[i];
}

/* Sorted, and each once. */
static int print_acls(const struct invocation *invocation, struct acl_vec *acls,
                      struct error *error)
{
    static const char *const members[] = {"principal",     "permission",    "operation",
                                          "resource_type", "resource_name", "pattern_type",
                                          "host"};
    struct buffer out = {0};
    struct buffer text = {0};
    struct json json = {.out = &text, .is_indented = true};
    struct table table = table_with(
        COLUMNS("PRINCIPAL", "PERMISSION", "OPERATION", "RESOURCE", "NAME", "PATTERN", "HOST"));

    VEC_SORT(acls, compare_acls);
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < acls->count; i++) {
        const struct acl_key *acl = &acls->items[i];
        if (i > 0 && compare_acls(acl - 1, acl) == 0) {
            continue;
        }
        const struct str cells[COUNT_OF(members)] = {
            acl->principal,
            str_from(acl_word(ACL_PERMISSIONS, acl->permission)),
            str_from(acl_word(ACL_OPERATIONS, acl->operation)),
            str_from(acl_word(ACL_RESOURCES, acl->resource_type)),
            acl->resource_name,
            str_from(acl_word(ACL_PATTERNS, acl->pattern_type)),
            acl->host,
        };
        json_begin_object(&json, NULL);
        for (size_t c = 0; c < COUNT_OF(cells); c++) {
            json_put_str(&json, members[c], cells[c]);
            table_add(&table, "%.*s", STR_ARG(cells[c]));
        }
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
    table_finish(&table, &out);

    int rc = output_flush(output_is_json(invocation) ? &text : &out, error);
    buffer_fini(&text);
    buffer_fini(&out);
    return rc;
}

/* The commands. Each takes one filter, and adds the ACLs that it has dealt with to `done`. */

#define AS_WIRE(acl)                                                                       \
    {                                                                                      \
        (acl)->resource_type, (acl)->resource_name, (acl)->pattern_type, (acl)->principal, \
            (acl)->host, (acl)->operation, (acl)->permission                               \
    }

static int list_some(struct session *session, struct acl_key *filter, struct acl_vec *done,
                     struct error *error)
{
    struct describe_acls_req req = AS_WIRE(filter);
    struct describe_acls_resp resp;

    int rc = session_call(session, SESSION_ANY_NODE, &describe_acls_api, &req, &resp, error);
    if (rc == 0) {
        rc = session_check(resp.error, resp.error_message, error, "listing ACLs");
    }
    for (int32_t r = 0; rc == 0 && r < resp.resources.count; r++) {
        const struct describe_acls_resp_resource *resource = &resp.resources.items[r];
        for (int32_t i = 0; i < resource->acls.count; i++) {
            const struct describe_acls_resp_acl *acl = &resource->acls.items[i];
            VEC_PUSH(done,
                     (struct acl_key){resource->type, resource->pattern_type, resource->name,
                                      acl->principal, acl->host, acl->operation, acl->permission});
        }
    }
    return rc;
}

static int create_one(struct session *session, struct acl_key *acl, struct acl_vec *done,
                      struct error *error)
{
    if (acl->principal.data == NULL || acl->operation == ACL_ANY || acl->resource_type == ACL_ANY) {
        return usage_error(error, "an ACL needs --principal, --operation, and one of --topic, "
                                  "--group, --transactional-id and --cluster");
    }
    acl->host = acl->host.data != NULL ? acl->host : STR("*");
    acl->permission = acl->permission == ACL_DENY ? ACL_DENY : ACL_ALLOW;
    struct create_acls_req req = {{&(struct create_acls_req_creation)AS_WIRE(acl), 1}};
    struct create_acls_resp resp;

    int rc = session_call(session, SESSION_ANY_NODE, &create_acls_api, &req, &resp, error);
    for (int32_t i = 0; rc == 0 && i < resp.results.count; i++) {
        rc = session_check(resp.results.items[i].error, resp.results.items[i].error_message, error,
                           "creating an ACL on %.*s", STR_ARG(acl->resource_name));
    }
    VEC_PUSH(done, *acl);
    return rc;
}

static int delete_some(struct session *session, struct acl_key *filter, struct acl_vec *done,
                       struct error *error)
{
    if (filter->resource_type == ACL_ANY && filter->principal.data == NULL &&
        !option_given(session->invocation, "all")) {
        return usage_error(error, "name a principal or a resource, or confirm with --all");
    }
    struct delete_acls_req req = {{&(struct delete_acls_req_filter)AS_WIRE(filter), 1}};
    struct delete_acls_resp resp;

    int rc = session_call(session, SESSION_ANY_NODE, &delete_acls_api, &req, &resp, error);
    for (int32_t r = 0; rc == 0 && r < resp.results.count; r++) {
        const struct delete_acls_resp_result *result = &resp.results.items[r];
        rc = session_check(result->error, result->error_message, error, "deleting ACLs");
        for (int32_t i = 0; rc == 0 && i < result->acls.count; i++) {
            const struct delete_acls_resp_acl *acl = &result->acls.items[i];
            rc = session_check(acl->error, acl->error_message, error, "deleting an ACL on %.*s",
                               STR_ARG(acl->resource_name));
            VEC_PUSH(done, ACL_FROM(acl));
        }
    }
    return rc;
}

static int for_each_filter(struct session *session, enum acl_pattern plain,
                           int (*act)(struct session *, struct acl_key *, struct acl_vec *,
                                      struct error *),
                           struct error *error)
{
    struct acl_vec filters = {0};
    struct acl_vec done = {0};

    int rc = read_filters(session, plain, &filters, error);
    for (size_t i = 0; rc == 0 && i < filters.count; i++) {
        rc = act(session, &filters.items[i], &done, error);
    }
    if (rc == 0) {
        rc = print_acls(session->invocation, &done, error);
    }
    VEC_FINI(&filters);
    VEC_FINI(&done);
    return rc;
}

static int list_acls(struct session *session, struct error *error)
{
    return for_each_filter(session, ACL_MATCH, list_some, error);
}

static int create_acls(struct session *session, struct error *error)
{
    return for_each_filter(session, ACL_LITERAL, create_one, error);
}

static int delete_acls(struct session *session, struct error *error)
{
    return for_each_filter(session, ACL_LITERAL, delete_some, error);
}

SESSION_COMMAND(run_list, list_acls)
SESSION_COMMAND(run_create, create_acls)
SESSION_COMMAND(run_delete, delete_acls)

const struct command acl_list_command = {
    .name = "acl list",
    .summary = "List ACLs.",
    .details = "The options narrow the list. A name finds every ACL that bears on it, those with a "
               "wildcard or a prefix too.",
    .options = {acl_options, session_options, output_options},
    .examples =
        COMMAND_EXAMPLES({"See who may do what with a topic", "klamm acl list --topic orders"}),
    .run = run_list,
};

const struct command acl_create_command = {
    .name = "acl create",
    .summary = "Allow or deny operations to a principal.",
    .details = "It makes an ACL for each operation on each resource, and prints them.",
    .options = {acl_options, session_options, output_options},
    .examples = COMMAND_EXAMPLES(
        {"Let a user consume",
         "klamm acl create --principal alice --operation read --topic orders --group billing"},
        {"Let a user write to some topics",
         "klamm acl create --principal bob --operation write,create --topic logs. --prefix"}),
    .run = run_create,
};

const struct command acl_delete_command = {
    .name = "acl delete",
    .summary = "Delete the ACLs that fit the options, and print them.",
    .details = "A name stands only for ACLs with exactly that name.",
    .options = {acl_options,
                COMMAND_OPTIONS({"all", NULL, "Go ahead without a principal or a resource."}),
                session_options, output_options},
    .examples =
        COMMAND_EXAMPLES({"Take all rights from a user", "klamm acl delete --principal alice"}),
    .run = run_delete,
};
