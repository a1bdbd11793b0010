/* protocol/records/compression.c: drives zlib, snappy, lz4 and zstd.
 *
 * Each reader appends to `codecs->plain`, and stops as soon as that passes the limit. Writers fail
 * only for want of memory, so they assert. */
#include "protocol/records/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/alloc.h"
#include "base/endian.h"

enum {
    KEPT_BYTES = 4 << 20,  /* codecs_trim frees what is larger. */
    STEP_BYTES = 64 << 10, /* The least room that a reader asks for. */
};

/* Makes room in `plain`, which is within the limit, and returns how much may be written: enough to
 * see the limit passed, but no more. */
static size_t make_room(struct buffer *plain, size_t wanted, size_t limit_bytes)
{
    size_t most = limit_bytes + 1 - plain->size;
    buffer_reserve(plain, MIN(wanted, most));
    return MIN(plain->capacity - plain->size, most);
}

/* gzip */

enum { GZIP_WINDOW_BITS = 15 + 16 /* The 16 selects the gzip framing. */, GZIP_MEMORY_LEVEL = 8 };

static void gzip_close_writer(struct codecs *codecs)
{
    if (codecs->gzip_writer != NULL) {
        deflateEnd(codecs->gzip_writer);
        free(codecs->gzip_writer);
        codecs->gzip_writer = NULL;
    }
}

static void gzip_write(struct codecs *codecs, int level, struct bytes plain, struct buffer *out)
{
    if (codecs->gzip_level != level) {
        gzip_close_writer(codecs);
    }
    if (codecs->gzip_writer == NULL) {
        codecs->gzip_writer = NEW(z_stream);
        codecs->gzip_level = level;
        int rc = deflateInit2(codecs->gzip_writer,
                              level > 0 ? MIN(level, Z_BEST_COMPRESSION) : Z_DEFAULT_COMPRESSION,
                              Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
        ASSERT(rc == Z_OK);
    }
    z_stream *stream = codecs->gzip_writer;
    deflateReset(stream);
    size_t bound = deflateBound(stream, plain.size);
    stream->next_in = plain.data;
    stream->avail_in = (uInt)plain.size;
    stream->next_out = buffer_reserve(out, bound);
    stream->avail_out = (uInt)bound;
    int rc = deflate(stream, Z_FINISH);
    ASSERT(rc == Z_STREAM_END);
    out->size += bound - stream->avail_out;
}

static int gzip_read(struct codecs *codecs, struct bytes packed, size_t limit_bytes)
{
    if (codecs->gzip_reader == NULL) {
        codecs->gzip_reader = NEW(z_stream);
        int rc = inflateInit2(codecs->gzip_reader, GZIP_WINDOW_BITS);
        ASSERT(rc == Z_OK);
    }
    z_stream *stream = codecs->gzip_reader;
    struct buffer *plain = &codecs->plain;
    inflateReset(stream);
    stream->next_in = packed.data;
    stream->avail_in = (uInt)packed.size;

    for (;;) {
        size_t room = make_room(plain, STEP_BYTES, limit_bytes);
        stream->next_out = plain->data + plain->size;
        stream->avail_out = (uInt)room;
        int rc = inflate(stream, Z_FINISH);
        plain->size += room - stream->avail_out;
        if (plain->size > limit_bytes) {
            return -EMSGSIZE;
        }
        if (rc == Z_STREAM_END && stream->avail_in == 0) {
            return 0;
        }
        if (rc == Z_STREAM_END) {
            inflateReset(stream); /* Another member follows. */
        } else if (rc != Z_BUF_ERROR || stream->avail_out > 0) {
            return -EBADMSG;
        }
    }
}

/* snappy: one raw block, or the xerial framing of a header and then blocks after their sizes. */

#define XERIAL_HEADER BYTES("\x82SNAPPY\0\0\0\0\1\0\0\0\1") /* A name and two versions. */

enum { XERIAL_NAME_BYTES = 8, XERIAL_SIZE_BYTES = 4, XERIAL_BLOCK_BYTES = 32 << 10 };

static void snappy_write(struct codecs *codecs, int level, struct bytes plain, struct buffer *out)
{
    (void)codecs;
    (void)level;
    buffer_append(out, XERIAL_HEADER.data, XERIAL_HEADER.size);
    for (size_t done = 0; done < plain.size; done += XERIAL_BLOCK_BYTES) {
        size_t size = MIN(plain.size - done, XERIAL_BLOCK_BYTES);
        size_t written = snappy_max_compressed_length(size);
        char *to = (char *)buffer_reserve(out, XERIAL_SIZE_BYTES + written);
        snappy_status status = snappy_compress((const char *)plain.data + done, size,
                                               to + XERIAL_SIZE_BYTES, &written);
        ASSERT(status == SNAPPY_OK);
        store_be32(to, (int32_t)written);
        out->size += XERIAL_SIZE_BYTES + written;
    }
}

static int snappy_read_block(struct buffer *plain, struct str block, size_t limit_bytes)
{
    enum { MOST_GROWTH = 22 }; /* At best, 3 bytes stand for 64. */
    size_t size;
    if (snappy_uncompressed_length(block.data, block.size, &size) != SNAPPY_OK ||
        size / MOST_GROWTH > block.size) {
        return -EBADMSG;
    }
    if (size > limit_bytes - plain->size) {
        return -EMSGSIZE;
    }
    char *to = (char *)buffer_extend(plain, size);
    return snappy_uncompress(block.data, block.size, to, &size) == SNAPPY_OK ? 0 : -EBADMSG;
}

static bool starts_with_xerial_header(struct bytes bytes)
{
    return bytes.size >= XERIAL_HEADER.size &&
           memcmp(bytes.data, XERIAL_HEADER.data, XERIAL_NAME_BYTES) == 0;
}

static int snappy_read(struct codecs *codecs, struct bytes packed, size_t limit_bytes)
{
    if (!starts_with_xerial_header(packed)) {
        return snappy_read_block(&codecs->plain, bytes_str(packed), limit_bytes);
    }
    while (packed.size > 0) {
        size_t used = XERIAL_HEADER.size; /* Streams may be joined, so one can come anywhere. */
        if (!starts_with_xerial_header(packed)) {
            if (packed.size < XERIAL_SIZE_BYTES) {
                return -EBADMSG;
            }
            size_t size = (uint32_t)load_be32(packed.data);
            if (size > packed.size - XERIAL_SIZE_BYTES) {
                return -EBADMSG;
            }
            struct bytes block = bytes_slice(packed, XERIAL_SIZE_BYTES, size);
            int rc = snappy_read_block(&codecs->plain, bytes_str(block), limit_bytes);
            if (rc < 0) {
                return rc;
            }
            used = XERIAL_SIZE_BYTES + size;
        }
        packed = bytes_slice(packed, used, packed.size - used);
    }
    return 0;
}

/* lz4: one frame. Java clients read neither a second one nor blocks that depend on each other. */

enum {
    LZ4_AT_FLAGS = 4,
    LZ4_AT_OPTIONAL_FIELDS = 6,
    LZ4_FLAG_CONTENT_SIZE = 0x08,
    LZ4_FLAG_INDEPENDENT_BLOCKS = 0x20,
    LZ4_KAFKA_DEFAULT_LEVEL = 9,
};

static size_t lz4_checked(size_t result)
{
    ASSERT(!LZ4F_isError(result));
    return result;
}

static void lz4_write(struct codecs *codecs, int level, struct bytes plain, struct buffer *out)
{
    if (codecs->lz4_writer == NULL) {
        lz4_checked(LZ4F_createCompressionContext(&codecs->lz4_writer, LZ4F_VERSION));
    }
    /* In Kafka the default level selects the fast compressor, and every other the thorough one,
     * which in this library starts at 3. */
    bool fast = level == 0 || level == LZ4_KAFKA_DEFAULT_LEVEL;
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max64KB, .blockMode = LZ4F_blockIndependent},
        .compressionLevel = fast ? 0 : MAX(level, 3),
        .autoFlush = 1,
    };
    size_t room = LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(plain.size, &preferences);
    uint8_t *to = buffer_reserve(out, room);
    LZ4F_cctx *writer = codecs->lz4_writer;
    size_t size = lz4_checked(LZ4F_compressBegin(writer, to, room, &preferences));
    size += lz4_checked(
        LZ4F_compressUpdate(writer, to + size, room - size, plain.data, plain.size, NULL));
    size += lz4_checked(LZ4F_compressEnd(writer, to + size, room - size, NULL));
    out->size += size;
}

static int lz4_read(struct codecs *codecs, struct bytes packed, size_t limit_bytes)
{
    if (packed.size <= LZ4_AT_FLAGS || memcmp(packed.data, "\x04\x22\x4d\x18", LZ4_AT_FLAGS) != 0 ||
        (packed.data[LZ4_AT_FLAGS] & LZ4_FLAG_INDEPENDENT_BLOCKS) == 0) {
        return -EBADMSG;
    }
    if (codecs->lz4_reader == NULL) {
        lz4_checked(LZ4F_createDecompressionContext(&codecs->lz4_reader, LZ4F_VERSION));
    }
    struct buffer *plain = &codecs->plain;
    for (;;) {
        size_t written = make_room(plain, STEP_BYTES, limit_bytes);
        size_t used = packed.size;
        size_t wanted = LZ4F_decompress(codecs->lz4_reader, plain->data + plain->size, &written,
                                        packed.data, &used, NULL);
        if (LZ4F_isError(wanted) || used + written == 0) {
            return -EBADMSG;
        }
        plain->size += written;
        packed = bytes_slice(packed, used, packed.size - used);
        if (plain->size > limit_bytes) {
            return -EMSGSIZE;
        }
        if (wanted == 0) {
            return packed.size == 0 ? 0 : -EBADMSG;
        }
    }
}

void codec_lz4_set_header_checksum(uint8_t *frame, size_t size, bool broken)
{
    if (size <= LZ4_AT_FLAGS) {
        return;
    }
    size_t start = broken ? 0 : LZ4_AT_FLAGS;
    size_t end = LZ4_AT_OPTIONAL_FIELDS + ((frame[LZ4_AT_FLAGS] & LZ4_FLAG_CONTENT_SIZE) ? 8 : 0);
    if (size <= end) {
        return;
    }
    /* The checksum is the second byte of an xxHash. The library does not export that function,
     * but it can end a frame with the hash of its contents. */
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    uint8_t hashed[128];
    size_t hashed_size = lz4_checked(
        LZ4F_compressFrame(hashed, sizeof hashed, frame + start, end - start, &preferences));
    frame[end] = hashed[hashed_size - 3];
}

/* zstd */

static void zstd_write(struct codecs *codecs, int level, struct bytes plain, struct buffer *out)
{
    if (codecs->zstd_writer == NULL) {
        codecs->zstd_writer = ZSTD_createCCtx();
        ASSERT(codecs->zstd_writer != NULL);
    }
    size_t bound = ZSTD_compressBound(plain.size);
    size_t size = ZSTD_compressCCtx(codecs->zstd_writer, buffer_reserve(out, bound), bound,
                                    plain.data, plain.size, level);
    ASSERT(!ZSTD_isError(size));
    out->size += size;
}

/* Decompresses in one call and starts over if the room was too small. Streaming would allocate
 * whatever window the frame asks for, and copy every byte out of it. */
static int zstd_read(struct codecs *codecs, struct bytes packed, size_t limit_bytes)
{
    unsigned long long declared = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (declared == ZSTD_CONTENTSIZE_ERROR) {
        return -EBADMSG;
    }
    if (declared != ZSTD_CONTENTSIZE_UNKNOWN && declared > limit_bytes) {
        return -EMSGSIZE;
    }
    if (codecs->zstd_reader == NULL) {
        codecs->zstd_reader = ZSTD_createDCtx();
        ASSERT(codecs->zstd_reader != NULL);
    }
    struct buffer *plain = &codecs->plain;
    size_t wanted = declared != ZSTD_CONTENTSIZE_UNKNOWN ? (size_t)declared : 2 * packed.size;
    for (;;) {
        size_t room = make_room(plain, MAX(wanted, STEP_BYTES), limit_bytes);
        size_t size =
            ZSTD_decompressDCtx(codecs->zstd_reader, plain->data, room, packed.data, packed.size);
        if (!ZSTD_isError(size)) {
            plain->size = size;
            return size > limit_bytes ? -EMSGSIZE : 0;
        }
        codecs->decompressed_bytes += room; /* The library does not say how far it got. */
        if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall) {
            return -EBADMSG;
        }
        if (room > limit_bytes) {
            return -EMSGSIZE;
        }
        wanted = 4 * room;
    }
}

/* All codecs */

static void none_write(struct codecs *codecs, int level, struct bytes plain, struct buffer *out)
{
    (void)codecs;
    (void)level;
    buffer_append(out, plain.data, plain.size);
}

static const struct {
    const char *name;
    void (*write)(struct codecs *codecs, int level, struct bytes plain, struct buffer *out);
    int (*read)(struct codecs *codecs, struct bytes packed, size_t limit_bytes);
} drivers[CODEC_COUNT] = {
    [CODEC_NONE] = {"none", none_write, NULL},
    [CODEC_GZIP] = {"gzip", gzip_write, gzip_read},
    [CODEC_SNAPPY] = {"snappy", snappy_write, snappy_read},
    [CODEC_LZ4] = {"lz4", lz4_write, lz4_read},
    [CODEC_ZSTD] = {"zstd", zstd_write, zstd_read},
};

const char *codec_name(enum codec codec)
{
    return codec < CODEC_COUNT ? drivers[codec].name : "unknown";
}

void codecs_compress(struct codecs *codecs, struct compression compression, struct bytes plain,
                     struct buffer *out)
{
    ASSERT(compression.codec < CODEC_COUNT && plain.size <= INT32_MAX);
    drivers[compression.codec].write(codecs, compression.level, plain, out);
}

void codecs_compress_tail(struct codecs *codecs, struct compression compression,
                          struct buffer *buffer, size_t start)
{
    if (compression.codec == CODEC_NONE) {
        return;
    }
    struct bytes tail = bytes_slice(buffer_bytes(buffer), start, buffer->size - start);
    codecs->packed.size = 0;
    codecs_compress(codecs, compression, tail, &codecs->packed);
    buffer->size = start;
    buffer_append(buffer, codecs->packed.data, codecs->packed.size);
}

int codecs_decompress(struct codecs *codecs, enum codec codec, struct bytes packed,
                      size_t limit_bytes, struct bytes *plain, struct error *error)
{
    if (codec == CODEC_NONE) {
        *plain = packed;
        return 0;
    }
    if (codec >= CODEC_COUNT) {
        return error_set(error, -EBADMSG, "there is no compression type %d", (int)codec);
    }
    ASSERT(packed.size <= INT32_MAX);
    limit_bytes = MIN(limit_bytes, CODEC_MAX_PLAIN_BYTES);
    codecs->plain.size = 0;
    int rc = drivers[codec].read(codecs, packed, limit_bytes);
    codecs->decompressed_bytes += codecs->plain.size;
    if (rc == 0) {
        *plain = buffer_bytes(&codecs->plain);
        return 0;
    }
    if (codec == CODEC_LZ4) {
        /* Resetting would not do: it keeps the size that the unfinished frame announced. */
        LZ4F_freeDecompressionContext(codecs->lz4_reader);
        codecs->lz4_reader = NULL;
    }
    if (rc == -EMSGSIZE) {
        return error_set(error, rc, "the %s data decompresses to more than %zu bytes",
                         codec_name(codec), limit_bytes);
    }
    return error_set(error, rc, "the %s data is damaged or cut off", codec_name(codec));
}

void codecs_trim(struct codecs *codecs)
{
    if (codecs->plain.capacity > KEPT_BYTES) {
        buffer_fini(&codecs->plain);
    }
    if (codecs->packed.capacity > KEPT_BYTES) {
        buffer_fini(&codecs->packed);
    }
    if (codecs->zstd_writer != NULL && ZSTD_sizeof_CCtx(codecs->zstd_writer) > KEPT_BYTES) {
        ZSTD_freeCCtx(codecs->zstd_writer);
        codecs->zstd_writer = NULL;
    }
}

void codecs_fini(struct codecs *codecs)
{
    if (codecs->gzip_reader != NULL) {
        inflateEnd(codecs->gzip_reader);
        free(codecs->gzip_reader);
    }
    gzip_close_writer(codecs);
    LZ4F_freeDecompressionContext(codecs->lz4_reader);
    LZ4F_freeCompressionContext(codecs->lz4_writer);
    ZSTD_freeDCtx(codecs->zstd_reader);
    ZSTD_freeCCtx(codecs->zstd_writer);
    buffer_fini(&codecs->plain);
    buffer_fini(&codecs->packed);
    *codecs = (struct codecs){0};
}
