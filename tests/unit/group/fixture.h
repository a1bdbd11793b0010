/* tests/unit/group/fixture.h: clients of both group protocols, for a test broker.
 *
 * All belong to the group "g" and read the topic "t", unless a test changes that. */
#ifndef TESTS_UNIT_GROUP_FIXTURE_H
#define TESTS_UNIT_GROUP_FIXTURE_H

#include <criterion/criterion.h>

#include "broker/group/consumer/consumer.h"
#include "protocol/messages/all.h"
#include "tests/support/expect.h"
#include "tests/support/test_broker.h"

enum { SESSION_MS = 45000, REBALANCE_MS = 20000, MINUTE_MS = 60000 };

#define EXPECT_STATE(t, state) cr_assert_str_eq(group_state(t, "g"), state)

/* A broker of the dev profile with any number of settings, and the topic "t". */
#define broker_with_topic(partition_count, ...)                                       \
    with_topic(test_broker_new("dev", "offsets.topic.num.partitions=2", __VA_ARGS__), \
               partition_count)
struct test_broker *with_topic(struct test_broker *t, int32_t partition_count);

struct topic *topic_named(struct test_broker *t, const char *name);
void delete_topic(struct test_broker *t, const char *name);

/* As ListGroups shows it, such as "classic Stable"; "" if the group is not listed. */
const char *group_state(struct test_broker *t, const char *group_id);

/* The records that were appended to __consumer_offsets, and those that compaction has left. */
int64_t records_written(struct test_broker *t);
int64_t records_kept(struct test_broker *t);

/* Offsets of partition 0. A commit with generation -1 comes from an outsider. */
struct offset_commit_req commit_request(struct test_broker *t, const char *topic, int64_t offset);
enum kafka_error commit_with(struct test_broker *t, int16_t version,
                             const struct offset_commit_req *req);
enum kafka_error commit_as(struct test_broker *t, struct str member_id, int32_t generation,
                           const char *topic, int64_t offset);
int64_t committed(struct test_broker *t, const char *topic);

/* The classic protocol. */

struct classic_client {
    struct test_broker *t;
    struct str group_id;
    struct str id;
    struct str instance_id;
    int32_t generation;
    struct share held; /* What its last sync gave it, which it reports when it joins. */
    struct test_call *join;
};

struct classic_client classic_client(struct test_broker *t, const char *instance_id);
struct join_group_req classic_join_request(const struct classic_client *client);

/* Fetches an id first if it needs one. The join may stay parked. */
void classic_start_join(struct classic_client *client);

/* The join must have been answered. */
const struct join_group_resp *classic_finish_join(struct classic_client *client);
const struct join_group_resp *classic_join_now(struct classic_client *client);

/* A leader passes the join's members, which are dealt the partitions of "t" in turn. */
struct test_call *classic_start_sync(struct classic_client *client,
                                     struct join_group_resp_member_array members);
enum kafka_error classic_finish_sync(struct classic_client *client, const struct test_call *call);
enum kafka_error classic_sync(struct classic_client *client);
enum kafka_error classic_beat(const struct classic_client *client);
enum kafka_error classic_leave(const struct classic_client *client);

/* Makes a stable group that the first client leads. */
void classic_form(struct classic_client *clients, size_t count);

/* The consumer protocol. */

struct consumer_client {
    struct test_broker *t;
    struct str group_id;
    struct str id;
    struct str instance_id;
    struct str_array topics;
    struct str pattern;
    struct str assignor;
    int32_t epoch;
    struct share held; /* The last assignment, in the broker's arena. */
    const struct consumer_group_heartbeat_resp *last;
};

struct consumer_client consumer_client(struct test_broker *t, const char *id);

/* Names that are separated by commas. */
void consumer_subscribe(struct consumer_client *client, const char *topics);

/* Sends every field, and what it holds; with epoch 0 it joins. */
enum kafka_error consumer_beat(struct consumer_client *client);

/* Says that nothing has changed, and so confirms no revocation. */
enum kafka_error consumer_idle(struct consumer_client *client);

/* With EPOCH_LEAVING or EPOCH_AWAY. The next beat joins. */
enum kafka_error consumer_leave(struct consumer_client *client, int32_t epoch);

/* Lets the clients take turns until no step of a rebalance can be left. */
void consumer_settle(struct consumer_client *clients, size_t count);

/* Such as "t0 t1 u4". */
const char *share_text(struct test_broker *t, const struct share *share);
#define EXPECT_HOLDS(client, text) cr_assert_str_eq(share_text((client).t, &(client).held), text)

#endif
