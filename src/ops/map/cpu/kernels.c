/* Packing, random words and copies, for one instruction set. */
#include "ops/map/cpu/kernels.h"

#include "backend/cpu/words.h"
#include "ops/common/cpu/kernels/vector.h"
#include "ops/map/bits.h"
#include "ops/map/cpu/turn.h"

#include <lanefold/formats/random.h>

#pragma clang diagnostic ignored "-Wpass-failed" /* the sanitizers keep loops scalar */

typedef uint16_t loose_pair __attribute__((aligned(1)));
typedef uint32_t loose_quad __attribute__((aligned(1)));

/* Sixteen items of 6 bits take 12 bytes, so a vector of them takes three quarters of one. */
enum { SEXTET_BYTES = LF_VECTOR_BYTES / 4 * 3 };

/* Shuffles move words between the quarters of a vector, and bytes within them. */
LF_INLINE lf_bytes deal(lf_quads packed) {
    lf_quads quarters = {};
    lf_bytes dealt = {};
    LF_UNROLL
    for (int i = 0; i < 4 * LF_QUARTERS; i++)
        quarters[i] = packed[i - i / 4];
    quarters = lf_hide_quads(quarters);
    LF_UNROLL
    for (int i = 0; i < LF_VECTOR_BYTES; i++)
        dealt[i] = ((lf_bytes)quarters)[i - i % 16 / 4];
    lf_words pairs = (lf_words)(((lf_quads)dealt & 0xFFF) | ((lf_quads)dealt << 4 & 0xFFF0000));
    return (lf_bytes)((pairs & 0x3F) | (pairs << 2 & 0x3F00));
}

LF_INLINE lf_quads collect(lf_words codes) {
    lf_quads pairs = (lf_quads)((codes & 0x3F) | (codes >> 2 & 0xFFC0)), packed = {};
    lf_bytes dealt = (lf_bytes)((pairs & 0xFFF) | (pairs >> 4 & ~0xFFFU)), quarters = {};
    LF_UNROLL
    for (int i = 0; i < LF_VECTOR_BYTES; i++)
        quarters[i] = dealt[(i & -16) + (i % 16 + i % 16 / 3) % 16];
    quarters = lf_hide(quarters);
    LF_UNROLL
    for (int i = 0; i < 4 * LF_QUARTERS; i++)
        packed[i] = ((lf_quads)quarters)[(i + i / 3) % (4 * LF_QUARTERS)];
    return packed;
}

/* These take whole vectors of items. All but the last are moved with a quarter too much. */
static void unpack_sextets(uint8_t *to, const char *from, int64_t count) {
    for (; count > LF_VECTOR_BYTES; count -= LF_VECTOR_BYTES, to += LF_VECTOR_BYTES) {
        *(lf_bytes *)to = deal(*(const lf_quads *)from);
        from += SEXTET_BYTES;
    }
    lf_quads last = {};
    LF_UNROLL
    for (int i = 0; i < SEXTET_BYTES / 4; i++)
        last[i] = ((const loose_quad *)from)[i];
    *(lf_bytes *)to = deal(last);
}

static void pack_sextets(char *to, const uint8_t *from, int64_t count) {
    for (; count > LF_VECTOR_BYTES; count -= LF_VECTOR_BYTES, from += LF_VECTOR_BYTES) {
        *(lf_quads *)to = collect(*(const lf_words *)from);
        to += SEXTET_BYTES;
    }
    lf_quads last = collect(*(const lf_words *)from);
    __builtin_memcpy(to, &last, SEXTET_BYTES);
}

static void unpack(uint8_t *restrict to, const char *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -LF_VECTOR_BYTES);
    if (bits == 6 && done)
        unpack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            ((loose_pair *)to)[i] = (uint16_t)((uint8_t)from[i] << 4 | (uint8_t)from[i]) & 0x0F0F;
    for (; done + 4 <= count; done += 4) {
        uint32_t packed = 0;
        __builtin_memcpy(&packed, from + done / 4 * 3, 3);
        *(loose_quad *)(to + done) = lf_spread(6, packed);
    }
    for (; done < count; done++)
        to[done] = (uint8_t)lf_load_packed(from, bits, done);
}

static void pack(char *restrict to, const uint8_t *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -LF_VECTOR_BYTES);
    const loose_pair *pairs = (const loose_pair *)from;
    if (bits == 6 && done)
        pack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            to[i] = (char)(pairs[i] >> 4 | pairs[i]);
    for (; done + 4 <= count; done += 4) {
        uint32_t packed = lf_squeeze(6, *(const loose_quad *)(from + done));
        __builtin_memcpy(to + done / 4 * 3, &packed, 3);
    }
    for (; done < count; done++)
        lf_store_packed(to, bits, done, from[done]);
}

enum : uint32_t { DRAWN = 16 };

/* lf_random_at starts by adding a multiple of the index to the key, which a loop can do by steps.
 */
static void draw(uint32_t *to, int32_t count, uint64_t key, uint64_t first, int64_t step,
                 const lf_ahead *given) {
    uint64_t last = first + (uint64_t)(step * (count - 1));
    if (first >> 32 != last >> 32) {
        for (int32_t i = 0; i < count; i++, first += (uint64_t)step)
            to[i] = lf_random_at(key, (uint32_t)first, first >> 32);
        return;
    }
    lf_ahead ahead = {given->next, given->step / (LF_GROUP / DRAWN)};
    typedef uint32_t drawn __attribute__((vector_size(4 * DRAWN)));
    uint32_t stride = (uint32_t)step * LF_RANDOM_INDEX_FACTOR,
             start = (uint32_t)first * LF_RANDOM_INDEX_FACTOR;
    union {
        drawn all;
        uint32_t each[DRAWN];
    } keys = {(drawn){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * stride + start +
              (uint32_t)key};
    for (; count > 0; count -= (int32_t)DRAWN, to += DRAWN, keys.all += DRAWN * stride) {
        lf_prefetch_step(&ahead, 1, true);
#pragma clang loop vectorize(assume_safety) vectorize_width(DRAWN) interleave(disable)
        for (uint32_t i = 0; i < DRAWN; i++)
            to[i] = lf_random_at(key >> 32 << 32 | keys.each[i], 0, first >> 32);
    }
}

static void stream(char *to, const char *from, uint32_t bytes) {
    for (size_t at = 0; at < bytes; at += LF_VECTOR_BYTES)
        __builtin_nontemporal_store(vector_load(from + at), (vector *)(to + at));
}

const lf_map_kernels LF_KERNEL_NAME(lf_cpu) = {unpack, pack, draw, stream, turn};
