/* broker/control/faults.c: keeps the rules, and carries out their hits. */
#include "broker/control/faults.h"

#include <inttypes.h>

#include "protocol/messages/all.h"

/* How an error gets into the response. */
enum injection {
    INJECT_NOTHING,
    INJECT_REFUSAL,         /* No handler runs. */
    INJECT_OVER_ALL,        /* The handler's response is replaced. */
    INJECT_OVER_PART,       /* Its errors for the selected topics, partitions or groups are. */
    INJECT_INSTEAD_OF_PART, /* The same, and it is refused those parts, so it leaves them alone. */
    INJECT_BY_HANDLER,      /* It is refused them, and words the response itself. */
    INJECT_SESSION_ERROR,
};

/* Lives in the request's arena, and outlives its rule. */
struct fault_hit {
    struct request *request;
    int64_t id;
    struct fault_plan plan;
    enum injection injection;
    bool is_holding;
    struct timer delay;
    struct list link; /* In its rule's list, until the rule has no more say. */
};

static struct fault_plan copy_plan(const struct fault_plan *plan, struct arena *arena)
{
    struct fault_plan copy = *plan;
    copy.selector.client_id = arena_copy_str(arena, plan->selector.client_id);
    copy.selector.group = arena_copy_str(arena, plan->selector.group);
    copy.selector.topic = arena_copy_str(arena, plan->selector.topic);
    return copy;
}

/* Errors */

static bool is_session_error(enum kafka_error error)
{
    return error == KAFKA_FETCH_SESSION_ID_NOT_FOUND ||
           error == KAFKA_INVALID_FETCH_SESSION_EPOCH ||
           error == KAFKA_FETCH_SESSION_TOPIC_ID_ERROR;
}

static bool is_about_many_groups(int16_t key)
{
    return key == API_DELETE_GROUPS || key == API_DESCRIBE_GROUPS ||
           key == API_CONSUMER_GROUP_DESCRIBE || key == API_OFFSET_FETCH ||
           key == API_FIND_COORDINATOR;
}

/* These have topics in the request, but no error for each in the response. */
static bool fails_as_a_whole(int16_t key)
{
    return key == API_CONSUMER_GROUP_HEARTBEAT || key == API_DESCRIBE_LOG_DIRS ||
           key == API_LIST_PARTITION_REASSIGNMENTS;
}

static bool names_a_topic_or_partition(const struct selector *selector)
{
    return selector->topic.data != NULL || selector->partition != NO_PARTITION;
}

static enum injection injection_for(const struct fault_plan *plan, int16_t key)
{
    if (plan->action != FAULT_ERROR) {
        return INJECT_NOTHING;
    }
    if (key == API_FETCH) {
        return is_session_error(plan->error) ? INJECT_SESSION_ERROR : INJECT_BY_HANDLER;
    }
    bool is_partial = names_a_topic_or_partition(&plan->selector)
                          ? !fails_as_a_whole(key)
                          : plan->selector.group.data != NULL && is_about_many_groups(key);
    if (!is_partial) {
        return plan->is_after_work ? INJECT_OVER_ALL : INJECT_REFUSAL;
    }
    if (key == API_FIND_COORDINATOR) {
        return INJECT_BY_HANDLER;
    }
    return plan->is_after_work ? INJECT_OVER_PART : INJECT_INSTEAD_OF_PART;
}

/* A topic in a request about one group need not repeat the group, which has matched already. */
static bool selects(const struct fault_hit *hit, struct mention part)
{
    const struct selector *selector = &hit->plan.selector;
    if (part.group.data == NULL && names_a_topic_or_partition(selector)) {
        part.group = selector->group;
    }
    return selector_covers(selector, hit->request->broker, &part);
}

enum kafka_error fault_hit_refusal(const struct fault_hit *hit, struct mention part)
{
    bool refuses = hit->injection == INJECT_INSTEAD_OF_PART || hit->injection == INJECT_BY_HANDLER;
    return refuses && selects(hit, part) ? hit->plan.error : KAFKA_NONE;
}

struct marking {
    const struct fault_hit *hit;
    bool has_marked;
};

static void mark(void *context, const struct mention *mention)
{
    struct marking *marking = context;
    if (mention->error != NULL && selects(marking->hit, *mention)) {
        *mention->error = marking->hit->plan.error;
        marking->has_marked = true;
    }
}

/* False if the response has no place for the error. */
static bool overwrite_part(const struct fault_hit *hit)
{
    const struct request *request = hit->request;
    struct marking marking = {hit};
    message_visit(&request->api->schema->response, request->version, request->resp, mark, &marking);
    return marking.has_marked;
}

/* Hits */

static void conclude(struct fault_hit *hit)
{
    enum fault_action action = hit->plan.action;
    list_remove(&hit->link);
    if (action == FAULT_DISCONNECT || action == FAULT_NO_ANSWER) {
        request_hang_up(hit->request, "fault %" PRId64 " has hit a %s request", hit->id,
                        hit->request->api->schema->name);
    }
}

static void let_go(struct fault_hit *hit)
{
    timer_stop(&hit->delay);
    hit->request->on_abandon = NULL;
    conclude(hit);
    request_release(hit->request);
}

static void on_delay_over(struct timer *timer)
{
    let_go(CONTAINER_OF(timer, struct fault_hit, delay));
}

static void on_abandon(struct request *request)
{
    let_go(request->fault);
}

static void on_worked(struct request *request)
{
    struct fault_hit *hit = request->fault;
    const struct fault_plan *plan = &hit->plan;
    bool is_partial =
        hit->injection == INJECT_OVER_PART || hit->injection == INJECT_INSTEAD_OF_PART;
    if (hit->injection == INJECT_OVER_ALL || (is_partial && !overwrite_part(hit))) {
        request_fail(request, plan->error);
    }

    bool waits = plan->delay_ms > 0 || plan->action == FAULT_NO_ANSWER;
    if (!waits || request->is_abandoned || !list_is_linked(&hit->link)) {
        conclude(hit);
        return;
    }
    hit->is_holding = true;
    request->on_abandon = on_abandon;
    request_hold(request);
    if (plan->action != FAULT_NO_ANSWER) {
        timer_start(&hit->delay, plan->delay_ms);
    }
}

static void strike(struct fault *fault, struct request *request)
{
    const struct fault_plan *plan = &fault->plan;
    struct fault_hit *hit = ARENA_NEW(request->arena, struct fault_hit);
    hit->request = request;
    hit->id = fault->id;
    hit->plan = copy_plan(plan, request->arena);
    hit->injection = injection_for(plan, request->api->schema->key);
    timer_init(&hit->delay, request->broker->runtime->scheduler, on_delay_over);
    list_append(&fault->held, &hit->link);
    fault->hits++;
    request->fault = hit;
    request->on_worked = on_worked;

    if (hit->injection == INJECT_SESSION_ERROR) {
        struct fetch_resp *resp = request->resp = fetch_resp_new(request->arena);
        resp->error = plan->error;
    } else if (plan->is_after_work || plan->action == FAULT_DELAY || plan->action == FAULT_ERROR) {
        request->refusal = hit->injection == INJECT_REFUSAL ? plan->error : KAFKA_NONE;
        dispatch(request);
        return;
    }
    request_hold(request);
    request_release(request);
}

/* The dice are thrown once for each request that is selected, so a seed repeats its hits. */
static bool is_hit(struct fault *fault, const struct request *request)
{
    const struct fault_plan *plan = &fault->plan;
    return fault->hits != plan->count && selector_matches(&plan->selector, request) &&
           (double)(random_next(&fault->random) >> 11) * 0x1p-53 < plan->probability;
}

void faults_dispatch(struct faults *faults, struct request *request)
{
    for (size_t i = 0; request->refusal == KAFKA_NONE && i < faults->rules.count; i++) {
        if (is_hit(faults->rules.items[i], request)) {
            strike(faults->rules.items[i], request);
            return;
        }
    }
    dispatch(request);
}

int64_t fault_hit_id(const struct fault_hit *hit)
{
    return hit->id;
}

/* Rules */

struct fault *faults_add(struct faults *faults, const struct fault_plan *plan)
{
    ASSERT(faults->rules.count < FAULTS_MAX_RULES);
    struct fault *fault = NEW(struct fault);
    fault->id = ++faults->last_id;
    fault->plan = copy_plan(plan, &fault->arena);
    fault->random = (struct random){(uint64_t)plan->seed};
    list_init(&fault->held);
    VEC_PUSH(&faults->rules, fault);
    return fault;
}

struct fault *faults_find(const struct faults *faults, int64_t id)
{
    for (size_t i = 0; i < faults->rules.count; i++) {
        if (faults->rules.items[i]->id == id) {
            return faults->rules.items[i];
        }
    }
    return NULL;
}

static void fault_free(struct fault *fault)
{
    for (struct fault_hit *hit; (hit = LIST_POP(&fault->held, struct fault_hit, link)) != NULL;) {
        if (hit->is_holding) {
            let_go(hit);
        }
    }
    arena_fini(&fault->arena);
    free(fault);
}

void faults_remove(struct faults *faults, struct fault *fault)
{
    size_t index = 0;
    while (faults->rules.items[index] != fault) {
        index++;
    }
    VEC_REMOVE(&faults->rules, index, 1);
    fault_free(fault);
}

void faults_clear(struct faults *faults)
{
    for (size_t i = 0; i < faults->rules.count; i++) {
        fault_free(faults->rules.items[i]);
    }
    VEC_FINI(&faults->rules);
}
