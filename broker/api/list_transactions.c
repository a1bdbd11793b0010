/* ListTransactions (key 66): the transactional ids that one broker coordinates. */
#include "protocol/messages/list_transactions.h"

#include "broker/api/handlers.h"
#include "broker/pattern.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "broker/txn/ledger.h"
#include "broker/txn/transactions.h"

struct filter {
    bool states[TRANSACTION_STATE_COUNT];
    struct map producer_ids; /* Empty for all. */
    int64_t min_duration_ms; /* Negative for all. */
    struct pattern *pattern; /* NULL for all. */
};

struct transaction_list VEC_OF(const struct transaction *);

/* Returns the names that are no state, each once. */
static struct str_array filter_states(struct filter *filter, struct arena *arena,
                                      struct str_array names)
{
    struct str_array unknown = {str_array(arena, names.count).items, 0};
    struct map seen = {0};

    for (int state = 0; state < TRANSACTION_STATE_COUNT; state++) {
        filter->states[state] = names.count == 0;
    }
    for (int32_t i = 0; i < names.count; i++) {
        int state = 0;
        while (state < TRANSACTION_STATE_COUNT &&
               !str_is(names.items[i], transaction_state_name((enum transaction_state)state))) {
            state++;
        }
        if (state < TRANSACTION_STATE_COUNT) {
            filter->states[state] = true;
        } else if (map_put(&seen, str_bytes(names.items[i]), &names.items[i]) == NULL) {
            unknown.items[unknown.count++] = names.items[i];
        }
    }
    map_fini(&seen);
    return unknown;
}

static bool passes(const struct filter *filter, const struct transaction *transaction)
{
    const struct transaction_status *status = &transaction->status;
    const struct clock *clock = ledger_runtime(transaction->ledger)->clock;
    return filter->states[status->state] &&
           (filter->producer_ids.count == 0 ||
            map_get(&filter->producer_ids, BYTES_OF(status->producer.id)) != NULL) &&
           (filter->min_duration_ms < 0 ||
            clock_age_ms(clock, status->start_time_ms) > filter->min_duration_ms);
}

static enum kafka_error collect(struct request *request, const struct filter *filter,
                                struct transaction_list *found)
{
    struct coordinator *coordinator =
        transactions_coordinator(request->broker->store->transactions);
    struct shard *shard = NULL;

    while ((shard = coordinator_next_shard(coordinator, request->origin.node, shard)) != NULL) {
        const struct ledger *ledger = shard->state;
        MAP_FOR_EACH (&ledger->transactions, const struct transaction, transaction) {
            if (!passes(filter, transaction) ||
                !request_could(request, ACL_DESCRIBE, ACL_TRANSACTIONAL_ID, transaction->id)) {
                continue;
            }
            enum pattern_result result = filter->pattern != NULL
                                             ? pattern_match(filter->pattern, transaction->id)
                                             : PATTERN_MATCHES;
            if (result == PATTERN_EXCEEDS_LIMIT) {
                return KAFKA_INVALID_REGULAR_EXPRESSION;
            }
            if (result == PATTERN_MATCHES) {
                VEC_PUSH(found, transaction);
            }
        }
    }
    return KAFKA_NONE;
}

static struct list_transactions_resp_transaction_array summarize(struct arena *arena,
                                                                 struct transaction_list found)
{
    struct list_transactions_resp_transaction_array listed =
        list_transactions_resp_transaction_array(arena, (int32_t)found.count);
    for (size_t i = 0; i < found.count; i++) {
        const struct transaction *transaction = found.items[i];
        listed.items[i].transactional_id = arena_copy_str(arena, transaction->id);
        listed.items[i].producer_id = transaction->status.producer.id;
        listed.items[i].state = str_from(transaction_state_name(transaction->status.state));
    }
    return listed;
}

void handle_list_transactions(struct request *request, const struct list_transactions_req *req,
                              struct list_transactions_resp *resp)
{
    struct filter filter = {.min_duration_ms = req->min_duration_ms};
    struct error error;
    if (req->id_pattern.size > 0 && pattern_new(req->id_pattern, &filter.pattern, &error) < 0) {
        resp->error = KAFKA_INVALID_REGULAR_EXPRESSION;
        return;
    }
    resp->unknown_states = filter_states(&filter, request->arena, req->states);
    for (int32_t i = 0; i < req->producer_ids.count; i++) {
        int64_t *id = &req->producer_ids.items[i];
        map_put(&filter.producer_ids, BYTES_OF(*id), id);
    }

    struct transaction_list found = {0};
    resp->error = collect(request, &filter, &found);
    if (resp->error == KAFKA_NONE) {
        resp->transactions = summarize(request->arena, found);
    }
    VEC_FINI(&found);
    map_fini(&filter.producer_ids);
    pattern_free(filter.pattern);
}

void fail_list_transactions(struct request *request, const struct list_transactions_req *req,
                            struct list_transactions_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
