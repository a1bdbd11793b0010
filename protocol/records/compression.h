/* protocol/records/compression.h: the codecs of record batches, in the framings Kafka uses. */
#ifndef PROTOCOL_RECORDS_COMPRESSION_H
#define PROTOCOL_RECORDS_COMPRESSION_H

#include "base/buffer.h"
#include "base/error.h"

/* The values are those of a batch's attributes. */
enum codec { CODEC_NONE, CODEC_GZIP, CODEC_SNAPPY, CODEC_LZ4, CODEC_ZSTD, CODEC_COUNT };

/* The most that one payload may decompress to, whatever limit the caller gives. */
enum { CODEC_MAX_PLAIN_BYTES = 1 << 30 };

/* Once this much has been decompressed for one request, no further batch is. */
enum { CODEC_REQUEST_PLAIN_BYTES = 256 << 20 };

/* Levels are those of Kafka's compression.*.level settings, and 0 is each codec's default. */
struct compression {
    enum codec codec;
    int level;
};

/* Library contexts and scratch memory, made on first use and then reused. Each thread needs its
 * own. A zeroed one is ready for use. */
struct codecs {
    struct z_stream_s *gzip_reader;
    struct z_stream_s *gzip_writer;
    int gzip_level;
    struct LZ4F_dctx_s *lz4_reader;
    struct LZ4F_cctx_s *lz4_writer;
    struct ZSTD_DCtx_s *zstd_reader;
    struct ZSTD_CCtx_s *zstd_writer;
    struct buffer plain;         /* What was last decompressed. */
    struct buffer packed;        /* Where codecs_compress_tail works. */
    uint64_t decompressed_bytes; /* Ever, also by the calls that failed. */
    uint64_t allowed_bytes;      /* Where that must stop for this request; 0 is nowhere. */
};

/* Starts a request's allowance. Whoever decompresses batch after batch for a client asks
 * codecs_are_spent before each, so that the first always passes. */
static inline void codecs_begin_request(struct codecs *codecs)
{
    codecs->allowed_bytes = codecs->decompressed_bytes + CODEC_REQUEST_PLAIN_BYTES;
}

static inline bool codecs_are_spent(const struct codecs *codecs)
{
    return codecs->allowed_bytes != 0 && codecs->decompressed_bytes >= codecs->allowed_bytes;
}

/* Frees everything and leaves it zeroed. */
void codecs_fini(struct codecs *codecs);

/* Gives back scratch memory and contexts that an unusually large payload has grown. Cheap when
 * there are none. Ends the life of what codecs_decompress returned. */
void codecs_trim(struct codecs *codecs);

/* "none", "gzip", "snappy", "lz4" or "zstd". */
const char *codec_name(enum codec codec);

/* Appends the compressed form of `plain`, which must not point into `out`. Snappy is written in
 * the xerial framing, which every client reads. */
void codecs_compress(struct codecs *codecs, struct compression compression, struct bytes plain,
                     struct buffer *out);

/* Replaces the bytes of `buffer` from `start` on with their compressed form. With CODEC_NONE it
 * does nothing, and `codecs` may be NULL. */
void codecs_compress_tail(struct codecs *codecs, struct compression compression,
                          struct buffer *buffer, size_t start);

/* `plain` is valid until the next decompression or trim; with CODEC_NONE it is `packed` itself and
 * there is no limit. Memory grows with the bytes that really come out, never past the limit.
 *
 * Returns 0, or:
 *   -EBADMSG   `packed` is damaged or cut off;
 *   -EMSGSIZE  it holds more than `limit_bytes`. */
int codecs_decompress(struct codecs *codecs, enum codec codec, struct bytes packed,
                      size_t limit_bytes, struct bytes *plain, struct error *error);

/* Rewrites the checksum of an lz4 frame's header, and ignores a frame too short to have one.
 * Format 0 messages carry a `broken` checksum, which wrongly covers the frame's magic number. */
void codec_lz4_set_header_checksum(uint8_t *frame, size_t size, bool broken);

#endif
