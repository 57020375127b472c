/* Merges the tiles of outputs that have several, in one launch. A warp takes a group of 32 as a
 * balanced tree of neighbours, and leaves the result in the first one's record. The last to finish
 * of 32 groups goes on to merge those, and so on, so nothing waits. */
#pragma once

#include "ops/reduce/gpu/nulls/fold.h"

/* The arrivals at a group of level k are counted in the record k after its first. */
typedef struct record {
    counted tile;
    uint32_t arrivals;
} record;

static_assert(sizeof(record) == LF_RECORD_BYTES + (sizeof(state) + 7) / 8 * 8);

enum { RADIX_LEVELS = 5 };

/* The first lane gets the tree of `count` tiles, 2^shift records apart. */
LF_DEVICE counted merge_records(const lf_reduce_rule *rule, const record *first, uint32_t shift,
                                uint32_t count) {
    counted own = first[warp_lane() < count ? (uint64_t)warp_lane() << shift : 0].tile;
    LF_ROLLED
    for (uint32_t step = 1; step < count; step *= 2) {
        counted later = own;
        lf_warp_shuffle_xor(&later, sizeof later, step, LF_WARP);
        if (warp_lane() + step < count)
            own = (counted){state_merge(rule, own.total, later.total), own.items + later.items};
    }
    return own;
}

/* Of the group that starts at tile `first`. */
LF_DEVICE uint32_t count_members(int64_t tiles, int64_t first, uint32_t shift) {
    return (uint32_t)LF_MINIMUM(((tiles - first - 1) >> shift) + 1, LF_WARP);
}

LF_DEVICE void climb_tree(const lf_nulls_merge_arguments *arguments, lf_tile_group group,
                          record *records, int64_t tiles) {
    const lf_reduce_ends *ends = &arguments->ends;
    int64_t first = group.first;
    uint32_t members = count_members(tiles, first, 0);
    LF_ROLLED
    for (uint32_t shift = 0, level = 1;; level++) {
        counted merged = merge_records(&ends->rule, records + first, shift, members);
        shift += RADIX_LEVELS;
        if ((tiles - 1) >> shift == 0) {
            lf_offsets at = lf_axes_locate(&arguments->kept, group.output);
            if (warp_lane() == 0)
                finish(ends, merged.total, merged.items, at.of[LF_OUTPUT], at.of[LF_SECOND_OUTPUT]);
            return;
        }
        int64_t parent = first & -((int64_t)LF_WARP << shift);
        uint32_t earlier = 0;
        members = count_members(tiles, parent, shift);
        if (warp_lane() == 0) {
            records[first].tile = merged;
            earlier = members > 1 ? lf_device_arrive(&records[parent + level].arrivals) : 0;
        }
        if (lf_shuffle_word(earlier, 0, LF_WARP) != members - 1)
            return;
        lf_warp_barrier(LF_WARP);
        first = parent;
    }
}

LF_KERNEL(nulls_merge, LF_BLOCK, lf_nulls_merge_arguments) {
    const lf_segments *segments = &arguments.segments;
    lf_await_earlier_kernels();
    int64_t count = arguments.groups ? *arguments.listed : arguments.group_count;
    LF_ROLLED
    for (int64_t index = (int64_t)lf_block_index() * LF_WARPS + warp_index(); index < count;
         index += (int64_t)arguments.blocks * LF_WARPS) {
        lf_tile_group group;
        int64_t tiles = arguments.tiles, slot;
        if (arguments.groups) {
            group = arguments.groups[index];
            int64_t begin = lf_segments_start(segments, group.output);
            tiles =
                ((lf_segments_start(segments, group.output + 1) - begin - 1) >> LF_TILE_LEVELS) + 1;
            slot = lf_segment_slot(segments, LF_TILE_LEVELS, group.output, begin);
        } else {
            group.output = (int64_t)((uint64_t)index / (uint64_t)arguments.groups_per_output);
            group.first = (index - group.output * arguments.groups_per_output) * LF_WARP;
            slot = group.output * tiles;
        }
        climb_tree(&arguments, group, (record *)arguments.ends.states + slot, tiles);
    }
}
