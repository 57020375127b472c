/* The GPU module for the parts of run-length decode that depend on no width. */
#include "ops/sequence/gpu/decode.h"

/* A block sums a chunk, and each of its warps a tile at a time. */
LF_KERNEL(measure_runs, BLOCK, lf_decode_job) {
    LF_SHARED_STORAGE(storage, LF_REDUCE_BYTES(BLOCK, lf_run_tally));
    const lf_decode_job *job = &arguments;
    lf_await_earlier_kernels();
    int64_t runs = lf_count_read(&job->plan.count), first = lf_block_index() * job->chunk_tiles;
    if (!lf_count_allows(&job->plan.count, runs))
        return;
    int64_t end = LF_MINIMUM(first + job->chunk_tiles, lf_divide_up(runs, LF_TILE_RUNS));
    lf_run_tally sum = 0;
    LF_ROLLED
    for (int64_t tile = first + lf_thread_index() / WARP; tile < end; tile += BLOCK / WARP) {
        lf_run_tally tally = measure_tile(&job->plan, tile, runs);
        if (lf_thread_index() % WARP == 0)
            sum = lf_add_tallies(sum, job->tile_sums[tile] = tally);
    }
    sum = lf_group_reduce(BLOCK, lf_add_tallies, sum, LF_WHOLE, storage);
    if (lf_thread_index() == 0)
        job->chunk_sums[lf_block_index()] = sum;
}

typedef uint16_t source_list[LF_TILE_RUNS];

/* Decodes the runs' numbers, a window at a time, and moves values of any width by those. */
LF_KERNEL(decode_values, BLOCK, lf_decode_job) {
    LF_SHARED(share_storage, shared);
    LF_SHARED(source_list, list);
    LF_SHARED_STORAGE(storage, LF_RUNS_BYTES(BLOCK, LF_RUNS_EACH, uint16_t));
    const lf_decode_job *job = &arguments;
    const lf_line *values = job->plan.values;
    share self;
    lf_await_earlier_kernels();
    if (!find_share(job, &self, shared))
        return;
    LF_ROLLED
    for (tile_part part; next_part(job, &self, shared, &part);) {
        uint16_t numbers[LF_RUNS_EACH];
        uint32_t lengths[LF_RUNS_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_RUNS_EACH; i++)
            numbers[i] = (uint16_t)(lf_thread_index() * LF_RUNS_EACH + i);
        load_lengths(&job->plan, &part, lengths, shared);
        lf_staged_runs runs = lf_group_stage_runs(BLOCK, numbers, lengths, storage);
        LF_ROLLED
        for (uint32_t first = 0; first < part.items; first += job->window) {
            lf_group_decode_runs(BLOCK, runs, first, numbers);
            lf_group_store(BLOCK, LF_BLOCKED, numbers, *list, LF_WHOLE);
            lf_block_barrier();
            lf_sources sources = {*list,
                                  LF_MINIMUM(part.items - first, job->window),
                                  UINT32_MAX,
                                  {values[LF_RUN_VALUES]},
                                  values[LF_DECODED]};
            sources.from[0].data += part.first_run * sources.from[0].stride;
            sources.to.data += (part.first + first) * sources.to.stride;
            lf_move_values(&sources, &job->form, lf_thread_index(), BLOCK);
            lf_block_barrier();
        }
    }
}
