/* protocol/records/crc32c.c: CRC32C by table, by instruction, by folding, and by a hybrid of those.
 *
 * A checksum is a remainder modulo the Castagnoli polynomial, with x^0 in the top bit. Appending n
 * bits to the input multiplies it by x^n, which is how separately summed parts are joined. The
 * constants are such powers of x. The engines work on the raw remainder, without the inversions. */
#include "protocol/records/crc32c.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define WITH_INSTRUCTION __attribute__((target("sse4.2")))
#define WITH_HYBRID __attribute__((target("sse4.2,pclmul,avx2,vpclmulqdq")))
#define WITH_FOLDING __attribute__((target("sse4.2,pclmul,avx512f,vpclmulqdq")))
#elif defined(__aarch64__) && defined(__linux__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#include <sys/auxv.h>
#ifdef __clang__
#define WITH_INSTRUCTION __attribute__((target("crc")))
#else
#define WITH_INSTRUCTION __attribute__((target("+crc")))
#endif
#endif

/* The remainder of a byte is the sum of those of its bits, which are x^39 down to x^32. */
#define TERM(byte, bit, power) ((((byte) >> (bit)) & 1U) * (power))
#define ENTRY(b)                                                                \
    (TERM(b, 0, 0xf26b8303) ^ TERM(b, 1, 0xe13b70f7) ^ TERM(b, 2, 0xc79a971f) ^ \
     TERM(b, 3, 0x8ad958cf) ^ TERM(b, 4, 0x105ec76f) ^ TERM(b, 5, 0x20bd8ede) ^ \
     TERM(b, 6, 0x417b1dbc) ^ TERM(b, 7, 0x82f63b78))
#define ENTRIES_4(b) ENTRY(b), ENTRY((b) + 1), ENTRY((b) + 2), ENTRY((b) + 3)
#define ENTRIES_16(b) ENTRIES_4(b), ENTRIES_4((b) + 4), ENTRIES_4((b) + 8), ENTRIES_4((b) + 12)
#define ENTRIES_64(b) \
    ENTRIES_16(b), ENTRIES_16((b) + 16), ENTRIES_16((b) + 32), ENTRIES_16((b) + 48)

static const uint32_t table[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                    ENTRIES_64(192)};

static uint32_t by_table(uint32_t crc, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        crc = table[(crc ^ data[i]) & 0xff] ^ (crc >> 8);
    }
    return crc;
}

#ifdef WITH_INSTRUCTION

#define STEP WITH_INSTRUCTION __attribute__((always_inline)) static inline

/* The remainder stays 64 bits wide between steps: narrowing it costs a cycle on x86. */
STEP uint64_t add_word(uint64_t crc, uint64_t word)
{
#ifdef __x86_64__
    return _mm_crc32_u64(crc, word);
#else
    __asm__("crc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(word));
    return crc;
#endif
}

STEP uint32_t add_byte(uint32_t crc, uint8_t byte)
{
#ifdef __x86_64__
    return _mm_crc32_u8(crc, byte);
#else
    __asm__("crc32cb %w0, %w0, %w1" : "+r"(crc) : "r"(byte));
    return crc;
#endif
}

STEP uint64_t load_word(const uint8_t *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

/* A carry-less product. With a constant factor it compiles to one shift for each set bit, so it
 * needs no multiplier, which some ARM processors lack. */
STEP uint64_t multiply(uint64_t crc, uint32_t factor)
{
    uint64_t product = 0;
#pragma GCC unroll 32
    for (int bit = 0; bit < 32; bit++) {
        product ^= ((factor >> bit) & 1) != 0 ? crc << bit : 0;
    }
    return product;
}

/* Adds three streams of `stride` bytes side by side, as the instruction takes three cycles but can
 * start in every one. The factors are x^(8n - 33) for n of one stride and of two: reducing a
 * product through the instruction supplies the missing x^33. */
STEP uint64_t add_streams(uint64_t crc, const uint8_t *data, size_t stride, uint32_t one_stride,
                          uint32_t two_strides)
{
    uint64_t second = 0;
    uint64_t third = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < stride; i += 8) {
        crc = add_word(crc, load_word(data + i));
        second = add_word(second, load_word(data + stride + i));
        third = add_word(third, load_word(data + 2 * stride + i));
    }
    return add_word(0, multiply(crc, two_strides) ^ multiply(second, one_stride)) ^ third;
}

WITH_INSTRUCTION static uint32_t by_instruction(uint32_t start, const uint8_t *data, size_t size)
{
    const size_t long_stride = 2048;
    const size_t short_stride = 160;
    uint64_t wide = start;

    for (; size >= 3 * long_stride; data += 3 * long_stride, size -= 3 * long_stride) {
        wide = add_streams(wide, data, long_stride, 0xa51b6135, 0x82f89c77);
    }
    for (; size >= 3 * short_stride; data += 3 * short_stride, size -= 3 * short_stride) {
        wide = add_streams(wide, data, short_stride, 0x878a92a7, 0xbac2fd7b);
    }
    for (; size >= 8; data += 8, size -= 8) {
        wide = add_word(wide, load_word(data));
    }
    uint32_t crc = (uint32_t)wide;
    for (size_t i = 0; i < size; i++) {
        crc = add_byte(crc, data[i]);
    }
    return crc;
}

#endif
#ifdef WITH_FOLDING

/* Moves each 16-byte lane of `sum` n bits further into the input and adds `next`, which lies there.
 * A lane's factors are x^(n + 31) for its first half and x^(n - 33) for its second. */
WITH_FOLDING static inline __m512i fold(__m512i sum, __m512i factors, __m512i next)
{
    enum { XOR_OF_THREE = 0x96 };
    return _mm512_ternarylogic_epi64(_mm512_clmulepi64_epi128(sum, factors, 0x00),
                                     _mm512_clmulepi64_epi128(sum, factors, 0x11), next,
                                     XOR_OF_THREE);
}

/* The remainder of the 64 bytes that all input before has been folded into. */
WITH_FOLDING static inline uint32_t reduce(__m512i sum)
{
    const __m512i to_last_lane = _mm512_setr_epi64(0x1c291d04, 0xddc0152b, 0x3da6d0cb, 0xba4fc28e,
                                                   0xf20c0dfe, 0x493c7d27, 0, 0);
    const __mmask8 last_lane = 0xc0;
    __m512i lanes = fold(sum, to_last_lane, _mm512_maskz_mov_epi64(last_lane, sum));
    __m128i lane = _mm_xor_si128(
        _mm_xor_si128(_mm512_castsi512_si128(lanes), _mm512_extracti32x4_epi32(lanes, 1)),
        _mm_xor_si128(_mm512_extracti32x4_epi32(lanes, 2), _mm512_extracti32x4_epi32(lanes, 3)));
    uint64_t crc = add_word(0, (uint64_t)_mm_cvtsi128_si64(lane));
    return (uint32_t)add_word(crc, (uint64_t)_mm_extract_epi64(lane, 1));
}

WITH_FOLDING static uint32_t by_folding(uint32_t crc, const uint8_t *data, size_t size)
{
    if (size < 256) {
        return by_instruction(crc, data, size);
    }
    const __m512i by_256_bytes = _mm512_broadcast_i32x4(_mm_set_epi64x(0xb9e02b86, 0xdcb17aa4));
    const __m512i by_64_bytes = _mm512_broadcast_i32x4(_mm_set_epi64x(0x9e4addf8, 0x740eef02));

    __m512i a = _mm512_xor_si512(_mm512_loadu_si512(data), _mm512_maskz_set1_epi32(1, (int)crc));
    __m512i b = _mm512_loadu_si512(data + 64);
    __m512i c = _mm512_loadu_si512(data + 128);
    __m512i d = _mm512_loadu_si512(data + 192);
    for (data += 256, size -= 256; size >= 256; data += 256, size -= 256) {
        a = fold(a, by_256_bytes, _mm512_loadu_si512(data));
        b = fold(b, by_256_bytes, _mm512_loadu_si512(data + 64));
        c = fold(c, by_256_bytes, _mm512_loadu_si512(data + 128));
        d = fold(d, by_256_bytes, _mm512_loadu_si512(data + 192));
    }
    a = fold(fold(fold(a, by_64_bytes, b), by_64_bytes, c), by_64_bytes, d);
    for (; size >= 64; data += 64, size -= 64) {
        a = fold(a, by_64_bytes, _mm512_loadu_si512(data));
    }
    crc = reduce(a);
    /* Compilers may leave this out before a tail call, and SSE code then runs slowly. */
    _mm256_zeroupper();
    return by_instruction(crc, data, size);
}

/* With 256-bit registers, folding is about as fast as the instruction. But the two use different
 * parts of the processor, so a block is shared: its front is folded while its three streams are
 * added. */
enum {
    BLOCK_ROUNDS = 16,
    ROUND_FOLDED_BYTES = 128,
    ROUND_STREAM_BYTES = 40,
    BLOCK_FOLDED_BYTES = BLOCK_ROUNDS * ROUND_FOLDED_BYTES,
    BLOCK_STREAM_BYTES = BLOCK_ROUNDS * ROUND_STREAM_BYTES,
    BLOCK_BYTES = BLOCK_FOLDED_BYTES + 3 * BLOCK_STREAM_BYTES,
};

WITH_HYBRID static inline __m256i load_half(const uint8_t *data)
{
    return _mm256_loadu_si256((const __m256i *)data);
}

/* Like fold, with two lanes. */
WITH_HYBRID static inline __m256i fold_half(__m256i sum, __m256i factors, __m256i next)
{
    return _mm256_clmulepi64_epi128(sum, factors, 0x00) ^ next ^
           _mm256_clmulepi64_epi128(sum, factors, 0x11);
}

WITH_HYBRID static inline uint64_t reduce_half(__m256i sum)
{
    const __m256i to_last_lane = _mm256_setr_epi64x(0xf20c0dfe, 0x493c7d27, 0, 0);
    __m128i lane = _mm256_castsi256_si128(fold_half(sum, to_last_lane, _mm256_setzero_si256())) ^
                   _mm256_extracti128_si256(sum, 1);
    uint64_t crc = add_word(0, (uint64_t)_mm_cvtsi128_si64(lane));
    return add_word(crc, (uint64_t)_mm_extract_epi64(lane, 1));
}

/* Like multiply, in one step. */
WITH_HYBRID static inline uint64_t multiply_at_once(uint64_t crc, uint32_t factor)
{
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)crc), _mm_cvtsi64_si128(factor), 0x00));
}

/* `crc` joins in last, so that a block need not wait for the one before it. */
WITH_HYBRID static inline uint64_t add_block(uint64_t crc, const uint8_t *data)
{
    const __m256i by_128_bytes =
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0d3b6092, 0x6992cea2));
    const __m256i by_32_bytes = _mm256_broadcastsi128_si256(_mm_set_epi64x(0xba4fc28e, 0x3da6d0cb));
    const uint8_t *stream = data + BLOCK_FOLDED_BYTES;
    __m256i a = _mm256_setzero_si256();
    __m256i b = a;
    __m256i c = a;
    __m256i d = a;
    uint64_t first = 0;
    uint64_t second = 0;
    uint64_t third = 0;

    for (int round = 0; round < BLOCK_ROUNDS; round++, data += ROUND_FOLDED_BYTES) {
        a = fold_half(a, by_128_bytes, load_half(data));
        b = fold_half(b, by_128_bytes, load_half(data + 32));
        c = fold_half(c, by_128_bytes, load_half(data + 64));
        d = fold_half(d, by_128_bytes, load_half(data + 96));
#pragma GCC unroll 5
        for (int i = 0; i < ROUND_STREAM_BYTES; i += 8, stream += 8) {
            first = add_word(first, load_word(stream));
            second = add_word(second, load_word(stream + BLOCK_STREAM_BYTES));
            third = add_word(third, load_word(stream + 2 * (size_t)BLOCK_STREAM_BYTES));
        }
    }
    a = fold_half(fold_half(fold_half(a, by_32_bytes, b), by_32_bytes, c), by_32_bytes, d);

    /* The factors are those of add_streams, for a block and for three, two and one streams. */
    uint64_t product = multiply_at_once(crc, 0xc776b648) ^
                       multiply_at_once(reduce_half(a), 0xf48642e9) ^
                       multiply_at_once(first, 0xdd66cbbb) ^ multiply_at_once(second, 0x6b749fb2);
    return add_word(0, product) ^ third;
}

WITH_HYBRID static uint32_t by_hybrid(uint32_t start, const uint8_t *data, size_t size)
{
    uint64_t wide = start;
    for (; size >= BLOCK_BYTES; data += BLOCK_BYTES, size -= BLOCK_BYTES) {
        wide = add_block(wide, data);
    }
    _mm256_zeroupper();
    return by_instruction((uint32_t)wide, data, size);
}

#endif

bool crc32c_has_engine(enum crc32c_engine engine)
{
    switch (engine) {
#if defined(WITH_FOLDING)
    case CRC32C_FOLDING:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("vpclmulqdq");
    case CRC32C_HYBRID:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("vpclmulqdq");
    case CRC32C_INSTRUCTION:
        return __builtin_cpu_supports("sse4.2");
#elif defined(WITH_INSTRUCTION)
    case CRC32C_INSTRUCTION:
        return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0;
#endif
    default:
        return engine == CRC32C_TABLE;
    }
}

uint32_t crc32c_extend_with(enum crc32c_engine engine, uint32_t crc, struct bytes more)
{
    switch (engine) {
#ifdef WITH_FOLDING
    case CRC32C_FOLDING:
        return ~by_folding(~crc, more.data, more.size);
    case CRC32C_HYBRID:
        return ~by_hybrid(~crc, more.data, more.size);
#endif
#ifdef WITH_INSTRUCTION
    case CRC32C_INSTRUCTION:
        return ~by_instruction(~crc, more.data, more.size);
#endif
    default:
        return ~by_table(~crc, more.data, more.size);
    }
}

uint32_t crc32c_extend(uint32_t crc, struct bytes more)
{
    enum crc32c_engine best = CRC32C_TABLE;
    if (crc32c_has_engine(CRC32C_FOLDING)) {
        best = CRC32C_FOLDING;
    } else if (crc32c_has_engine(CRC32C_HYBRID)) {
        best = CRC32C_HYBRID;
    } else if (crc32c_has_engine(CRC32C_INSTRUCTION)) {
        best = CRC32C_INSTRUCTION;
    }
    return crc32c_extend_with(best, crc, more);
}
