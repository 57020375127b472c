/* Casts f16 and bf16 to codes of 8 bits or fewer in their own arithmetic, two items an instruction.
 * The method is that of bytes.h, which takes too many instructions for so few bytes. Device code.
 */
#pragma once

#include "ops/cast/gpu/bytes.h"
#include "ops/cast/plan.h"
#include "ops/map/gpu/quads.h"

#include <lanefold/formats/half.h>
#include <lanefold/kernel/vendor/magnitudes.h>

/* Hardware with only some of the instructions is quicker in f32. The emulator has none. */
#ifdef LF_NATIVE_PAIR_FMA
enum { PAIRS_PAY = LF_NATIVE_PAIR_EXTREME };
#else
enum { PAIRS_PAY = true };
#endif

/* These two may give any NaN. */
LF_DEVICE uint32_t fused(lf_type type, uint32_t a, uint32_t b, uint32_t c) {
#ifdef LF_NATIVE_PAIR_FMA
    return lf_native_pair_fma(type == LF_BF16, a, b, c);
#else
    return lf_pair_apply(type, LF_FUNCTION_FMA, a, b, c);
#endif
}

LF_DEVICE uint32_t extreme(lf_type type, bool greatest, uint32_t a, uint32_t b) {
#if defined(LF_NATIVE_PAIR_FMA) && LF_NATIVE_PAIR_EXTREME
    return lf_native_pair_extreme(type == LF_BF16, greatest, false, a, b);
#else
    return lf_pair_apply(type, greatest ? LF_FUNCTION_FMAX : LF_FUNCTION_FMIN, a, b, 0);
#endif
}

typedef struct rounded_pair {
    uint32_t wanted, got; /* magnitudes, before and after */
    uint32_t codes;       /* in the low byte of each half */
} rounded_pair;

/* The sum with a power of two whose last place is the type's rounds a magnitude. */
LF_DEVICE rounded_pair round_pair(lf_type type, bool integer, const lf_pair_coder *coder,
                                  uint32_t pair) {
    uint32_t binade = lf_pair_broadcast(lf_half_one(type));
    rounded_pair self;
    if (integer) {
        pair = extreme(type, true, extreme(type, false, pair, coder->high), coder->low);
        self.wanted = lf_pair_magnitudes(type == LF_BF16, pair);
    } else {
        self.wanted = extreme(type, false, lf_pair_magnitudes(type == LF_BF16, pair), coder->high);
        binade = extreme(type, true, self.wanted, coder->least_normal) &
                 lf_pair_broadcast((uint16_t)lf_format_of(type).overflow);
    }
    uint32_t sum = fused(type, binade, coder->lift, self.wanted);
    self.got = fused(type, binade, coder->lower, sum);
    self.codes = integer ? sum : fused(type, self.got, coder->drop, 0) >> coder->spare;
    return self;
}

LF_DEVICE uint32_t signs_of_pairs(uint32_t first, uint32_t second) {
    return PICK_BYTES(first, second, 1, 3, 5, 7);
}

/* The constants of a sequence. Each magnitude of a `symmetric` type takes either sign. */
typedef struct sequence {
    bool integer, directed, symmetric;
} sequence;

/* Right for finite values. */
LF_DEVICE uint32_t encode_quad(lf_type type, sequence kind, const lf_cast_plan *plan,
                               const uint32_t *pairs) {
    bool integer = kind.integer, directed = kind.directed;
    uint32_t minus_one = lf_pair_broadcast(lf_half_one(type)) | 0x80008000U, under[2], over[2];
    rounded_pair rounded[2];
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        rounded[i] = round_pair(type, integer, &plan->pair_coder, pairs[i]);
        under[i] = directed ? fused(type, rounded[i].wanted, minus_one, rounded[i].got) : 0;
        over[i] = directed ? fused(type, rounded[i].got, minus_one, rounded[i].wanted) : 0;
    }
    uint32_t codes = PICK_BYTES(rounded[0].codes, rounded[1].codes, 0, 2, 4, 6);
    uint32_t signs = signs_of_pairs(pairs[0], pairs[1]);
    if (directed)
        codes = stepped(&plan->coder, codes, signs, signs_of_pairs(under[0], under[1]),
                        signs_of_pairs(over[0], over[1]));
    if (kind.symmetric)
        return codes | (signs >> plan->pair_coder.sign_shift & plan->pair_coder.signs);
    return with_signs(&plan->coder, integer, codes, signs);
}

LF_DEVICE void encode_quads(lf_type type, sequence kind, const lf_cast_plan *plan,
                            const quad *items, quad *codes) {
    LF_KEEP_BRANCH(4 * kind.integer + 2 * kind.directed + kind.symmetric);
    LF_UNROLL
    for (int i = 0; i < LF_NARROW_QUADS; i++)
        codes[i].words[0] = encode_quad(type, kind, plan, items[i].words);
}

LF_DEVICE void mend_quads(lf_type type, const lf_coder *coder, const quad *items, quad *codes) {
    uint32_t zeros = 0;
    LF_UNROLL
    for (int i = 0; i < 2 * LF_NARROW_QUADS; i++)
        zeros = fused(type, items[i / 2].words[i % 2], 0, zeros);
    if (zeros == 0)
        return;
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < LF_NARROW_QUADS; i++) {
        float values[LF_QUAD];
        LF_UNROLL
        for (uint32_t j = 0; j < LF_QUAD; j++)
            values[j] = lf_hold_narrow(type, quad_item(&items[i], 16, j));
        codes[i].words[0] = mend_bytes(coder, values, codes[i].words[0]);
    }
}

LF_DEVICE void cast_pairs(lf_type type, const lf_cast_plan *plan, map_block block) {
    bool integer = lf_type_is_integer(plan->job.to),
         nearest = plan->job.rounding == LF_NEAREST_EVEN;
    bool symmetric = plan->coder.never_signless != 0;
    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += LF_NARROW_QUADS * LF_BLOCK) {
        quad items[LF_NARROW_QUADS], codes[LF_NARROW_QUADS];
        read_quads(&plan->map, LF_MAP_INPUT, 16, round, LF_NARROW_QUADS, items);
        if (symmetric && nearest)
            encode_quads(type, (sequence){.symmetric = true}, plan, items, codes);
        else if (symmetric)
            encode_quads(type, (sequence){.directed = true, .symmetric = true}, plan, items, codes);
        else if (nearest && !integer)
            encode_quads(type, (sequence){}, plan, items, codes);
        else if (nearest)
            encode_quads(type, (sequence){.integer = true}, plan, items, codes);
        else if (!integer)
            encode_quads(type, (sequence){.directed = true}, plan, items, codes);
        else
            encode_quads(type, (sequence){.integer = true, .directed = true}, plan, items, codes);
        mend_quads(type, &plan->coder, items, codes);
        write_byte_quads(&plan->map, block, round, LF_NARROW_QUADS, codes);
    }
}
