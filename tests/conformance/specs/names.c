#include "tests/conformance/specs/names.h"

#include <strings.h>

#include "base/bytes.h"

/* Our name, and the end of Kafka's. */
static const char *const renamings[][2] = {
    {"allow_auto_create", "AllowAutoTopicCreation"},
    {"commit", "TransactionResult"},
    {"dirs", "Results"},
    {"enable_two_phase", "Enable2Pc"},
    {"group_id", "group"},
    {"group_ids", "Groups"},
    {"group_ids", "GroupsNames"},
    {"group_ops", "AuthorizedOperations"},
    {"groups", "Results"},
    {"in_sync", "IsrNodes"},
    {"index", "Partition"},
    {"index", "PartitionId"},
    {"index", "partition"},
    {"last_known_eligible", "LastKnownElr"},
    {"min_duration_ms", "DurationFilter"},
    {"name", "Topic"},
    {"node_id", "BrokerId"},
    {"owned", "TopicPartitions"},
    {"partition_count", "Count"},
    {"partition_count", "NumPartitions"},
    {"path", "LogDir"},
    {"protocol_name", "ProtocolData"},
    {"protocol_name", "protocol"},
    {"regex", "RegularExpression"},
    {"replicas", "BrokerIds"},
    {"resources", "Responses"},
    {"resources", "Results"},
    {"revoking", "PartitionsPendingRevocation"},
    {"size_bytes", "PartitionSize"},
    {"state", "TransactionStatus"},
    {"topics", "AssignedPartitions"},
    {"topics", "Responses"},
    {"topics", "Results"},
    {"topics", "TransactionPartitions"},
    {"want_group_ops", "IncludeAuthorizedOperations"},
};

static bool is_filler(struct str word)
{
    return str_is(word, "ms") || str_is(word, "is") || str_is(word, "want");
}

static struct str singular(struct str word)
{
    return str_has_suffix(word, STR("s")) ? str_slice(word, 0, word.size - 1) : word;
}

static bool contains_folded(const char *text, struct str word)
{
    for (; *text != '\0'; text++) {
        if (strncasecmp(text, word.data, word.size) == 0) {
            return true;
        }
    }
    return false;
}

bool names_agree(const char *ours, const char *theirs)
{
    for (size_t i = 0; i < COUNT_OF(renamings); i++) {
        if (strcmp(ours, renamings[i][0]) == 0 &&
            str_has_suffix(str_from(theirs), str_from(renamings[i][1]))) {
            return true;
        }
    }

    struct str rest = str_from(ours);
    struct str word;
    while (str_split(&rest, '_', &word)) {
        if (!is_filler(word) && !contains_folded(theirs, singular(word))) {
            return false;
        }
    }
    return true;
}
