/* broker/security/acl.h: the words that ACLs are made of. The numbers are Kafka's, and are stored.
 */
#ifndef BROKER_SECURITY_ACL_H
#define BROKER_SECURITY_ACL_H

#include "base/bytes.h"

#define ACL_CLUSTER_NAME "kafka-cluster"

/* Each kind of word has these two. The second is only for filters. */
enum { ACL_UNKNOWN = 0, ACL_ANY = 1 };

enum acl_resource {
    ACL_TOPIC = 2,
    ACL_GROUP,
    ACL_CLUSTER,
    ACL_TRANSACTIONAL_ID,
    ACL_DELEGATION_TOKEN,
    ACL_USER,
};

enum acl_pattern {
    ACL_MATCH = 2, /* In a filter: every pattern that the name falls under. */
    ACL_LITERAL,
    ACL_PREFIXED,
};

enum acl_operation {
    ACL_ALL = 2,
    ACL_READ,
    ACL_WRITE,
    ACL_CREATE,
    ACL_DELETE,
    ACL_ALTER,
    ACL_DESCRIBE,
    ACL_CLUSTER_ACTION,
    ACL_DESCRIBE_CONFIGS,
    ACL_ALTER_CONFIGS,
    ACL_IDEMPOTENT_WRITE,
    ACL_CREATE_TOKENS,
    ACL_DESCRIBE_TOKENS,
    ACL_TWO_PHASE_COMMIT,
};

enum acl_permission { ACL_DENY = 2, ACL_ALLOW };

enum acl_word_kind { ACL_RESOURCES, ACL_PATTERNS, ACL_OPERATIONS, ACL_PERMISSIONS };

/* Kafka's name, such as "DESCRIBE_CONFIGS"; "UNKNOWN" for a number that has none. */
const char *acl_word(enum acl_word_kind kind, int number);

bool acl_word_is_known(enum acl_word_kind kind, int number);

/* The reverse. It ignores case, dashes and underscores, and gives ACL_UNKNOWN for other text. */
int acl_word_find(enum acl_word_kind kind, struct str text);

#endif
