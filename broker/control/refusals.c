/* broker/control/refusals.c: which errors deserve a hint, and what usually causes each. */
#include "broker/cluster/cluster.h"
#include "broker/control/control.h"
#include "broker/control/diagnosis.h"
#include "broker/store.h"
#include "protocol/messages/all.h"

/* Part of the protocol's normal course: a client deals with these by itself. */
static bool is_routine(int16_t key, enum kafka_error error)
{
    switch (error) {
    case KAFKA_NOT_LEADER_OR_FOLLOWER:
    case KAFKA_LEADER_NOT_AVAILABLE:
    case KAFKA_FENCED_LEADER_EPOCH:
    case KAFKA_OFFSET_NOT_AVAILABLE:
    case KAFKA_NOT_COORDINATOR:
    case KAFKA_REBALANCE_IN_PROGRESS:
    case KAFKA_MEMBER_ID_REQUIRED:
    case KAFKA_STALE_MEMBER_EPOCH:
    case KAFKA_CONCURRENT_TRANSACTIONS:
    case KAFKA_OPERATION_NOT_ATTEMPTED:
    case KAFKA_FETCH_SESSION_ID_NOT_FOUND:
    case KAFKA_INVALID_FETCH_SESSION_EPOCH:
    case KAFKA_TOPIC_ALREADY_EXISTS:
    case KAFKA_ELECTION_NOT_NEEDED:
    case KAFKA_GROUP_ID_NOT_FOUND:
        return true;
    case KAFKA_UNSUPPORTED_VERSION:
        return key == API_API_VERSIONS;
    default:
        return false;
    }
}

/* For the responses that have no room for a message. */
static const char *usual_cause(enum kafka_error error)
{
    switch (error) {
    case KAFKA_UNKNOWN_TOPIC_OR_PARTITION:
        return "it does not exist";
    case KAFKA_UNKNOWN_TOPIC_ID:
        return "the topic was deleted, and perhaps created again";
    case KAFKA_OFFSET_OUT_OF_RANGE:
        return "the offset is before the start of the log or past its end";
    case KAFKA_NOT_ENOUGH_REPLICAS:
    case KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND:
        return "fewer replicas are in sync than min.insync.replicas";
    case KAFKA_REQUEST_TIMED_OUT:
        return "an in-sync replica did not copy the records in time";
    case KAFKA_MESSAGE_TOO_LARGE:
        return "the batch is larger than max.message.bytes allows";
    case KAFKA_RECORD_LIST_TOO_LARGE:
        return "the batch is larger than segment.bytes";
    case KAFKA_INVALID_TOPIC_EXCEPTION:
        return "the name is not legal, or the topic is the broker's own";
    case KAFKA_COORDINATOR_NOT_AVAILABLE:
        return "the coordinator's topic cannot be created, or lacks a leader or replicas";
    case KAFKA_INVALID_SESSION_TIMEOUT:
        return "session.timeout.ms is outside group.min.session.timeout.ms and "
               "group.max.session.timeout.ms";
    case KAFKA_INCONSISTENT_GROUP_PROTOCOL:
        return "it shares no protocol or assignor with the group's members";
    case KAFKA_UNKNOWN_MEMBER_ID:
    case KAFKA_ILLEGAL_GENERATION:
    case KAFKA_FENCED_MEMBER_EPOCH:
        return "the group has gone on without this member, as after session.timeout.ms or "
               "max.poll.interval.ms";
    case KAFKA_FENCED_INSTANCE_ID:
        return "another member has the same group.instance.id";
    case KAFKA_GROUP_MAX_SIZE_REACHED:
        return "the group is full";
    case KAFKA_NON_EMPTY_GROUP:
    case KAFKA_GROUP_SUBSCRIBED_TO_TOPIC:
        return "the group has live members";
    case KAFKA_OFFSET_METADATA_TOO_LARGE:
        return "the metadata exceeds offset.metadata.max.bytes";
    case KAFKA_INVALID_TRANSACTION_TIMEOUT:
        return "transaction.timeout.ms exceeds transaction.max.timeout.ms";
    case KAFKA_PRODUCER_FENCED:
    case KAFKA_INVALID_PRODUCER_EPOCH:
        return "the transaction timed out, or another producer has the same transactional.id";
    case KAFKA_INVALID_PRODUCER_ID_MAPPING:
        return "the transactional id has expired, or belongs to another producer";
    case KAFKA_TOPIC_AUTHORIZATION_FAILED:
    case KAFKA_GROUP_AUTHORIZATION_FAILED:
    case KAFKA_CLUSTER_AUTHORIZATION_FAILED:
    case KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
        return "no ACL allows it";
    default:
        return NULL;
    }
}

void diagnose_error(const struct request *request, const struct mention *mention)
{
    const struct api *api = request->api->schema;
    enum kafka_error error = *mention->error;
    if (request->fault != NULL || is_routine(api->key, error)) {
        return;
    }
    struct str topic = mentioned_topic(request->broker, mention);
    /* The request that creates a topic is told that there is none, and the client asks again. */
    if (api->key == API_METADATA && error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION &&
        cluster_topic(request->broker->store->cluster, topic) != NULL) {
        return;
    }
    struct str name = topic.data != NULL ? topic : mention->group;
    struct str cause =
        mention->error_message.size > 0 ? mention->error_message : str_from(usual_cause(error));
    const char *about = topic.data != NULL ? " on topic " : " in group ";

    hints_give(&request->broker->control->hints,
               (struct hint_subject){HINT_REQUEST_REFUSED, request->client_id, name,
                                     (int64_t)api->key * (1 << 16) + error},
               "client \"%.*s\" got %s for its %s%s%.*s%s%.*s", STR_ARG(request->client_id),
               kafka_error_name(error), api->name, name.data != NULL ? about : "", STR_ARG(name),
               cause.size > 0 ? ": " : "", STR_ARG(cause));
}
