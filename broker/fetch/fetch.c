/* broker/fetch/fetch.c: the long poll. */
#include "broker/fetch/fetch.h"

#include "broker/control/traffic.h"
#include "broker/security/throttle.h"

static size_t found_bytes(const struct fetch_session *session)
{
    size_t bytes = 0;
    LIST_FOR_EACH (&session->entries, struct fetch_entry, link, entry) {
        bytes += entry->finding.range.size_bytes;
    }
    return bytes;
}

/* A client above its quota is told of no partition. Its session goes on, but none begins. */
static void withhold(struct fetch *fetch)
{
    struct fetch_session *session = fetch->session;
    LIST_FOR_EACH (&session->entries, struct fetch_entry, link, entry) {
        log_range_release(&entry->finding.range);
    }
    if (fetch->is_incremental) {
        ((struct fetch_resp *)fetch->request->resp)->session_id = session->id;
    } else {
        fetch_session_free(session);
    }
}

static void finish(struct fetch *fetch)
{
    struct fetch_session *session = fetch->session;
    if (UNLIKELY(throttle_is_needed(fetch->request->broker)) &&
        !throttle_admit_fetch(fetch->request, found_bytes(session))) {
        withhold(fetch);
        return;
    }
    traffic_note_findings(fetch);
    fetch_respond(fetch);
    if (session->id == 0) {
        fetch_session_free(session);
    }
}

static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    struct fetch *fetch = CONTAINER_OF(watcher, struct fetch_entry, watcher)->session->parked;
    (void)event;
    if (!timer_is_running(&fetch->wake)) {
        fetch->session->sessions->wake_count++;
        timer_start(&fetch->wake, 0);
    }
}

/* Every entry has a partition, or its error would have been answered. */
static void keep_waiting(struct fetch *fetch)
{
    LIST_FOR_EACH (&fetch->session->entries, struct fetch_entry, link, entry) {
        log_range_release(&entry->finding.range);
        if (!list_is_linked(&entry->watcher.link)) {
            entry->watcher.notify = on_partition_event;
            partition_watch(entry->finding.partition, &entry->watcher);
        }
    }
}

static void unpark_and_finish(struct fetch *fetch)
{
    LIST_FOR_EACH (&fetch->session->entries, struct fetch_entry, link, entry) {
        partition_unwatch(&entry->watcher);
    }
    timer_stop(&fetch->deadline);
    timer_stop(&fetch->wake);
    list_remove(&fetch->link);
    fetch->session->parked = NULL;
    fetch->request->on_abandon = NULL;
    finish(fetch);
    request_release(fetch->request);
}

void fetch_finish_now(struct fetch *fetch)
{
    if (fetch != NULL) {
        fetch_look(fetch);
        unpark_and_finish(fetch);
    }
}

static void on_wake(struct timer *timer)
{
    struct fetch *fetch = CONTAINER_OF(timer, struct fetch, wake);
    if (fetch_look(fetch)) {
        unpark_and_finish(fetch);
    } else {
        keep_waiting(fetch);
    }
}

static void on_deadline(struct timer *timer)
{
    fetch_finish_now(CONTAINER_OF(timer, struct fetch, deadline));
}

static void on_abandon(struct request *request)
{
    fetch_finish_now(request->waiter);
}

void fetch_start(struct request *request, struct fetch_session *session, bool is_incremental)
{
    struct scheduler *scheduler = request->broker->runtime->scheduler;
    struct fetch *fetch = ARENA_NEW(request->arena, struct fetch);
    fetch->request = request;
    fetch->req = request->req;
    fetch->session = session;
    fetch->is_incremental = is_incremental;

    bool has_enough = fetch_look(fetch);
    traffic_note_readers(fetch);
    if (has_enough || fetch->req->max_wait_ms <= 0) {
        finish(fetch);
        return;
    }
    fetch->has_waited = true;
    session->parked = fetch;
    list_append(&session->sessions->parked, &fetch->link);
    timer_init(&fetch->wake, scheduler, on_wake);
    timer_init(&fetch->deadline, scheduler, on_deadline);
    timer_start(&fetch->deadline, fetch->req->max_wait_ms);
    request->on_abandon = on_abandon;
    request->waiter = fetch;
    request_hold(request);
    keep_waiting(fetch);
}

void fetches_abort(struct broker *broker)
{
    LIST_FOR_EACH_SAFE (&broker->fetch_sessions->parked, struct fetch, link, fetch) {
        fetch_finish_now(fetch);
    }
}
