/* Packing, unpacking and random words, in loops that clang vectorises. */
#include "ops/map/cpu/kernels.h"

#include "ops/common/variant.h"
#include "ops/map/bits.h"

#include <lanefold/formats/random.h>

typedef uint16_t loose_pair __attribute__((aligned(1)));
typedef uint32_t loose_quad __attribute__((aligned(1)));

/* Sixty-four items of 6 bits take 48 bytes, which a shuffle deals out to words of four. */
enum { SEXTETS = 64, SEXTET_BYTES = 48 };
typedef uint8_t sextets __attribute__((vector_size(SEXTETS)));
typedef uint32_t quads __attribute__((vector_size(SEXTETS)));
#define FOUR(pick, first) pick(first), pick((first) + 1), pick((first) + 2), pick((first) + 3)
#define SIXTEEN(pick) FOUR(pick, 0), FOUR(pick, 4), FOUR(pick, 8), FOUR(pick, 12)
#define WIDENED(quad) 3 * (quad), 3 * (quad) + 1, 3 * (quad) + 2, 3 * (quad) + 2
#define NARROWED(quad) 4 * (quad), 4 * (quad) + 1, 4 * (quad) + 2
#define UNUSED(quad) (-1)

enum { CHUNK = 512 }; /* items between a shuffle's loop and the other */

static void unpack_sextets(uint8_t *restrict to, const char *restrict from, int32_t count) {
    for (int32_t i = 0; i < count; i += SEXTETS, from += SEXTET_BYTES) {
        sextets bytes = {};
        __builtin_memcpy(&bytes, from, SEXTET_BYTES);
        bytes = __builtin_shufflevector(bytes, bytes, SIXTEEN(WIDENED));
        __builtin_memcpy(to + i, &bytes, SEXTETS);
    }
    for (int32_t i = 0; i < count / 4; i++)
        ((loose_quad *)to)[i] = lf_spread(6, ((loose_quad *)to)[i]);
}

static void pack_sextets(char *restrict to, const uint8_t *restrict from, int32_t count) {
    for (; count > 0; count -= CHUNK, from += CHUNK) {
        quads squeezed[CHUNK / SEXTETS];
        int32_t items = count < CHUNK ? count : CHUNK;
        for (int32_t i = 0; i < items / 4; i++)
            ((uint32_t *)squeezed)[i] = lf_squeeze(6, ((const loose_quad *)from)[i]);
        for (int32_t i = 0; i < items / SEXTETS; i++, to += SEXTET_BYTES) {
            sextets bytes = (sextets)squeezed[i];
            bytes = __builtin_shufflevector(bytes, bytes, SIXTEEN(NARROWED), SIXTEEN(UNUSED));
            __builtin_memcpy(to, &bytes, SEXTET_BYTES);
        }
    }
}

static void unpack(uint8_t *restrict to, const char *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -SEXTETS);
    if (bits == 6)
        unpack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            ((loose_pair *)to)[i] = (uint16_t)((uint8_t)from[i] << 4 | (uint8_t)from[i]) & 0x0F0F;
    for (; done < count; done++)
        to[done] = (uint8_t)lf_load_packed(from, bits, done);
}

static void pack(char *restrict to, const uint8_t *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -SEXTETS);
    const loose_pair *pairs = (const loose_pair *)from;
    if (bits == 6)
        pack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            to[i] = (char)(pairs[i] >> 4 | pairs[i]);
    for (; done < count; done++)
        lf_store_packed(to, bits, done, from[done]);
}

static void draw(uint32_t *to, int32_t count, uint64_t key, uint64_t first, int64_t step) {
    uint64_t last = first + (uint64_t)(step * (count - 1));
    if (first >> 32 == last >> 32) {
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            to[i] = lf_random_at(key, (uint32_t)first + i * (uint32_t)step, first >> 32);
        return;
    }
    for (int32_t i = 0; i < count; i++, first += (uint64_t)step)
        to[i] = lf_random_at(key, (uint32_t)first, first >> 32);
}

const lf_map_kernels LF_KERNEL_NAME(lf_cpu) = {unpack, pack, draw};
