/* Reduces segments with nulls. They are shared out and sorted as in ../segments.h, but their items
 * come through the cache. One loop takes all the sizes, so that it has the only copy of the fold.
 */
#pragma once

#include "ops/reduce/gpu/nulls/merge.h"

#include "ops/common/gpu/share.h"

enum { TINY = -1, LONG = LF_SEGMENT_CLASSES };

/* A team's tile. */
typedef struct task {
    piece part;
    int64_t begin, first; /* of its segment, and of the tile in that */
    bool several;         /* the segment has other tiles */
} task;

LF_DEVICE task long_task(const lf_partition *partition, share mine, uint32_t index) {
    lf_long_tile tile = long_tiles(partition)[index];
    int64_t first = mine.first_item + tile.start - tile.begin;
    return (task){
        {tile.start, (int32_t)LF_MINIMUM(tile.length - first, LF_TILE), tile.segment, true},
        tile.begin,
        first,
        tile.length > LF_TILE};
}

LF_DEVICE void run_task(const lf_nulls_segments_arguments *arguments, share mine, task own,
                        uint32_t lane_levels, uint32_t step_levels) {
    const lf_masked_ends *masked = &arguments->masked;
    const lf_partition *partition = &arguments->partition;
    int64_t item = mine.first_item + own.part.start;
    int64_t segment = mine.first_segment + own.part.segment;
    counted found = fold_tile(
        &(source){masked,
                  {item * masked->stride.value, masked->first_bit + item * masked->stride.flag},
                  nullptr,
                  (uint32_t)own.part.length,
                  lane_levels,
                  step_levels});
    if (!own.part.real || warp_lane() % (1U << lane_levels) != 0)
        return;
    if (!own.several) {
        finish(&masked->ends, found.total, found.items, segment * arguments->strides[LF_OUTPUT],
               segment * arguments->strides[LF_SECOND_OUTPUT]);
        return;
    }
    int64_t tile = own.first >> LF_TILE_LEVELS;
    int64_t slot = lf_segment_slot(&partition->segments, LF_TILE_LEVELS, segment, own.begin);
    ((record *)masked->ends.states)[slot + tile] =
        (record){{state_at(own.first, 1, found.total), found.items}};
    if (tile % LF_WARP == 0)
        arguments->groups[lf_device_add(&partition->flags->counter, 1)] =
            (lf_tile_group){segment, tile};
}

LF_KERNEL(nulls_segments, LF_BLOCK, lf_nulls_segments_arguments) {
    const lf_partition *partition = &arguments.partition;
    lf_await_earlier_kernels();
    share mine = open_share(partition, lf_block_index());
    if (partition->flags->refused)
        return;
    prefetch_values(&arguments.masked, mine.first_item * arguments.masked.stride.value, mine.items,
                    lf_thread_index(), LF_BLOCK);
    LF_ROLLED
    for (int size = TINY; size <= LONG; size++) {
        if (size <= 0)
            lf_block_barrier();
        uint32_t count = size == TINY ? (uint32_t)mine.visited : list_counts()[size];
        uint32_t first = size == TINY   ? warp_index() * LF_WARP
                         : size == LONG ? warp_index()
                                        : first_of_class(size);
        uint32_t lane_levels = (uint32_t)LF_MINIMUM(size + 1, LF_SEGMENT_CLASSES);
        LF_ROLLED
        for (; first < count; first += LF_BLOCK >> lane_levels) {
            int32_t segment = (int32_t)(first + warp_lane());
            task own = {};
            if (size == TINY)
                own.part =
                    sort_segment(partition, mine, segment, read_extent(partition, mine, segment));
            else if (size == LONG)
                own = long_task(partition, mine, first);
            else
                own.part = listed_piece(partition, size, first);
            uint32_t steps = size == LONG ? (uint32_t)(own.part.length - 1) / LF_SHORT_SEGMENT : 0;
            if (lf_warp_any(own.part.real, LF_WARP))
                run_task(&arguments, mine, own, lane_levels, LF_MINIMUM(steps, 2));
        }
    }
}
