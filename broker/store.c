/* broker/store.c: the order in which stored state opens and closes. */
#include "broker/store.h"

#include "broker/control/control.h"
#include "broker/fetch/fetch.h"
#include "broker/group/groups.h"
#include "broker/security/access.h"
#include "broker/security/security.h"
#include "broker/txn/reconciliation.h"

int store_open(struct broker *broker, struct error *error)
{
    struct store *store = NEW(struct store);
    store->access = NEW(struct access);
    broker->store = store;

    int rc = storage_open(broker->fs, broker->runtime, broker->config,
                          broker->config->data_dir.data, &store->storage, error);
    if (rc == 0) {
        baseline_attach(&broker->control->snapshots.start, store->storage);
        store->floors = floors_read(broker);
        rc = cluster_open(broker, store->storage, &store->cluster, error);
    }
    if (rc == 0 && broker->security != NULL) {
        rc = security_seed(broker, error); /* A reset must not lock everyone out. */
    }
    if (rc < 0) {
        struct error ignored;
        (void)store_close(broker, &ignored);
        return rc;
    }
    store->groups = groups_new(broker);
    store->transactions = transactions_new(broker);
    reconciliation_start(store->transactions);
    control_attach(broker->control);
    return 0;
}

int store_close(struct broker *broker, struct error *error)
{
    struct store *store = broker->store;

    fetches_abort(broker);
    control_detach(broker->control);
    if (store->groups != NULL) {
        transactions_free(store->transactions);
        groups_free(store->groups);
    }
    if (store->cluster != NULL) {
        cluster_stop(store->cluster);
    }
    int rc = storage_close(store->storage, error);
    if (store->cluster != NULL) {
        cluster_free(store->cluster);
    }
    access_free(store->access);
    free(store);
    broker->store = NULL;
    return rc;
}
