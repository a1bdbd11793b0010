/* broker/fetch/fetch.h: one Fetch request, from its first look at the logs to its response. */
#ifndef BROKER_FETCH_FETCH_H
#define BROKER_FETCH_FETCH_H

#include "broker/fetch/session.h"

/* That one request may name. Each costs up to a kilobyte, for 16 bytes on the wire. */
enum { FETCH_MAX_PARTITIONS = 200000 };

/* Lives in the request's arena. */
struct fetch {
    struct request *request;
    const struct fetch_req *req;
    struct fetch_session *session;
    bool is_incremental;
    bool has_waited;

    struct timer deadline;
    struct timer wake;
    struct list link;
};

/* Fills the response now or, if the request asks to wait, parks it. A session with id 0 is freed
 * afterwards. */
void fetch_start(struct request *request, struct fetch_session *session, bool is_incremental);

/* Answers a parked fetch with what there is, which may end its session. Accepts NULL. */
void fetch_finish_now(struct fetch *fetch);

/* The same for all of them. */
void fetches_abort(struct broker *broker);

/* The two halves of a fetch. */

/* Fills each entry's finding, and returns whether that is enough to answer with. */
bool fetch_look(const struct fetch *fetch);

/* Builds the response, and takes over the findings' ranges. */
void fetch_respond(const struct fetch *fetch);

#endif
