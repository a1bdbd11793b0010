/* broker/broker.c: opens and closes a broker. */
#include "broker/control/control.h"
#include "broker/fetch/session.h"
#include "broker/security/security.h"
#include "broker/store.h"

static void broker_free(struct broker *broker)
{
    control_free(broker->control);
    fetch_sessions_free(broker->fetch_sessions);
    security_free(broker->security);
    nodes_fini(&broker->nodes);
    codecs_fini(&broker->codecs);
    free(broker);
}

int broker_open(struct runtime *runtime, struct fs *fs, struct broker_config *config,
                struct broker **opened, struct error *error)
{
    struct broker *broker = NEW(struct broker);
    *broker = (struct broker){.runtime = runtime, .fs = fs, .config = config};
    nodes_init(&broker->nodes, config);
    broker->fetch_sessions = fetch_sessions_new(broker);
    broker->control = control_new(broker);

    int rc = store_open(broker, error);
    if (rc == 0 && (rc = security_open(broker, error)) < 0) {
        struct error ignored;
        (void)store_close(broker, &ignored);
    }
    if (rc < 0) {
        broker_free(broker);
    }
    *opened = rc == 0 ? broker : NULL;
    return rc;
}

int broker_restore(struct broker *broker, struct str name, struct error *error)
{
    struct snapshots *snapshots = &broker->control->snapshots;
    int rc = snapshots_arrange_restore(snapshots, name, error);
    if (rc == 0) {
        ASSERT(store_close(broker, error) == 0); /* It has nothing to write. */
        clock_rewind(broker->runtime->clock);
        rc = store_open(broker, error);
    }
    if (broker->store != NULL) {
        tidier_run(&snapshots->tidier);
    }
    return rc;
}

int broker_close(struct broker *broker, struct error *error)
{
    int rc = broker->store != NULL ? store_close(broker, error) : 0;
    broker_free(broker);
    return rc;
}
