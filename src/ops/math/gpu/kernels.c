/* Every function of one type on a GPU. A block stages its tile as any map does, and branches once
 * on the function. A quad is two pairs. */
#include "ops/map/gpu/quads.h"
#include "ops/math/plan.h"

enum { QUADS = LF_MATH_QUADS };

LF_DEVICE quad apply_to_quad(lf_function function, const quad *a, const quad *b, const quad *c) {
    quad result;
    LF_UNROLL
    for (int i = 0; i < 2; i++)
        result.words[i] =
            lf_pair_apply(LF_MATH_TYPE, function, a->words[i], b->words[i], c->words[i]);
    if (lf_function_compares(function)) /* from 16 bits each to 8 */
        result.words[0] = lf_pair_lows(result.words[0] | result.words[0] >> 8,
                                       result.words[1] | result.words[1] >> 8);
    return result;
}

LF_DEVICE void apply(lf_function function, const lf_math_plan *plan, map_block block) {
    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += QUADS * LF_BLOCK) {
        /* An input that the function lacks stands for the first, and its read is dropped. */
        quad inputs[LF_MAP_MOST_INPUTS][QUADS], results[QUADS];
        LF_UNROLL
        for (int i = 0; i < LF_MAP_MOST_INPUTS; i++)
            read_quads(&plan->map, LF_MAP_INPUT + (i < plan->job.inputs ? i : 0), 16, round, QUADS,
                       inputs[i]);
        LF_UNROLL
        for (int i = 0; i < QUADS; i++)
            results[i] = apply_to_quad(function, &inputs[0][i], &inputs[1][i], &inputs[2][i]);
        write_quads(block, lf_function_compares(function) ? 8 : 16, round, QUADS, results);
    }
}

LF_KERNEL(math, LF_BLOCK, lf_math_plan) {
    map_block block = map_begin(&arguments.map, (map_inputs){LF_MAP_MOST_INPUTS, .sizes = 2});
    map_wait();
#define CASE(name)                                                                                 \
    case LF_FUNCTION_##name: apply(LF_FUNCTION_##name, &arguments, block); break;
    switch (arguments.job.function) {
        LF_EACH_FUNCTION(CASE)
    case LF_FUNCTION_NONE: break;
    }
#undef CASE
    map_end(&arguments.map, block);
}
