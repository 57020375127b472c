/* Every function of one type on the CPU, in loops that clang vectorises. */
#include "ops/math/cpu/kernels.h"

/* A turn takes two vectors of items, whose chains of dependent instructions overlap. */
enum { ITEMS = LF_VECTOR_BYTES, PAIRS = ITEMS / 2 };

typedef uint32_t loose_pair __attribute__((aligned(2)));

/* The output is an input item for item, or is apart. */
#define EACH_TURN_TAKES(count)                                                                     \
    _Pragma(LF_STRING(clang loop vectorize(assume_safety) vectorize_width((count) / 2)             \
                          interleave_count(2)))
#pragma clang diagnostic ignored "-Wpass-failed" /* the sanitizers keep loops scalar */

/* These take the group that starts at an item. */
LF_INLINE void apply_to_items(lf_function function, const lf_map_batch *at, int64_t first) {
    const uint16_t *a = (const uint16_t *)at->from[0], *b = (const uint16_t *)at->from[1],
                   *c = (const uint16_t *)at->from[2];
    EACH_TURN_TAKES(ITEMS)
    for (int64_t i = first; i < first + LF_GROUP; i++) {
        uint16_t result = lf_half_apply(LF_MATH_TYPE, function, a[i], b[i], c[i]);
        if (lf_function_compares(function))
            ((uint8_t *)at->to)[i] = (uint8_t)result;
        else
            ((uint16_t *)at->to)[i] = result;
    }
}

LF_INLINE loose_pair *pairs_at(const char *items, int64_t first) {
    return (loose_pair *)(items + 2 * first);
}

LF_INLINE void apply_to_pairs(lf_function function, const lf_map_batch *at, int64_t first) {
    EACH_TURN_TAKES(PAIRS)
    for (int64_t i = 0; i < LF_GROUP / 2; i++)
        pairs_at(at->to, first)[i] =
            lf_pair_apply(LF_MATH_TYPE, function, pairs_at(at->from[0], first)[i],
                          pairs_at(at->from[1], first)[i], pairs_at(at->from[2], first)[i]);
}

LF_INLINE void apply_to_close_angles(bool cosine, const lf_map_batch *at, int64_t first) {
    EACH_TURN_TAKES(PAIRS)
    for (int64_t i = 0; i < LF_GROUP / 2; i++) {
        lf_f32_pair x = lf_pair_to_f32(LF_BF16, pairs_at(at->from[0], first)[i]);
        pairs_at(at->to, first)[i] = lf_f32_to_pair(LF_BF16, lf_near_sine(x.low, cosine, false),
                                                    lf_near_sine(x.high, cosine, false));
    }
}

LF_INLINE bool has_far_angles(const lf_map_batch *at, int64_t first) {
    const uint16_t *angles = (const uint16_t *)at->from[0] + first;
    uint16_t far = 0;
    EACH_TURN_TAKES(ITEMS)
    for (int64_t i = 0; i < LF_GROUP; i++)
        far |= (angles[i] & 0x7FFF) >= LF_FAR_ANGLE >> 16;
    return far;
}

/* A pair of bf16 becomes two f32, and comes back, with no shuffle. A vector cannot branch around
 * the reduction of huge angles, so a whole group does. */
LF_INLINE void apply_as(lf_function function, int inputs, lf_map_batch at) {
    uint32_t size = lf_function_compares(function) ? 1 : 2;
    for (int64_t first = 0; lf_map_enter(&at, first, size, 2, inputs); first += LF_GROUP)
        if (!lf_function_rounds(function) || LF_MATH_TYPE == LF_F16)
            apply_to_items(function, &at, first);
        else if ((function == LF_FUNCTION_SIN || function == LF_FUNCTION_COS) &&
                 !has_far_angles(&at, first))
            apply_to_close_angles(function == LF_FUNCTION_COS, &at, first);
        else
            apply_to_pairs(function, &at, first);
}

static void run(const void *argument, const lf_map_batch *given) {
    const lf_math_job *job = argument;
    lf_map_batch batch = *given;
    /* An input that the function lacks stands for another, and is never read. */
    batch.from[1] = given->from[job->inputs / 2];
    batch.from[2] = given->from[job->inputs - 1];
#define CASE(name)                                                                                 \
    case LF_FUNCTION_##name: apply_as(LF_FUNCTION_##name, job->inputs, batch); break;
    switch (job->function) {
        LF_EACH_FUNCTION(CASE)
    case LF_FUNCTION_NONE: break;
    }
#undef CASE
}

const lf_math_kernels LF_KERNEL_NAME(lf_math) = {run};
