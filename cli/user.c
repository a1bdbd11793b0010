/* cli/user.c: `klamm user`, which keeps the SCRAM users of any Kafka. */
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/session.h"
#include "protocol/messages/alter_user_scram_credentials.h"
#include "protocol/messages/describe_user_scram_credentials.h"
#include "protocol/security/openssl.h"

enum { MAX_PASSWORD_BYTES = 4096 };

static const struct command_option mechanism_options[] = {
    {"mechanism", "NAME", "Only the credential for this mechanism. Default: both.",
     .choices = COMMAND_CHOICES("SCRAM-SHA-256", "SCRAM-SHA-512")},
    {0},
};

static bool is_chosen(const struct invocation *invocation, int mechanism)
{
    const char *name = option_value(invocation, "mechanism");
    return scram_hash_is_known(mechanism) &&
           (name == NULL || strcmp(name, scram_name((enum scram_hash)mechanism)) == 0);
}

static const char *mechanism_name(int mechanism)
{
    return scram_hash_is_known(mechanism) ? scram_name((enum scram_hash)mechanism) : "UNKNOWN";
}

static int compare_users(const void *a, const void *b)
{
    return str_compare(((const struct describe_user_scram_credentials_resp_result *)a)->user,
                       ((const struct describe_user_scram_credentials_resp_result *)b)->user);
}

/* One user, or with a null name all. */
static int describe(struct session *session, struct str name,
                    struct describe_user_scram_credentials_resp *resp, struct error *error)
{
    struct describe_user_scram_credentials_req_user one = {name};
    struct describe_user_scram_credentials_req req = {
        {name.data != NULL ? &one : NULL, name.data != NULL}};

    int rc = session_call(session, SESSION_ANY_NODE, &describe_user_scram_credentials_api, &req,
                          resp, error);
    if (rc < 0) {
        return rc;
    }
    sort_items(resp->results.items, (size_t)resp->results.count, sizeof *resp->results.items,
               compare_users);
    return session_check(resp->error, resp->error_message, error, "looking up users");
}

static void write_json(const struct describe_user_scram_credentials_resp *resp, struct buffer *out)
{
    struct json json = {.out = out, .is_indented = true};
    json_begin_array(&json, NULL);
    for (int32_t u = 0; u < resp->results.count; u++) {
        const struct describe_user_scram_credentials_resp_result *user = &resp->results.items[u];
        json_begin_object(&json, NULL);
        json_put_str(&json, "user", user->user);
        json_begin_array(&json, "credentials");
        for (int32_t i = 0; i < user->credentials.count; i++) {
            json_begin_object(&json, NULL);
            json_put_text(&json, "mechanism", mechanism_name(user->credentials.items[i].mechanism));
            json_put_int(&json, "iterations", user->credentials.items[i].iterations);
            json_end_object(&json);
        }
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_line(&json);
}

static void write_table(const struct describe_user_scram_credentials_resp *resp, struct buffer *out)
{
    struct table table = table_with(COLUMNS("USER", "MECHANISM", "ITERATIONS"));
    for (int32_t u = 0; u < resp->results.count; u++) {
        const struct describe_user_scram_credentials_resp_result *user = &resp->results.items[u];
        for (int32_t i = 0; i < user->credentials.count; i++) {
            table_add(&table, "%.*s", STR_ARG(user->user));
            table_add(&table, "%s", mechanism_name(user->credentials.items[i].mechanism));
            table_add(&table, "%d", user->credentials.items[i].iterations);
        }
    }
    table_finish(&table, out);
}

static int list_users(struct session *session, struct error *error)
{
    struct describe_user_scram_credentials_resp resp;
    struct buffer out = {0};

    int rc = describe(session, STR_NULL, &resp, error);
    if (rc < 0) {
        return rc;
    }
    (output_is_json(session->invocation) ? write_json : write_table)(&resp, &out);
    return output_finish(&out, error);
}

/* Kafka takes one change of a user in each request. */
static int alter(struct session *session, const struct alter_user_scram_credentials_req *req,
                 struct error *error)
{
    const char *name = session->invocation->operands.items[0];
    struct alter_user_scram_credentials_resp resp;

    int rc = session_call(session, SESSION_ANY_NODE, &alter_user_scram_credentials_api, req, &resp,
                          error);
    for (int32_t i = 0; rc == 0 && i < resp.results.count; i++) {
        rc = session_check(resp.results.items[i].error, resp.results.items[i].error_message, error,
                           "changing user %s", name);
    }
    return rc;
}

/* One line of standard input, which a terminal does not show. */
static struct str ask_password(struct arena *arena)
{
    char *line = arena_alloc(arena, MAX_PASSWORD_BYTES + strlen("\r\n") + 1, 1);
    struct termios before;
    bool is_terminal = tcgetattr(STDIN_FILENO, &before) == 0;

    if (is_terminal) {
        struct termios hidden = before;
        hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
        (void)tcsetattr(STDIN_FILENO, TCSAFLUSH, &hidden);
        (void)fputs("Password: ", stderr);
    }
    bool has_line = fgets(line, MAX_PASSWORD_BYTES + (int)strlen("\r\n") + 1, stdin) != NULL;
    if (is_terminal) {
        (void)tcsetattr(STDIN_FILENO, TCSANOW, &before);
    }
    return (struct str){line, has_line ? strcspn(line, "\r\n") : 0};
}

static int say(const char *done, const char *name, struct error *error)
{
    struct buffer out = {0};
    buffer_format(&out, "%s ", done);
    output_escape(&out, str_from(name));
    buffer_format(&out, "\n");
    return output_finish(&out, error);
}

static int set_user(struct session *session, struct error *error)
{
    const struct invocation *invocation = session->invocation;
    int64_t iterations = SCRAM_MIN_ITERATIONS;

    int rc = option_integer(invocation, "iterations", SCRAM_MIN_ITERATIONS, SCRAM_MAX_ITERATIONS,
                            &iterations, error);
    if (rc < 0 || (rc = openssl_load(error)) < 0) {
        return rc;
    }
    struct str password = option_given(invocation, "password")
                              ? str_from(option_value(invocation, "password"))
                              : ask_password(&session->arena);
    if (password.size == 0 || password.size > MAX_PASSWORD_BYTES) {
        return usage_error(error,
                           "give a password of 1 to %d bytes, with --password or on standard input",
                           MAX_PASSWORD_BYTES);
    }

    for (enum scram_hash hash = SCRAM_SHA_256; rc == 0 && hash <= SCRAM_SHA_512; hash++) {
        if (is_chosen(invocation, (int)hash)) {
            uint8_t salt[SCRAM_SALT_BYTES];
            secret_fill(salt, sizeof salt);
            struct digest salted =
                scram_salt_password(hash, password, BYTES_OF(salt), (int32_t)iterations);
            struct alter_user_scram_credentials_req_upsertion change = {
                str_from(invocation->operands.items[0]), (int8_t)hash, (int32_t)iterations,
                BYTES_OF(salt), digest_bytes(&salted)};
            rc = alter(session,
                       &(struct alter_user_scram_credentials_req){.upsertions = {&change, 1}},
                       error);
        }
    }
    return rc < 0 ? rc : say("set the password of user", invocation->operands.items[0], error);
}

static int delete_user(struct session *session, struct error *error)
{
    const char *name = session->invocation->operands.items[0];
    struct describe_user_scram_credentials_resp resp;
    int deleted = 0;

    int rc = describe(session, str_from(name), &resp, error);
    for (int32_t i = 0;
         rc == 0 && resp.results.count > 0 && i < resp.results.items->credentials.count; i++) {
        struct alter_user_scram_credentials_req_deletion change = {
            str_from(name), resp.results.items->credentials.items[i].mechanism};
        if (is_chosen(session->invocation, change.mechanism)) {
            rc =
                alter(session,
                      &(struct alter_user_scram_credentials_req){.deletions = {&change, 1}}, error);
            deleted++;
        }
    }
    if (rc == 0 && deleted == 0) {
        return error_set(error, -ENOENT, "user %s has no credential to delete", name);
    }
    return rc < 0 ? rc : say("deleted the credentials of user", name, error);
}

SESSION_COMMAND(run_list, list_users)
SESSION_COMMAND(run_set, set_user)
SESSION_COMMAND(run_delete, delete_user)

const struct command user_list_command = {
    .name = "user list",
    .summary = "List the users that have SCRAM credentials.",
    .options = {session_options, output_options},
    .examples =
        COMMAND_EXAMPLES({"Ask a broker that was started with --secure",
                          "klamm user list --command-config klamm-data/secure/client.properties"}),
    .run = run_list,
};

const struct command user_set_command = {
    .name = "user set",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Create a user, or change its password.",
    .details = "The password is salted here, and never reaches the broker.",
    .options = {COMMAND_OPTIONS(
                    {"password", "PASSWORD", "Default: a line of standard input."},
                    {"iterations", "N", "How slow the salting is, up to 16384. Default: 4096."}),
                mechanism_options, session_options},
    .examples = COMMAND_EXAMPLES({"Add a user", "klamm user set alice --password wonderland"}),
    .run = run_set,
};

const struct command user_delete_command = {
    .name = "user delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a user's credentials.",
    .details = "Its ACLs stay, and so do its open connections until they must log in again.",
    .options = {mechanism_options, session_options},
    .examples = COMMAND_EXAMPLES({"Remove a user", "klamm user delete alice"}),
    .run = run_delete,
};
