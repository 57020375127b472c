/* Every function of one type on the CPU, in loops that clang vectorises. They take whole groups of
 * items only, so none needs a scalar copy of itself for the rest. */
#include "backend/cpu/cpu.h"
#include "backend/cpu/intrinsics.h"
#include "ops/math/job.h"

/* A group is two vectors of items, whose chains of dependent instructions overlap. */
enum { GROUP = LF_VECTOR_BYTES, PAIRS = GROUP / 2 };

typedef uint32_t loose_pair __attribute__((aligned(2)));

/* The output is an input item for item, or is apart. */
#define EACH_TURN_TAKES(count)                                                                     \
    _Pragma(LF_STRING(clang loop vectorize(assume_safety) vectorize_width((count) / 2)             \
                          interleave_count(2)))
#pragma clang diagnostic ignored "-Wpass-failed" /* the sanitizers keep loops scalar */

typedef struct operands {
    void *to;
    const uint16_t *from[LF_MAP_MOST_INPUTS];
    uint64_t groups;
} operands;

LF_INLINE void apply_to_items(lf_function function, operands at) {
    EACH_TURN_TAKES(GROUP)
    for (uint64_t i = 0; i < at.groups * GROUP; i++) {
        uint16_t result =
            lf_half_apply(LF_MATH_TYPE, function, at.from[0][i], at.from[1][i], at.from[2][i]);
        if (lf_function_compares(function))
            ((uint8_t *)at.to)[i] = (uint8_t)result;
        else
            ((uint16_t *)at.to)[i] = result;
    }
}

LF_INLINE uint32_t pair_at(operands at, int input, uint64_t i) {
    return ((const loose_pair *)at.from[input])[i];
}

LF_INLINE void apply_to_pairs(lf_function function, operands at) {
    EACH_TURN_TAKES(PAIRS)
    for (uint64_t i = 0; i < at.groups * PAIRS; i++)
        ((loose_pair *)at.to)[i] = lf_pair_apply(LF_MATH_TYPE, function, pair_at(at, 0, i),
                                                 pair_at(at, 1, i), pair_at(at, 2, i));
}

LF_INLINE bool has_far_angles(operands at) {
    uint16_t most = 0;
    EACH_TURN_TAKES(GROUP)
    for (uint64_t i = 0; i < at.groups * GROUP; i++)
        most = LF_MAXIMUM(most, at.from[0][i] & 0x7FFF);
    return most >= LF_FAR_ANGLE >> 16;
}

LF_INLINE void apply_to_close_angles(bool cosine, operands at) {
    EACH_TURN_TAKES(PAIRS)
    for (uint64_t i = 0; i < at.groups * PAIRS; i++) {
        lf_f32_pair x = lf_pair_to_f32(LF_BF16, pair_at(at, 0, i));
        ((loose_pair *)at.to)[i] = lf_f32_to_pair(LF_BF16, lf_near_sine(x.low, cosine, false),
                                                  lf_near_sine(x.high, cosine, false));
    }
}

/* A pair of bf16 becomes two f32, and comes back, with no shuffle. A vector cannot branch around
 * the reduction of huge angles, so a whole run does. */
LF_INLINE void apply_as(lf_function function, operands at) {
    if (!lf_function_rounds(function) || LF_MATH_TYPE == LF_F16)
        apply_to_items(function, at);
    else if ((function == LF_FUNCTION_SIN || function == LF_FUNCTION_COS) && !has_far_angles(at))
        apply_to_close_angles(function == LF_FUNCTION_COS, at);
    else
        apply_to_pairs(function, at);
}

/* The operands come in registers, since a call may be for a few groups only. */
[[gnu::noinline]] static void apply(lf_function function, void *to, const void *a, const void *b,
                                    const void *c, uint32_t groups) {
    operands at = {to, {a, b, c}, groups};
#define CASE(name)                                                                                 \
    case LF_FUNCTION_##name: apply_as(LF_FUNCTION_##name, at); break;
    switch (function) {
        LF_EACH_FUNCTION(CASE)
    case LF_FUNCTION_NONE: break;
    }
#undef CASE
}

/* The items after the last whole group are padded to one. */
[[gnu::noinline]] static void apply_to_rest(const lf_math_job *job, char *to,
                                            const void *const *from, size_t count) {
    size_t rest = count % GROUP, done = count - rest;
    uint16_t items[LF_MAP_MOST_INPUTS][GROUP] = {}, results[GROUP];
    for (int32_t i = 0; i < job->inputs; i++)
        __builtin_memcpy(items[i], (const uint16_t *)from[i] + done, rest * sizeof **items);
    apply(job->function, results, items[0], items[1], items[2], 1);
    size_t size = lf_function_compares(job->function) ? 1 : sizeof *results;
    __builtin_memcpy(to + done * size, results, rest * size);
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
    const lf_math_job *job = argument;
    if (count % GROUP != 0)
        apply_to_rest(job, to, from, (size_t)count);
    /* An input that the function lacks stands for another, and is never read. */
    apply(job->function, to, from[0], from[job->inputs / 2], from[job->inputs - 1],
          (uint32_t)count / GROUP);
}

const lf_math_kernels LF_KERNEL_NAME(lf_math) = {run};
