/* The wide route on a GPU. It branches as narrow.h does. */
#include "ops/cast/wide.h"

#include "ops/cast/plan.h"
#include "ops/map/gpu/quads.h"

enum { QUADS = LF_WIDE_QUADS, ITEMS = QUADS * LF_QUAD };

LF_DEVICE void hold_as(lf_type from, const lf_cast_plan *plan, uint32_t round, uint64_t *words) {
    LF_KEEP_BRANCH(from);
    quad codes[QUADS];
    read_quads(&plan->map, LF_MAP_INPUT, lf_code_bits(from), round, QUADS, codes);
    LF_UNROLL
    for (uint32_t i = 0; i < ITEMS; i++)
        words[i] = lf_hold_wide(from, lf_cast_holds_f64(plan->job),
                                quad_item(&codes[i / LF_QUAD], lf_code_bits(from), i % LF_QUAD));
}

LF_DEVICE void hold(const lf_cast_plan *plan, const uint64_t *table, uint32_t round,
                    uint64_t *words) {
#define CASE(type)                                                                                 \
    case type: hold_as(type, plan, round, words); break
    quad codes[QUADS];
    switch (plan->job.from) {
        LF_WIDER_TYPES(CASE);
    default:
        read_byte_quads(&plan->map, LF_MAP_INPUT, round, QUADS, codes);
        LF_UNROLL
        for (uint32_t i = 0; i < ITEMS; i++)
            words[i] = table[quad_item(&codes[i / LF_QUAD], 8, i % LF_QUAD)];
    }
#undef CASE
}

LF_DEVICE void draw(const lf_map_arguments *map, map_block block, uint32_t round,
                    uint32_t *random) {
    quad words[QUADS];
    read_random_quads(map, LF_CAST_RANDOM, block, round, QUADS, words);
    LF_UNROLL
    for (uint32_t i = 0; i < ITEMS; i++)
        random[i] = words[i / LF_QUAD].words[i % LF_QUAD];
}

LF_DEVICE void write_as(uint32_t bits, const lf_map_arguments *map, map_block block, uint32_t round,
                        const uint64_t *words) {
    LF_KEEP_BRANCH(bits);
    quad codes[QUADS];
    LF_UNROLL
    for (uint32_t i = 0; i < ITEMS; i++)
        set_quad_item(&codes[i / LF_QUAD], bits, i % LF_QUAD, words[i]);
    if (bits == 8)
        write_byte_quads(map, block, round, QUADS, codes);
    else
        write_quads(block, bits, round, QUADS, codes);
}

LF_KERNEL(cast_wide, LF_BLOCK, lf_cast_plan) {
    const lf_map_arguments *map = &arguments.map;
    lf_cast_job job = arguments.job;
    map_block block = map_begin(map, (map_inputs){1, .sizes = 1 + 2 + 4 + 8, .random = true});
    LF_SHARED(typeof(uint64_t[LF_BLOCK]), table);
    if (lf_code_bits(job.from) <= 8)
        (*table)[lf_thread_index()] =
            lf_hold_wide(job.from, lf_cast_holds_f64(job), lf_thread_index());
    map_wait();

    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += QUADS * LF_BLOCK) {
        job = lf_cast_job_afresh(&arguments.job);
        uint64_t words[ITEMS];
        uint32_t random[ITEMS] = {};
        hold(&arguments, *table, round, words);
        if (job.rounding == LF_STOCHASTIC)
            draw(map, block, round, random);
        convert_held(job, (held_items){words, random, ITEMS});
        switch (lf_code_bits(job.to)) {
        case 64: write_as(64, map, block, round, words); break;
        case 32: write_as(32, map, block, round, words); break;
        case 16: write_as(16, map, block, round, words); break;
        default: write_as(8, map, block, round, words);
        }
    }
    map_end(map, block);
}
