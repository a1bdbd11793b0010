/* web/rest/consumer.h: a consumer instance, which is a Kafka client inside the broker.
 *
 * Apart from heartbeats it makes one call at a time. Each answer only updates the state, and
 * consumer_advance then picks the next call: for the group first, and then for the oldest task. So
 * a call can be cancelled whenever the state changes under it. */
#ifndef WEB_REST_CONSUMER_H
#define WEB_REST_CONSUMER_H

#include "base/map.h"
#include "broker/pattern.h"
#include "web/rest/settings.h"

enum { NO_OFFSET = -1 };

/* A partition, with an offset in it. */
struct cursor {
    struct str topic;
    int32_t partition;
    int64_t offset;  /* The next to read, or NO_OFFSET. */
    int64_t seek_ms; /* A time, OFFSET_AT_START or OFFSET_AT_END to look up, or NO_SEEK. */
    int32_t leader;
    struct str metadata; /* Of a commit. */
};

struct cursors VEC_OF(struct cursor);

/* An HTTP request that waits for its consumer. It lives in the exchange's arena. */
struct task {
    struct consumer *consumer;
    struct exchange *exchange;
    /* Starts a call, or finishes the task. It is called again after each answer. */
    void (*step)(struct task *task);
    struct timer deadline;
    struct list link;

    bool is_poll; /* Then running out of time means that there are no records. */
    int64_t deadline_ms;
    int64_t max_bytes;
    struct cursor *cursors; /* What a commit or a query names; NULL for the consumer's own. */
    size_t cursor_count;
};

enum interest { INTEREST_NONE, INTEREST_TOPICS, INTEREST_PATTERN, INTEREST_PARTITIONS };

struct consumer {
    struct site *site;
    struct arena arena; /* For the texts that never change. */
    struct str key;
    struct str group;
    struct str principal;
    struct peer peer;
    int64_t store_generation;
    enum record_format format;
    int64_t reset_ms;
    bool commits_automatically;
    int32_t min_bytes;
    int64_t poll_ms;

    enum interest interest;
    VEC(struct str) topics; /* Subscribed, or matched by the pattern; sorted and owned. */
    struct pattern *pattern;
    struct cursors cursors; /* The assignment, by topic and partition. It owns the topics. */
    bool has_uncommitted;   /* Records have been handed out since the last commit. */
    bool has_metadata;      /* The topics and leaders above are current. */
    uint64_t layout;        /* A hash of the topics' names and sizes. */
    size_t next_cursor;     /* Where a fetch starts, so that every partition has its turn. */

    int32_t coordinator;
    struct str member_id; /* Null unless it is in the group. */
    int32_t generation;
    bool must_join;
    bool must_leave;
    bool is_deleted;
    struct arena join_arena; /* What the leader keeps between joining and syncing. */
    struct peer_member *members;
    int32_t member_count;

    struct list tasks;
    struct kafka_call *call;
    struct kafka_call *heartbeat_call;
    struct timer resumption;
    struct timer heartbeat;
    struct timer expiry;
    struct list link;
};

/* consumer.c */

/* NULL if the name is taken. The caller fills in the settings. */
struct consumer *consumer_new(struct exchange *exchange, struct str group, struct str name);

/* The instance that the path names, which then counts as used. NULL if the exchange has failed. */
struct consumer *consumer_find(struct exchange *exchange);

/* Ends it at once, without leaving the group. */
void consumer_free(struct consumer *consumer);

/* Takes the name away and fails the tasks. The consumer is freed once it has left its group. */
void consumer_delete(struct consumer *consumer);

/* Cancels the call in progress, after a change of state. */
void consumer_interrupt(struct consumer *consumer);

/* Has consumer_advance run from the loop, after a delay. */
void consumer_resume(struct consumer *consumer, int64_t delay_ms);

/* The one call in progress, and one beside it. The context of each is the consumer. */
struct kafka_call *consumer_call(struct consumer *consumer, int16_t key, int16_t version);
struct kafka_call *consumer_side_call(struct consumer *consumer, int16_t key, int16_t version);

/* For each `done`: ends the call, and resumes the consumer. */
struct consumer *consumer_answered(struct kafka_call *call);

/* Deals with an error: waits and tries again if that may help, and otherwise fails the oldest task.
 * Returns whether there was none. */
bool consumer_accepts(struct consumer *consumer, enum kafka_error error, struct str about);

/* Returns true if it is known, and otherwise asks for it. */
bool consumer_has_coordinator(struct consumer *consumer);

/* Whether the store that it knew has been reset or restored. */
bool consumer_is_outdated(const struct consumer *consumer);

struct task *task_add(struct consumer *consumer, struct exchange *exchange, int64_t timeout_ms,
                      void (*step)(struct task *task));

/* NULL if there is none. */
struct task *consumer_task(const struct consumer *consumer);

/* The exchange has replied. */
void task_finish(struct task *task);

/* A step that only replies 204. */
void task_acknowledge(struct task *task);

/* cursors.c */

int compare_cursors(const void *left, const void *right);
struct cursor *consumer_cursor(const struct consumer *consumer, struct str topic,
                               int32_t partition);

/* Replaces the assignment. A partition that stays keeps its position. */
void consumer_assign(struct consumer *consumer, struct cursor *cursors, size_t count);

void consumer_set_topics(struct consumer *consumer, struct str *topics, size_t count);

/* Each starts a call. */
void consumer_refresh_metadata(struct consumer *consumer);
void consumer_commit_positions(struct consumer *consumer);

/* Returns true if every partition with a leader has its offset, and otherwise starts a call towards
 * that. */
bool consumer_has_positions(struct consumer *consumer);

/* Steps */
void task_commit(struct task *task);
void task_read_committed(struct task *task);
void task_poll(struct task *task); /* poll.c */

/* membership.c: each starts the next call towards its goal. */

void consumer_join(struct consumer *consumer);
void consumer_leave(struct consumer *consumer);
void consumer_send_heartbeat(struct timer *timer);

#endif
