/* tests/unit/records/samples.h: records as Kafka's Java client encodes them. */
#ifndef TESTS_UNIT_RECORDS_SAMPLES_H
#define TESTS_UNIT_RECORDS_SAMPLES_H

#include "base/random.h"
#include "protocol/records/builder.h"

#define SAMPLE_TIME_MS INT64_C(1700000000000)

enum { SAMPLE_RECORD_COUNT = 3 };

/* What every sample holds, as far as its format can. */
struct record sample_record(int index);

/* These return a heap block of the exact size, so that ASan sees a read past the end. zstd needs
 * format 2. */
struct buffer sample(int magic, enum codec codec);
struct buffer sample_marker(void); /* Commits for producer 77, epoch 3, coordinator epoch 9. */
struct buffer exact_copy(struct bytes bytes);

/* Asserts that `bytes` is one intact batch. */
struct batch only_batch(struct bytes bytes);

/* Asserts that `bytes` is a batch of the sample records that have been through format `magic`. */
void expect_sample_records(struct bytes bytes, int magic);

/* Changes a few bytes from `start` on, of which there must be some, or cuts the end off. */
void mutate(struct buffer *buffer, size_t start, struct random *random);

#endif
