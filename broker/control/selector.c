/* broker/control/selector.c: compares a selector with requests and responses. */
#include "broker/control/selector.h"

#include <ctype.h>

#include "base/spelling.h"
#include "broker/cluster/cluster.h"
#include "broker/fetch/session.h"
#include "broker/store.h"
#include "protocol/messages/find_coordinator.h"

enum { KEY_OF_GROUP = 0, FIRST_WITH_SEVERAL_KEYS = 4 };

static bool spells(struct str typed, const char *name)
{
    for (size_t i = 0; i < typed.size; i++) {
        int letter = tolower((unsigned char)typed.data[i]);
        if (letter != '-' && letter != '_' &&
            (*name == '\0' || letter != tolower((unsigned char)*name++))) {
            return false;
        }
    }
    return *name == '\0';
}

int selector_name_api(struct selector *selector, struct str name, struct error *error)
{
    struct spelling spelling = {name};
    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        if (spells(name, api->schema->name)) {
            selector->api = api;
            return 0;
        }
        spelling_offer(&spelling, api->schema->name);
    }
    return error_set(error, -EINVAL, "no API is called \"%.*s\"; %s %s%s", STR_ARG(name),
                     spelling.nearest != NULL ? "did you mean" : "use Kafka's names, such as",
                     spelling.nearest != NULL ? spelling.nearest : "Produce or OffsetCommit",
                     spelling.nearest != NULL ? "?" : "");
}

int selector_check(const struct selector *selector, bool sees_replies, struct error *error)
{
    if (selector->api == NULL) {
        return 0;
    }
    const struct api *api = selector->api->schema;
    unsigned mentions = layout_mentions(&api->request);
    mentions |= sees_replies ? layout_mentions(&api->response) : 0;
    mentions |= api->key == API_FIND_COORDINATOR ? MENTIONS_GROUPS : 0;

    const char *lacking = NULL;
    if (selector->topic.data != NULL && (mentions & MENTIONS_TOPICS) == 0) {
        lacking = "topic";
    } else if (selector->partition != NO_PARTITION && (mentions & MENTIONS_PARTITIONS) == 0) {
        lacking = "partition";
    } else if (selector->group.data != NULL && (mentions & MENTIONS_GROUPS) == 0) {
        lacking = "group";
    }
    return lacking == NULL ? 0
                           : error_set(error, -EINVAL,
                                       "%s requests name no %s; select them by client id instead",
                                       api->name, lacking);
}

struct str mentioned_topic(const struct broker *broker, const struct mention *mention)
{
    if (mention->topic.size > 0 || uuid_is_zero(mention->topic_id)) {
        return mention->topic;
    }
    const struct topic *topic = cluster_topic_by_id(broker->store->cluster, mention->topic_id);
    return topic != NULL ? topic->name : STR_NULL;
}

static bool admits(struct str wanted, struct str text)
{
    return wanted.data == NULL || (text.data != NULL && str_equal(wanted, text));
}

bool selector_covers(const struct selector *selector, const struct broker *broker,
                     const struct mention *mention)
{
    return (selector->partition == NO_PARTITION || selector->partition == mention->partition) &&
           admits(selector->group, mention->group) &&
           admits(selector->topic, mentioned_topic(broker, mention));
}

struct search {
    const struct selector *selector;
    const struct broker *broker;
    bool has_found;
};

static void consider(void *context, const struct mention *mention)
{
    struct search *search = context;
    search->has_found |= selector_covers(search->selector, search->broker, mention);
}

static void search_session(struct search *search, const struct fetch_req *req)
{
    struct fetch_session *session =
        req->session_epoch > 0 ? fetch_session_find(search->broker->fetch_sessions, req->session_id)
                               : NULL;
    if (session == NULL) {
        return;
    }
    LIST_FOR_EACH (&session->entries, struct fetch_entry, link, entry) {
        struct mention mention = {.partition = entry->ask.index};
        if (session->uses_topic_ids) {
            memcpy(&mention.topic_id, fetch_entry_topic(entry).data, sizeof mention.topic_id);
        } else {
            mention.topic = bytes_str(fetch_entry_topic(entry));
        }
        consider(search, &mention);
    }
}

static void search_keys(struct search *search, const struct find_coordinator_req *req,
                        int16_t version)
{
    bool has_several = version >= FIRST_WITH_SEVERAL_KEYS;
    int32_t count = has_several ? req->keys.count : 1;
    for (int32_t i = 0; req->key_type == KEY_OF_GROUP && i < count; i++) {
        consider(search, &(struct mention){.partition = NO_PARTITION,
                                           .group = has_several ? req->keys.items[i] : req->key});
    }
}

static bool matches(const struct selector *selector, const struct request *request,
                    const void *resp)
{
    if ((selector->api != NULL && selector->api != request->api) ||
        !admits(selector->client_id, request->client_id)) {
        return false;
    }
    const struct api *api = request->api->schema;
    struct search search = {selector, request->broker};

    consider(&search, &(struct mention){.partition = NO_PARTITION});
    if (!search.has_found) {
        message_visit(&api->request, request->version, request->req, consider, &search);
    }
    if (!search.has_found && api->key == API_FETCH) {
        search_session(&search, request->req);
    }
    if (!search.has_found && api->key == API_FIND_COORDINATOR) {
        search_keys(&search, request->req, request->version);
    }
    if (!search.has_found && resp != NULL) {
        message_visit(&api->response, request->version, resp, consider, &search);
    }
    return search.has_found;
}

bool selector_matches(const struct selector *selector, const struct request *request)
{
    return matches(selector, request, NULL);
}

bool selector_matches_reply(const struct selector *selector, const struct request *request)
{
    return matches(selector, request, request->resp);
}
