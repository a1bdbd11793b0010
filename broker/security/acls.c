/* broker/security/acls.c: finds the ACLs about a resource, as Kafka's standard authorizer does. */
#include "broker/security/acls.h"

#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/security/ip_range.h"
#include "broker/store.h"

enum { LITERAL, PREFIXED };

static void acl_fini(struct acl_key *acl)
{
    str_free(&acl->principal);
    str_free(&acl->host);
}

static void group_free(struct acl_group *group)
{
    for (size_t i = 0; i < group->acls.count; i++) {
        acl_fini(&group->acls.items[i]);
    }
    VEC_FINI(&group->acls);
    str_free(&group->name);
    free(group);
}

void acls_fini(struct acls *acls)
{
    for (size_t resource = 0; resource < COUNT_OF(acls->groups); resource++) {
        for (size_t pattern = LITERAL; pattern <= PREFIXED; pattern++) {
            MAP_FOR_EACH (&acls->groups[resource][pattern], struct acl_group, group) {
                group_free(group);
            }
            map_fini(&acls->groups[resource][pattern]);
        }
    }
}

bool acl_is_understood(const struct acl_key *acl)
{
    return acl_word_is_known(ACL_RESOURCES, acl->resource_type) &&
           acl_word_is_known(ACL_PATTERNS, acl->pattern_type) &&
           acl_word_is_known(ACL_OPERATIONS, acl->operation) &&
           acl_word_is_known(ACL_PERMISSIONS, acl->permission);
}

/* Filters */

static bool number_passes(int8_t wanted, int8_t number)
{
    return wanted == ACL_ANY || wanted == number;
}

static bool text_passes(struct str wanted, struct str text)
{
    return wanted.data == NULL || str_equal(wanted, text);
}

static bool entry_passes(const struct acl_key *filter, const struct acl_key *acl)
{
    return text_passes(filter->principal, acl->principal) && text_passes(filter->host, acl->host) &&
           number_passes(filter->operation, acl->operation) &&
           number_passes(filter->permission, acl->permission);
}

static bool resource_passes(const struct acl_key *filter, const struct acl_key *acl)
{
    if (filter->pattern_type != ACL_MATCH) {
        return number_passes(filter->pattern_type, acl->pattern_type) &&
               text_passes(filter->resource_name, acl->resource_name);
    }
    return text_passes(filter->resource_name, acl->resource_name) ||
           (acl->pattern_type == ACL_LITERAL
                ? str_is(acl->resource_name, "*")
                : str_has_prefix(filter->resource_name, acl->resource_name));
}

/* Counts them, and copies them unless `into` is NULL. */
static int32_t select_into(const struct acls *acls, const struct acl_key *filter,
                           struct acl_key *into, struct arena *arena)
{
    int32_t count = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(acls->groups); i++) {
        if (!number_passes(filter->resource_type, (int8_t)(i / 2))) {
            continue;
        }
        MAP_FOR_EACH (&acls->groups[i / 2][i % 2], struct acl_group, group) {
            size_t candidates = resource_passes(filter, group->acls.items) ? group->acls.count : 0;
            for (struct acl_key *acl = group->acls.items; candidates-- > 0; acl++) {
                if (!entry_passes(filter, acl)) {
                    continue;
                }
                if (into != NULL) {
                    into[count] = *acl;
                    into[count].resource_name = arena_copy_str(arena, acl->resource_name);
                    into[count].principal = arena_copy_str(arena, acl->principal);
                    into[count].host = arena_copy_str(arena, acl->host);
                }
                count++;
            }
        }
    }
    return count;
}

struct acl_key_array acls_select(const struct acls *acls, const struct acl_key *filter,
                                 struct arena *arena)
{
    struct acl_key_array selected = acl_key_array(arena, select_into(acls, filter, NULL, NULL));
    select_into(acls, filter, selected.items, arena);
    return selected;
}

/* Changes */

void acls_apply(struct acls *acls, const struct acl_key *acl, bool exists)
{
    if (!acl_is_understood(acl)) {
        return; /* Of a later release, and so about something that is not served. */
    }
    acls->revision++;
    struct map *groups = &acls->groups[acl->resource_type][acl->pattern_type == ACL_PREFIXED];
    struct acl_group *group = map_get(groups, str_bytes(acl->resource_name));
    if (group == NULL) {
        group = NEW(struct acl_group);
        group->name = str_clone(acl->resource_name);
        map_put(groups, str_bytes(group->name), group);
    }
    size_t at = 0;
    while (at < group->acls.count && !entry_passes(acl, &group->acls.items[at])) {
        at++;
    }

    if (exists && at == group->acls.count) {
        struct acl_key copy = *acl;
        copy.resource_name = group->name;
        copy.principal = str_clone(acl->principal);
        copy.host = str_clone(acl->host);
        VEC_PUSH(&group->acls, copy);
        acls->count++;
    } else if (!exists && at < group->acls.count) {
        acl_fini(&group->acls.items[at]);
        VEC_REMOVE(&group->acls, at, 1);
        acls->count--;
    }
    if (group->acls.count == 0) {
        group_free(map_remove(groups, str_bytes(group->name)));
    }
}

enum kafka_error acls_store(struct broker *broker, const struct acl_key *acl, bool exists)
{
    enum kafka_error refusal =
        metadata_log_store(broker->store->cluster->metadata,
                           (struct metadata_record){&acl_key_layout, acl, &acl_value_layout,
                                                    exists ? &acl_value_defaults : NULL});
    if (refusal == KAFKA_NONE) {
        acls_apply(&broker->store->access->acls, acl, exists);
    }
    return refusal;
}

/* Hosts */

static bool is_range(struct str host)
{
    return host.size > 0 && memchr(host.data, '/', host.size) != NULL;
}

bool acl_host_is_valid(struct str host)
{
    struct ip_range range;
    return !is_range(host) || ip_range_parse(host, &range);
}

static bool host_matches(struct str pattern, struct str host)
{
    struct ip_range range;
    struct ip_range own;

    if (!is_range(pattern)) {
        return str_is(pattern, "*") || str_equal(pattern, host);
    }
    return ip_range_parse(pattern, &range) && ip_range_parse(host, &own) &&
           ip_range_holds(&range, &own);
}

/* Verdicts */

static bool covers(const struct acl_key *acl, enum acl_operation operation)
{
    if (acl->operation == ACL_ALL || acl->operation == (int8_t)operation) {
        return true;
    }
    if (acl->permission != ACL_ALLOW) {
        return false;
    }
    if (operation == ACL_DESCRIBE) {
        return acl->operation == ACL_READ || acl->operation == ACL_WRITE ||
               acl->operation == ACL_DELETE || acl->operation == ACL_ALTER;
    }
    return operation == ACL_DESCRIBE_CONFIGS && acl->operation == ACL_ALTER_CONFIGS;
}

static enum acl_verdict judge_group(const struct acl_group *group, const struct action *action,
                                    enum acl_verdict verdict)
{
    for (size_t i = 0; group != NULL && i < group->acls.count; i++) {
        const struct acl_key *acl = &group->acls.items[i];
        bool applies =
            covers(acl, action->operation) &&
            (str_equal(acl->principal, action->principal) || str_is(acl->principal, "User:*")) &&
            host_matches(acl->host, action->host);
        enum acl_verdict own = !applies                       ? ACL_NOT_GRANTED
                               : acl->permission == ACL_ALLOW ? ACL_GRANTED
                                                              : ACL_DENIED;
        verdict = MAX(verdict, own);
    }
    return verdict;
}

/* By the wildcard, and by the prefixes of the name. */
static enum acl_verdict judge_broadly(const struct acls *acls, const struct action *action,
                                      struct str name)
{
    const struct map *groups = acls->groups[action->resource];
    enum acl_verdict verdict =
        judge_group(map_get(&groups[LITERAL], BYTES("*")), action, ACL_NONE_FOUND);

    if (groups[PREFIXED].count > name.size) {
        for (size_t size = 1; size <= name.size; size++) {
            verdict = judge_group(map_get(&groups[PREFIXED], str_bytes(str_slice(name, 0, size))),
                                  action, verdict);
        }
        return verdict;
    }
    MAP_FOR_EACH (&groups[PREFIXED], struct acl_group, group) {
        verdict = judge_group(str_has_prefix(name, group->name) ? group : NULL, action, verdict);
    }
    return verdict;
}

enum acl_verdict acls_judge(const struct acls *acls, const struct action *action)
{
    return judge_group(map_get(&acls->groups[action->resource][LITERAL], str_bytes(action->name)),
                       action, judge_broadly(acls, action, action->name));
}

bool acls_grant_any(const struct acls *acls, const struct action *action)
{
    for (size_t pattern = LITERAL; pattern <= PREFIXED; pattern++) {
        MAP_FOR_EACH (&acls->groups[action->resource][pattern], struct acl_group, group) {
            if (judge_group(group, action, ACL_NONE_FOUND) == ACL_GRANTED &&
                judge_broadly(acls, action, group->name) != ACL_DENIED) {
                return true;
            }
        }
    }
    return false;
}
