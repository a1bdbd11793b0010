/* tests/integration/wire.h: single requests and bare sockets, for what no client library would do.
 *
 * Everything here concerns partition 0, and fails the test if it cannot do its job. */
#ifndef TESTS_INTEGRATION_WIRE_H
#define TESTS_INTEGRATION_WIRE_H

#include "protocol/messages/fetch.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/produce.h"
#include "protocol/records/builder.h"
#include "tests/support/live_broker.h"

#define FIRST_SEGMENT "00000000000000000000"

/* The last in which topics go by name. */
enum { WIRE_PRODUCE_VERSION = 12, WIRE_FETCH_VERSION = 12, WIRE_METADATA_VERSION = 12 };

/* Requests, responses and batches last as long as the test. */
struct arena *wire_arena(void);

/* A batch whose records have the keys "key-0" and up, and values of seeded noise. */
struct bytes wire_batch(struct batch_options options, int record_count, size_t value_bytes,
                        uint64_t seed);

const struct produce_req *wire_produce_req(const char *topic, struct bytes batch);
const struct fetch_req *wire_fetch_req(const char *topic, int64_t offset, int32_t max_bytes);
extern const struct metadata_req wire_all_topics_req;

const void *wire_call(struct client *client, const struct api *api, int version,
                      const void *request);
struct produce_resp_partition wire_produce(struct client *client, const char *topic,
                                           struct bytes batch);
const struct metadata_resp *wire_metadata(struct client *client);

/* The high watermark. */
int64_t wire_end_offset(struct client *client, const char *topic);

/* A whole frame, with its size. */
struct bytes wire_frame(const struct api *api, int version, const void *request);

void wire_write(int socket, struct bytes bytes);

/* Waits until the first byte of a response has arrived, and leaves it unread. */
void wire_await_response(int socket);

const void *wire_read_response(int socket, const struct api *api, int version);

/* These do not fail the test: they tell whether the first byte of a Metadata response arrives. */
bool wire_is_served(int socket);
bool wire_serves_a_newcomer(const struct live_broker *broker);

#endif
