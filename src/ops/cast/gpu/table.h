/* Casts items of 8 bits or fewer: each thread of a block converts one of the 256 codes, and all
 * then look their items up. */
#include "ops/cast/plan.h"
#include "ops/map/gpu/quads.h"

LF_DEVICE void look_up(uint32_t bits, const char *table, quad *quads) {
    LF_KEEP_BRANCH(bits);
    LF_UNROLL
    for (int i = 0; i < LF_TABLE_QUADS; i++) {
        quad codes = quads[i];
        LF_UNROLL
        for (uint32_t j = 0; j < LF_QUAD; j++)
            set_quad_item(&quads[i], bits, j,
                          lf_load_bits(table + quad_item(&codes, 8, j) * (bits / 8), bits / 8));
    }
}

LF_KERNEL(cast_table, LF_BLOCK, lf_cast_plan) {
    static_assert(LF_BLOCK == 256);
    const lf_map_arguments *map = &arguments.map;
    lf_cast_job job = arguments.job;
    map_block block = map_begin(map, (map_inputs){1, .sizes = 1});
    LF_SHARED(typeof(uint32_t[256]), words);
    char *table = (char *)words;
    uint32_t size = (lf_code_bits(job.to) + 7) / 8, own = lf_thread_index();
    lf_store_bits(table + own * size, size,
                  lf_convert(job.to, job.from, own, lf_make_rule(job.rounding, job.saturate, 0)));
    map_wait();

    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += LF_TABLE_QUADS * LF_BLOCK) {
        quad quads[LF_TABLE_QUADS];
        read_byte_quads(map, LF_MAP_INPUT, round, LF_TABLE_QUADS, quads);
        if (size == 1) {
            look_up(8, table, quads);
            write_byte_quads(map, block, round, LF_TABLE_QUADS, quads);
        } else if (size == 2) {
            look_up(16, table, quads);
            write_quads(block, 16, round, LF_TABLE_QUADS, quads);
        } else {
            look_up(32, table, quads);
            write_quads(block, 32, round, LF_TABLE_QUADS, quads);
        }
    }
    map_end(map, block);
}
