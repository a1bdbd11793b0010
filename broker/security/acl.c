/* broker/security/acl.c: the names of the words that ACLs are made of. */
#include "broker/security/acl.h"

#include <ctype.h>

static const char *const words[][ACL_TWO_PHASE_COMMIT + 1] = {
    [ACL_RESOURCES] = {NULL, "ANY", "TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID",
                       "DELEGATION_TOKEN", "USER"},
    [ACL_PATTERNS] = {NULL, "ANY", "MATCH", "LITERAL", "PREFIXED"},
    [ACL_OPERATIONS] = {NULL, "ANY", "ALL", "READ", "WRITE", "CREATE", "DELETE", "ALTER",
                        "DESCRIBE", "CLUSTER_ACTION", "DESCRIBE_CONFIGS", "ALTER_CONFIGS",
                        "IDEMPOTENT_WRITE", "CREATE_TOKENS", "DESCRIBE_TOKENS", "TWO_PHASE_COMMIT"},
    [ACL_PERMISSIONS] = {NULL, "ANY", "DENY", "ALLOW"},
};

bool acl_word_is_known(enum acl_word_kind kind, int number)
{
    return number >= 0 && (size_t)number < COUNT_OF(words[kind]) && words[kind][number] != NULL;
}

const char *acl_word(enum acl_word_kind kind, int number)
{
    return acl_word_is_known(kind, number) ? words[kind][number] : "UNKNOWN";
}

static bool spells(struct str text, const char *word)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '-' || text.data[i] == '_') {
            continue;
        }
        word += *word == '_';
        if (*word == '\0' || *word++ != toupper((unsigned char)text.data[i])) {
            return false;
        }
    }
    return *word == '\0';
}

int acl_word_find(enum acl_word_kind kind, struct str text)
{
    for (int number = ACL_ANY; acl_word_is_known(kind, number); number++) {
        if (spells(text, words[kind][number])) {
            return number;
        }
    }
    return ACL_UNKNOWN;
}
