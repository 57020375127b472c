/* The kernels of a user's sort. Each block first sorts a tile. Then each pass merges runs in pairs,
 * with a block for each tile of the output:
 *
 *     lf_sort_tiles     [ 0 ][ 1 ][ 2 ][ 3 ][ 4 ]
 *     lf_merge_tiles    [ 0    1 ][ 2    3 ][ 4 ]        level 0
 *     lf_merge_tiles    [ 0    1    2    3 ][ 4 ]        level 1
 *
 * Where there are many tiles, lf_split_tiles does all their searches before each pass. */
#ifndef LANEFOLD_KERNEL_CUSTOM_SORT_GPU_H
#define LANEFOLD_KERNEL_CUSTOM_SORT_GPU_H

#include "../load.h"
#include "merge_path.h"

#undef LF_COMPARE
#define LF_COMPARE lf_precedes
#define LF_ITEM lf_element
#define LF_CONTEXT lf_call_context
#include "../compare.h"

#define LF_SORT_BYTES LF_EXCHANGE_BYTES(LF_CUSTOM_RUNS, LF_ROW_ITEMS, lf_element)

LF_KERNEL(lf_sort_tiles, LF_CUSTOM_RUNS, lf_call) {
    LF_SHARED_STORAGE(storage, LF_SORT_BYTES);
    int64_t first = (int64_t)lf_block_index() * LF_TILE_ELEMENTS;
    uint32_t count = lf_part_items(arguments.job.count, lf_block_index(), LF_TILE_ELEMENTS);
    lf_element items[LF_ROW_ITEMS] = {};
    lf_await_earlier_kernels();
    lf_group_load_transposed(LF_CUSTOM_RUNS, items, (const lf_element *)arguments.job.input + first,
                             count, storage);
    lf_block_barrier();
    lf_group_merge_sort(LF_CUSTOM_RUNS, lf_precedes, items, count, storage,
                        .context = arguments.context);
    lf_block_barrier();
    lf_group_store_transposed(LF_CUSTOM_RUNS, items, (lf_element *)arguments.job.output + first,
                              count, storage);
}

LF_KERNEL(lf_split_tiles, LF_CUSTOM_RUNS, lf_call) {
    uint32_t tile = lf_block_index() * LF_CUSTOM_RUNS + lf_thread_index();
    lf_await_earlier_kernels();
    if (tile < arguments.job.tiles)
        arguments.job.board[tile] =
            (uint64_t)lf_find_split(&arguments, lf_pair_around(&arguments.job, tile), tile);
}

LF_DEVICE int64_t lf_split_at(const lf_call *call, lf_run_pair pair, uint32_t tile) {
    bool is_listed = call->job.board && (int64_t)tile * LF_TILE_ELEMENTS < pair.end;
    return is_listed ? (int64_t)call->job.board[tile] : lf_find_split(call, pair, tile);
}

/* The left run's items, and then the right one's. All loads are under way before one is awaited. */
LF_DEVICE void lf_stage_runs(lf_staging stage, lf_merge_tile tile) {
    lf_element items[LF_ROW_ITEMS];
    const lf_element *right = tile.right - tile.lefts;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_ITEMS; i++) {
        uint32_t place = lf_smaller(i * LF_CUSTOM_RUNS + lf_thread_index(), tile.count - 1);
        items[i] = (place < tile.lefts ? tile.left : right)[place];
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_ITEMS; i++)
        lf_stage_put(stage, i * LF_CUSTOM_RUNS + lf_thread_index(), &items[i]);
}

LF_KERNEL(lf_merge_tiles, LF_CUSTOM_RUNS, lf_call) {
    LF_SHARED_STORAGE(storage, LF_SORT_BYTES);
    LF_SHARED(lf_run_pair, splits);
    const lf_custom_job *job = &arguments.job;
    uint32_t number = lf_block_index(), thread = lf_thread_index();
    lf_run_pair pair = lf_pair_around(job, number);
    lf_await_earlier_kernels();
    if (thread < 2)
        *(thread ? &splits->end : &splits->start) = lf_split_at(&arguments, pair, number + thread);
    lf_block_barrier();
    lf_merge_tile tile = lf_tile_between(job, pair, number, splits->start, splits->end);
    lf_staging stage = lf_stage_plain(storage, sizeof(lf_element));
    lf_stage_runs(stage, tile);
    lf_block_barrier();

    lf_element items[LF_ROW_ITEMS] = {};
    uint32_t sources[LF_ROW_ITEMS];
    if (thread * LF_ROW_ITEMS < tile.count)
        lf_precedes_merge_row(stage, 0, tile.lefts, tile.count, thread * LF_ROW_ITEMS, LF_ROW_ITEMS,
                              LF_ROW_ITEMS, items, sources,
                              (lf_precedes_options){arguments.context});
    lf_block_barrier();
    lf_group_store_transposed(LF_CUSTOM_RUNS, items,
                              (lf_element *)job->output + (int64_t)number * LF_TILE_ELEMENTS,
                              tile.count, storage);
}

#endif
