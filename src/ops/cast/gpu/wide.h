/* The wide route on a GPU. It branches as narrow.h does. */
#include "ops/cast/wide.h"

#include "ops/cast/plan.h"
#include "ops/map/gpu/quads.h"

static_assert(LF_WIDE_QUADS == 1);

LF_DEVICE void hold_as(lf_type from, const lf_cast_plan *plan, uint32_t round, uint64_t *words) {
    LF_KEEP_BRANCH(from);
    quad codes;
    read_quads(&plan->map, LF_MAP_INPUT, lf_code_bits(from), round, 1, &codes);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_QUAD; i++)
        words[i] = lf_hold_wide(from, lf_cast_holds_f64(plan->job),
                                quad_item(&codes, lf_code_bits(from), i));
}

LF_DEVICE void hold(const lf_cast_plan *plan, const uint64_t *table, uint32_t round,
                    uint64_t *words) {
#define CASE(type)                                                                                 \
    case type: hold_as(type, plan, round, words); break
    quad codes;
    switch (plan->job.from) {
        LF_WIDER_TYPES(CASE);
    default:
        read_byte_quads(&plan->map, LF_MAP_INPUT, round, 1, &codes);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_QUAD; i++)
            words[i] = table[quad_item(&codes, 8, i)];
    }
#undef CASE
}

LF_DEVICE quad gathered(uint32_t bits, const uint64_t *words) {
    LF_KEEP_BRANCH(bits);
    quad codes;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_QUAD; i++)
        set_quad_item(&codes, bits, i, words[i]);
    return codes;
}

LF_DEVICE void write_as(uint32_t bits, const lf_map_arguments *map, map_block block, uint32_t round,
                        const uint64_t *words) {
    quad codes = gathered(bits, words);
    if (bits == 8)
        write_byte_quads(map, block, round, 1, &codes);
    else
        write_quads(block, bits, round, 1, &codes);
}

LF_KERNEL(cast_wide, LF_BLOCK, lf_cast_plan) {
    const lf_map_arguments *map = &arguments.map;
    lf_cast_job job = arguments.job;
    map_block block = map_begin(map, 1 + 2 + 4 + 8);
    LF_SHARED(typeof(uint64_t[LF_BLOCK]), table);
    if (lf_code_bits(job.from) <= 8)
        (*table)[lf_thread_index()] =
            lf_hold_wide(job.from, lf_cast_holds_f64(job), lf_thread_index());
    map_wait();

    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += LF_BLOCK) {
        job = lf_cast_job_afresh(&arguments.job);
        uint64_t words[LF_QUAD];
        quad random = {};
        hold(&arguments, *table, round, words);
        if (job.rounding == LF_STOCHASTIC)
            read_random_quads(map, LF_CAST_RANDOM, block, round, 1, &random);
        convert_held(job, (held_items){words, random.words, LF_QUAD});
        switch (lf_code_bits(job.to)) {
        case 64: write_as(64, map, block, round, words); break;
        case 32: write_as(32, map, block, round, words); break;
        case 16: write_as(16, map, block, round, words); break;
        default: write_as(8, map, block, round, words);
        }
    }
    map_end(map, block);
}
