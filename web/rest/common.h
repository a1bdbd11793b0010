/* web/rest/common.h: error codes, formats and metadata, for all routes of the REST proxy.
 *
 * Whatever takes an exchange and returns false or NULL has failed it. */
#ifndef WEB_REST_COMMON_H
#define WEB_REST_COMMON_H

#include "protocol/messages/metadata.h"
#include "web/body.h"
#include "web/input.h"
#include "web/kafka_call.h"

/* Confluent's codes. Some mean other things in the registry. */
enum {
    REST_BAD_REQUEST = 40002,
    REST_FORBIDDEN = 40301,
    REST_NO_TOPIC = 40401,
    REST_NO_PARTITION = 40402,
    REST_NO_INSTANCE = 40403,
    REST_WRONG_FORMAT = 40601,
    REST_CONFLICTING_SUBSCRIPTION = 40901,
    REST_NAME_IS_TAKEN = 40902,
    REST_ILLEGAL_STATE = 40903,
    REST_UNSUPPORTED_FORMAT = 415,
    REST_INVALID_BODY = 422,
    REST_CONVERSION_FAILED = 42203,
    REST_INVALID_CONFIG = 42204,
    REST_TOO_MANY = 429,
    REST_KAFKA_ERROR = 50002,
    REST_RETRIABLE_ERROR = 50003,
};

enum { REST_TIMEOUT_MS = 30 * 1000, REST_RETRY_MS = 50, REST_MAX_NAME_BYTES = 1000 };
enum { OFFSET_AT_END = -1, OFFSET_AT_START = -2 }; /* As the timestamps of ListOffsets. */

#define MEDIA_V2 "application/vnd.kafka.v2+json"

enum record_format { FORMAT_UNSTATED, FORMAT_BINARY, FORMAT_JSON, FORMAT_WITH_SCHEMA };

/* The first format that a Content-Type or Accept header names. */
enum record_format format_in_header(const struct exchange *exchange, const char *name);

/* Answers v1 clients with v1's media type. */
void rest_choose_media_type(struct exchange *exchange, enum record_format format);

/* Whether the same request may succeed later. */
bool rest_is_retriable(enum kafka_error error);

/* Fails the exchange with the code that goes with a Kafka error. `message` may be null. */
void rest_fail(struct exchange *exchange, enum kafka_error error, struct str about,
               struct str message);

/* As kafka_call_for, as a client's call. */
struct kafka_call *rest_call(struct exchange *exchange, int16_t key, int16_t version);

/* The response of an exchange's call. */
const void *rest_response(struct kafka_call *call);

/* Whether it is an array with nothing but objects. */
bool rest_are_objects(const json_t *array);

/* Asks for the metadata of the path's {topic}. `done` goes on with rest_topic. */
void rest_ask_for_topic(struct exchange *exchange, bool may_create, void *context,
                        void (*done)(struct kafka_call *call));
const struct metadata_resp_topic *rest_topic(struct kafka_call *call);

/* The one that the path's {partition} names. */
const struct metadata_resp_partition *rest_partition(struct exchange *exchange,
                                                     const struct metadata_resp_topic *topic);

/* NULL if there is none. */
const struct metadata_resp_partition *metadata_partition(const struct metadata_resp_topic *topic,
                                                         int64_t index);

/* topics.c: replies with the names of all that are not internal. */
void rest_list_topics(struct exchange *exchange);

int compare_strs(const void *a, const void *b);

#endif
