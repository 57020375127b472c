/* Every function of one type on the CPU, in loops that clang vectorises. They take whole groups of
 * items only, so none needs a scalar copy of itself for the rest. */
#include "backend/cpu/cpu.h"
#include "backend/cpu/intrinsics.h"
#include "ops/math/job.h"

enum { GROUP = LF_VECTOR_BYTES / 2 };

/* The output is an input item for item, or is apart. */
#define EACH_GROUP                                                                                 \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(GROUP) interleave_count(1)")
#pragma clang diagnostic ignored "-Wpass-failed" /* the sanitizers keep loops scalar */

typedef struct operands {
    void *to;
    const uint16_t *from[LF_MAP_MOST_INPUTS];
    uint64_t groups;
} operands;

LF_INLINE bool has_far_angles(operands at) {
    uint16_t most = 0;
    EACH_GROUP
    for (uint64_t i = 0; i < at.groups * GROUP; i++)
        most = LF_MAXIMUM(most, at.from[0][i] & 0x7FFF);
    return most >= LF_FAR_ANGLE >> 16;
}

LF_INLINE void apply_as(lf_function function, operands at) {
    /* A vector cannot branch around the reduction of huge angles, so the whole run does. */
    bool cosine = function == LF_FUNCTION_COS;
    if ((cosine || function == LF_FUNCTION_SIN) && LF_MATH_TYPE == LF_BF16 && !has_far_angles(at)) {
        EACH_GROUP
        for (uint64_t i = 0; i < at.groups * GROUP; i++)
            ((uint16_t *)at.to)[i] =
                lf_f32_to_bf16(lf_near_sine(lf_bf16_to_f32(at.from[0][i]), cosine, false));
        return;
    }
    EACH_GROUP
    for (uint64_t i = 0; i < at.groups * GROUP; i++) {
        uint16_t result =
            lf_half_apply(LF_MATH_TYPE, function, at.from[0][i], at.from[1][i], at.from[2][i]);
        if (lf_function_compares(function))
            ((uint8_t *)at.to)[i] = (uint8_t)result;
        else
            ((uint16_t *)at.to)[i] = result;
    }
}

[[gnu::noinline]] static void apply(lf_function function, const operands *at) {
#define CASE(name)                                                                                 \
    case LF_FUNCTION_##name: apply_as(LF_FUNCTION_##name, *at); break;
    switch (function) { LF_EACH_FUNCTION(CASE) }
#undef CASE
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
    const lf_math_job *job = argument;
    operands at = {to, .groups = (uint32_t)count / GROUP};
    for (int32_t i = 0; i < LF_MAP_MOST_INPUTS; i++)
        at.from[i] = from[i < job->inputs ? i : 0];
    apply(job->function, &at);

    size_t done = at.groups * GROUP, rest = (size_t)count - done;
    if (rest == 0)
        return;
    uint16_t last[LF_MAP_MOST_INPUTS][GROUP] = {}, results[GROUP];
    for (int32_t i = 0; i < job->inputs; i++)
        __builtin_memcpy(last[i], at.from[i] + done, rest * sizeof **last);
    apply(job->function, &(operands){results, {last[0], last[1], last[2]}, 1});
    size_t size = lf_function_compares(job->function) ? 1 : sizeof *results;
    __builtin_memcpy((char *)to + done * size, results, rest * size);
}

const lf_math_kernels LF_KERNEL_NAME(lf_math) = {run};
